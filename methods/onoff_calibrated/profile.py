"""The profile likelihood interval when m is measured."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.counts import BOTH_SIDES
from intervalbench.methods._numerics.likelihood import poisson_deviance, positive_root
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

_TARGETS = ("q", "b", "m")
_Q, _B, _M = range(3)
_Counts = tuple[float, float, float, float]  # y, w, z and k
_Asked = tuple[_Counts, int, float, float]  # then the target, the least deviance and the signed quantile


@dataclass(frozen=True)
class MeasuredProfile(IntervalMethod):
    """The values whose profile log-likelihood is within z^2 / 2 of its maximum over `q, b, m >= 0`."""

    name = "profile"
    problems = ("onoff-calibrated",)
    targets = _TARGETS
    sides = BOTH_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        counts = np.column_stack([data.y, data.w, data.z, data.k])
        lower, upper = _ends(counts, _TARGETS.index(query.target), query.z)
        return Intervals(0.0 if query.side == "upper" else lower, upper)


@kernel
def _ends(rows: Floats, target: int, quantile: float) -> Floats:
    ends = np.zeros((2, len(rows)))
    for row in range(len(rows)):
        counts = y, w, z, k = rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3]
        deficit = y * z < w * k
        b = _best_background(0.0, counts) if deficit else w * k / max(z, 1.0)
        top = (0.0 if deficit else max(y - b, 0.0), b, (w + z) / (b + k))[target]
        least, spread = _deviance(top, counts, target)[0], (b + k) / (z + 1)
        spread = (math.sqrt(y + 1 + b * spread), math.sqrt((b + 1) * spread), math.sqrt(z + 1) / k)[target]
        # Far below the length of the interval, whichever count sets that.
        tolerance = 1e-9 * min(spread, (1.0, 1.0, 1 / (y + 1))[target]) + 1e-14 * top
        for side in range(0 if _deviance(0.0, counts, target)[0] - least > quantile**2 else 1, 2):
            reach = quantile * spread
            start, low, high = (top + reach, top, math.inf) if side else (max(top - reach, top / 2), 0.0, top)
            arguments = (counts, target, least, quantile if side else -quantile)
            ends[side, row] = _end(arguments, start, low, high, tolerance)
    return ends


@kernel
def _end(arguments: _Asked, start: float, low: float, high: float, tolerance: float) -> float:
    return newton(_signed_root, arguments, start, low, high, tolerance)


@kernel
def _signed_root(value: float, arguments: _Asked) -> tuple[float, float]:
    counts, target, least, quantile = arguments
    drop, slope = _deviance(value, counts, target)
    root = math.copysign(math.sqrt(max(drop - least, 0.0)), quantile)
    return root - quantile, slope / root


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
    q, (y, w, z, k) = arguments
    excess, balance = b + q - y, z * b - w * k
    return excess * b * (b + k) + (q + b) * balance, excess * (2 * b + k) + b * (b + k) + balance + z * (
        q + b
    )
