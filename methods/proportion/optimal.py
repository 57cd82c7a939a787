"""The valid interval of least mean length."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.beta import tail_and_density

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, Refusal, kernel, track
from intervalbench.limits import MAX_OPTIMAL_TRIALS

from .problem import Proportion

_SPARE = 1e-7  # of the error rate, left for the rounding of the tails
_OUTWARDS = 1e-15  # more than the rounding of 1 - p


@dataclass(frozen=True)
class OptimalProportion(IntervalMethod):
    """Guaranteed coverage for every p, at the least mean length for p uniform from 0 to 1.

    Under that weight all counts are equally probable, so each p accepts as few consecutive counts as hold the
    level. Among such runs it takes the most probable one that keeps the ends monotone.

    References
    ----------
    Sterne (1954), Biometrika 41, 275. Crow (1956), Biometrika 43, 423.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(OptimalProportion(), problem="proportion", x=3, n=10)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.087 0.619
    """

    name = "optimal"
    problems = (Proportion.name,)
    targets = ("p",)

    def interval(self, data: Data, query: Query) -> Intervals:
        if (largest := data.n.max(initial=0)) > MAX_OPTIMAL_TRIALS:
            raise Refusal(
                f"{self.name} is limited to {MAX_OPTIMAL_TRIALS:,} trials, and here n reaches {largest:,.0f}. "
                "Use clopper-pearson, which serves counts of this size."
            )
        ends = np.empty((2, len(data)))
        for n in track(np.unique(data.n).tolist(), self.name):
            rows = data.n == n
            ends[:, rows] = _table(int(n), 1 - query.level)[:, data.x[rows].astype(np.int64)]
        return Intervals(*ends)


@lru_cache(maxsize=12)
def _table(n: int, error_rate: float) -> Floats:
    """The ends at `[end, x]`. Those above 1/2 are the mirror image of those below."""
    joins, leaves = _sweep(n, error_rate * (1 - _SPARE))
    lower = np.where(joins < 0.5, joins, 1 - leaves[::-1] - _OUTWARDS)
    upper = np.where(leaves < 0.5, leaves, 1 - joins[::-1] + _OUTWARDS)
    return np.array([lower, np.minimum(upper, 1)])


@kernel
def _sweep(n: int, error_rate: float) -> tuple[Floats, Floats]:
    """The p at which each count joins the run from `first` to `last`, and leaves it; or else 1/2.

    A run's probability has one peak in p. So a run that holds the level where it is taken up and where it is
    given up holds it in between.
    """
    joins, leaves = np.full(n + 1, 0.5), np.full(n + 1, 0.5)
    joins[0], first, last, p = 0.0, 0, 0, 0.0
    while True:
        if first < last:
            peak = max(_equally_probable(n - 1, first, last), p)  # of the run without its first count
            if _miss(n, first + 1, last, peak) <= error_rate:
                leaves[first] = p = _last_to_hold(n, first + 1, last, peak, p, error_rate)
                first += 1
                continue
        overtaken = max(_equally_probable(n, first, last + 1), p)  # by the run that is one count higher
        if _miss(n, first, last, overtaken) > error_rate:
            p = _last_to_hold(n, first, last, p, overtaken, error_rate)
        elif overtaken < 0.5:
            leaves[first] = p = overtaken
            first += 1
        else:
            return joins, leaves
        last += 1
        joins[last] = p


@kernel
def _equally_probable(n: int, one: int, other: int) -> float:
    """The p at which a count of n trials is as probable as a higher one, or 1/2 if that comes first."""
    if one + other >= n:
        return 0.5
    log_ratio = math.lgamma(other + 1) + math.lgamma(n - other + 1)
    log_ratio -= math.lgamma(one + 1) + math.lgamma(n - one + 1)
    return 1 / (1 + math.exp(-log_ratio / (other - one)))


@kernel
def _miss(n: int, first: int, last: int, p: float) -> float:
    below = tail_and_density(n - first + 1.0, float(first), 1 - p, p)[0] if first > 0 else 0.0
    above = tail_and_density(last + 1.0, float(n - last), p, 1 - p)[0] if last < n else 0.0
    return below + above


@kernel
def _last_to_hold(n: int, first: int, last: int, holds: float, fails: float, error_rate: float) -> float:
    """By bisection, which unlike a faster search ends on the side where the run holds the level."""
    while min(holds, fails) < (middle := (holds + fails) / 2) < max(holds, fails):
        if _miss(n, first, last, middle) <= error_rate:
            holds = middle
        else:
            fails = middle
    return holds
