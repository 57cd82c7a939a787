"""The method calls that a plan needs, each made once. Running them is the only slow part."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..method import Data, IntervalMethod, Intervals, Query
from ..progress import track
from .evaluate import evaluate, evaluate_outcomes
from .outcomes import places
from .simulate import Replicates


class Piece(NamedTuple):
    """Intervals for the outcomes in `inputs`, or else for the replicates from `first` on."""

    first: int
    inputs: Data | None
    intervals: Intervals


@dataclass(frozen=True)
class Job:
    """One method and query, on distinct outcomes or on one scenario's replicates from `first` on."""

    label: str
    query: Query
    rows: Data | Replicates
    first: int = 0

    def __len__(self) -> int:
        return len(self.rows) - self.first

    def part(self, start: int, stop: int) -> "Job":
        """However a job is cut, each row gets the same interval."""
        if isinstance(self.rows, Data):
            return replace(self, rows=self.rows[start:stop])
        return replace(self, rows=replace(self.rows, count=self.first + stop), first=self.first + start)

    def run(self, method: IntervalMethod) -> Intervals:
        if isinstance(self.rows, Data):
            return evaluate_outcomes(method, self.rows, self.query)
        query = replace(self.query, seed=self.rows.entropy)
        count = -(-len(self) // self.rows.problem.block)
        blocks = track(self.rows.blocks(self.first, len(self.rows)), self.label, count)
        parts = [evaluate(method, data, replace(query, first_row=first)) for first, data in blocks]
        return Intervals.concatenate(parts)

    def piece(self, intervals: Intervals) -> Piece:
        return Piece(self.first, self.rows if isinstance(self.rows, Data) else None, intervals)


class Evaluator:
    """Answers jobs, and computes only the rows that it has not met. A study keeps those on disk instead."""

    def __init__(self, methods: Sequence[IntervalMethod] = ()) -> None:
        self.methods = {method.label: method for method in methods}
        self._kept: dict[Hashable, list[Piece]] = {}

    def __call__(self, jobs: Sequence[Job]) -> list[Intervals]:
        if lacking := [part for job in jobs for part in self.lacking(job)]:
            self.compute(lacking)
        return [_assembled(job, self.pieces(job)) for job in jobs]

    def lacking(self, job: Job) -> Iterator[Job]:
        """The parts of a job that are still to be run."""
        pieces = self.pieces(job)
        if not pieces:
            yield job
        elif isinstance(job.rows, Data):
            if pieces[0].inputs is not job.rows and (new := job.rows[places(job.rows, _inputs(pieces)) < 0]):
                yield replace(job, rows=new)
        else:
            reached = 0
            for first, size in [*((one.first, len(one.intervals.lower)) for one in pieces), (len(job), 0)]:
                if reached < min(first, len(job)):
                    yield job.part(reached, min(first, len(job)))
                reached = first + size

    def pieces(self, job: Job) -> list[Piece]:
        """What is known of a job's rows, in order of `first`."""
        scenario = None if isinstance(job.rows, Data) else job.rows.entropy
        return self._kept.setdefault((job.label, job.query, scenario), [])

    def compute(self, jobs: list[Job]) -> None:
        for job in track(jobs, "methods"):
            self.pieces(job).append(job.piece(job.run(self.methods[job.label])))

    def forget(self) -> None:
        """Free the memory that the intervals take."""
        self._kept.clear()


def _inputs(pieces: list[Piece]) -> list[Data]:
    return [piece.inputs for piece in pieces if piece.inputs is not None]


def _assembled(job: Job, pieces: list[Piece]) -> Intervals:
    if pieces[0].inputs is job.rows:
        return pieces[0].intervals
    if isinstance(job.rows, Data):
        return Intervals.concatenate([piece.intervals for piece in pieces])[places(job.rows, _inputs(pieces))]
    parts = [piece.intervals for piece in pieces if piece.first < len(job)]
    whole = Intervals.concatenate(parts) if len(parts) > 1 else parts[0]
    return whole if len(whole.lower) == len(job) else whole[: len(job)]
