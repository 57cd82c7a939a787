"""A set of outcomes of two counts that is closed under a lower first count and a higher second one.

Its probability P falls with the first count's rate and rises with the second's. So where it is rejected, it
is also rejected at any larger first rate and any smaller second one. Exact limits rest on that.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from intervalbench import inlined, kernel

from .count_laws import Family, likely_counts, recurrence, term

Span = tuple[float, float]


class Staircase(NamedTuple):
    """The outcomes `(i, j)` with `i <= top[j - start]`, which never falls. Sums omit `left_out` a tail."""

    start: int
    top: NDArray[np.int64]
    first: Family
    second: Family
    left_out: float


@inlined
def staircase(
    holds: Callable[[int, int, Any], bool],
    arguments: Any,
    families: tuple[Family, Family],
    rates: tuple[Span, Span],
    left_out: float,
) -> Staircase:
    """The outcomes with `holds(i, j, arguments)`, as far as they matter for rates within these spans."""
    first, second = families
    i = likely_counts(first, rates[0][0], left_out)[0]
    last_i = likely_counts(first, rates[0][1], left_out)[1]
    start = likely_counts(second, rates[1][0], left_out)[0]
    last_j = likely_counts(second, rates[1][1], left_out)[1]
    top = np.empty(last_j - start + 1, np.int64)
    for j in range(start, last_j + 1):
        while i <= last_i and holds(i, j, arguments):
            i += 1
        top[j - start] = i - 1
    return Staircase(start, top, first, second, left_out)


@kernel
def probability(stairs: Staircase, rate1: float, rate2: float) -> tuple[float, float, float]:
    """An upper bound on the staircase's probability, and its derivatives in the two rates."""
    first, second = stairs.first, stairs.second
    i, last_i = likely_counts(first, rate1, stairs.left_out)
    start, last_j = likely_counts(second, rate2, stairs.left_out)
    odds1, room1, used1 = recurrence(first, rate1)
    odds2, room2, used2 = recurrence(second, rate2)
    next_term, weight = term(first, rate1, float(i)), term(second, rate2, float(start))
    mean2 = second.size * rate2
    at_top = below = total = edge = moment = 0.0
    for j in range(start, last_j + 1):
        # Rounding may put a rate just outside its span, and its window just outside the table.
        top = min(stairs.top[min(max(j - stairs.start, 0), len(stairs.top) - 1)], last_i)
        while i <= top:
            below += next_term
            i += 1
            choices = room1 - used1 * i
            at_top = next_term * choices
            next_term *= odds1 * choices / i
        total += weight * below
        edge += weight * at_top
        moment += weight * below * (j - mean2)
        weight *= odds2 * (room2 - used2 * (j + 1)) / (j + 1)
    by_rate1 = -edge / (1 - rate1) if first.binomial else -edge * first.size
    return total + 4 * stairs.left_out, by_rate1, moment / (rate2 * (1 - used2 * rate2))
