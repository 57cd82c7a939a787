"""Feldman and Cousins' unified intervals."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks, rows_within
from intervalbench.methods._numerics.likelihood import bounded_deviance
from intervalbench.methods._numerics.refusals import refuse_beyond

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel
from intervalbench.limits import MAX_FELDMAN_COUSINS_COUNT

from .._counts import BOTH_PROBLEMS, as_onoff
from ..problem import KnownBackground
from ._islands import highest_later_peak
from ._profile import hull_end
from ._ratio import tail_start

_WORK_PER_CHUNK = 1500  # rows times standard deviations of a count: about a tenth of a second


@dataclass(frozen=True)
class FeldmanCousins(IntervalMethod):
    """The likelihood-ratio construction of Feldman and Cousins, with the background profiled.

    Each q accepts the pairs `(y, w)` of least `D(q)`, ties together, until they hold `level` of the
    probability at `(q, b(q))`. The interval is the hull of the q that accept the observation. With a known
    background this is the method of Feldman and Cousins (1998), which is valid, and whose upper limit is
    forced not to rise with b. With a measured background it has no guarantee.

    References
    ----------
    Feldman and Cousins (1998), Phys. Rev. D 57, 3873.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(FeldmanCousins(), problem="known-background", y=0, b=2, level=0.9)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.000 1.265
    """

    name = "feldman-cousins"
    problems = BOTH_PROBLEMS

    def interval(self, data: Data, query: Query) -> Intervals:
        known = query.problem == KnownBackground.name
        background = {"b": data.b} if known else {"w": data.w}
        refuse_beyond(MAX_FELDMAN_COUSINS_COUNT, self.name, "buehler", y=data.y, **background)
        rows = rows_within(_WORK_PER_CHUNK, data.y, *background.values())
        data = as_onoff(data, query)
        return Intervals(*in_chunks(_ends, (data.y, data.w, data.m), 1 - query.level, known, rows=rows))


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, error_rate: float, known: bool) -> Floats:
    ends = np.empty((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        ends[0, row] = hull_end(y, w, m, error_rate, -1.0, known)
        upper = ends[1, row] = hull_end(y, w, m, error_rate, 1.0, known)
        if known:
            first_high = tail_start(w, m, upper, bounded_deviance(y, w, m, upper), 1.0, y)
            ends[1, row] = max(upper, highest_later_peak(y, w / m, upper + w / m, first_high, error_rate))
    return ends
