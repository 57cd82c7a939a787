"""The profile likelihood interval."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.likelihood import (
    best_means,
    bounded_deviance,
    deficit_slope,
    deviance_at,
    poisson_deviance,
    signed_root_residual,
)
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from ._counts import ALL_PROBLEMS, ALL_TARGETS, as_onoff, without_background

_Signal = tuple[float, float, float, float, bool]  # y, w, m, the signed z, and whether D is that of a deficit
_Pair = tuple[float, float, float, float, float]  # the target's count and exposure, the other's, and the tie

# How q >= 0 ties the target's rate to the other count's: b is at most theta, and theta at least b.
_AT_MOST, _AT_LEAST, _FREE = 1.0, -1.0, 0.0


@dataclass(frozen=True)
class Profile(IntervalMethod):
    """The values whose profile log-likelihood is within z^2 / 2 of its maximum.

    By default the maximum is over `q, b >= 0`, as in ROOT's bounded TRolke. With `bounded=False` the signal
    is free to be negative, and so are the ends, as in gammapy's WStatCountsStatistic.

    Parameters
    ----------
    bounded : bool, default True
        Whether the fit keeps `q >= 0`.

    References
    ----------
    Rolke, Lopez and Conrad (2005), Nucl. Instrum. Methods A 551, 493.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Profile(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.957 19.113
    """

    name = "profile"
    problems = ALL_PROBLEMS
    targets = ALL_TARGETS
    sides = ALL_SIDES
    bounded: bool = True

    def interval(self, data: Data, query: Query) -> Intervals:
        data = as_onoff(data, query)
        if query.target == "q":
            lower, upper = in_chunks(_signal_ends, (data.y, data.w, data.m), query.z, self.bounded)
        else:
            on, off = (data.y, np.ones(len(data))), (data.w, data.m)
            columns, tie = ((*off, *on), _AT_MOST) if query.target == "b" else ((*on, *off), _AT_LEAST)
            lower, upper = in_chunks(_mean_ends, columns, query.z, tie if self.bounded else _FREE)
        # Unbounded, an upper limit may itself be negative.
        least = np.where(upper < 0, -np.inf, 0.0) if query.side == "upper" else 0.0
        return Intervals(*for_side(lower, upper, query, least))

    def significance(self, data: Data, query: Query) -> Floats:
        """The signed likelihood root: equation 17 of Li and Ma (1983), Astrophys. J. 272, 317."""
        data = as_onoff(data, query)
        return np.where(without_background(data), np.inf, in_chunks(_null_roots, (data.y, data.w, data.m)))


@kernel
def _null_roots(ys: Floats, ws: Floats, ms: Floats) -> Floats:
    roots = np.empty(len(ys))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        pooled = (y + w) / (1 + m)  # the most likely background without a signal
        roots[row] = math.copysign(math.sqrt(deviance_at(y, w, m, pooled, pooled)), y - w / m)
    return roots


@kernel
def _signal_ends(ys: Floats, ws: Floats, ms: Floats, z: float, bounded: bool) -> Floats:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        estimate = y - w / m
        deviation = math.sqrt(y + w / m / m)
        deficit = bounded and estimate < 0
        peak = max(estimate, 0.0) if bounded else estimate
        reach = z * deviation + z * z / 3  # each search starts from Wald's end, corrected for skewness
        if deficit:
            reach = min(reach, z * z / deficit_slope(y, w, m))
        scale = math.sqrt(y + 1) + 1e-9 * abs(peak)
        ends[1, row] = _signal_end((y, w, m, z, deficit), peak + reach, peak, math.inf, 1e-4 * z * scale)
        if not bounded:
            start, tolerance = peak - z * deviation - z * z / (3 * m), 1e-9 * z * scale / (1 + m)
            ends[0, row] = _signal_end((y, w, m, -z, deficit), start, -math.inf, peak, tolerance)
        elif peak > 0 and bounded_deviance(y, w, m, 0.0) > z * z:
            start = max(peak - z * deviation, peak / 20)
            tolerance = 1e-4 * min(z * scale, start / 10)
            ends[0, row] = _signal_end((y, w, m, -z, deficit), start, 0.0, peak, tolerance)
    return ends


@kernel
def _signal_end(arguments: _Signal, start: float, low: float, high: float, tolerance: float) -> float:
    """`newton` is pasted into its caller. Here it is compiled once for three searches."""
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
def _mean_ends(
    counts: Floats, exposures: Floats, others: Floats, other_exposures: Floats, z: float, tie: float
) -> Floats:
    """The ends for b or theta, which is the rate of `counts`."""
    ends = np.zeros((2, len(counts)))
    for row in range(len(counts)):
        count, exposure = counts[row], exposures[row]
        other, other_exposure = others[row], other_exposures[row]
        pair = (count, exposure, other, other_exposure, tie)
        peak = count / exposure
        if tie * (peak - other / other_exposure) > 0:  # a deficit: the best fit has one rate for both counts
            peak = (count + other) / (exposure + other_exposure)
        least = _mean_deviance(peak, pair)[0]
        reach = (z * math.sqrt(peak * exposure) + z * z / 2) / exposure
        tolerance = 1e-9 * reach * exposure / (exposure + other_exposure) + 1e-15 * peak
        ends[1, row] = _mean_end((pair, least, z), peak + reach, peak, math.inf, tolerance)
        if _mean_deviance(0.0, pair)[0] - least > z * z:
            ends[0, row] = _mean_end((pair, least, -z), max(peak - reach, peak / 2), 0.0, peak, tolerance)
    return ends


@kernel
def _mean_end(
    arguments: tuple[_Pair, float, float], start: float, low: float, high: float, tolerance: float
) -> float:
    return newton(_mean_root, arguments, start, low, high, tolerance)


@kernel
def _mean_deviance(rate: float, pair: _Pair) -> tuple[float, float]:
    """The deviance at a value of b or theta, and half its slope."""
    count, exposure, other, other_exposure, tie = pair
    drop, slope = poisson_deviance(count, exposure * rate, exposure * rate - count), exposure - count / rate
    if tie * (other_exposure * rate - other) > 0:  # the tie holds the other rate away from its estimate
        drop += poisson_deviance(other, other_exposure * rate, other_exposure * rate - other)
        slope += other_exposure - other / rate
    return drop, slope


@kernel
def _mean_root(rate: float, arguments: tuple[_Pair, float, float]) -> tuple[float, float]:
    pair, least, z = arguments
    drop, slope = _mean_deviance(rate, pair)
    return signed_root_residual(drop - least, slope, z)
