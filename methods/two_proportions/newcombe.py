"""Newcombe's hybrid score interval."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.binomial import wilson_rows
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from ._ends import mirrored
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
        return mirrored(_lower_ends, data, query)


def _lower_ends(x1: Floats, n1: Floats, x2: Floats, n2: Floats, z: float) -> Floats:
    p1, p2 = x1 / n1, x2 / n2
    down, up = p1 - wilson_rows(x1, n1, z)[0], wilson_rows(x2, n2, z)[1] - p2
    return p1 - p2 - np.sqrt(down * down + up * up)
