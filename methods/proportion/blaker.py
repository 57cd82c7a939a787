"""Blaker's exact interval."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.beta import tail_and_density
from intervalbench.methods._numerics.binomial import chances, lower_log_odds, rounded_outwards
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, Intervals, Query, kernel

from ._shared import ProportionMethod, by_tails

_LAST_STEP = 1e-8  # in standard deviations of the log odds
_TIE = 1e-9  # two tails that are so nearly equal count as equal, which can only lengthen an interval


@dataclass(frozen=True)
class Blaker(ProportionMethod):
    """An exact interval that lies inside Clopper and Pearson's. It bounds only the sum of its two misses.

    A chance is accepted if the smaller tail at x, plus the largest opposite tail that is no larger, exceeds
    the error rate. The accepted chances can have gaps, and the interval is their hull.

    References
    ----------
    Blaker (2000), Can. J. Stat. 28, 783.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("blaker", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0936 0.3789
    """

    name = "blaker"
    sides = ("two-sided",)

    def interval(self, data: Data, query: Query) -> Intervals:
        return by_tails(_rows, data, query)


@kernel
def _rows(xs: Floats, ns: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(xs)))
    for row in range(len(xs)):
        x, n = xs[row], ns[row]
        ends[0, row], ends[1, row] = rounded_outwards(_lowest(x, n, tail), -_lowest(n - x, n, tail))
    return ends


@kernel
def _lowest(x: float, n: float, tail: float) -> float:
    """The lowest accepted log odds.

    None is under Clopper and Pearson's limit. From there the opposite tail ends at one count, until it jumps
    to take in the next, and that point is accepted. Before the jump the sum of the tails first falls and then
    rises, so it passes the error rate at most once.
    """
    if x == 0:
        return -math.inf
    start = lower_log_odds(x, n - x + 1, tail, 0.0)
    count = _opposite_count(x, n, start, tail * (1 - _TIE))
    tolerance = _LAST_STEP * math.sqrt(1 / x + 1 / (n - x + 1))
    jump = newton(_residual, (x, n, count + 1, -1.0, 0.0), start, start, math.inf, tolerance)
    both = (x, n, count, 1.0, 2 * tail)
    return newton(_residual, both, jump, start, jump, tolerance) if _residual(jump, both)[0] > 0 else jump


@kernel
def _opposite_count(x: float, n: float, log_odds: float, tail: float) -> float:
    """The largest count with at most `tail` up to it, or -1. It is near the mirror image of x in the mean."""
    p, rest = chances(log_odds)
    count = min(max(np.floor(2 * n * p - x), -1.0), x - 2)
    while _at_most(count, n, p, rest)[0] > tail:
        count -= 1
    while count < x - 2 and _at_most(count + 1, n, p, rest)[0] <= tail:
        count += 1
    return float(count)


@kernel
def _residual(log_odds: float, arguments: tuple[float, float, float, float, float]) -> tuple[float, float]:
    """`P(X >= x) + sign P(X <= count) - goal`, and its slope."""
    x, n, count, sign, goal = arguments
    p, rest = chances(log_odds)
    above, rise = tail_and_density(x, n - x + 1, p, rest)
    below, fall = _at_most(count, n, p, rest)
    return above + sign * below - goal, rise - sign * fall


@kernel
def _at_most(count: float, n: float, p: float, rest: float) -> tuple[float, float]:
    """`P(X <= count)`, and how fast it falls with the log odds."""
    return tail_and_density(n - count, count + 1, rest, p) if count >= 0 else (0.0, 0.0)
