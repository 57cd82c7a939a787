"""Poisson probabilities in logarithms, for deficits in which they underflow."""

import math

from intervalbench import kernel

from .gamma import gamma_tails, poisson_term
from .likelihood import poisson_deviance

_FAR = 600  # a deviance from which on the continued fraction is exact to rounding


@kernel
def log_term(count: float, mean: float) -> float:
    """log P(Poisson = count)."""
    return math.log(poisson_term(count, count)) - poisson_deviance(count, mean, mean - count) / 2


@kernel
def log_at_most(count: float, mean: float) -> float:
    """log P(Poisson <= count), for a whole count of at least 0."""
    if _is_far_below(count, mean):
        return log_term(count, mean) + math.log(_tail_over_term(count, mean))
    return math.log(gamma_tails(count + 1, mean, poisson_term(count + 1, mean))[1])


@kernel
def log_tail_ratio(count: float, mean: float, shift: float) -> tuple[float, float]:
    """`log_at_most` at `mean + shift` less that at `mean`, and its slope in `shift >= 0`."""
    shifted = mean + shift
    if _is_far_below(count, mean):  # the two logarithms are huge, and would cancel
        tail = _tail_over_term(count, shifted)
        terms = count * math.log1p(shift / mean) - shift
        return terms + math.log(tail / _tail_over_term(count, mean)), -1 / tail
    log_tail = log_at_most(count, shifted)
    return log_tail - log_at_most(count, mean), -math.exp(log_term(count, shifted) - log_tail)


@kernel
def _is_far_below(count: float, mean: float) -> bool:
    return count < mean and poisson_deviance(count, mean, mean - count) > _FAR


@kernel
def _tail_over_term(count: float, mean: float) -> float:
    """P(Poisson <= count) / P(Poisson = count), by Legendre's continued fraction."""
    fraction = 0.0
    for k in range(8, 0, -1):
        fraction = k * (k - count - 1) / (mean - count + 2 * k - fraction)
    return mean / (mean - count - fraction)
