"""The chance that one gamma variable is under another, in logarithms, so that no tail underflows."""

import math

from intervalbench import kernel

from .gamma import stirling_error
from .likelihood import poisson_deviance

_MOST_TERMS = 100_000  # shapes of 1e9 take about 10,000 at the centre, and a far tail takes a few
_ROOT_PRECISION = 1e-12  # of a tail that is to be inverted; all the digits take half as many terms again
_HUGE = 2.0**300  # convergents are scaled down by it, which rounds nothing


@kernel
def log_tails(a: float, b: float, m: float) -> tuple[float, float]:
    """The logs of `P(Gamma(a) <= Gamma(b) / m)` and of its complement. Gamma(0) is the point 0.

    That chance is the incomplete beta function `I_x(a, b)` at `x = 1 / (1 + m)`.
    """
    if a == 0:
        return 0.0, -math.inf
    if b == 0:
        return -math.inf, 0.0
    excess = (a * m - b) / (1 + m)
    if excess >= 0:
        below = _log_beta(a, b, 1 / (1 + m), m / (1 + m), excess)
        return below, math.log1p(-math.exp(below))
    above = _log_beta(b, a, m / (1 + m), 1 / (1 + m), -excess)
    return math.log1p(-math.exp(above)), above


@kernel
def tail_and_density(a: float, b: float, x: float, rest: float) -> tuple[float, float]:
    """`I_x(a, b)`, given `rest = 1 - x`, and its derivative in the log odds. It may underflow."""
    excess = a * rest - b * x
    density = math.exp(_log_density(a, b, x, rest, excess))
    if excess >= 0:
        return density / _fraction(a, b, x, rest, excess, _ROOT_PRECISION), density
    return 1 - density / _fraction(b, a, rest, x, -excess, _ROOT_PRECISION), density


@kernel
def _log_beta(a: float, b: float, x: float, rest: float, excess: float) -> float:
    """`log I_x(a, b)`, given `rest = 1 - x` and `excess = a - (a + b) x`, which must be at least 0."""
    return _log_density(a, b, x, rest, excess) - math.log(_fraction(a, b, x, rest, excess, 1e-15))


@kernel
def _fraction(a: float, b: float, x: float, rest: float, excess: float, precision: float) -> float:
    """The density in the log odds over `I_x(a, b)`, for an `excess` of at least 0.

    This continued fraction, that of DiDonato and Morris (1992), holds its digits when one shape is huge.
    Its convergents are `top / bottom`, so that no term waits for a division.
    """
    top, earlier_top, bottom, earlier_bottom = a * (excess + 1) / (a + 1), 1.0, 1.0, 0.0
    change, inverse = 1.0, 1 / (a + 1)  # two convergents differ by change / (bottom * earlier_bottom)
    for k in range(1, _MOST_TERMS):
        step = k * (b - k) * x * inverse
        numerator = step * (a + k - 1) * (a + b + k - 1) * x * inverse
        inverse = 1 / (a + 2 * k + 1)
        denominator = k + step + (a + k) * (excess + 1 + k * (1 + rest)) * inverse
        top, earlier_top = denominator * top + numerator * earlier_top, top
        bottom, earlier_bottom = denominator * bottom + numerator * earlier_bottom, bottom
        change *= numerator
        if abs(change) < precision * abs(top * earlier_bottom):
            return top / bottom
        if bottom > _HUGE:
            top, earlier_top = top / _HUGE, earlier_top / _HUGE
            bottom, earlier_bottom = bottom / _HUGE, earlier_bottom / _HUGE
            change /= _HUGE * _HUGE
    return math.nan


@kernel
def _log_density(a: float, b: float, x: float, rest: float, excess: float) -> float:
    """The log of `x^a (1 - x)^b / B(a, b)`, with its large terms gathered in the deviance."""
    total = a + b
    deviance = poisson_deviance(a, total * x, -excess) + poisson_deviance(b, total * rest, excess)
    stirling = stirling_error(total) - stirling_error(a) - stirling_error(b)
    return (math.log(a * b / (2 * math.pi * total)) - deviance) / 2 + stirling
