"""Buehler's exact limits."""

from dataclasses import dataclass

from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, IntervalMethod, Intervals, Query

from ..problem import TwoProportions
from ._ends import mirrored_intervals
from ._path import upper_limit


@dataclass(frozen=True)
class TwoProportionsBuehler(IntervalMethod):
    """Exact one-sided limits, valid by theorem for every p1 and p2, and for groups of any size.

    Outcomes are ordered by an approximate limit. The upper end is the largest difference, or ratio, at which
    for some plausible chances the outcomes no higher than the observed one hold more than the tail. The lower
    end is its mirror image. The interval holds the estimate.

    References
    ----------
    Buehler (1957), J. Am. Stat. Assoc. 52, 482. Berger and Boos (1994), J. Am. Stat. Assoc. 89, 1012.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(TwoProportionsBuehler(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.019 0.349
    """

    name = "buehler"
    problems = (TwoProportions.name,)
    targets = TwoProportions.targets
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return mirrored_intervals(upper_limit, data, query, query.tail, query.z, query.target == "ratio")
