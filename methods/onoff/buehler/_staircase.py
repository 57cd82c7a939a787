"""The outcomes that are ordered no higher than the observed one.

The order is that of the unbounded profile likelihood's upper limit, which rises with y and falls with w.
"""

import math

from intervalbench.methods._numerics.count_laws import Family
from intervalbench.methods._numerics.likelihood import best_means, deviance, deviance_at, signed_root_residual
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.staircase import Span, Staircase, staircase

from intervalbench import kernel

_PSEUDO_COUNT = 1 / 6  # added to each count: at a count of 0 the plain likelihood orders outcomes badly
_TIE = 1e-7  # relative, in z: an outcome this near the observed one is counted in, whatever the rounding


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
def no_higher(limit: float, m: float, z: float, thetas: Span, bs: Span, left_out: float) -> Staircase:
    """The outcomes whose approximate limit is at most `limit`, for means in the ranges `thetas` and `bs`."""
    families = (Family(1.0, False), Family(m, False))
    return staircase(_holds, (m, limit, z), families, (thetas, bs), left_out)


@kernel
def _holds(y: int, w: int, arguments: tuple[float, float, float]) -> bool:
    m, limit, z = arguments
    return _is_no_higher(y + _PSEUDO_COUNT, w + _PSEUDO_COUNT, m, limit, z)


@kernel
def _is_no_higher(y: float, w: float, m: float, limit: float, z: float) -> bool:
    return y - w / m < limit and deviance(y, w, m, limit) >= (z * (1 - _TIE)) ** 2
