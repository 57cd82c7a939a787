"""The Poisson distribution function on a window of counts, and the margin between two means."""

import math

import numpy as np

from intervalbench import Floats, kernel, poisson_window

Law = tuple[int, Floats]
"""The window's first count, and P(count < first + i) within the window, from 0 up to 1."""


@kernel
def window(mean: float, left_out: float) -> tuple[int, int]:
    """The first and last counts that leave at most `left_out` on each side, by Bernstein's inequality."""
    third = -math.log(left_out) / 3
    first = mean - math.sqrt(6 * third * mean)
    return max(int(first), 0), int(mean + third + math.sqrt(third * third + 6 * third * mean))


@kernel
def cumulative(mean: float, left_out: float) -> Law:
    """On Bernstein's window, which unlike the narrowest is known without a sum."""
    first, last = window(mean, left_out)
    start, terms = poisson_window(mean, 0.0)
    sums = np.zeros(last - first + 2)
    for count in range(first, last + 1):
        term = terms[count - start] if 0 <= count - start < len(terms) else 0.0
        sums[count - first + 1] = sums[count - first] + term
    sums *= 1 / sums[-1]
    return first, sums


@kernel
def below(law: Law, count: float) -> float:
    """P(Poisson < count)."""
    first, sums = law
    return float(sums[int(min(max(count - first, 0.0), len(sums) - 1.0))])


@kernel
def log_margin(one: float, other: float) -> float:
    """Between two means, the log of any event's probability passes its larger end by at most this.

    That probability is exp(-t) times a power series in the mean t, whose log is convex in log t.
    """
    width, least = abs(one - other), min(one, other)
    return width if width >= 8 * least else width * width / (8 * least)
