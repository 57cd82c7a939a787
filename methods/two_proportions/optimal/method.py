"""The construction that aims at the least mean length."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.refusals import refuse_beyond, refuse_tables

from intervalbench import Data, IntervalMethod, Intervals, Query, track
from intervalbench.limits import MAX_OPTIMAL_GROUP, MAX_OPTIMAL_GROUPS_IN_ALL

from ..problem import TwoProportions
from ._sweep import make_table

_recent_table = lru_cache(maxsize=256)(make_table)


@dataclass(frozen=True)
class OptimalDifference(IntervalMethod):
    """Guaranteed coverage for every p1 and p2, at nearly the least mean length over the unit square.

    Mean length is the integral over the difference of the chance of accepting it. So each difference rejects
    the outcomes that cost least in coverage, as long as coverage holds wherever that difference is true.

    References
    ----------
    Pratt (1961), J. Am. Stat. Assoc. 56, 549.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(OptimalDifference(), problem="two-proportions", x1=7, n1=10, x2=2, n2=10)
    >>> print(f"{ends.lower:.1f} {ends.upper:.1f}")
    0.1 0.8
    """

    name = "optimal"
    problems = (TwoProportions.name,)
    targets = ("difference",)

    def interval(self, data: Data, query: Query) -> Intervals:
        groups = np.array([[data.x1, data.n1], [data.x2, data.n2]], np.int64)
        # One table serves both orders of the groups, so that swapping them changes only the sign.
        swapped = data.n1 < data.n2
        (x1, n1), (x2, n2) = np.where(swapped, groups[::-1], groups)
        sizes = np.unique(np.column_stack([n1, n2])[n1 <= MAX_OPTIMAL_GROUP], axis=0)
        refuse_tables(MAX_OPTIMAL_GROUPS_IN_ALL, self.name, "agresti-min", sizes.sum(axis=1))
        refuse_beyond(MAX_OPTIMAL_GROUP, self.name, "buehler", n1=data.n1, n2=data.n2)
        ends = np.empty((2, len(data)))
        for first, second in track(sizes.tolist(), self.name):
            rows = (n1 == first) & (n2 == second)
            ends[:, rows] = _recent_table(first, second, 1 - query.level)[:, x1[rows], x2[rows]]
        return Intervals(*np.where(swapped, 0 - ends[::-1], ends))
