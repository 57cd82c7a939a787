"""Every outcome that matters, with its exact probability in each scenario, in blocks that fit in memory."""

import dataclasses
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..count_problem import CountProblem
from ..kernels import kernel
from ..laws import CountLaw
from ..limits import MAX_TABLE_ROWS
from ..method import Data, Floats
from ..progress import track
from .outcomes import Indices, Table, Weights, as_data, distinct, outcomes_within
from .scenarios import Scenarios

AXES = 3  # kernels loop over three counts; a problem with fewer is padded in front
BLOCK = 2**20  # outcomes in a block, each of which takes about 60 bytes a method
_SHARED_STRIPS = 10**7  # outcomes of large scenarios that are cut together: their medians take memory
_OVERLAP = 10  # blocks may repeat outcomes, so together they may pass the limit by this factor
_PIECE = 2**16  # weights made at a time, to stay in the processor's cache


class _Windows(NamedTuple):
    """By scenario and count: the first value, how many follow, and where their probabilities are pooled."""

    scenarios: Indices
    first: Indices
    size: Indices
    offset: Indices

    def take(self, rows: Any) -> "_Windows":
        return _Windows(*(column[rows] for column in self))

    def axes(self) -> list[Indices]:
        """For each count, the values that some scenario reaches. Their combinations are the lattice."""
        return [_union(self.first[:, axis], self.size[:, axis]) for axis in range(AXES)]

    def cells(self) -> int:
        return math.prod(map(len, self.axes()))

    def cut(self, axis: int, low: int, high: int) -> "_Windows":
        """What lies between these values of one count, both included."""
        part = _Windows(*(column.copy() for column in self))
        skipped = np.maximum(low - self.first[:, axis], 0)
        part.first[:, axis] += skipped
        part.offset[:, axis] += skipped
        part.size[:, axis] = np.minimum(self.size[:, axis] - skipped, high + 1 - part.first[:, axis])
        return part.take(part.size[:, axis] > 0)


def exact_blocks(
    problem: CountProblem, scenarios: Scenarios, chosen: Indices | None = None, left_out: float = 0
) -> list[Callable[[], Table]]:
    """Each block makes its table when it is called. `left_out` narrows each count's window on both sides."""
    chosen = np.arange(len(scenarios)) if chosen is None else chosen
    own = scenarios.take(chosen)
    laws = problem.laws(own.columns)
    if len(laws) > AXES:
        raise ValueError(f"Exact sums are limited to {AXES} counts, and {problem.name} has {len(laws)}.")
    _check_size(outcomes_within(problem, own, deviations=7).max())
    windows, pool = _windows(list(laws.values()), chosen, left_out)
    # Scenarios share outcomes when they agree on what the methods know.
    large = windows.size.prod(axis=1) > BLOCK // 2
    _, groups = distinct([large, *(own.columns[name] for name in problem.known)])
    order = np.argsort(groups, kind="stable")
    packed: list[list[_Windows]] = []
    strips: list[_Windows] = []
    room = total = 0
    for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        for lattice, cells in _lattices(windows.take(members), large[members[0]]):
            total += cells
            _check_size(total / _OVERLAP)
            if large[members[0]]:
                strips += _strips(lattice, pool)
                continue
            if cells > room:
                packed.append([])
                room = BLOCK
            packed[-1].append(lattice)
            room -= cells
    table = partial(_table, problem, scenarios, pool)
    return [
        *(partial(table, lattices, whole=True) for lattices in packed),
        *(partial(table, [strip], whole=False) for strip in strips),
    ]


def _lattices(windows: _Windows, large: bool) -> Iterator[tuple[_Windows, int]]:
    """Halve a group of scenarios until each part is small enough to share its outcomes."""
    cells, outcomes = windows.cells(), windows.size.prod(axis=1).sum()
    if len(windows.scenarios) == 1 or (cells <= outcomes <= _SHARED_STRIPS if large else cells <= BLOCK):
        yield windows, cells
        return
    widest = np.ptp(windows.first, axis=0).argmax()
    for half in np.array_split(np.argsort(windows.first[:, widest], kind="stable"), 2):
        yield from _lattices(windows.take(half), large)


def _strips(windows: _Windows, pool: Floats) -> list[_Windows]:
    """Across the longest count. The most probable strip is first, so that a median is soon hemmed in."""
    axes = windows.axes()
    axis = int(np.argmax([len(values) for values in axes]))
    count = min(len(axes[axis]), math.ceil(2 * windows.cells() / BLOCK))
    strips = [windows.cut(axis, values[0], values[-1]) for values in np.array_split(axes[axis], count)]

    def probability(strip: _Windows) -> float:
        spans = zip(strip.offset[:, axis], strip.size[:, axis], strict=True)
        return float(sum(pool[offset : offset + size].sum() for offset, size in spans))

    return sorted(strips, key=probability, reverse=True)


def _table(
    problem: CountProblem, scenarios: Scenarios, pool: Floats, lattices: list[_Windows], whole: bool
) -> Table:
    names = list(problem.laws(scenarios[0]))
    pieces, layouts, total = [], [], 0
    for windows in lattices:
        axes = windows.axes()
        start = np.column_stack([np.searchsorted(axes[axis], windows.first[:, axis]) for axis in range(AXES)])
        reached = np.zeros([len(axis) for axis in axes], dtype=bool)
        _mark(reached, start, windows.size)
        counts = [axis[places] for axis, places in zip(axes, np.nonzero(reached), strict=True)]
        known = scenarios[windows.scenarios[0]]
        pieces.append(vars(as_data(problem, known, dict(zip(names, counts[-len(names) :], strict=True)))))
        layouts.append((windows, start, np.cumsum(reached).reshape(reached.shape) + (total - 1)))
        total += len(counts[0])

    def weights() -> Iterator[Weights]:
        for windows, start, rows in layouts:
            bounds = np.append(0, np.cumsum(windows.size.prod(axis=1)))
            cuts = [0, *(np.flatnonzero(np.diff(bounds[:-1] // _PIECE)) + 1).tolist(), len(start)]
            for low, high in track(pairwise(cuts), "summing", len(cuts) - 1):
                part, own = windows.take(slice(low, high)), bounds[low : high + 1] - bounds[low]
                expanded = _expand(rows, start[low:high], part.size, part.offset, pool, own[-1])
                yield Weights(part.scenarios, own, *expanded)

    data = Data(**{name: np.concatenate([piece[name] for piece in pieces]) for name in problem.observed})
    return Table(data, weights, whole)


def _check_size(outcomes: float) -> None:
    if outcomes > MAX_TABLE_ROWS:
        raise ValueError(
            f"Exact sums here need about {outcomes:.2g} outcomes; the limit is {MAX_TABLE_ROWS:,}. "
            "Simulate instead: leave out exact, and set replicates."
        )


def _windows(laws: list[CountLaw], scenarios: Indices, left_out: float) -> tuple[_Windows, Floats]:
    """With the pool of probabilities, in which a law that recurs is listed once."""
    found = np.tile([0, 1, 0], (len(scenarios), AXES, 1))
    pool, pooled = [np.ones(1)], 1
    for axis, law in enumerate(laws, AXES - len(laws)):
        fields: Any = dataclasses.fields(law)  # type: ignore[arg-type]
        columns = [np.broadcast_to(getattr(law, field.name), len(scenarios)).tolist() for field in fields]
        numbers: dict[tuple[Any, ...], int] = {}
        which = [numbers.setdefault(values, len(numbers)) for values in zip(*columns, strict=True)]
        spans = []
        for values in numbers:
            first, probabilities = type(law)(*values).window()
            low, high = 0, len(probabilities) - 1
            if left_out:
                low, top = probabilities.cumsum().searchsorted([left_out, 1 - left_out])
                high = min(high, top)
            spans.append((first + low, high + 1 - low, pooled + low))
            pool.append(probabilities)
            pooled += len(probabilities)
            _check_size(pooled / 4)
        found[:, axis] = np.array(spans)[which]
    return _Windows(scenarios, found[..., 0], found[..., 1], found[..., 2]), np.concatenate(pool)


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
