"""The outcomes that are ordered no higher than the observed one, and their probability.

The order is that of the unbounded profile likelihood's upper limit, which rises with y and falls with w.
"""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.gamma import poisson_term
from intervalbench.methods._numerics.likelihood import best_means, deviance, deviance_at, signed_root_residual
from intervalbench.methods._numerics.roots import newton
from numpy.typing import NDArray

from intervalbench import kernel

from ..constructions._poisson import window

_PSEUDO_COUNT = 1 / 6  # added to each count: at a count of 0 the plain likelihood orders outcomes badly
_TIE = 1e-7  # relative, in z: an outcome this near the observed one is counted in, whatever the rounding


class Staircase(NamedTuple):
    """The outcomes with `y <= top[w - first]`. `top` never falls, and sums leave `left_out` of each tail."""

    first: int
    top: NDArray[np.int64]
    m: float
    left_out: float


@kernel
def approximate_limit(y: float, w: float, m: float, z: float) -> float:
    """The limit that orders the outcomes, rounded up; NaN if its staircase would leave this outcome out."""
    y, w = y + _PSEUDO_COUNT, w + _PSEUDO_COUNT
    estimate = y - w / m
    start = estimate + z * math.sqrt(y + w / m / m)
    tolerance = 1e-7 * z * math.sqrt(y) + 1e-13 * abs(estimate)
    limit = newton(_signed_root, (y, w, m, z * (1 + _TIE)), start, estimate, math.inf, tolerance)
    return limit if _is_no_higher(y, w, m, limit, z) else math.nan


@kernel
def _signed_root(q: float, arguments: tuple[float, float, float, float]) -> tuple[float, float]:
    y, w, m, z = arguments
    theta, b = best_means(y, w, m, q)
    return signed_root_residual(deviance_at(y, w, m, theta, b), 1 - y / theta, z)


@kernel
def staircase(
    limit: float, m: float, z: float, thetas: tuple[float, float], bs: tuple[float, float], left_out: float
) -> Staircase:
    """The outcomes whose approximate limit is at most `limit`, for means in the ranges `thetas` and `bs`."""
    y, last_y = window(thetas[0], left_out)[0], window(thetas[1], left_out)[1]
    first, last = window(m * bs[0], left_out)[0], window(m * bs[1], left_out)[1]
    top = np.empty(last - first + 1, np.int64)
    for w in range(first, last + 1):
        while y <= last_y and _is_no_higher(y + _PSEUDO_COUNT, w + _PSEUDO_COUNT, m, limit, z):
            y += 1
        top[w - first] = y - 1
    return Staircase(first, top, m, left_out)


@kernel
def _is_no_higher(y: float, w: float, m: float, limit: float, z: float) -> bool:
    return y - w / m < limit and deviance(y, w, m, limit) >= (z * (1 - _TIE)) ** 2


@kernel
def probability(stairs: Staircase, theta: float, b: float) -> tuple[float, float, float]:
    """An upper bound on the staircase's probability, and its derivatives in theta and b."""
    off_mean = stairs.m * b
    y, last_y = window(theta, stairs.left_out)
    first, last = window(off_mean, stairs.left_out)
    next_on, off = poisson_term(float(y), theta), poisson_term(float(first), off_mean)
    on = on_sum = total = by_theta = moment = 0.0
    for w in range(first, last + 1):
        # Rounding may put a mean just outside its range, and its window one count outside the table.
        top = min(stairs.top[min(max(w - stairs.first, 0), len(stairs.top) - 1)], last_y)
        while y <= top:
            on = next_on
            on_sum += on
            y += 1
            next_on *= theta / y
        total += off * on_sum
        by_theta -= off * on
        moment += off * on_sum * (w - off_mean)
        off *= off_mean / (w + 1)
    return total + 4 * stairs.left_out, by_theta, moment / b
