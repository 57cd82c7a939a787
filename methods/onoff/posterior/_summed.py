"""A marginal posterior as a mixture of gammas whose shapes are one apart.

For q, term `k` is the case that `k` of the `y` on counts are signal. For `q + b`, the terms are those of
Kummer's series, for the integral along a line of constant sum.
"""

import math

import numpy as np
from intervalbench.methods._numerics.mixture import TINY, WEIGHT, accumulate

from intervalbench import Floats, kernel

from ._posterior import Marginal, Posterior, Route, joint_mode, unavailable

TERMS_SHAPE = (2**17, 3)
# Quadrature is quicker than a longer sum: than the first where it has a closed form or a nearly normal
# integrand, and else than the second, which leaves room in the table for a lopsided sum.
_FEW_TERMS, _MANY_TERMS = 2000, TERMS_SHAPE[0] // 2


@kernel
def as_mixture(posterior: Posterior, reach: float, table: Floats) -> Marginal:
    """The terms on both sides of the mode; unavailable if quadrature is quicker, or y is not whole."""
    y, q_shape, b_shape, q_rate, b_rate, _, of_sum = posterior
    q, b, deviation = joint_mode(posterior)
    rate, zeroth_shape = (max(q_rate, b_rate), y + q_shape + b_shape) if of_sum else (q_rate, q_shape)
    typical = rate * (q + b if of_sum else q)
    # The mixture's variance is a single gamma's, which is its mean, plus that of the term's number.
    terms = 2 * reach * math.sqrt(max((typical * deviation) ** 2 - typical, 0.0))
    if not of_sum:
        terms = min(terms, y)
    easy = (q_shape if of_sum else b_shape) == 1 or (deviation < 0.05 and b_shape > 100)
    if terms > (_FEW_TERMS if easy else _MANY_TERMS) or not (of_sum or y == np.floor(y)):
        return unavailable(table)

    middle_term = np.floor(max(typical - zeroth_shape, 0.0) if of_sum else y * q / (q + b) + 0.5)
    first, middle, last = _fill_weights(posterior, middle_term, reach, table)
    if first == 0 or last == len(table) - 1:
        return unavailable(table)
    lowest = zeroth_shape + (middle_term + (first - middle))
    highest = zeroth_shape + (middle_term + (last - middle))

    # The density has no more modes than its weights have, counting a shape below 1 as one.
    offset = square = 0.0
    falling, multimodal = lowest < 1, False
    for row in range(first, last + 1):
        offset += table[row, WEIGHT] * (row - middle)
        square += table[row, WEIGHT] * (row - middle) ** 2
        if row > first:
            multimodal |= falling and table[row, WEIGHT] > table[row - 1, WEIGHT]
            falling |= table[row, WEIGHT] < table[row - 1, WEIGHT]
    mean = zeroth_shape + middle_term + offset
    return Marginal(
        Route.SUM,
        table,
        first,
        last,
        first_shape=lowest,
        reach=reach,
        unit=1 / rate,
        low=math.log(max(lowest - 12 * math.sqrt(lowest), TINY)),  # 12 deviations out
        high=math.log(highest + 12 * math.sqrt(highest) + 60),
        mean=mean,
        variance=mean + square - offset * offset,
        detail=1 / math.sqrt(1 + highest),
        multimodal=multimodal,
        at_zero=lowest <= 1,
    )


@kernel
def _fill_weights(
    posterior: Posterior, middle_term: float, reach: float, table: Floats
) -> tuple[int, int, int]:
    """From the table's middle row outwards, while they matter. Returns the first, middle and last rows."""
    # A shape below 1 lifts the last term above its neighbours.
    negligible = math.exp(-reach * reach / 2) * min(posterior.q_shape, posterior.b_shape, 1.0)
    middle = first = last = len(table) // 2
    table[middle, WEIGHT] = total = weight = 1.0
    while first > 0 and middle - first < middle_term and weight > negligible:
        first -= 1
        weight *= 1 / _weight_ratio(posterior, middle_term + (first - middle))
        table[first, WEIGHT] = weight
        total += weight
    weight = 1.0
    while first > 0 and last < len(table) - 1:
        weight *= _weight_ratio(posterior, middle_term + (last - middle))
        if not weight > negligible:
            break
        last += 1
        table[last, WEIGHT] = weight
        total += weight
    accumulate(table, first, last, total)
    return first, middle, last


@kernel
def _weight_ratio(posterior: Posterior, k: float) -> float:
    """The weight of term `k + 1` over that of term `k`."""
    y, q_shape, b_shape, q_rate, b_rate, gap, of_sum = posterior
    if of_sum:
        slow_shape = q_shape if gap >= 0 else b_shape
        rise = (k + slow_shape) * (k + y + q_shape + b_shape) * abs(gap)
        return rise / ((k + 1) * (k + q_shape + b_shape) * max(q_rate, b_rate))
    if k >= y:
        return 0.0
    return (k + q_shape) * (y - k) * b_rate / ((k + 1) * (y - k - 1 + b_shape) * q_rate)
