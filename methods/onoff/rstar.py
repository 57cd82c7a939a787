"""The modified likelihood root."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.counts import BOTH_SIDES, cut_at_zero
from intervalbench.methods._numerics.likelihood import best_means, deviance_at
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

_NEAR = 0.01  # standard errors from the estimate, inside which r* is interpolated


@dataclass(frozen=True)
class RStar(IntervalMethod):
    """The values at which the modified likelihood root r* = r + log(u / r) / r lies within +-z.

    See Davison and Sartori (2008). At a zero count u is 0, and r stands in for r*. At the estimate both r and
    u vanish, so within a hundredth of a standard error of it r* is interpolated linearly.
    """

    name = "rstar"
    sides = BOTH_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return cut_at_zero(*_ends(data.y, data.w, data.m, query.z), query)


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, z: float) -> tuple[Floats, Floats]:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        at_zero = _smoothed(y, w, m, 0.0)
        for side, signed in enumerate((-z, z)):
            if at_zero < signed:
                start = max(y - w / m + signed * math.sqrt(y + w / m / m), 0.0) + 0.5
                tolerance = 1e-8 * math.sqrt(y + 1)
                ends[side, row] = newton(_with_slope, (y, w, m, signed), start, 0.0, math.inf, tolerance)
    return ends[0], ends[1]


@kernel
def _with_slope(q: float, arguments: tuple[float, float, float, float]) -> tuple[float, float]:
    y, w, m, z = arguments
    step, value = 1e-4 * math.sqrt(q), _smoothed(y, w, m, q)
    return value - z, (_smoothed(y, w, m, q + step) - value) / step


@kernel
def _smoothed(y: float, w: float, m: float, q: float) -> float:
    estimate, near = y - w / m, _NEAR * math.sqrt(y + w / m / m)
    if abs(q - estimate) >= near or y * w == 0:
        return _modified_root(y, w, m, q)
    below, above = _modified_root(y, w, m, estimate - near), _modified_root(y, w, m, estimate + near)
    return below + (above - below) * (q - estimate + near) / (2 * near)


@kernel
def _modified_root(y: float, w: float, m: float, q: float) -> float:
    """Signed so that it rises with q."""
    theta, b = best_means(y, w, m, q)
    r = math.copysign(math.sqrt(deviance_at(y, w, m, theta, b)), q - (y - w / m))
    if y * w == 0:
        return r
    departure = theta * math.log(theta / y) - b * math.log(m * b / w)
    u = departure / math.sqrt(b * b / w + theta * theta / y)
    return r + math.log(u / r) / r
