"""Limits for the chance behind one binomial count. Kernels can call them, and each has a form for arrays.

The equal-tailed limits are found in the log odds. There an upper limit is minus the lower limit for the
failures, and a limit near 0 keeps its digits.
"""

import math

import numpy as np

from intervalbench import Floats, kernel

from .beta import tail_and_density
from .gamma import quantile_residual, rough_normal_quantile
from .roots import newton

_LAST_STEP = 5e-4  # in standard deviations; Halley's method then errs by a fraction of its cube
_MARGIN = 1e-10  # in the log odds: more than the error of a root
_ROUNDING = 4e-16  # of a chance near 1, where that margin is lost


@kernel
def wilson_ends(x: float, n: float, z: float) -> tuple[float, float]:
    """The chances at which x lies z standard deviations from its mean: exactly 0 and 1 at the edges."""
    far = x + z * (z / 2 + math.sqrt(x * (n - x) / n + z * z / 4))
    lower = x * x / (n * far) if x > 0 else 0.0  # from the product of the roots, so that nothing cancels
    upper = min(far / (n + z * z), 1.0) if x < n else 1.0
    return min(lower, upper), upper


@kernel
def wilson_rows(xs: Floats, ns: Floats, z: float) -> Floats:
    """`wilson_ends` for arrays: the lower ends, then the upper ends."""
    ends = np.empty((2, len(xs)))
    for row in range(len(xs)):
        ends[0, row], ends[1, row] = wilson_ends(xs[row], ns[row], z)
    return ends


@kernel
def clopper_pearson_ends(x: float, n: float, tail: float) -> tuple[float, float]:
    """The chances at which x or more, and x or fewer, have the probability `tail`; rounded outwards."""
    return rounded_outwards(lower_log_odds(x, n - x + 1, tail, 0.0), -lower_log_odds(n - x, x + 1, tail, 0.0))


@kernel
def clopper_pearson_rows(xs: Floats, ns: Floats, tail: float) -> Floats:
    """`clopper_pearson_ends` for arrays: the lower ends, then the upper ends."""
    ends = np.empty((2, len(xs)))
    for row in range(len(xs)):
        ends[0, row], ends[1, row] = clopper_pearson_ends(xs[row], ns[row], tail)
    return ends


@kernel
def chance(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@kernel
def chances(log_odds: float) -> tuple[float, float]:
    """The chance and its complement, each with all its digits."""
    odds = math.exp(-abs(log_odds))
    larger = 1 / (1 + odds)
    return (larger, odds * larger) if log_odds > 0 else (odds * larger, larger)


@kernel
def rounded_outwards(lower: float, upper: float) -> tuple[float, float]:
    """Two ends in the log odds, as chances that hold the exact ends between them."""
    return chance(lower - _MARGIN) * (1 - _ROUNDING), min(chance(upper + _MARGIN) * (1 + _ROUNDING), 1.0)


@kernel
def lower_log_odds(a: float, b: float, tail: float, discount: float) -> float:
    """The log odds that leave `tail`, which is at most a half, of Beta(a, b) below them.

    For `a = x` and `b = n - x + 1` that tail is `P(X >= x)`. The share `discount` of `P(X = x)` is left out
    of it: 0 gives a quantile, and a half the mid-p limit.
    """
    if a == 0:
        return -math.inf
    if b == 1:  # the tail is (1 - discount) p^a
        log_p = math.log(tail / (1 - discount)) / a
        return log_p - math.log(-math.expm1(log_p))
    start = _guess(a + discount, b - discount, tail)
    tolerance = _LAST_STEP * math.sqrt(1 / a + 1 / b)
    return newton(_residual, (a, b, tail, discount), start, -math.inf, math.inf, tolerance)


@kernel
def _residual(log_odds: float, arguments: tuple[float, float, float, float]) -> tuple[float, float]:
    a, b, tail, discount = arguments
    p, rest = chances(log_odds)
    below, density = tail_and_density(a, b, p, rest)
    left_out = discount * density / (a * rest)
    growth = a * rest - (b - 1) * p  # of log P(X = x)
    slope = density - left_out * growth
    bend = density * (growth - p) - left_out * (growth * growth - (a + b - 1) * p * rest)
    return quantile_residual((below - left_out, 1.0, slope, bend), tail, 1.0)


@kernel
def _guess(a: float, b: float, tail: float) -> float:
    """Abramowitz and Stegun's 26.5.22, which for large shapes leaves one step to take."""
    z = rough_normal_quantile(tail)
    z += (math.erfc(z / math.sqrt(2)) / 2 - tail) * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
    first, second = 1 / (2 * max(a, 1.0) - 1), 1 / (2 * max(b, 1.0) - 1)
    harmonic, shift = 2 / (first + second), (z * z - 3) / 6
    skew = (second - first) * (shift + 5 / 6 - 2 / (3 * harmonic))
    return math.log(a / b) - 2 * (z * math.sqrt(harmonic + shift) / harmonic - skew)
