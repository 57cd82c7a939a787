"""A mixture of gamma laws of rate 1 whose shapes are one apart, summed term by term."""

import math
from typing import NamedTuple

import numpy as np

from intervalbench import Floats, inlined, kernel

from .gamma import Tails, gamma_tails, poisson_term

WEIGHT, UP_TO, BEYOND = range(3)  # a row's weight, that of the rows up to and with it, and that of the rest
SMALL = 1e-4  # a probability under this is summed, since 1 less its complement has too few digits
TINY = 1e-300


class Mixture(NamedTuple):
    """Rows `first` to `last` of `table`, the first being Gamma(shape). Gamma(0) is the point 0.

    What lies more than `reach` standard deviations out is left out of every sum.
    """

    table: Floats
    first: int
    last: int
    shape: float
    reach: float


def reach_for(tail: float, digits: int) -> float:
    """The reach at which what is left out is `digits` digits smaller than `tail`."""
    return math.sqrt(2 * (digits * math.log(10) - math.log(tail)))


@kernel
def accumulate(table: Floats, first: int, last: int, total: float) -> None:
    """Divide the weights by their total, and add them up from both ends."""
    scale, up_to, beyond = 1 / total, 0.0, 0.0
    for row in range(last, first - 1, -1):
        table[row, BEYOND] = beyond * scale
        beyond += table[row, WEIGHT]
    for row in range(first, last + 1):
        table[row, WEIGHT] *= scale
        up_to += table[row, WEIGHT]
        table[row, UP_TO] = up_to


@inlined
def mixture_tails(mixture: Mixture, t: float) -> Tails:
    """Gamma(a + 1) exceeds `t` more often than Gamma(a) by a Poisson term, so only shapes near `t` count."""
    table, first, last, lowest, reach = mixture
    half = reach * math.sqrt(t)
    start = first + int(min(max(t - half - lowest, 0.0), last - first))
    stop = first + int(min(max(t + half + reach * reach / 3 - lowest, 0.0), last - first))
    shape = lowest + (start - first)
    term = poisson_term(shape, t)
    above = gamma_tails(shape, t, term)[1] if start == first and shape > 0 else 0.0
    below = slope = bend = 0.0
    # Unsigned, to spare the test for a negative index.
    for row in range(np.uint64(start), np.uint64(stop + 1)):
        below += term * table[row, UP_TO]
        above += term * table[row, BEYOND]
        part = term * shape * table[row, WEIGHT]
        slope += part
        bend += part * (shape - t)
        shape += 1
        term *= t / shape
    if above < 1 - SMALL:
        below = 1 - above
    elif stop == last:
        below += gamma_tails(shape, t, term)[0]
    return below, above, slope, bend
