"""The CLs upper limit."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.likelihood import bounded_deviance, deviance
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel


@dataclass(frozen=True)
class CLs(IntervalMethod):
    """The upper limit at which the asymptotic CLs of the q-tilde statistic falls to 1 - level.

    CLs is the p-value under a signal q, divided by that under no signal. As in pyhf, the statistic's spread
    comes from the Asimov counts: the means of the best fit with no signal.
    """

    name = "cls"
    sides = ("upper",)

    def interval(self, data: Data, query: Query) -> Intervals:
        return Intervals(np.zeros(len(data)), _limits(data.y, data.w, data.m, query.z, math.log(query.tail)))


@kernel
def _limits(ys: Floats, ws: Floats, ms: Floats, z: float, log_tail: float) -> Floats:
    limits = np.empty(len(ys))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        top, reach = max(y - w / m, 0.0), z * math.sqrt(y + w / m / m) - log_tail
        if y * m < w:
            reach = min(reach, -log_tail / (1 - y * (1 + m) / (y + w)))
        limits[row] = newton(
            _with_slope, (y, w, m, log_tail), top + reach, top, math.inf, 1e-7 * math.sqrt(y + 1)
        )
    return limits


@kernel
def _with_slope(q: float, arguments: tuple[float, float, float, float]) -> tuple[float, float]:
    y, w, m, log_tail = arguments
    step, value = 1e-4 * math.sqrt(q), _log_cls(y, w, m, q)
    return log_tail - value, (value - _log_cls(y, w, m, q + step)) / step


@kernel
def _log_cls(y: float, w: float, m: float, q: float) -> float:
    pooled = (y + w) / (1 + m)
    observed, expected = bounded_deviance(y, w, m, q), deviance(pooled, m * pooled, m, q)
    separation = math.sqrt(expected)
    if observed <= expected:
        root = math.sqrt(observed)
        return math.log(math.erfc(root / math.sqrt(2)) / math.erfc((root - separation) / math.sqrt(2)))
    # In a deficit both p-values underflow; the ratio of their normal densities is exp(-observed / 2).
    deficit = (observed - expected) / (2 * separation)
    return math.log(_mills_ratio(deficit + separation) / _mills_ratio(deficit)) - observed / 2


@kernel
def _mills_ratio(x: float) -> float:
    """The normal tail beyond x, divided by the density at x."""
    if x < 25:
        return math.sqrt(math.pi / 2) * math.erfc(x / math.sqrt(2)) * math.exp(x * x / 2)
    return 1 / (x + 1 / (x + 2 / (x + 3 / (x + 4 / (x + 5 / x)))))
