"""Priors, stated once for every Bayesian method."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from intervalbench.methods._numerics.fitting import ESTIMATORS, fitted, through_quantiles
from numpy.typing import ArrayLike

from intervalbench import Floats, parse_spec
from intervalbench.limits import (
    MAX_EARLIER_COUNTS,
    MAX_HISTOGRAM_BINS,
    MAX_PRIOR_RATE,
    MAX_PRIOR_SHAPE,
    MIN_PRIOR_SHAPE,
)

__all__ = [
    "FLAT",
    "JEFFREYS",
    "Gamma",
    "HierarchicalGamma",
    "Histogram",
    "JointJeffreys",
    "Prior",
    "as_prior",
]

_LARGEST = sys.float_info.max


class Prior:
    """The base of the priors here. Each is a frozen dataclass, whose `str` is the text that names it.

    Examples
    --------
    >>> isinstance(JEFFREYS, Prior), str(JEFFREYS)
    (True, 'jeffreys')
    """

    joint: ClassVar[bool] = False  # on q and b together, and not on one of them


@dataclass(frozen=True)
class Gamma(Prior):
    """The density `x^(shape - 1) exp(-rate x)`. A rate of 0 makes it improper.

    Parameters
    ----------
    shape : float
        From 1e-6 to 1e15.
    rate : float
        From 0 to 1e15. It is a rate, not a scale.

    Examples
    --------
    >>> print(Gamma(2, 0.5), Gamma(1, 0))
    gamma(2, 0.5) flat
    """

    shape: float
    rate: float

    def __post_init__(self) -> None:
        for name in ("shape", "rate"):
            value = getattr(self, name)
            if not _is_between(value, -1e300, 1e300):
                raise ValueError(f"The {name} of a gamma prior must be a finite number, not {value!r}.")
            object.__setattr__(self, name, float(value))
        if self.shape <= 0 or self.rate < 0:
            raise ValueError(
                f"{self} can give an improper posterior. It needs a shape above 0 and a rate of at least 0."
            )
        if not MIN_PRIOR_SHAPE <= self.shape <= MAX_PRIOR_SHAPE or self.rate > MAX_PRIOR_RATE:
            raise ValueError(
                f"{self} is past the limits: a shape from {MIN_PRIOR_SHAPE:g} to {MAX_PRIOR_SHAPE:g}, "
                f"and a rate of at most {MAX_PRIOR_RATE:g}."
            )

    @classmethod
    def from_moments(cls, mean: float, sd: float) -> "Gamma":
        """The gamma prior with this mean and standard deviation.

        Parameters
        ----------
        mean, sd : float
            Both positive.

        Returns
        -------
        Gamma

        Examples
        --------
        >>> print(Gamma.from_moments(mean=3, sd=1))
        gamma(9, 3)
        """
        (mean,), (sd,) = _numbers("mean", mean, 1), _numbers("sd", sd, 1)
        return cls((mean / sd) ** 2, mean / sd**2)

    @classmethod
    def from_quantiles(cls, values: ArrayLike, probabilities: ArrayLike = (0.05, 0.95)) -> "Gamma":
        """The gamma prior with two given quantiles.

        Parameters
        ----------
        values : pair of float
            Positive, and rising.
        probabilities : pair of float
            The prior probability below each value.

        Returns
        -------
        Gamma

        Examples
        --------
        >>> prior = Gamma.from_quantiles([1, 5], [0.05, 0.95])
        >>> print(f"{prior.shape:.2f} {prior.rate:.2f}")
        4.59 1.72
        """
        points, shares = _numbers("values", values, 2), _numbers("probabilities", probabilities, 2)
        if not (points[0] < points[1] and shares[0] < shares[1] < 1):
            raise ValueError(
                f"A prior's values {values!r} and its probabilities {probabilities!r} must both rise, "
                "the probabilities to below 1."
            )
        return cls(*through_quantiles(points, shares))

    @classmethod
    def fit(
        cls, counts: ArrayLike, exposure: ArrayLike = 1, by: str = "likelihood", seed: int = 0
    ) -> "Gamma":
        """The prior on b that earlier background counts give.

        It is never sharper than the posterior of a constant background under Jeffreys' prior.

        Parameters
        ----------
        counts : array_like
            Up to 100,000 counts from runs without a signal.
        exposure : array_like
            One for all or one for each count, in units of the on region's, as m is.
        by : {"likelihood", "moments", "random-weighting"}
            The first two describe one more run's background, and the last the long-run mean.
        seed : int
            For random weighting.

        Returns
        -------
        Gamma

        Examples
        --------
        >>> print(Gamma.fit([4, 4, 5, 4], exposure=2))
        gamma(17.5, 8)
        """
        earlier = _numbers("counts", counts, whole=True)
        exposures = _numbers("exposure", exposure)
        if len(exposures) not in (1, len(earlier)):
            raise ValueError(
                f"{len(earlier)} counts need 1 exposure or {len(earlier)}, not {len(exposures)}."
            )
        if by not in tuple(ESTIMATORS):
            raise ValueError(f"Unknown way to fit a prior: {by!r}. Valid: {', '.join(ESTIMATORS)}.")
        if not isinstance(seed, Integral) or int(seed) < 0:
            raise ValueError(f"The seed must be a whole number of at least 0, not {seed!r}.")
        return cls(*fitted(earlier, np.broadcast_to(exposures, earlier.shape), by, int(seed)))

    def __str__(self) -> str:
        if self.rate == 0 and self.shape in (0.5, 1):
            return "flat" if self.shape == 1 else "jeffreys"
        return f"gamma({_text(self.shape)}, {_text(self.rate)})"


@dataclass(frozen=True)
class JointJeffreys(Prior):
    """Jeffreys' prior for q and b together, `(q + b)^(-1/2) b^(-1/2)`.

    Examples
    --------
    >>> from intervalbench.methods import Bayes
    >>> print(Bayes(prior=JointJeffreys()))
    bayes(prior=joint-jeffreys)
    """

    joint = True

    def __str__(self) -> str:
        return "joint-jeffreys"


@dataclass(frozen=True)
class Histogram(Prior):
    """A prior that is constant within each bin, and 0 outside them all. Only `bayes-pymc` serves it.

    Parameters
    ----------
    edges : sequence of float
        Rising, from 0 or more.
    weights : sequence of float
        In proportion to the probability of each bin between neighbouring edges. There may be 200.

    Examples
    --------
    >>> print(Histogram([0, 2, 10], [1, 4]))
    histogram([0, 2, 10], [1, 4])
    """

    edges: tuple[float, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        for name in ("edges", "weights"):
            given = getattr(self, name)
            if not (hasattr(given, "__len__") and all(_is_between(value, 0, _LARGEST) for value in given)):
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
    """A gamma prior whose rate has a gamma prior of its own. Only `bayes-pymc` serves it.

    Parameters
    ----------
    shape : float
        Above 0.
    rate : Gamma or str
        The rate's prior, which must be proper.

    Examples
    --------
    >>> print(HierarchicalGamma(2, Gamma(3, 4)))
    hierarchical(2, gamma(3, 4))
    """

    shape: float
    rate: Gamma

    def __post_init__(self) -> None:
        if not _is_between(self.shape, 0, _LARGEST) or self.shape == 0:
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


def _text(value: float) -> str:
    return repr(value).removesuffix(".0")


def _is_between(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and bool(low <= value <= high)


def _numbers(name: str, given: ArrayLike, size: int | None = None, *, whole: bool = False) -> Floats:
    values = np.atleast_1d(np.asarray(given, dtype=object))
    if values.ndim > 1 or not (size or 1) <= len(values) <= (size or MAX_EARLIER_COUNTS):
        wanted = {1: "one number", 2: "two numbers"}.get(size or 0, f"1 to {MAX_EARLIER_COUNTS:,} numbers")
        raise ValueError(f"A prior's {name} must be {wanted}, not an array of shape {values.shape}.")
    low, high = (0, 1e9) if whole else (1e-30, 1e30)
    for value in values:
        if not _is_between(value, low, high) or (whole and value % 1):
            valid = "whole numbers from 0 to 1e9" if whole else "positive, from 1e-30 to 1e30"
            raise ValueError(f"A prior's {name} must be {valid}, not {value!r}.")
    return values.astype(np.float64)


FLAT = Gamma(1, 0)
JEFFREYS = Gamma(0.5, 0)

# What makes the prior that a text names.
_PRIORS: dict[str, Callable[..., Prior]] = {
    "flat": lambda: FLAT,
    "jeffreys": lambda: JEFFREYS,
    "gamma": Gamma,
    "gamma-moments": Gamma.from_moments,
    "gamma-quantiles": Gamma.from_quantiles,
    "gamma-fit": Gamma.fit,
    "joint-jeffreys": JointJeffreys,
    "histogram": Histogram,
    "hierarchical": HierarchicalGamma,
}


def as_prior(value: object) -> Prior:
    """The prior that a text names.

    Parameters
    ----------
    value : str or Prior
        A prior is returned as it is.

    Returns
    -------
    Prior

    Examples
    --------
    >>> as_prior("gamma-moments(3, 1)")
    Gamma(shape=9.0, rate=3.0)
    """
    if isinstance(value, Prior):
        return value
    if not isinstance(value, str) or (spec := parse_spec(value)).name not in _PRIORS:
        raise ValueError(f"Unknown prior: {value!r}. Valid: {', '.join(_PRIORS)}.")
    signature = inspect.signature(_PRIORS[spec.name])
    try:
        signature.bind(*spec.arguments, **spec.options)
    except TypeError:
        takes = ", ".join(signature.parameters) or "no values"
        raise ValueError(f"Cannot read the prior {value!r}: {spec.name} takes {takes}.") from None
    return _PRIORS[spec.name](*spec.arguments, **spec.options)
