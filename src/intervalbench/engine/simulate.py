"""Draws that depend on the seed and on a scenario's own values alone."""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..count_problem import CountProblem
from ..limits import MAX_TABLE_ROWS
from ..method import Data, Floats
from ..problem import Problem, Scenario
from ..progress import track
from .outcomes import Indices, Table, Weights, distinct, outcomes_within
from .scenarios import Scenarios


@dataclass(frozen=True)
class Replicates:
    """One scenario's replicates, drawn again on demand. Asking for more keeps the first ones."""

    problem: Problem
    scenario: Scenario
    seed: int
    count: int

    def __len__(self) -> int:
        return self.count

    @cached_property
    def entropy(self) -> tuple[int, ...]:
        """The root of this scenario's streams. An optional parameter at its default does not count."""
        parameters = self.problem.parameters
        own = sorted(
            (name, value)
            for name, value in self.scenario.items()
            if not (parameters[name].optional and value == parameters[name].default)
        )
        digest = hashlib.sha256(repr((self.seed, own)).encode()).digest()
        return (int.from_bytes(digest[:16]),)

    def streams(self, start: int, stop: int) -> Iterator[tuple[int, int, np.random.Generator]]:
        """For each block that holds some of these replicates: its first, how many are wanted, its stream."""
        block = self.problem.block
        for first in range(start - start % block, stop, block):
            yield first, min(block, stop - first), np.random.default_rng([first // block, 0, *self.entropy])

    def blocks(self, start: int, stop: int) -> Iterator[tuple[int, Data]]:
        """Replicates `start` to `stop`, in pieces, each with the number of its first."""
        for first, wanted, rng in self.streams(start, stop):
            skipped = max(0, start - first)
            yield first + skipped, self._draw(wanted, rng)[0][skipped:wanted]

    def __getitem__(self, rows: slice) -> Data:
        """These replicates' data."""
        blocks = [vars(data) for _, data in self.blocks(*rows.indices(self.count)[:2])]
        return Data(**{name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]})

    def truth(self, target: str) -> Floats:
        """The true value for each replicate and coordinate, as `(count, k)`."""
        coordinates = self.problem.coordinates(self.scenario, target)
        parts = []
        for _, wanted, rng in self.streams(0, self.count):
            truth = np.asarray(self._draw(wanted, rng)[1][target], dtype=np.float64)
            if truth.ndim <= bool(coordinates):  # one value serves every replicate
                width = max((np.size(values) for values in coordinates.values()), default=1)
                return np.broadcast_to(truth, (self.count, width))
            parts.append(truth[:wanted].reshape(wanted, -1))
        return np.concatenate(parts)

    def _draw(self, wanted: int, rng: np.random.Generator) -> tuple[Data, Mapping[str, ArrayLike]]:
        # Only counts promise that a short draw is the start of a long one.
        size = wanted if isinstance(self.problem, CountProblem) else self.problem.block
        return self.problem.draw(self.scenario, size, rng)


def simulated_table(problem: CountProblem, scenarios: Scenarios, seed: int, count: int) -> Table:
    """Every outcome that was drawn, once, with each scenario's tallies."""
    expected = np.minimum(count, outcomes_within(problem, scenarios, deviations=3)).sum()
    if expected > MAX_TABLE_ROWS:
        raise ValueError(
            f"These draws would hold about {expected:.2g} distinct outcomes; "
            f"the limit is {MAX_TABLE_ROWS:,}. Take fewer replicates or scenarios."
        )
    tallies = [
        _tally_scenario(problem, Replicates(problem, scenarios[index], seed, count))
        for index in track(range(len(scenarios)), "scenarios")
    ]
    sizes = [len(values) for _, values in tallies]
    counts, values = _joined(tallies)
    known = [np.repeat(scenarios.columns[name], sizes) for name in problem.known]
    columns, rows = distinct([*known, *counts])
    names = [*problem.known, *problem.laws(scenarios[0])]
    data = Data(**{name: columns[names.index(name)] for name in problem.observed})
    weights = Weights(np.arange(len(scenarios)), np.cumsum([0, *sizes]), rows, values)
    return Table(data, lambda: [weights])


_Tally = tuple[list[Indices], Floats]


def _tally_scenario(problem: CountProblem, replicates: Replicates) -> _Tally:
    parts: list[_Tally] = []
    waiting = 0
    blocks = -(-replicates.count // problem.block)
    for _, size, rng in track(replicates.streams(0, replicates.count), "drawing", blocks):
        parts.append(tally(list(problem.draw_counts(replicates.scenario, size, rng).values())))
        waiting += len(parts[-1][1])
        # Merging when the parts have doubled bounds the memory and keeps the work linear.
        if waiting > max(10**6, 2 * len(parts[0][1])):
            parts = [tally(*_joined(parts))]
            waiting = len(parts[0][1])
    return tally(*_joined(parts)) if len(parts) > 1 else parts[0]


def tally(counts: Sequence[Indices], weights: Floats | None = None) -> tuple[list[Indices], Floats]:
    """The distinct rows of some columns of counts, in order, and how often each occurs."""
    lows = [int(column.min()) for column in counts]
    shape = [int(column.max()) - low + 1 for column, low in zip(counts, lows, strict=True)]
    if math.prod(shape) > 16 * len(counts[0]):
        rows, places = distinct(counts)
        return rows, np.bincount(places, weights).astype(np.float64)
    # Small counts are binned: sorting them would cost more than drawing them did.
    keys = counts[0] - lows[0]
    for column, low, size in zip(counts[1:], lows[1:], shape[1:], strict=True):
        keys *= size
        keys += column
        keys -= low
    bins = np.bincount(keys, weights)
    seen = np.flatnonzero(bins)
    rows = [column + low for column, low in zip(np.unravel_index(seen, shape), lows, strict=True)]
    return rows, bins[seen].astype(np.float64)


def _joined(parts: list[_Tally]) -> _Tally:
    columns, values = zip(*parts, strict=True)
    return [np.concatenate(pieces) for pieces in zip(*columns, strict=True)], np.concatenate(values)
