"""Both ends from upper ends alone, so that swapping the groups mirrors an interval to the last digit."""

from collections.abc import Callable

import numpy as np
from intervalbench.methods._numerics.sides import for_side
from numpy.typing import NDArray

from intervalbench import Data, Floats, Intervals, Query, Refusal, track
from intervalbench.limits import MAX_EXACT_SECONDS

from ..problem import EXTENTS


def mirrored_intervals(
    name: str,
    upper_end: Callable[..., float],
    seconds: Callable[..., Floats],
    data: Data,
    query: Query,
    *settings: object,
) -> Intervals:
    """The intervals from `upper_end(x1, n1, x2, n2, *settings)`, which is asked for each end only once.

    `seconds` takes the same counts as arrays, and says about how long each end takes. An end costs far more
    than a call, so the loop is in Python, where it needs no compiling and sees Ctrl-C.
    """
    ratio = query.target == "ratio"
    given = np.array([data.x1, data.n1, data.x2, data.n2])
    swapped = given[[2, 3, 0, 1]]
    asked = np.hstack({"lower": [swapped], "upper": [given]}.get(query.side, [swapped, given]))
    distinct, places = _distinct(asked if ratio else _canonical(asked))
    _refuse_slow(name, len(data), seconds(*distinct).sum())
    found = (upper_end(*outcome.tolist(), *settings) for outcome in track(distinct.T, "interval ends"))
    ends = np.fromiter(found, np.float64)[places]
    of_swapped, upper = ends[: len(data)], ends[len(ends) - len(data) :]
    lower = 1 / of_swapped if ratio else 0 - of_swapped
    return Intervals(*for_side(lower, upper, query, *EXTENTS[query.target]))


def _canonical(outcomes: Floats) -> Floats:
    """A difference is the same for the failures with the groups swapped. Take one of each such pair."""
    x1, n1, x2, n2 = outcomes
    keep = (n1 > n2) | ((n1 == n2) & (x1 + x2 <= n1))
    return np.where(keep, outcomes, [n2 - x2, n2, n1 - x1, n1])


def _distinct(outcomes: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """As `np.unique` along the last axis with its inverse, which takes minutes on the table of a proof."""
    order = np.lexsort(outcomes)
    ordered = outcomes[:, order]
    is_new = np.diff(ordered, prepend=-1).any(axis=0)
    places = np.empty_like(order)
    places[order] = np.cumsum(is_new) - 1
    return ordered[:, is_new], places


def _refuse_slow(name: str, rows: int, seconds: float) -> None:
    if seconds > MAX_EXACT_SECONDS:
        raise Refusal(
            f"{name} would take about {seconds / 60:,.0f} minutes for these {rows:,} outcomes, and is "
            f"limited to {MAX_EXACT_SECONDS // 60} at a time. Name only closed forms, such as "
            "miettinen-nurminen, or take fewer replicates, fewer rows or a smaller box. For a long "
            "comparison, run a study."
        )
