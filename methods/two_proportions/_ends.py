"""From the ends that a closed form gives to the intervals for the side that was asked."""

from collections.abc import Callable

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.sides import for_side

from intervalbench import Data, Floats, Intervals, Query

from .problem import EXTENTS

LowerEnds = Callable[[Floats, Floats, Floats, Floats, float], Floats]  # of x1, n1, x2, n2 and z


def intervals(ends: Floats, query: Query) -> Intervals:
    """From the lower ends, then the upper ends. A limit's open end is the edge of the target's range."""
    return Intervals(*for_side(ends[0], ends[1], query, *EXTENTS[query.target]))


def mirrored(lower_ends: LowerEnds, data: Data, query: Query) -> Intervals:
    """Both ends from a rule for the lower one, so that swapping the groups mirrors them exactly."""
    least, most = EXTENTS[query.target]
    lower, upper = np.full(len(data), least), np.full(len(data), most)
    if query.side != "upper":
        lower = in_chunks(lower_ends, (data.x1, data.n1, data.x2, data.n2), query.z).clip(least, most)
    if query.side != "lower":
        swapped = in_chunks(lower_ends, (data.x2, data.n2, data.x1, data.n1), query.z).clip(least, most)
        with np.errstate(divide="ignore"):
            upper = 1 / swapped if query.target == "ratio" else 0.0 - swapped
    # At a level near 0 both ends are the estimate, and rounding may cross them.
    return Intervals(np.minimum(lower, upper), np.maximum(lower, upper))
