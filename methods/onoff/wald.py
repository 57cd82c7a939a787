"""Wald's interval."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from ._counts import ALL_PROBLEMS, ALL_TARGETS, as_onoff, background_is_known, own_count, standardized


@dataclass(frozen=True)
class Wald(IntervalMethod):
    """The estimate, plus and minus z standard errors.

    For q that is `y - w/m +- z sqrt(y + w/m^2)`. For b and theta it uses the one count that measures it.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Wald(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.532 17.968
    """

    name = "wald"
    problems = ALL_PROBLEMS
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        data = as_onoff(data, query)
        if query.target == "q":
            background = data.w / data.m
            estimate, variance = data.y - background, data.y + background / data.m
        else:
            count, exposure = own_count(data, query)
            estimate, variance = count / exposure, count / exposure**2
        half = query.z * np.sqrt(variance)
        return cut_at_zero(estimate - half, estimate + half, query)

    def significance(self, data: Data, query: Query) -> Floats:
        data = as_onoff(data, query)
        background = data.w / data.m
        variance = data.y + np.where(background_is_known(data), 0.0, background / data.m)
        return standardized(data.y - background, variance)
