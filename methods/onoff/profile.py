"""The profile likelihood interval."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.counts import ALL_TARGETS, BOTH_PROBLEMS, BOTH_SIDES, as_onoff
from intervalbench.methods._numerics.likelihood import (
    best_means,
    bounded_deviance,
    deviance_at,
    poisson_deviance,
)
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel


@dataclass(frozen=True)
class Profile(IntervalMethod):
    """The values whose profile log-likelihood is within z^2 / 2 of its maximum.

    By default the maximum is over `q, b >= 0`, as in ROOT's bounded TRolke. With `bounded=False` the signal
    is free to be negative, and so are the ends, as in gammapy's WStatCountsStatistic.
    """

    name = "profile"
    problems = BOTH_PROBLEMS
    targets = ALL_TARGETS
    sides = BOTH_SIDES
    bounded: bool = True

    def interval(self, data: Data, query: Query) -> Intervals:
        data = as_onoff(data, query)
        if query.target == "q":
            lower, upper = _signal_ends(data.y, data.w, data.m, query.z, self.bounded)
        else:
            # q >= 0 ties the other count's mean to the target's, on one side of that count's own estimate.
            tie = (1.0 if query.target == "b" else -1.0) * self.bounded
            counts = np.column_stack([data.w, data.m, data.y, np.ones(len(data))])
            lower, upper = _mean_ends(counts if query.target == "b" else np.roll(counts, 2, 1), query.z, tie)
        if query.side == "upper":
            lower = np.where(upper < 0, -np.inf, 0.0)
        return Intervals(lower, upper)


@kernel
def _signal_ends(ys: Floats, ws: Floats, ms: Floats, z: float, bounded: bool) -> tuple[Floats, Floats]:
    lower, upper = np.zeros(len(ys)), np.zeros(len(ys))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        estimate = y - w / m
        deviation = math.sqrt(y + w / m / m)
        deficit = bounded and estimate < 0
        top = max(estimate, 0.0) if bounded else estimate
        reach = z * deviation + z * z / 3
        if deficit:  # D(q) leaves 0 with a slope of its own
            reach = min(reach, z * z / 2 / (1 - y * (1 + m) / (y + w)))
        scale = math.sqrt(y + 1) + 1e-9 * abs(top)
        upper[row] = _signal_end((y, w, m, z, deficit), top + reach, top, math.inf, 1e-4 * z * scale)
        if not bounded:
            start = top - z * deviation - z * z / (3 * m)
            lower[row] = _signal_end((y, w, m, -z, False), start, -math.inf, top, 1e-9 * z * scale / (1 + m))
        elif top > 0 and bounded_deviance(y, w, m, 0.0) > z * z:
            start = max(top - z * deviation, top / 20)
            lower[row] = _signal_end((y, w, m, -z, False), start, 0.0, top, 1e-4 * min(z * scale, start / 10))
    return lower, upper


_Signal = tuple[float, float, float, float, bool]


@kernel
def _signal_end(arguments: _Signal, start: float, low: float, high: float, tolerance: float) -> float:
    return newton(_signal_root, arguments, start, low, high, tolerance)


@kernel
def _signal_root(q: float, arguments: _Signal) -> tuple[float, float]:
    """The signed root of the deviance, less z, which is nearly straight in q; and Halley's slope."""
    y, w, m, z, deficit = arguments
    theta, b = best_means(y, w, m, q)
    drop = bounded_deviance(y, w, m, q) if deficit else deviance_at(y, w, m, theta, b)
    root = math.copysign(math.sqrt(drop), z)
    slope = (1 - y / theta if theta > 0 else w / b - m) / root
    information = y * w / (w * theta * theta + y * b * b) if b > 0 else y / (theta * theta)
    correction = (root - z) * (information - slope * slope) / (2 * root * slope)
    return root - z, slope - correction if abs(correction) < slope / 2 else slope


@kernel
def _mean_ends(counts: Floats, z: float, tie: float) -> tuple[Floats, Floats]:
    """A row of `counts` is the target's own count and exposure, then the other count and its exposure."""
    ends = np.zeros((2, len(counts)))
    for row in range(len(counts)):
        count, exposure, other, other_exposure = counts[row]
        pair = (count, exposure, other, other_exposure, tie)
        top = count / exposure
        if tie * (top - other / other_exposure) > 0:
            top = (count + other) / (exposure + other_exposure)
        least = _mean_deviance(top, pair)[0]
        reach = (z * math.sqrt(top * exposure) + z * z / 2) / exposure
        tolerance = 1e-9 * reach * exposure / (exposure + other_exposure) + 1e-15 * top
        for side in range(0 if _mean_deviance(0.0, pair)[0] - least > z * z else 1, 2):
            start, low, high = (top + reach, top, math.inf) if side else (max(top - reach, top / 2), 0.0, top)
            ends[side, row] = newton(
                _mean_root, (pair, least, z if side else -z), start, low, high, tolerance
            )
    return ends[0], ends[1]


_Pair = tuple[float, float, float, float, float]


@kernel
def _mean_deviance(rate: float, pair: _Pair) -> tuple[float, float]:
    """The deviance at a value of b or theta, and half its slope."""
    count, exposure, other, other_exposure, tie = pair
    drop, slope = poisson_deviance(count, exposure * rate, exposure * rate - count), exposure - count / rate
    if tie * (other_exposure * rate - other) > 0:
        drop += poisson_deviance(other, other_exposure * rate, other_exposure * rate - other)
        slope += other_exposure - other / rate
    return drop, slope


@kernel
def _mean_root(rate: float, arguments: tuple[_Pair, float, float]) -> tuple[float, float]:
    pair, least, z = arguments
    drop, slope = _mean_deviance(rate, pair)
    root = math.copysign(math.sqrt(max(drop - least, 0.0)), z)
    return root - z, slope / root
