"""Wald's interval when m is measured."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, IntervalMethod, Intervals, Query

from .problem import OnOffCalibrated


@dataclass(frozen=True)
class MeasuredWald(IntervalMethod):
    """The estimate, plus and minus z standard errors by the delta method.

    The estimates are `m = z/k`, `b = w/m` and `q = y - b`. A calibration count of 0 leaves no estimate of b,
    and then the intervals for b and q are every value from 0 up.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(MeasuredWald(), problem="onoff-calibrated", y=50, w=12, z=20, k=25)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    17.470 52.530
    """

    name = "wald"
    problems = (OnOffCalibrated.name,)
    targets = OnOffCalibrated.targets
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        if query.target == "m":
            estimate, variance = data.z / data.k, data.z / data.k**2
        else:
            z = np.maximum(data.z, 1)
            estimate = data.w * data.k / z
            variance = np.where(data.z > 0, estimate * (data.k + estimate) / z, np.inf)
        if query.target == "q":
            estimate, variance = data.y - estimate, data.y + variance
        half = query.z * np.sqrt(variance)
        return cut_at_zero(estimate - half, estimate + half, query)
