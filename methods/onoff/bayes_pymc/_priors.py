"""Priors on one parameter that have no closed-form posterior."""

import math
from dataclasses import dataclass
from itertools import pairwise
from numbers import Real

from intervalbench.methods.priors import PRIORS, Gamma, Prior, as_prior

from intervalbench.limits import MAX_HISTOGRAM_BINS


@dataclass(frozen=True)
class Histogram(Prior):
    """Each bin between neighbouring `edges` holds a share of `weights`, spread evenly over it."""

    edges: tuple[float, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        for name in ("edges", "weights"):
            given = getattr(self, name)
            if not (hasattr(given, "__len__") and all(_is_size(value) for value in given)):
                raise ValueError(
                    f"The {name} of a histogram must be a list of numbers of at least 0, not {given!r}."
                )
            object.__setattr__(self, name, tuple(map(float, given)))
        if not 1 <= len(self.weights) <= MAX_HISTOGRAM_BINS:
            raise ValueError(f"A histogram takes 1 to {MAX_HISTOGRAM_BINS} weights, not {len(self.weights)}.")
        if len(self.edges) != len(self.weights) + 1 or any(a >= b for a, b in pairwise(self.edges)):
            raise ValueError(f"{self} needs {len(self.weights) + 1} rising edges, one more than its weights.")
        if not any(self.weights):
            raise ValueError(f"{self} needs a weight above 0.")

    def __str__(self) -> str:
        edges, weights = (", ".join(map(_text, values)) for values in (self.edges, self.weights))
        return f"histogram([{edges}], [{weights}])"


@dataclass(frozen=True)
class HierarchicalGamma(Prior):
    """A gamma prior of known `shape`, whose `rate` has a proper gamma prior of its own."""

    shape: float
    rate: Gamma

    def __post_init__(self) -> None:
        if not _is_size(self.shape) or self.shape == 0:
            raise ValueError(f"The shape of a hierarchical prior must be above 0, not {self.shape!r}.")
        rate = as_prior(self.rate) if isinstance(self.rate, str) else self.rate
        if not isinstance(rate, Gamma) or rate.rate == 0:
            raise ValueError(
                f"The rate of a hierarchical prior must be a proper gamma, such as gamma(3, 1), not {rate}."
            )
        object.__setattr__(self, "shape", float(self.shape))
        object.__setattr__(self, "rate", rate)

    def __str__(self) -> str:
        return f"hierarchical({_text(self.shape)}, {self.rate})"


def _is_size(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf


def _text(value: float) -> str:
    return repr(value).removesuffix(".0")


PRIORS.update(histogram=Histogram, hierarchical=HierarchicalGamma)
