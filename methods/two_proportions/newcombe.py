"""Newcombe's hybrid score interval."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.binomial import wilson_ends
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from ._ends import intervals
from .problem import TwoProportions


@dataclass(frozen=True)
class Newcombe(IntervalMethod):
    """Each group's distance to the end of its Wilson interval, added in quadrature.

    References
    ----------
    Newcombe (1998), Stat. Med. 17, 873, method 10.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Newcombe(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0189 0.3404
    """

    name = "newcombe"
    problems = (TwoProportions.name,)
    targets = ("difference",)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return intervals(_differences(data.x1, data.n1, data.x2, data.n2, query.z), query)


@kernel
def _differences(x1s: Floats, n1s: Floats, x2s: Floats, n2s: Floats, z: float) -> Floats:
    ends = np.empty((2, len(x1s)))
    for row in range(len(x1s)):
        p1, p2 = x1s[row] / n1s[row], x2s[row] / n2s[row]
        lower1, upper1 = wilson_ends(x1s[row], n1s[row], z)
        lower2, upper2 = wilson_ends(x2s[row], n2s[row], z)
        ends[0, row] = max(p1 - p2 - math.sqrt((p1 - lower1) ** 2 + (upper2 - p2) ** 2), -1.0)
        ends[1, row] = min(p1 - p2 + math.sqrt((upper1 - p1) ** 2 + (p2 - lower2) ** 2), 1.0)
    return ends
