"""The valid interval of least mean length."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.beta import tail_and_density
from intervalbench.methods._numerics.binomial import chance, chances
from intervalbench.methods._numerics.refusals import refuse_beyond, refuse_tables
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, Intervals, Query, kernel, track
from intervalbench.limits import MAX_OPTIMAL_TRIALS, MAX_OPTIMAL_TRIALS_IN_ALL

from ._shared import ProportionMethod

_LAST_STEP = 1e-6  # in standard deviations of the log odds; Newton's method then errs by about its square
_SPARE = 1e-7  # of the error rate: more than the errors of those roots and of the tails
_OUTWARDS = 1e-15  # more than the rounding of 1 - p

Run = tuple[int, int, int, float]  # the trials, the first and last accepted counts, and the error rate


@dataclass(frozen=True)
class OptimalProportion(ProportionMethod):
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
    sides = ("two-sided",)

    def interval(self, data: Data, query: Query) -> Intervals:
        sizes = np.unique(data.n[data.n <= MAX_OPTIMAL_TRIALS])
        refuse_tables(MAX_OPTIMAL_TRIALS_IN_ALL, self.name, "blaker", sizes)
        refuse_beyond(MAX_OPTIMAL_TRIALS, self.name, "blaker", n=data.n)
        ends = np.empty((2, len(data)))
        for n in track(sizes.tolist(), self.name):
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
    given up holds it in between. The sweep is in the log odds, up to 0.
    """
    joins, leaves = np.full(n + 1, 0.5), np.full(n + 1, 0.5)
    joins[0], first, last, log_odds = 0.0, 0, 0, -math.inf
    while True:
        if first < last and first + last < n:  # a shorter run may hold, without passing its mirror image
            shorter = (n, first + 1, last, error_rate)
            peak = max(_equally_probable(n - 1, first, last), log_odds)
            if _excess(peak, shorter)[0] <= 0:
                log_odds = _crossing(shorter, log_odds, peak, -1.0)
                leaves[first] = chance(log_odds)
                first += 1
                continue
        run = (n, first, last, error_rate)
        overtaken = max(_equally_probable(n, first, last + 1), log_odds)  # by the run one count higher
        if _excess(overtaken, run)[0] > 0:
            log_odds = _crossing(run, log_odds, overtaken, 1.0)
        elif overtaken < 0:
            log_odds = overtaken
            leaves[first] = chance(log_odds)
            first += 1
        else:
            return joins, leaves
        last += 1
        joins[last] = chance(log_odds)


@kernel
def _equally_probable(n: int, one: int, other: int) -> float:
    """The log odds at which a count of n trials is as probable as a higher one, or 0 if that comes first."""
    if one + other >= n:
        return 0.0
    log_ratio = math.lgamma(other + 1) + math.lgamma(n - other + 1)
    log_ratio -= math.lgamma(one + 1) + math.lgamma(n - one + 1)
    return log_ratio / (other - one)


@kernel
def _excess(log_odds: float, run: Run) -> tuple[float, float]:
    """The log of the chance of missing the run, over the error rate; and its slope."""
    n, first, last, error_rate = run
    p, rest = chances(log_odds)
    below, fall = tail_and_density(n - first + 1.0, float(first), rest, p) if first > 0 else (0.0, 0.0)
    above, rise = tail_and_density(last + 1.0, float(n - last), p, rest) if last < n else (0.0, 0.0)
    return math.log((below + above) / error_rate), (rise - fall) / (below + above)


@kernel
def _crossing(run: Run, low: float, high: float, sign: float) -> float:
    """Where the run stops holding the level, or with a `sign` of -1 where it starts to."""
    start = high if sign > 0 else low
    return newton(_residual, (run, sign), start, low, high, _LAST_STEP / math.sqrt(run[2] + 1))


@kernel
def _residual(log_odds: float, arguments: tuple[Run, float]) -> tuple[float, float]:
    run, sign = arguments
    excess, slope = _excess(log_odds, run)
    return sign * excess, sign * slope
