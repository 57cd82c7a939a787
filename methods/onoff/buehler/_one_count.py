"""Exact limits from one Poisson count: Garwood's, and CLs for a known background."""

import math

import numpy as np
from intervalbench.methods._numerics.gamma import (
    gamma_tails,
    log_quantile_guess,
    poisson_term,
    quantile_residual,
    weighted_tails,
)
from intervalbench.methods._numerics.likelihood import poisson_deviance
from intervalbench.methods._numerics.roots import newton

from intervalbench import Floats, kernel

_OUTWARDS = 1 - 1e-8  # of a tail: more than the solver's error, so that no end falls short by rounding
_DEEP = 20  # standard deviations: beyond them F(y; t) nears underflow, and its continued fraction is short


@kernel
def garwood(count: float, tail: float) -> tuple[float, float]:
    """The means at which a count as high, and one as low, has the probability `tail`."""
    tail *= _OUTWARDS
    lower = _gamma_quantile(count, tail, 1 - tail) if count > 0 else 0.0
    return lower, _gamma_quantile(count + 1, 1 - tail, tail)


@kernel
def garwood_ends(counts: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(counts)))
    for row in range(len(counts)):
        ends[0, row], ends[1, row] = garwood(counts[row], tail)
    return ends


@kernel
def _gamma_quantile(shape: float, below: float, above: float) -> float:
    start, high = log_quantile_guess(shape, shape, below, above), math.log(2 * shape + 100)
    tolerance = 1e-6 / math.sqrt(shape)
    return math.exp(newton(_gamma_residual, (shape, below, above), start, -60.0, high, tolerance))


@kernel
def _gamma_residual(log_mean: float, goal: tuple[float, float, float]) -> tuple[float, float]:
    shape, below, above = goal
    return quantile_residual(weighted_tails(shape - 1, 0.0, math.exp(log_mean)), below, above)


@kernel
def exact_cls(ys: Floats, bs: Floats, error_rate: float) -> Floats:
    """The q at which `F(y; b + q) / F(y; b)` is `error_rate`, with F the Poisson distribution function."""
    limits = np.empty(len(ys))
    least = -math.log(error_rate)  # the limit at y = 0
    for row in range(len(ys)):
        y, b = ys[row], bs[row]
        goal = _log_distribution(y, b)[0] - least
        start = max(garwood(y, error_rate)[1] - b, least)
        limits[row] = newton(_cls_residual, (y, b, goal), start, least, math.inf, 1e-5 * math.sqrt(y + 1))
    return limits


@kernel
def _cls_residual(q: float, arguments: tuple[float, float, float]) -> tuple[float, float]:
    y, b, goal = arguments
    log_probability, hazard = _log_distribution(y, b + q)
    return goal - log_probability, hazard


@kernel
def _log_distribution(count: float, mean: float) -> tuple[float, float]:
    """`log F(count; mean)`, and how fast it falls with the mean."""
    if mean < count + _DEEP * math.sqrt(count + 1):
        term = poisson_term(count, mean)
        probability = gamma_tails(count + 1, mean, term * mean / (count + 1))[1]
        return math.log(probability), term / probability
    fraction = 0.0  # Legendre's continued fraction
    for k in range(min(int(count), _DEEP), 0, -1):
        fraction = k * (count + 1 - k) / (mean - count + 2 * k + fraction)
    hazard = (mean - count + fraction) / mean
    log_term = math.log(poisson_term(count, count)) - poisson_deviance(count, mean, mean - count) / 2
    return log_term - math.log(hazard), hazard
