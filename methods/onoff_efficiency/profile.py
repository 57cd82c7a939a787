"""The profile likelihood interval when the efficiency is measured.

The search is in `r = q/k`, so that the signal's mean count is r times the calibration count's.
"""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.likelihood import positive_root, signed_root_residual
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from .problem import OnOffEfficiency

_Counts = tuple[float, float, float, float]  # y, w, m and z
_Asked = tuple[_Counts, float, float]  # then the least deviance and the signed quantile


@dataclass(frozen=True)
class EfficiencyProfile(IntervalMethod):
    """The values whose profile log-likelihood is within z^2 / 2 of its maximum over `q, b, e >= 0`.

    A calibration count of 0 allows an efficiency of 0, and so sets no upper end.

    References
    ----------
    Rolke, Lopez and Conrad (2005), Nucl. Instrum. Methods A 551, 493.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(EfficiencyProfile(), problem="onoff-efficiency", y=10, w=3, m=2.5, z=25, k=25)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.312 18.764
    """

    name = "profile"
    problems = (OnOffEfficiency.name,)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        lower, upper = in_chunks(_ends, (data.y, data.w, data.m, data.z), query.z) * data.k
        return Intervals(*for_side(lower, upper, query))


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, zs: Floats, quantile: float) -> Floats:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        y, w, m, z = counts = ys[row], ws[row], ms[row], zs[row]
        excess, at_zero = max(y - w / m, 0.0), _deviance(0.0, counts)[0]
        least, peak = 0.0 if excess > 0 else at_zero, excess / z
        # Each search starts from Wald's end. A deficit narrows the interval, to about the on count's scale.
        variance = y + 1 + (w / m / m + excess * excess / max(z, 1.0) if excess > 0 else 0.0)
        reach, scale = quantile * math.sqrt(variance) / max(z, 1.0), math.sqrt(y + 1) / (z + 1)
        ends[1, row] = math.inf
        if z > 0:
            start = peak + reach
            ends[1, row] = _end((counts, least, quantile), start, peak, math.inf, 1e-7 * quantile * scale)
        if at_zero - least > quantile**2:
            start = max(peak - reach, peak / 4) if z > 0 else excess
            ends[0, row] = _end((counts, least, -quantile), start, 0.0, peak, 1e-9 * quantile * scale)
    return ends


@kernel
def _end(arguments: _Asked, start: float, low: float, high: float, tolerance: float) -> float:
    return newton(_signed_root, arguments, start, low, high, tolerance)


@kernel
def _signed_root(r: float, arguments: _Asked) -> tuple[float, float]:
    counts, least, quantile = arguments
    drop, slope = _deviance(r, counts)
    return signed_root_residual(drop - least, slope, quantile)


@kernel
def _deviance(r: float, counts: _Counts) -> tuple[float, float]:
    """The least deviance at r, and half its slope.

    The most likely means are `y / (1 + t)`, `w / (1 - t/m)` and `z / (1 - t r)`, for one Lagrange multiplier
    t. That the first is the background plus the signal is a quadratic in t. At z = 0 the slope is lost, and
    the search bisects.
    """
    y, w, m, z = counts
    linear = y * (1 + r * m) + r * z * (m - 1) + w * (1 - r)
    t = -positive_root(r * (y + w + z), -linear, w + m * (r * z - y)) if y + w + r * z > 0 else 0.0
    drop = 0.0
    for count, change in ((y, t), (w, -t / m), (z, -t * r)):
        if count > 0:
            drop += 2 * count * math.log1p(change)
    return drop, -t * z / (1 - t * r)
