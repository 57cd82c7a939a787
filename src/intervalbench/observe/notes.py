"""What a reader must know before trusting an interval."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..engine.evaluate import describe_row
from ..method import Data, Intervals, Query
from ..problem import Problem
from .rows import Observations

# Of the length that the data's noise alone gives. A CLs limit falls under it only in a deficit of six sigma.
_NEARLY_COLLAPSED = 0.25
_POOLED = "The last row adds up those above it. Its interval pools them, which can mislead if they differ."


def row_notes(problem: Problem, observations: Observations, data: Data) -> dict[int, str]:
    """What is to be said of each row's data, whatever the method."""
    pooled = {len(data) - 1: _POOLED} if observations.ends_in_total and len(data) > 1 else {}
    return pooled | dict(problem.contradictions(data))


def flaws(problem: Problem, data: Data, query: Query, ends: Intervals) -> dict[str, NDArray[np.bool_]]:
    """Which intervals say less than they seem to, and why."""
    with np.errstate(invalid="ignore"):
        length = np.where(ends.empty, np.nan, ends.upper - ends.lower)
    least, _ = problem.extent(query.target)
    if query.side == "upper" and np.isfinite(least):
        length = np.where(ends.empty, np.nan, np.maximum(ends.upper - least, 0))
    short = length < _NEARLY_COLLAPSED * query.z * np.asarray(problem.noise(data, query.target))
    return {
        "has collapsed to a point, which is not a precise measurement": length == 0,
        "has nearly collapsed: it is far shorter than the noise in the data": short & (length > 0),
        "is empty": ends.empty,
    }


def flaw_text(label: str, what: str, count: int, data: Data) -> str:
    return f"Note{share(count, data)}: the interval of {label} {what}."


def contradiction_text(contradictions: Mapping[int, str], data: Data) -> str:
    if not contradictions:
        return ""
    first = min(contradictions)
    which = f", the first with {describe_row(data, first)}" if len(data) > 1 else ""
    return f"Note{share(len(contradictions), data)}{which}: {contradictions[first]}"


def share(count: int, data: Data) -> str:
    return f" for {count:,} of {len(data):,} observations" if len(data) > 1 else ""
