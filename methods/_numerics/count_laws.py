"""Poisson and binomial laws for the exact constructions: which counts matter, and bounds between rates."""

import math
from typing import NamedTuple

from intervalbench import kernel

from .gamma import poisson_term


class Family(NamedTuple):
    """A count whose mean is `size` times a rate. A binomial's size is its trials, and its rate a chance."""

    size: float
    binomial: bool


@kernel
def window(mean: float, left_out: float) -> tuple[int, int]:
    """The first and last Poisson counts that leave at most `left_out` on each side."""
    return _bernstein(mean, mean, left_out)


@kernel
def likely_counts(family: Family, rate: float, left_out: float) -> tuple[int, int]:
    """`window`, for either law."""
    if not family.binomial:
        return window(family.size * rate, left_out)
    rarer, trials = min(rate, 1 - rate), int(family.size)
    mean = trials * rarer
    first, last = _bernstein(mean, mean * (1 - rarer), left_out)
    if mean < 1:  # k or more have a chance under mean^k; the terms further out could underflow
        last = min(last, int(math.log(left_out) / math.log(mean)))
    last = min(last, trials)
    return (first, last) if rate <= 0.5 else (trials - last, trials - first)


@kernel
def _bernstein(mean: float, variance: float, left_out: float) -> tuple[int, int]:
    """Bernstein's inequality, for a count that is skewed to the right."""
    third = -math.log(left_out) / 3
    first = mean - math.sqrt(6 * third * variance)
    return max(int(first), 0), int(mean + third + math.sqrt(third * third + 6 * third * variance))


@kernel
def term(family: Family, rate: float, count: float) -> float:
    """The probability of one count. A binomial is two Poisson counts, given their total."""
    size = family.size
    if not family.binomial:
        return poisson_term(count, size * rate)
    if count == 0:
        return math.exp(size * math.log1p(-rate))
    return (
        poisson_term(count, size * rate)
        * poisson_term(size - count, size * (1 - rate))
        / poisson_term(size, size)
    )


@kernel
def recurrence(family: Family, rate: float) -> tuple[float, float, float]:
    """`(odds, room, used)`, with `P(k) / P(k - 1) = odds (room - used k) / k` for either law."""
    if family.binomial:
        return rate / (1 - rate), family.size + 1, 1.0
    return family.size * rate, 1.0, 0.0


@kernel
def log_margin(one: float, other: float) -> float:
    """Between two means, the log of any event's probability passes its larger end by at most this.

    That probability is exp(-t) times a power series in the mean t, whose log is convex in log t. So this is
    a bound on the most by which the arithmetic interpolation of the two exceeds their geometric one.
    """
    width, least = abs(one - other), min(one, other)
    return width if width >= 8 * least else width * width / (8 * least)


@kernel
def binomial_log_margin(trials: float, one: float, other: float) -> float:
    """`log_margin` between two chances. A probability over `(1 - p)^trials` is log-convex in logit p."""
    gaps = log_margin(one, other) + log_margin(1 - one, 1 - other)
    return -trials * math.log1p(-gaps) if gaps < 1 else math.inf
