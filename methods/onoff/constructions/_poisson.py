"""The Poisson distribution function on a window of counts."""

import numpy as np
from intervalbench.methods._numerics.count_laws import window

from intervalbench import Floats, kernel, poisson_window

Law = tuple[int, Floats]
"""The window's first count, and P(count < first + i) within the window, from 0 up to 1."""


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
