"""The Poisson and gamma laws for kernels, at a cost and a relative error that do not grow with the shape."""

import math

import numpy as np

from intervalbench import Floats, kernel

from .likelihood import poisson_deviance

Tails = tuple[float, float, float, float]
"""A law at `t`: the probability below, that above, and the first two derivatives of the first in `log t`."""


def _temme_series(terms: int) -> Floats:
    """The power series of `eta / mu`, where `eta^2 / 2 = mu - log(1 + mu)`."""
    mu, series = [0.0, 1.0], [1.0]
    for n in range(2, terms + 1):  # from mu mu' = eta (1 + mu)
        mu.append(mu[n - 1] / (n + 1) - sum(mu[k] * mu[n + 1 - k] for k in range(2, n)) / 2)
        series.append(-sum(mu[k + 1] * series[n - 1 - k] for k in range(1, n)))
    return np.array(series)


_TEMME = _temme_series(21)
_LARGE = 20  # from this shape on, Stirling's and Temme's series are as good as a sum


@kernel
def stirling_error(count: float) -> float:
    """The log of `count!` less Stirling's formula for it, for any real count above 0."""
    if count < _LARGE:
        return math.lgamma(count + 1) - count * math.log(count) + count - math.log(2 * math.pi * count) / 2
    v = 1 / (count * count)
    return (1 / 12 - v * (1 / 360 - v * (1 / 1260 - v * (1 / 1680 - v / 1188)))) / count


@kernel
def poisson_term(count: float, mean: float) -> float:
    """`mean^count exp(-mean) / count!`, for any real count of at least 0."""
    if count == 0:
        return math.exp(-mean)
    if count < _LARGE:
        return math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    deviance = poisson_deviance(count, mean, mean - count)  # it gathers the large terms
    return math.exp(-deviance / 2 - stirling_error(count)) / math.sqrt(2 * math.pi * count)


@kernel
def gamma_tails(shape: float, x: float, term: float) -> tuple[float, float]:
    """The probabilities of Gamma(shape) below and above `x`, given `term = poisson_term(shape, x)`."""
    if shape >= _LARGE and 0.5 * shape < x < 1.8 * shape:
        # Temme's uniform expansion, with the coefficients found by backward recursion.
        eta = math.copysign(math.sqrt(poisson_deviance(shape, x, x - shape) / shape), x - shape)
        total = current = previous = 0.0
        for k in range(len(_TEMME) - 2, -1, -1):
            current, previous = _TEMME[k + 1] + (k + 2) / shape * previous, current
            total = total * eta + current
        smaller = math.erfc(abs(eta) * math.sqrt(shape / 2)) / 2 + math.copysign(term, eta) * total
        return (smaller, 1 - smaller) if x < shape else (1 - smaller, smaller)
    total, n = term, shape  # elsewhere, sum the Poisson terms of the smaller tail
    if x < shape + 1:
        while term > 1e-17 * total:
            n += 1
            term *= x / n
            total += term
        return total, 1 - total
    total = 0.0
    while n >= 1 and term > 1e-17 * total:
        term *= n / x
        total += term
        n -= 1
    if 0 < n < 1:  # what is left of a fractional shape, by Legendre's continued fraction
        fraction = 0.0
        for k in range(8 + int(100 / x), 0, -1):
            fraction = k * (k - n) / (x + 2 * k + 1 - n - fraction)
        total += term * n / (x + 1 - n - fraction)
    return 1 - total, total


@kernel
def weighted_tails(count: float, weight: float, x: float) -> Tails:
    """The law that is Gamma(count) with probability `weight`, and otherwise Gamma(count + 1), at `x > 0`.

    Its probability above `x` is `weight F(count - 1; x) + (1 - weight) F(count; x)`.
    """
    term = poisson_term(count, x)
    below, above = gamma_tails(count + 1, x, term * x / (count + 1))
    first, second = weight * count * term, (1 - weight) * x * term
    bend = (first + second) * (count - x) + second
    return below + weight * term, max(above - weight * term, 0.0), first + second, bend


@kernel
def rough_normal_quantile(tail: float) -> float:
    """The z that leaves a `tail` of at most a half above it, within 0.003: Abramowitz and Stegun, 26.2.22."""
    s = math.sqrt(-2 * math.log(tail))
    return s - (2.30753 + 0.27061 * s) / (1 + s * (0.99229 + 0.04481 * s))


@kernel
def log_quantile_guess(mean: float, variance: float, below: float, above: float) -> float:
    """Wilson and Hilferty's quantile of the gamma law with these moments, from a rough normal quantile."""
    z = rough_normal_quantile(min(below, above))
    spread = min(math.sqrt(variance) / (3 * mean), 1.0)
    return math.log(mean * max(1 + spread * (math.copysign(z, below - above) - spread), 0.1) ** 3)


@kernel
def quantile_residual(tails: Tails, below: float, above: float) -> tuple[float, float]:
    """For `newton` in `log t`: the log of the smaller tail over its goal, and the slope of Halley's step."""
    tail, goal, sign = (tails[0], below, 1.0) if below < above else (tails[1], above, -1.0)
    value, slope = sign * math.log(tail / goal), tails[2] / tail
    correction = value * (tails[3] / tails[2] - sign * slope) / 2
    return value, slope - correction if abs(correction) < 0.7 * slope else slope
