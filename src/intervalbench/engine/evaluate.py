"""Calls a method, narrows its errors down to single rows, and gives its ends as the measures need them."""

import warnings
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..messages import number_text
from ..method import MACHINE_FAULTS, Data, Floats, IntervalMethod, Intervals, Query
from ..problem import Problem
from .outcomes import Indices
from .scales import on_length_scale

SOUND, EMPTY, FAILED = 0, 1, 2


@dataclass(frozen=True)
class Ends:
    """Intervals as the measures see them. One that is empty or failed stands as the point 0."""

    lower: Floats
    upper: Floats
    scaled_lower: Floats  # these three are on the target's length scale
    scaled_upper: Floats
    length: Floats  # for one side, the limit
    degenerate: NDArray[np.bool_]
    state: NDArray[np.int8]
    excludes_zero: NDArray[np.bool_]

    @classmethod
    def of(
        cls,
        intervals: Intervals,
        problem: Problem,
        query: Query,
        coordinate: int = 0,
        origin: Floats | float = 0,
    ) -> "Ends":
        """Ends are measured from `origin`, so that rows with different truths can all have the truth 0."""
        rows = len(intervals.lower)
        state = at_coordinate(intervals.empty, coordinate).astype(np.int8)
        state[list(intervals.errors)] = FAILED
        lower = np.where(state == SOUND, at_coordinate(intervals.lower, coordinate), 0.0)
        upper = np.where(state == SOUND, at_coordinate(intervals.upper, coordinate), 0.0)
        least, most = problem.extent(query.target)
        scaled = partial(on_length_scale, problem, query.target)
        if query.side == "upper":
            lower, length, point = np.full(rows, -np.inf), scaled(upper.clip(least, most)), upper <= least
        elif query.side == "lower":
            upper, length, point = np.full(rows, np.inf), scaled(lower.clip(least, most)), lower >= most
        else:
            length, point = beyond(scaled(upper), scaled(lower)), upper == lower
        ends = scaled_ends = beyond(lower, origin), beyond(upper, origin)
        if query.target in problem.length_scales:
            scaled_ends = beyond(scaled(lower), scaled(origin)), beyond(scaled(upper), scaled(origin))
        degenerate = point | (state == EMPTY)
        return cls(*ends, *scaled_ends, length, degenerate, state, (lower > 0) | (upper < 0))

    def __getitem__(self, rows: Indices) -> "Ends":
        return Ends(*(getattr(self, field.name)[rows] for field in fields(self)))

    def covers(self, truth: Floats | float) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = (self.lower <= truth) & (truth <= self.upper)
        return inside & np.equal(self.state, SOUND, dtype=bool)

    @cached_property
    def by_length(self) -> tuple[Indices, Floats]:
        """Each row's rank among the distinct lengths, and those lengths."""
        lengths, ranks = np.unique(self.length, return_inverse=True)
        return ranks, lengths


def beyond(end: Floats, origin: Floats | float) -> Floats:
    """`end - origin`, which is 0 where both are the same infinity."""
    distance: Floats = np.subtract(end, origin, out=np.zeros(end.shape), where=end != origin)
    return distance


def at_coordinate(values: NDArray[Any], coordinate: int) -> NDArray[Any]:
    return values[:, coordinate] if values.ndim > 1 else values


def evaluate(method: IntervalMethod, data: Data, query: Query) -> Intervals:
    """The method's ends, untouched, with a message in `errors` for every row that failed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _attempt(method, data, query) if len(data) else Intervals([], [])
    except SystemExit as stop:
        raise ValueError(f"{method.label} called sys.exit({stop.code!r}). Raise an error instead.") from stop
    except MACHINE_FAULTS as fault:
        fault.add_note(f"This stopped {method.label}. A fault of the machine never counts as a miss.")
        raise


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
    except MemoryError:  # half as many rows may fit
        if rows == 1:
            raise
    except Exception as error:
        failure = Intervals.failure(error)
        if rows == 1:
            return failure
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
