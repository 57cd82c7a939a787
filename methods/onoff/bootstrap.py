"""The parametric percentile bootstrap, summed instead of sampled."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks, rows_within
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel, poisson_window

from ._counts import ALL_TARGETS, own_count
from .problem import OnOff

_LEFT_OUT = 1e-8  # of the tail, on each side of a count's window
_WORK_PER_CHUNK = 50_000  # rows times standard deviations of a count: about a tenth of a second


@dataclass(frozen=True)
class Bootstrap(IntervalMethod):
    """Percentiles of Y* - W*/m, with Y* ~ Poisson(y) and W* ~ Poisson(w), from infinitely many resamples.

    A percentile is the least value whose distribution function reaches it.

    References
    ----------
    Efron and Tibshirani (1993), An Introduction to the Bootstrap, chapter 13.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Bootstrap(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.750 18.000
    """

    name = "bootstrap"
    problems = (OnOff.name,)
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        exposure: Floats | float = 1.0
        if query.target != "q":
            count, exposure = own_count(data, query)
            data = Data(y=count, w=np.zeros(len(data)), m=data.m)
        rows = rows_within(_WORK_PER_CHUNK, data.y, data.w)
        lower, upper = in_chunks(_percentiles, (data.y, data.w, data.m), query.tail, rows=rows) / exposure
        return cut_at_zero(lower, upper, query)


@kernel
def _percentiles(ys: Floats, ws: Floats, ms: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(ys)))
    for row in range(len(ys)):
        on_first, on_terms = poisson_window(ys[row], tail * _LEFT_OUT)
        off_first, off_terms = poisson_window(ws[row], tail * _LEFT_OUT)
        on_below = np.cumsum(on_terms)
        for side, wanted in enumerate((tail, 1 - tail)):
            ends[side, row] = _percentile(on_first, on_below, off_first, off_terms, ms[row], wanted)
    return ends


@kernel
def _percentile(
    on_first: int, on_below: Floats, off_first: int, off_terms: Floats, m: float, wanted: float
) -> float:
    """Bisection in which each end of the bracket moves on to a value that the resamples can take."""
    on_last = on_first + len(on_below) - 1
    low, high = max(on_first - (off_first + len(off_terms) - 1) / m, 0.0), on_last - off_first / m
    while low < high:
        middle = (low + high) / 2
        middle = middle if middle < high else low
        # P(Y* - W*/m <= middle), and the nearest values that the resamples take on either side of middle.
        reached, before, after = 0.0, -math.inf, math.inf
        for index in range(len(off_terms)):
            background = (off_first + index) / m
            count = math.floor(middle + background) + 1
            while count - background > middle:  # the same rounding as the values themselves
                count -= 1
            count = min(max(count, on_first - 1), on_last)
            if count >= on_first:
                reached += off_terms[index] * on_below[count - on_first]
                before = max(before, count - background)
            if count < on_last:
                after = min(after, count + 1 - background)
        low, high = (low, before) if reached >= wanted else (after, high)
    return high
