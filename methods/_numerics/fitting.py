"""The shape and rate of a gamma prior, from two quantiles or from earlier counts.

Earlier count `i` is Poisson with mean `exposure[i] b_i`, and each `b_i` is a draw from the prior.
"""

import math
from collections.abc import Callable

import numpy as np

from intervalbench import Floats
from intervalbench.limits import MAX_PRIOR_SHAPE, MIN_PRIOR_SHAPE

_REWEIGHTINGS = 4000


def through_quantiles(values: Floats, probabilities: Floats) -> tuple[float, float]:
    """The ratio of two quantiles falls as the shape grows, whatever the rate."""
    from scipy.optimize import brentq
    from scipy.special import gammaincinv

    def excess(log_shape: float) -> float:
        low, high = np.log(gammaincinv(math.exp(log_shape), probabilities) / values)
        return float(high - low)

    # With a smaller shape, the lower quantile would underflow.
    least = math.log(max(-math.log(probabilities[0]) / 500, MIN_PRIOR_SHAPE))
    if not excess(least) > 0 > excess(math.log(MAX_PRIOR_SHAPE)):
        raise ValueError(f"The quantiles {values.tolist()} are too close or too far apart for a gamma prior.")
    shape = math.exp(brentq(excess, least, math.log(MAX_PRIOR_SHAPE)))
    return shape, float(gammaincinv(shape, probabilities[1]) / values[1])


def fitted(counts: Floats, exposure: Floats, by: str, seed: int) -> tuple[float, float]:
    """The estimator's prior, but never a sharper one than the counts would give for a constant background.

    Counts that vary no more than Poisson's do would otherwise give a point, as if their mean were exact.
    """
    pooled = counts.sum() + 0.5, exposure.sum()
    if len(counts) == 1 or not counts.any():
        return pooled
    mean, variance = ESTIMATORS[by](counts, exposure, seed)
    return (mean * mean / variance, mean / variance) if variance > mean * mean / pooled[0] else pooled


def _by_likelihood(counts: Floats, exposure: Floats, _: int) -> tuple[float, float]:
    """ML-II. With unequal exposures the likelihood can have two peaks, so every one is compared."""
    from scipy.optimize import brentq
    from scipy.special import digamma, gammaln, xlogy

    rates = counts / exposure

    def best_mean(shape: float) -> float:
        def score(mean: float) -> float:
            return float(np.sum((counts - exposure * mean) / (shape + exposure * mean)))

        return brentq(score, rates.min() / 2, 2 * rates.max(), xtol=1e-300, maxiter=1000)

    def slope(log_shape: float) -> float:
        shape = math.exp(log_shape)
        expected = exposure * best_mean(shape)
        return float(np.sum(digamma(counts + shape) - digamma(shape) - np.log1p(expected / shape)))

    def log_likelihood(shape: float) -> float:
        odds = exposure * best_mean(shape) / shape
        terms = (
            gammaln(counts + shape) - gammaln(shape) + xlogy(counts, odds) - (counts + shape) * np.log1p(odds)
        )
        return float(terms.sum())

    sharpest = counts.sum() + 0.5
    grid = np.linspace(math.log(MIN_PRIOR_SHAPE), math.log(sharpest), 60)
    rising = np.array([slope(point) > 0 for point in grid])
    peaks = [math.exp(brentq(slope, *grid[i : i + 2])) for i in np.flatnonzero(rising[:-1] & ~rising[1:])]
    shape = max([MIN_PRIOR_SHAPE, *peaks, sharpest], key=log_likelihood)
    mean = best_mean(shape)
    return mean, 0.0 if shape == sharpest else mean * mean / shape


def _by_moments(counts: Floats, exposure: Floats, _: int) -> tuple[float, float]:
    """The scatter of the rates, less the part that counting explains. Both estimates are unbiased."""
    total = exposure.sum()
    mean = counts.sum() / total
    scatter = np.sum((counts - exposure * mean) ** 2 / exposure)
    return mean, (scatter - (len(counts) - 1) * mean) * total / np.sum(exposure * (total - exposure))


def _by_random_weighting(counts: Floats, exposure: Floats, seed: int) -> tuple[float, float]:
    """The Bayesian bootstrap of the mean rate. Dirichlet weights are exponentials, whose sum cancels."""
    rng, means = np.random.default_rng(seed), np.empty(_REWEIGHTINGS)
    for draw in range(_REWEIGHTINGS):
        weights = rng.standard_exponential(len(counts))
        means[draw] = np.sum(weights * counts) / np.sum(weights * exposure)
    return means.mean(), means.var(ddof=1)


ESTIMATORS: dict[str, Callable[[Floats, Floats, int], tuple[float, float]]] = {
    "likelihood": _by_likelihood,
    "moments": _by_moments,
    "random-weighting": _by_random_weighting,
}
