"""The profile likelihood interval when m is measured."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.likelihood import poisson_deviance, positive_root, signed_root_residual
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from .problem import OnOffCalibrated

_Q, _B, _M = range(3)
_TARGETS = {"q": _Q, "b": _B, "m": _M}
_Counts = tuple[float, float, float, float]  # y, w, z and k
_Asked = tuple[_Counts, int, float, float]  # then the target, the least deviance and the signed quantile


@dataclass(frozen=True)
class MeasuredProfile(IntervalMethod):
    """The values whose profile log-likelihood is within z^2 / 2 of its maximum over `q, b, m >= 0`.

    References
    ----------
    Rolke, Lopez and Conrad (2005), Nucl. Instrum. Methods A 551, 493.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(MeasuredProfile(), problem="onoff-calibrated", y=50, w=12, z=20, k=25)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    15.774 52.603
    """

    name = "profile"
    problems = (OnOffCalibrated.name,)
    targets = OnOffCalibrated.targets
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        columns = data.y, data.w, data.z, data.k
        lower, upper = in_chunks(_ends, columns, _TARGETS[query.target], query.z)
        return Intervals(*for_side(lower, upper, query))


@kernel
def _ends(ys: Floats, ws: Floats, zs: Floats, ks: Floats, target: int, quantile: float) -> Floats:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        counts = ys[row], ws[row], zs[row], ks[row]
        peak, error, scale = _estimate(counts, target)
        least, reach = _deviance(peak, counts, target)[0], quantile * error
        tolerance = 1e-9 * min(error, scale) + 1e-14 * peak
        ends[1, row] = _end((counts, target, least, quantile), peak + reach, peak, math.inf, tolerance)
        if _deviance(0.0, counts, target)[0] - least > quantile**2:
            start = max(peak - reach, peak / 2)
            ends[0, row] = _end((counts, target, least, -quantile), start, 0.0, peak, tolerance)
    return ends


@kernel
def _estimate(counts: _Counts, target: int) -> tuple[float, float, float]:
    """The most likely value, a rough standard error, and the least length that the on count can impose."""
    y, w, z, k = counts
    deficit = y * z < w * k
    b = _best_background(0.0, counts) if deficit else w * k / max(z, 1.0)
    b_dispersion = (b + k) / (z + 1)  # the variance of b's estimate, over b
    if target == _Q:
        return 0.0 if deficit else max(y - b, 0.0), math.sqrt(y + 1 + b * b_dispersion), 1.0
    if target == _B:
        return b, math.sqrt((b + 1) * b_dispersion), 1.0
    return (w + z) / (b + k), math.sqrt(z + 1) / k, 1 / (y + 1)


@kernel
def _end(arguments: _Asked, start: float, low: float, high: float, tolerance: float) -> float:
    return newton(_signed_root, arguments, start, low, high, tolerance)


@kernel
def _signed_root(value: float, arguments: _Asked) -> tuple[float, float]:
    counts, target, least, quantile = arguments
    drop, slope = _deviance(value, counts, target)
    return signed_root_residual(drop - least, slope, quantile)


@kernel
def _deviance(value: float, counts: _Counts, target: int) -> tuple[float, float]:
    """The least deviance at a value of the target, and half its slope."""
    y, w, z, k = counts
    if target == _M:
        b = w / value if w < value * y else (y + w) / (1 + value)
        theta = max(y, b)
        return _drop(theta, b, value, counts), b + k - (w + z) / value
    b = _best_background(value, counts) if target == _Q else value
    theta, m = value + b if target == _Q else max(y, b), (w + z) / (b + k)
    slope = 1 - y / theta if target == _Q else 1 - y / theta + m - w / b
    return _drop(theta, b, m, counts), slope


@kernel
def _drop(theta: float, b: float, m: float, counts: _Counts) -> float:
    y, w, z, k = counts
    drop = poisson_deviance(y, theta, theta - y) + poisson_deviance(w, m * b, m * b - w)
    return drop + poisson_deviance(z, k * m, k * m - z)


@kernel
def _best_background(q: float, counts: _Counts) -> float:
    """With `m = (w + z) / (b + k)`, the score for b vanishes at the roots of a cubic. Two can be maxima."""
    y, w, z, k = counts
    square, linear = y - q - k - z, k * (y + w - q) - z * q
    best, least = 0.0, _drop(q, 0.0, (w + z) / k, counts)
    # The cubic rises up to its first turning point, and again from its second. Newton's method, started at
    # the outer end of either stretch, cannot overshoot.
    second, most = max(positive_root(3.0, 2 * square, linear), 0.0), y + w + 1
    first = min(-linear / (3 * second), second) if second > 0 else 0.0
    for start, low, high in ((0.0, 0.0, first), (most, second, most)):
        at_low, at_high = _cubic(low, (q, counts))[0], _cubic(high, (q, counts))[0]
        if low < high and at_low <= 0 and at_high > 0:
            b = _cubic_root(q, counts, start, low, high)
            drop = _drop(q + b, b, (w + z) / (b + k), counts)
            if drop < least:
                best, least = b, drop
    return best


@kernel
def _cubic_root(q: float, counts: _Counts, start: float, low: float, high: float) -> float:
    return newton(_cubic, (q, counts), start, low, high, 1e-12 * min(counts[3], 1.0) / (1 + counts[2]))


@kernel
def _cubic(b: float, arguments: tuple[float, _Counts]) -> tuple[float, float]:
    """The score for b, times `-b (b + q) (b + k)`; and its slope."""
    q, (y, w, z, k) = arguments
    excess, balance = b + q - y, z * b - w * k
    value = excess * b * (b + k) + (q + b) * balance
    return value, excess * (2 * b + k) + b * (b + k) + balance + z * (q + b)
