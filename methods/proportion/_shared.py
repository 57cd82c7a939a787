"""What the methods for one proportion share."""

from collections.abc import Callable

import numpy as np
from intervalbench.methods._numerics.chunks import QUICK_ROWS, in_chunks, rows_within
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from .problem import Proportion

_NEAR_CENTRE = 0.5  # in standard deviations. Within it, the work on a tail grows with the counts.
_WORK_PER_CHUNK = 1e7  # rows times standard deviations of a count


class ProportionMethod(IntervalMethod):
    problems = (Proportion.name,)
    targets = Proportion.targets
    sides: tuple[str, ...] = ALL_SIDES


def intervals(lower: Floats, upper: Floats, query: Query) -> Intervals:
    """An upper limit starts at 0, and a lower limit ends at 1."""
    return Intervals(*for_side(lower, upper, query, most=1.0))


def by_tails(solve: Callable[[Floats, Floats, float], Floats], data: Data, query: Query) -> Intervals:
    """From a kernel `solve(x, n, tail)` that inverts beta tails."""
    rows = QUICK_ROWS if query.z > _NEAR_CENTRE else min(rows_within(_WORK_PER_CHUNK, data.n), QUICK_ROWS)
    lower, upper = in_chunks(solve, (data.x, data.n), query.tail, rows=rows)
    return intervals(np.minimum(lower, upper), upper, query)  # at a level near 0, rounding could cross them


def normal_intervals(successes: Floats, trials: Floats, query: Query) -> Intervals:
    """The share of successes, plus and minus z standard errors, cut to [0, 1]."""
    estimate = successes / trials
    half = query.z * np.sqrt(estimate * (trials - successes)) / trials
    return intervals(np.maximum(estimate - half, 0.0), np.minimum(estimate + half, 1.0), query)
