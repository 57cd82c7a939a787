"""Both ends from upper ends alone, so that swapping the groups mirrors an interval to the last digit."""

from collections.abc import Callable

import numpy as np
from intervalbench.methods._numerics.sides import for_side

from intervalbench import Data, Floats, Intervals, Query, track

from ..problem import EXTENTS


def mirrored_intervals(
    upper_end: Callable[..., float], data: Data, query: Query, *settings: object
) -> Intervals:
    """The intervals from `upper_end(x1, n1, x2, n2, *settings)`, which is asked for each end only once.

    An end costs far more than a call, so the loop is in Python, where it needs no compiling and sees Ctrl-C.
    """
    ratio = query.target == "ratio"
    given = np.column_stack([data.x1, data.n1, data.x2, data.n2])
    swapped = given[:, [2, 3, 0, 1]]
    asked = np.vstack({"lower": [swapped], "upper": [given]}.get(query.side, [swapped, given]))
    distinct, places = np.unique(asked if ratio else _canonical(asked), axis=0, return_inverse=True)
    found = (upper_end(*outcome.tolist(), *settings) for outcome in track(distinct, "interval ends"))
    ends = np.fromiter(found, np.float64)[places.ravel()]
    of_swapped, upper = ends[: len(data)], ends[len(ends) - len(data) :]
    lower = 1 / of_swapped if ratio else 0 - of_swapped
    return Intervals(*for_side(lower, upper, query, *EXTENTS[query.target]))


def _canonical(outcomes: Floats) -> Floats:
    """A difference is the same for the failures with the groups swapped. Take one of each such pair."""
    x1, n1, x2, n2 = outcomes.T
    keep = (n1 > n2) | ((n1 == n2) & (x1 + x2 <= n1))
    return np.where(keep, outcomes.T, [n2 - x2, n2, n1 - x1, n1]).T
