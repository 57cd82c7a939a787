"""Calls a method, and turns whatever goes wrong into failures of single rows."""

import warnings
from copy import copy
from dataclasses import replace

import numpy as np

from ..messages import error_text, number_text
from ..method import Data, IntervalMethod, Intervals, Query, Refusal


def evaluate(method: IntervalMethod, data: Data, query: Query) -> Intervals:
    """The method's ends, untouched, with a message in `errors` for every row that failed."""
    with warnings.catch_warnings(action="ignore"):
        return _attempt(method, data, query) if len(data) else Intervals([], [])


def evaluate_outcomes(method: IntervalMethod, data: Data, query: Query) -> Intervals:
    """As `evaluate`, for outcomes of counts, whose targets have no coordinates."""
    result = evaluate(method, data, query)
    if result.lower.ndim > 1:
        raise ValueError(f"{method.label} returned ends of shape {result.lower.shape} for {len(data)} rows.")
    return result


def _attempt(method: IntervalMethod, data: Data, query: Query) -> Intervals:
    rows = len(data)
    try:
        result = method.interval(data, query)
    except Refusal:
        raise
    except Exception as error:
        if rows == 1:
            return Intervals.failure(error_text(error))
    else:
        # One interval for a whole batch may be one row's alone, so such a method is given single rows.
        if rows == 1 or not isinstance(result, Intervals) or result.lower.ndim:
            return _judged(method, result, rows)
    half = rows // 2
    later = replace(query, first_row=query.first_row + half)
    return Intervals.concatenate([_attempt(method, data[:half], query), _attempt(method, data[half:], later)])


def _judged(method: IntervalMethod, result: object, rows: int) -> Intervals:
    if not isinstance(result, Intervals):
        raise ValueError(
            f"{method.label} must return Intervals(lower, upper), not a {type(result).__name__}."
        )
    result = copy(result)  # the method may keep what it returned
    if not result.lower.ndim:
        result.lower, result.upper, result.empty = result.lower[None], result.upper[None], result.empty[None]
    if len(result.lower) != rows:
        raise ValueError(f"{method.label} returned ends of shape {result.lower.shape} for {rows} rows.")
    if stray := [row for row in result.errors if not 0 <= row < rows]:
        raise ValueError(f"{method.label} returned an error for row {stray[0]} of {rows} rows.")
    result.diagnostics = {name: np.full(rows, values) for name, values in result.diagnostics.items()}
    ordered = result.lower <= result.upper
    if np.count_nonzero(ordered) < ordered.size:
        for place in np.argwhere(~(ordered | result.empty)).tolist():
            ends = f"[{result.lower[*place]}, {result.upper[*place]}]"
            result.errors.setdefault(place[0], f"The method returned {ends}, which is not an interval.")
    return result


def failure_text(method: IntervalMethod, data: Data, ends: Intervals) -> str:
    row = min(ends.errors)
    where = f"{len(ends.errors):,} of {len(data):,} observations, first on {describe_row(data, row)}"
    return f"{method.label} failed on {where}. {ends.errors[row]}"


def describe_row(data: Data, row: int) -> str:
    """One row's input, for a message. Long arrays are abridged."""
    return ", ".join(
        f"{name}={np.array2string(column[row], threshold=6) if column.ndim > 1 else number_text(column[row])}"
        for name, column in vars(data).items()
    )
