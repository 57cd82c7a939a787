"""Buehler's order of outcomes: that of the profile likelihood's upper limit.

That limit rises with x1 and falls with x2. A level is a difference or, for a ratio, its logarithm.
"""

import math
from typing import NamedTuple

from intervalbench.methods._numerics.likelihood import poisson_deviance, signed_root_residual
from intervalbench.methods._numerics.roots import newton

from intervalbench import kernel

from .._score import restricted_chances

_PAD = 0.4  # added to successes and failures; a half gives longer intervals, and a third uneven ratios
_TIE = 1e-5  # in z: an outcome this near the observed one is counted in, whatever the rounding
_NEAR_ONE = 2e-16  # the spacing of differences there


class Order(NamedTuple):
    """The groups' trials with their pads, and what is added to each group's successes."""

    n1: float
    n2: float
    pad1: float
    pad2: float
    z: float
    ratio: bool


@kernel
def padded_order(n1: float, n2: float, z: float, ratio: bool) -> Order:
    """A ratio's x2 gets no pad: a small x2 would rank too low, and lift the limits of all above it."""
    pad2 = 0.0 if ratio else _PAD
    return Order(n1 + 2 * _PAD, n2 + _PAD + pad2, _PAD, pad2, z, ratio)


@kernel
def level_at(p1: float, p2: float, ratio: bool) -> float:
    return math.log(p1 / p2) if ratio else p1 - p2


@kernel
def _shares(x1: float, x2: float, order: Order) -> tuple[float, float]:
    return (x1 + order.pad1) / order.n1, (x2 + order.pad2) / order.n2


@kernel
def lesser_deviation(x1: float, x2: float, order: Order) -> float:
    """The smaller of the groups' parts in the standard error of the level."""
    p1, p2 = _shares(x1, x2, order)
    return math.sqrt(min(_variances((p1, 1 - p1, p2, 1 - p2), order)))


@kernel
def approximate_limit(x1: float, x2: float, order: Order) -> float:
    """The level that orders the outcomes, rounded up."""
    z, ratio = order.z, order.ratio
    p1, p2 = _shares(x1, x2, order)
    estimate, most = level_at(p1, p2, ratio), math.inf if ratio else 1.0
    deviation = math.sqrt(sum(_variances((p1, 1 - p1, p2, 1 - p2), order)))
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
    p1, p2 = _shares(float(x1), float(x2), order)
    return level_at(p1, p2, order.ratio) < level and _excess(level, (float(x1), float(x2), order))[0] >= -_TIE


@kernel
def _excess(level: float, arguments: tuple[float, float, Order]) -> tuple[float, float]:
    """The root of the deviance at a level above the estimate, less z; and its slope."""
    x1, x2, order = arguments
    x1, n1, x2, n2 = x1 + order.pad1, order.n1, x2 + order.pad2, order.n2
    if order.ratio:
        p1, q1, p2, q2 = chances = _chances_at_ratio(x1, n1, x2, n2, math.exp(level))
        distance = x2 / (n2 * p2) - x1 / (n1 * p1)
    else:
        p1, q1, p2, q2 = chances = restricted_chances(x1, n1, x2, n2, level)
        distance = level - (x1 / n1 - x2 / n2)
    deviance = _deviance(x1, n1, p1, q1) + _deviance(x2, n2, p2, q2)
    return signed_root_residual(deviance, distance / sum(_variances(chances, order)), order.z)


@kernel
def _deviance(x: float, n: float, p: float, q: float) -> float:
    excess = (n - x) * p - x * q
    return poisson_deviance(x, n * p, excess) + poisson_deviance(n - x, n * q, -excess)


@kernel
def _variances(chances: tuple[float, float, float, float], order: Order) -> tuple[float, float]:
    """Each group's part in that of the estimated level."""
    p1, q1, p2, q2 = chances
    first, second = (q1 / p1, q2 / p2) if order.ratio else (q1 * p1, q2 * p2)
    return first / order.n1, second / order.n2


@kernel
def _chances_at_ratio(
    x1: float, n1: float, x2: float, n2: float, r: float
) -> tuple[float, float, float, float]:
    """The most likely `(p1, 1 - p1, p2, 1 - p2)` with `p1 / p2 = r`: the smaller root of a quadratic."""
    u, v = r * (n1 + x2), x1 + n2
    p2 = 2 * (x1 + x2) / (u + v + math.sqrt((u - v) ** 2 + 4 * r * (n1 - x1) * (n2 - x2)))
    return r * p2, max(1 - r * p2, 0.0), p2, max(1 - p2, 0.0)
