"""Priors, stated once for every Bayesian method, and the options that those methods share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Literal

import numpy as np
from intervalbench.methods._numerics.counts import ALL_TARGETS, BOTH_SIDES
from intervalbench.methods._numerics.fitting import ESTIMATORS, fitted, through_quantiles
from numpy.typing import ArrayLike

from intervalbench import Floats, IntervalMethod, parse_spec
from intervalbench.limits import MAX_EARLIER_COUNTS, MAX_PRIOR_RATE, MAX_PRIOR_SHAPE, MIN_PRIOR_SHAPE


class Prior:
    """A prior, as a frozen dataclass whose `str` is its text. List it in `PRIORS` to have that text read."""

    joint: ClassVar[bool] = False  # on q and b together, and not on one of them


@dataclass(frozen=True)
class Gamma(Prior):
    """The density `x^(shape - 1) exp(-rate x)`. A rate of 0 makes it improper."""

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
        """The gamma prior with this mean and standard deviation."""
        (mean,), (sd,) = _numbers("mean", mean, 1), _numbers("sd", sd, 1)
        return cls((mean / sd) ** 2, mean / sd**2)

    @classmethod
    def from_quantiles(cls, values: ArrayLike, probabilities: ArrayLike = (0.05, 0.95)) -> "Gamma":
        """The gamma prior that has each of two probabilities below the value in the same place."""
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
        """The prior on b that earlier background counts give, by likelihood, moments or random-weighting.

        `exposure`, one for all or one for each count, is in units of the on region's, as m is.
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
        return f"gamma({', '.join(repr(value).removesuffix('.0') for value in (self.shape, self.rate))})"


@dataclass(frozen=True)
class JointJeffreys(Prior):
    """Jeffreys' prior for q and b together, `(q + b)^(-1/2) b^(-1/2)`."""

    joint = True

    def __str__(self) -> str:
        return "joint-jeffreys"


def _is_between(value: Any, low: float, high: float) -> bool:
    is_number = isinstance(value, Real)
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

# What makes the prior that a text names. A file that defines another prior adds it here.
PRIORS: dict[str, Callable[..., Prior]] = {
    "flat": lambda: FLAT,
    "jeffreys": lambda: JEFFREYS,
    "gamma": Gamma,
    "gamma-moments": Gamma.from_moments,
    "gamma-quantiles": Gamma.from_quantiles,
    "gamma-fit": Gamma.fit,
    "joint-jeffreys": JointJeffreys,
}


def as_prior(value: object) -> Prior:
    """A prior from itself, or from its text, such as `gamma(2, 0.5)`."""
    if isinstance(value, Prior):
        return value
    if not isinstance(value, str) or (spec := parse_spec(value)).name not in PRIORS:
        raise ValueError(f"Unknown prior: {value!r}. Valid: {', '.join(PRIORS)}.")
    signature = inspect.signature(PRIORS[spec.name])
    try:
        signature.bind(*spec.arguments, **spec.options)
    except TypeError:
        takes = ", ".join(signature.parameters) or "no values"
        raise ValueError(f"Cannot read the prior {value!r}: {spec.name} takes {takes}.") from None
    return PRIORS[spec.name](*spec.arguments, **spec.options)


@dataclass(frozen=True)
class Bayesian(IntervalMethod):
    """The options of a credible interval. Each prior given as text is a `Prior` once the method exists.

    `prior` is on q and b together, in place of `q_prior` and `b_prior`; a function is left as it is.
    """

    targets = ALL_TARGETS
    sides = BOTH_SIDES

    kind: Literal["shortest", "central"] = "shortest"
    q_prior: Prior | str = FLAT
    b_prior: Prior | str = JEFFREYS
    prior: Prior | str | Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.prior is not None and (self.q_prior, self.b_prior) != (FLAT, JEFFREYS):
            raise ValueError(f"{self.name} takes prior, which is on both q and b, or q_prior and b_prior.")
        self._read("q_prior", joint=False)
        self._read("b_prior", joint=False)
        if not (self.prior is None or callable(self.prior)):
            self._read("prior", joint=True)

    def _read(self, option: str, *, joint: bool) -> None:
        prior = as_prior(getattr(self, option))
        if prior.joint != joint:
            place = "q and b together: give it as prior"
            if joint:
                place = "one parameter: give it as q_prior or b_prior"
            raise ValueError(f"{prior} cannot be the {option} of {self.name}. It is a prior on {place}.")
        object.__setattr__(self, option, prior)
