"""Feldman and Cousins' unified intervals."""

from dataclasses import dataclass

import numpy as np

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel, track
from intervalbench.limits import MAX_FELDMAN_COUSINS_COUNT

from .._counts import BOTH_PROBLEMS, as_onoff
from ..problem import KnownBackground
from ._islands import highest_later_peak
from ._limit import refuse_beyond
from ._profile import hull_end
from ._ratio import statistic, tail_start

_ROWS_PER_TICK = 32


@dataclass(frozen=True)
class FeldmanCousins(IntervalMethod):
    """The likelihood-ratio construction of Feldman and Cousins, with the background profiled.

    Each q accepts the pairs `(y, w)` of least `D(q)`, ties together, until they hold `level` of the
    probability at `(q, b(q))`. The interval is the hull of the q that accept the observation. With a known
    background this is the method of Feldman and Cousins (1998), which is valid, and whose upper limit is
    forced not to rise with b. With a measured background it has no guarantee.
    """

    name = "feldman-cousins"
    problems = BOTH_PROBLEMS

    def interval(self, data: Data, query: Query) -> Intervals:
        known = query.problem == KnownBackground.name
        background = {"b": data.b} if known else {"w": data.w}
        refuse_beyond(MAX_FELDMAN_COUSINS_COUNT, self.name, "profile", y=data.y, **background)
        data = as_onoff(data, query)
        ends = np.empty((2, len(data)))
        for start in track(range(0, len(data), _ROWS_PER_TICK), self.name):
            rows = slice(start, start + _ROWS_PER_TICK)
            ends[:, rows] = _ends(data.y[rows], data.w[rows], data.m[rows], 1 - query.level, known)
        return Intervals(*ends)


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, error: float, known: bool) -> Floats:
    ends = np.empty((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        ends[0, row] = hull_end(y, w, m, error, -1.0, known)
        upper = ends[1, row] = hull_end(y, w, m, error, 1.0, known)
        if known:
            first_high = tail_start(w, m, upper, statistic(y, w, m, upper), 1.0, y)
            ends[1, row] = max(upper, highest_later_peak(y, w / m, upper + w / m, first_high, error))
    return ends
