"""The posterior under gamma-type priors, and its marginals as mixtures of gammas."""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.likelihood import positive_root
from intervalbench.methods._numerics.mixture import TINY, WEIGHT, Mixture, accumulate

from intervalbench import Floats, kernel

# A sum is slower than quadrature past the first length for a nearly normal law or a flat prior, and else
# past half of the second, which leaves room for a lopsided one.
_FEW_TERMS, MOST_TERMS = 2000, 2**17
CELLS, TRUNCATED = -1.0, -2.0


class Posterior(NamedTuple):
    """The density `(q + b)^y q^(r - 1) b^(j - 1) exp(-q_rate q - b_rate b)`.

    `gap` is `b_rate - q_rate`, without the rounding. The marginal wanted is that of q, or of `q + b`
    when `of_sum`. That of b is q's, with the two parameters exchanged.
    """

    y: float
    r: float
    j: float
    q_rate: float
    b_rate: float
    gap: float
    of_sum: bool


class Marginal(NamedTuple):
    """The law of the target over `unit`. A shape of `CELLS` or `TRUNCATED` marks a table of another kind.

    In `log t`, it lies between `low` and `high`, and `detail` is the scale of its finest feature.
    `bumpy` says that it may have two modes, and `at_zero` that its shortest interval may start at 0.
    """

    terms: Mixture
    unit: float
    low: float
    high: float
    mean: float
    variance: float
    detail: float
    bumpy: bool
    at_zero: bool


@kernel
def unavailable(table: Floats) -> Marginal:
    return Marginal(Mixture(table, -1, -1, 0.0, 0.0), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False, False)


@kernel
def joint_mode(posterior: Posterior) -> tuple[float, float, float]:
    """Where the density of `(log q, log b)` peaks, and by its curvature the deviation of the target's log."""
    y, r, j, q_rate, b_rate, gap, of_sum = posterior
    slow = r if gap >= 0 else j
    rate, gap_size = min(q_rate, b_rate), abs(gap)
    spare = positive_root(y + r + j, rate * (r + j) - (y + slow) * gap_size, rate * slow * gap_size)
    q, b = r / (spare + max(-gap, 0.0)), j / (spare + max(gap, 0.0))
    u, v = (q / (q + b)) ** 2, (b / (q + b)) ** 2
    return q, b, math.sqrt((j * u + r * v if of_sum else j + y * v) / (r * j + y * (r * v + j * u)))


@kernel
def _weight_ratio(posterior: Posterior, k: float) -> float:
    """The weight of term `k + 1` over that of term `k`."""
    y, r, j, q_rate, b_rate, gap, of_sum = posterior
    if of_sum:  # Kummer's series for the integral along q + b = theta
        slow = r if gap >= 0 else j
        return (k + slow) * (k + y + r + j) * abs(gap) / ((k + 1) * (k + r + j) * max(q_rate, b_rate))
    if k >= y:
        return 0.0
    return (k + r) * (y - k) * b_rate / ((k + 1) * (y - k - 1 + j) * q_rate)  # k of the y counts are signal


@kernel
def as_mixture(posterior: Posterior, reach: float, table: Floats) -> Marginal:
    """The terms on both sides of the mode; unavailable if quadrature is quicker, or y is not whole."""
    y, r, j, q_rate, b_rate, _, of_sum = posterior
    q, b, deviation = joint_mode(posterior)
    rate, base = (max(q_rate, b_rate), y + r + j) if of_sum else (q_rate, r)
    typical = rate * (q + b if of_sum else q)
    length = min(
        2 * reach * math.sqrt(max((typical * deviation) ** 2 - typical, 0.0)), math.inf if of_sum else y
    )
    easy = (r if of_sum else j) == 1 or (deviation < 0.05 and j > 100)
    if length > (_FEW_TERMS if easy else MOST_TERMS / 2) or not (of_sum or y == np.floor(y)):
        return unavailable(table)
    centre = np.floor(max(typical - base, 0.0) if of_sum else y * q / (q + b) + 0.5)
    # A shape below 1 lifts the last term above its neighbours.
    negligible = math.exp(-reach * reach / 2) * min(r, j, 1.0)
    middle = first = last = len(table) // 2
    table[middle, WEIGHT] = total = weight = 1.0
    while first > 0 and middle - first < centre and weight > negligible:
        first -= 1
        weight *= 1 / _weight_ratio(posterior, centre + (first - middle))
        table[first, WEIGHT] = weight
        total += weight
    weight = 1.0
    while first > 0 and last < len(table) - 1:
        weight *= _weight_ratio(posterior, centre + (last - middle))
        if not weight > negligible:
            break
        last += 1
        table[last, WEIGHT] = weight
        total += weight
    if first == 0 or last == len(table) - 1:
        return unavailable(table)
    accumulate(table, first, last, total)
    lowest, highest = base + (centre + (first - middle)), base + (centre + (last - middle))
    # The density has no more modes than its weights have, counting a shape below 1 as one.
    offset = square = 0.0
    falling, bumpy = lowest < 1, False
    for row in range(first, last + 1):
        offset += table[row, WEIGHT] * (row - middle)
        square += table[row, WEIGHT] * (row - middle) ** 2
        if row > first:
            bumpy |= falling and table[row, WEIGHT] > table[row - 1, WEIGHT]
            falling |= table[row, WEIGHT] < table[row - 1, WEIGHT]
    mean = base + centre + offset
    low = math.log(max(lowest - 12 * math.sqrt(lowest), TINY))
    high = math.log(highest + 12 * math.sqrt(highest) + 60)
    terms, variance = Mixture(table, first, last, lowest, reach), mean + square - offset * offset
    return Marginal(
        terms, 1 / rate, low, high, mean, variance, 1 / math.sqrt(1 + highest), bumpy, lowest <= 1
    )
