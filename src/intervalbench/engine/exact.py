"""The sample space: every outcome that any scenario can reach, with each scenario's probabilities."""

import dataclasses
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..count_problem import CountProblem
from ..kernels import kernel
from ..laws import CountLaw
from ..limits import MAX_TABLE_ROWS
from ..method import Data, Floats
from ..progress import track
from .scenarios import Scenarios
from .table import Indices, Table, Weights, distinct, outcomes_within

AXES = 3  # kernels loop over three counts; a problem with fewer is padded in front
_PIECE = 2**16  # weights made at a time, to stay in the processor's cache


class _Windows(NamedTuple):
    """By scenario and count: the first value, how many follow, and where their probabilities are pooled."""

    first: Indices
    size: Indices
    offset: Indices
    pool: Floats


def exact_table(problem: CountProblem, scenarios: Scenarios) -> Table:
    laws = problem.laws(scenarios.columns)
    if len(laws) > AXES:
        raise ValueError(f"Exact sums are limited to {AXES} counts, and {problem.name} has {len(laws)}.")
    _check_size(outcomes_within(problem, scenarios, deviations=7).max())
    windows = _windows(list(laws.values()), len(scenarios))
    # Scenarios share outcomes when they agree on what the methods know.
    _, groups = distinct([np.zeros(len(scenarios)), *(scenarios.columns[name] for name in problem.known)])
    order = np.argsort(groups, kind="stable")
    lattices, pieces, total = [], [], 0
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        first, size = windows.first[members], windows.size[members]
        axes = [_union(first[:, axis], size[:, axis]) for axis in range(AXES)]
        _check_size(total + math.prod(map(len, axes)))
        start = np.column_stack([np.searchsorted(axes[axis], first[:, axis]) for axis in range(AXES)])
        reached = np.zeros([len(axis) for axis in axes], dtype=bool)
        _mark(reached, start, size)
        rows = np.cumsum(reached).reshape(reached.shape) + (total - 1)
        counts = [axis[places] for axis, places in zip(axes, np.nonzero(reached), strict=True)]
        known = {name: np.full(len(counts[0]), scenarios.columns[name][members[0]]) for name in problem.known}
        pieces.append(known | dict(zip(laws, counts[-len(laws) :], strict=True)))
        lattices.append((members, rows, start))
        total += len(counts[0])

    def weights() -> Iterator[Weights]:
        for members, rows, start in lattices:
            size, offset = windows.size[members], windows.offset[members]
            bounds = np.append(0, np.cumsum(size.prod(axis=1)))
            cuts = [0, *(np.flatnonzero(np.diff(bounds[:-1] // _PIECE)) + 1).tolist(), len(members)]
            for low, high in track(pairwise(cuts), "summing", len(cuts) - 1):
                part, own = slice(low, high), bounds[low : high + 1] - bounds[low]
                expanded = _expand(rows, start[part], size[part], offset[part], windows.pool, own[-1])
                yield Weights(members[part], own, *expanded)

    data = Data(**{name: np.concatenate([piece[name] for piece in pieces]) for name in problem.observed})
    return Table(data, weights)


def _check_size(outcomes: float) -> None:
    if outcomes > MAX_TABLE_ROWS:
        raise ValueError(
            f"Exact sums here need about {outcomes:.2g} outcomes; the limit is {MAX_TABLE_ROWS:,}. "
            "Simulate instead: leave out exact, and set replicates."
        )


def _windows(laws: list[CountLaw], count: int) -> _Windows:
    """A law that recurs is listed once."""
    found = np.tile([0, 1, 0], (count, AXES, 1))
    pool, pooled = [np.ones(1)], 1
    for axis, law in enumerate(laws, AXES - len(laws)):
        fields: Any = dataclasses.fields(law)  # type: ignore[arg-type]
        columns = [np.broadcast_to(getattr(law, field.name), count).tolist() for field in fields]
        numbers: dict[tuple[Any, ...], int] = {}
        which = [numbers.setdefault(values, len(numbers)) for values in zip(*columns, strict=True)]
        listed = []
        for values in numbers:
            first, probabilities = type(law)(*values).window()
            listed.append((first, len(probabilities), pooled))
            pool.append(probabilities)
            pooled += len(probabilities)
            _check_size(pooled / 4)
        found[:, axis] = np.array(listed)[which]
    return _Windows(found[..., 0], found[..., 1], found[..., 2], np.concatenate(pool))


def _union(first: Indices, size: Indices) -> Indices:
    """Every value that lies in some window, in order."""
    order = np.argsort(first)
    starts, stops = first[order], np.maximum.accumulate((first + size)[order])
    gaps = np.flatnonzero(starts[1:] > stops[:-1])
    runs = zip(starts[[0, *(gaps + 1)]], stops[[*gaps, -1]], strict=True)
    return np.concatenate([np.arange(start, stop) for start, stop in runs])


@kernel
def _mark(reached: Any, start: Indices, size: Indices) -> None:
    for s in range(len(start)):
        for i in range(start[s, 0], start[s, 0] + size[s, 0]):
            for j in range(start[s, 1], start[s, 1] + size[s, 1]):
                line = reached[i, j, start[s, 2] :]
                for k in range(size[s, 2]):
                    line[k] = True


@kernel
def _expand(
    table_rows: Indices, start: Indices, size: Indices, offset: Indices, pool: Floats, total: int
) -> tuple[Indices, Floats]:
    rows, values = np.empty(total, dtype=np.int64), np.empty(total)
    filled = 0
    for s in range(len(start)):
        last = pool[offset[s, 2] :]
        for i in range(size[s, 0]):
            for j in range(size[s, 1]):
                leading = pool[offset[s, 0] + i] * pool[offset[s, 1] + j]
                first_row = table_rows[start[s, 0] + i, start[s, 1] + j, start[s, 2]]
                line_rows, line_values = rows[filled:], values[filled:]
                for k in range(size[s, 2]):
                    line_rows[k] = first_row + k
                    line_values[k] = leading * last[k]
                filled += size[s, 2]
    return rows, values
