"""From a method's two ends to the interval for the side that was asked.

A method puts `query.tail` beyond each end, which for one side is the whole error rate. So the end that is
kept is already the one-sided limit, and only the other end has to be opened.
"""

import numpy as np

from intervalbench import Floats, Intervals, Query

ALL_SIDES = ("two-sided", "upper", "lower")


def for_side(
    lower: Floats, upper: Floats, query: Query, least: Floats | float = 0.0, most: float = np.inf
) -> tuple[Floats, Floats]:
    """An upper limit starts at `least`, the target's least value, and a lower limit ends at `most`."""
    if query.side == "upper":
        return np.full(np.shape(upper), least), upper
    if query.side == "lower":
        return lower, np.full(np.shape(lower), most)
    return lower, upper


def cut_at_zero(lower: Floats, upper: Floats, query: Query) -> Intervals:
    """The intervals for a target that cannot be negative, from ends that can."""
    return Intervals(*for_side(np.maximum(lower, 0.0), np.maximum(upper, 0.0), query))
