"""The score interval."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.likelihood import best_background
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from ._counts import ALL_TARGETS, own_count, score_limits, standardized
from .problem import OnOff


@dataclass(frozen=True)
class Score(IntervalMethod):
    """The values within z standard errors of the estimate, each error taken at that value.

    For q: `(y - w/m - q)^2 <= z^2 (q + b + b/m)`, where b is the most likely background for that q.

    References
    ----------
    Rao (1948), Proc. Camb. Phil. Soc. 44, 50, for the score test.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Score(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.757 19.886
    """

    name = "score"
    problems = (OnOff.name,)
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        if query.target == "q":
            lower, upper = in_chunks(_ends, (data.y, data.w, data.m), query.z)
        else:
            lower, upper = score_limits(*own_count(data, query), query.z)
        return cut_at_zero(lower, upper, query)

    def significance(self, data: Data, query: Query) -> Floats:
        return standardized(data.y - data.w / data.m, (data.y + data.w) / data.m)


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, z: float) -> Floats:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        estimate = y - w / m
        for side, signed in enumerate((-z, z)):
            # The statistic rises with q, so an end is above 0 only if the statistic at 0 is short of it.
            if -estimate < signed * math.sqrt((y + w) / m) or (side and y + w == 0):
                start = max(estimate + signed * math.sqrt(y + w / m / m) + z * z / 2, z * z / 2)
                tolerance = 1e-9 * z * math.sqrt(y + 1)
                ends[side, row] = newton(_residual, (y, w, m, signed), start, 0.0, math.inf, tolerance)
    return ends


@kernel
def _residual(q: float, arguments: tuple[float, float, float, float]) -> tuple[float, float]:
    """The score statistic at q, less z; and its slope."""
    y, w, m, z = arguments
    b = best_background(y, w, m, q)
    variance, distance = q + b + b / m, q - (y - w / m)
    b_slope = -y / (y + w * ((q + b) / b) ** 2) if b > 0 else 0.0
    variance_slope = 1 + b_slope * (1 + 1 / m)
    error = math.sqrt(variance)
    return distance / error - z, (1 - distance * variance_slope / (2 * variance)) / error
