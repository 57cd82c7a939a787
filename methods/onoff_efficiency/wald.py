"""Wald's interval when the efficiency is measured."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, IntervalMethod, Intervals, Query

from .problem import OnOffEfficiency


@dataclass(frozen=True)
class EfficiencyWald(IntervalMethod):
    """The estimate, plus and minus z standard errors by the delta method.

    The estimates are `e = z/k` and `q = (y - w/m)/e`. A calibration count of 0 leaves no estimate of q, and
    then the interval is every value from 0 up.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(EfficiencyWald(), problem="onoff-efficiency", y=10, w=3, m=2.5, z=25, k=25)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    1.578 16.022
    """

    name = "wald"
    problems = (OnOffEfficiency.name,)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        z, background = np.maximum(data.z, 1), data.w / data.m
        excess, efficiency = data.y - background, z / data.k
        variance = np.where(data.z > 0, data.y + background / data.m + excess**2 / z, np.inf)
        half = query.z * np.sqrt(variance)
        return cut_at_zero((excess - half) / efficiency, (excess + half) / efficiency, query)
