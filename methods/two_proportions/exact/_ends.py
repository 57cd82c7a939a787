"""Both ends from upper ends alone, so that swapping the groups mirrors an interval to the last digit."""

from collections.abc import Callable

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.sides import for_side

from intervalbench import Data, Floats, Intervals, Query


def mirrored_intervals(
    upper_ends: Callable[..., Floats], data: Data, query: Query, *settings: object, rows: int
) -> Intervals:
    """The intervals from `upper_ends(x1, n1, x2, n2, *settings)`, which is asked for each end only once."""
    ratio = query.target == "ratio"
    given = np.array([data.x1, data.n1, data.x2, data.n2])
    swapped = given[[2, 3, 0, 1]]
    asked = np.hstack({"lower": [swapped], "upper": [given]}.get(query.side, [swapped, given]))
    distinct, places = np.unique(asked if ratio else _canonical(asked), axis=1, return_inverse=True)
    ends = in_chunks(upper_ends, list(np.ascontiguousarray(distinct)), *settings, rows=rows)[places.ravel()]
    of_swapped, upper = ends[: len(data)], ends[len(ends) - len(data) :]
    if ratio:
        return Intervals(*for_side(1 / of_swapped, upper, query))
    return Intervals(*for_side(0 - of_swapped, upper, query, -np.inf))


def _canonical(outcomes: Floats) -> Floats:
    """A difference is the same for the failures with the groups swapped. Take one outcome of each such pair."""
    x1, n1, x2, n2 = outcomes
    keep = (n1 > n2) | ((n1 == n2) & (x1 + x2 <= n1))
    return np.where(keep, outcomes, [n2 - x2, n2, n1 - x1, n1])
