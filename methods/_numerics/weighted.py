"""One count's randomized-weight equation, `weight F(count - 1; t) + (1 - weight) F(count; t) = u`."""

import math

import numpy as np

from intervalbench import Floats, kernel

from .chunks import in_chunks
from .gamma import log_quantile_guess, quantile_residual, weighted_tails
from .roots import newton


def draw_means(count: float, rng: np.random.Generator, draws: int, *, at_zero: bool = True) -> Floats:
    """The root for each of `draws` uniform pairs. Without `at_zero`, a count of 0 has the weight 0."""
    weights, levels = rng.random((2, draws))
    if count == 0 and not at_zero:
        weights = np.zeros(draws)
    return in_chunks(solve_means, (weights, levels), float(count))


@kernel
def _residual(x: float, equation: tuple[float, float, float]) -> tuple[float, float]:
    """`x` is `log t`."""
    count, weight, u = equation
    return quantile_residual(weighted_tails(count, weight, math.exp(x)), 1 - u, u)


@kernel
def solve_means(weights: Floats, levels: Floats, count: float) -> Floats:
    """The root `t` for each weight and `u` in [0, 1), or 0 where there is none."""
    means = np.empty(len(levels))
    high, tolerance = math.log(2 * count + 100), 5e-3 / math.sqrt(1 + count)
    for draw in range(len(levels)):
        weight, u = weights[draw], max(levels[draw], 1e-17)
        if count == 0:
            means[draw] = max(math.log((1 - weight) / u), 0.0)
            continue
        mean = count + 1 - weight
        start = log_quantile_guess(mean, mean + weight * (1 - weight), 1 - u, u)
        means[draw] = math.exp(newton(_residual, (count, weight, u), start, -60.0, high, tolerance))
    return means
