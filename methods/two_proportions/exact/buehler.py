"""Buehler's exact limits."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from ..problem import TwoProportions
from ._ends import mirrored_intervals
from ._path import upper_limit

_LEAST_SECONDS, _SECONDS_PER_DEVIATION = 5e-5, 3e-6  # of one end, as measured on one core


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
        settings = query.tail, query.z, query.target == "ratio"
        return mirrored_intervals(self.name, upper_limit, _seconds, data, query, *settings)


def _seconds(x1: Floats, n1: Floats, x2: Floats, n2: Floats) -> Floats:
    deviations: Floats = np.sqrt(x1 * (1 - x1 / n1)) + np.sqrt(x2 * (1 - x2 / n2))
    return _LEAST_SECONDS + _SECONDS_PER_DEVIATION * deviations
