"""Buehler's order of outcomes: that of the profile likelihood's upper limit, which rises with x1 and falls with x2.

A level is a difference or, for a ratio, its logarithm.
"""

import math
from typing import NamedTuple

from intervalbench.methods._numerics.likelihood import poisson_deviance, signed_root_residual
from intervalbench.methods._numerics.roots import newton

from intervalbench import kernel

from .._score import restricted_chances

_PSEUDO_COUNT = 0.5  # added to successes and failures; of those from 0 to 1, it gave the shortest intervals
_TIE = 1e-5  # in z: an outcome this near the observed one is counted in, whatever the rounding
_NEAR_ONE = 2e-16  # the spacing of differences there


class Order(NamedTuple):
    n1: float
    n2: float
    z: float
    ratio: bool


@kernel
def level_at(p1: float, p2: float, ratio: bool) -> float:
    return math.log(p1 / p2) if ratio else p1 - p2


@kernel
def padded_share(x: float, n: float) -> float:
    return (x + _PSEUDO_COUNT) / (n + 2 * _PSEUDO_COUNT)


@kernel
def approximate_limit(x1: float, x2: float, order: Order) -> float:
    """The level that orders the outcomes, rounded up."""
    n1, n2, z, ratio = order
    p1, p2 = padded_share(x1, n1), padded_share(x2, n2)
    estimate, most = level_at(p1, p2, ratio), math.inf if ratio else 1.0
    deviation = math.sqrt(_variance((p1, 1 - p1, p2, 1 - p2), order))
    start = min(estimate + z * deviation, (estimate + most) / 2)
    nudge = 1e-7 * z * deviation + _NEAR_ONE
    limit = newton(_excess, (x1, x2, order), start, estimate, most, nudge)
    while limit < most and _excess(limit, (x1, x2, order))[0] < 0:
        limit, nudge = min(limit + nudge, most), 2 * nudge
    return limit


@kernel
def is_no_higher(x1: int, x2: int, arguments: tuple[float, Order]) -> bool:
    """Whether this outcome's approximate limit is at most the level in `arguments`."""
    level, order = arguments
    estimate = level_at(padded_share(x1, order.n1), padded_share(x2, order.n2), order.ratio)
    return estimate < level and _excess(level, (float(x1), float(x2), order))[0] >= -_TIE


@kernel
def _excess(level: float, arguments: tuple[float, float, Order]) -> tuple[float, float]:
    """The root of the deviance at a level above the estimate, less z; and its slope."""
    x1, x2, order = arguments
    x1, n1 = x1 + _PSEUDO_COUNT, order.n1 + 2 * _PSEUDO_COUNT
    x2, n2 = x2 + _PSEUDO_COUNT, order.n2 + 2 * _PSEUDO_COUNT
    if order.ratio:
        p1, q1, p2, q2 = chances = _chances_at_ratio(x1, n1, x2, n2, math.exp(level))
        distance = x2 / (n2 * p2) - x1 / (n1 * p1)
    else:
        p1, q1, p2, q2 = chances = restricted_chances(x1, n1, x2, n2, level)
        distance = level - (x1 / n1 - x2 / n2)
    deviance = _deviance(x1, n1, p1, q1) + _deviance(x2, n2, p2, q2)
    return signed_root_residual(deviance, distance / _variance(chances, order), order.z)


@kernel
def _deviance(x: float, n: float, p: float, q: float) -> float:
    excess = (n - x) * p - x * q
    return poisson_deviance(x, n * p, excess) + poisson_deviance(n - x, n * q, -excess)


@kernel
def _variance(chances: tuple[float, float, float, float], order: Order) -> float:
    """Of the estimated level."""
    p1, q1, p2, q2 = chances
    first, second = (q1 / p1, q2 / p2) if order.ratio else (q1 * p1, q2 * p2)
    return first / (order.n1 + 2 * _PSEUDO_COUNT) + second / (order.n2 + 2 * _PSEUDO_COUNT)


@kernel
def _chances_at_ratio(
    x1: float, n1: float, x2: float, n2: float, r: float
) -> tuple[float, float, float, float]:
    """The most likely `(p1, 1 - p1, p2, 1 - p2)` with `p1 / p2 = r`: the smaller root of a quadratic."""
    u, v = r * (n1 + x2), x1 + n2
    p2 = 2 * (x1 + x2) / (u + v + math.sqrt((u - v) ** 2 + 4 * r * (n1 - x1) * (n2 - x2)))
    return r * p2, max(1 - r * p2, 0.0), p2, max(1 - p2, 0.0)
