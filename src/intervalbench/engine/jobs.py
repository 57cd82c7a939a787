"""The method calls that a plan needs. Running them is the only slow part, and may happen anywhere."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ..method import Data, IntervalMethod, Intervals, Query
from ..progress import track
from .evaluate import evaluate, evaluate_outcomes
from .simulate import Replicates


@dataclass(frozen=True)
class Job:
    """One method and query, on a table's distinct outcomes or on each of one scenario's replicates."""

    method: IntervalMethod
    query: Query
    rows: Data | Replicates

    def run(self, start: int, stop: int) -> Intervals:
        """Rows `start` to `stop`. However a job is cut, each row gets the same interval."""
        if isinstance(self.rows, Data):
            return evaluate_outcomes(self.method, self.rows[start:stop], self.query)
        query = replace(self.query, seed=self.rows.entropy)
        blocks = track(
            self.rows.blocks(start, stop), self.method.label, -((start - stop) // self.rows.problem.block)
        )
        parts = [evaluate(self.method, data, replace(query, first_row=first)) for first, data in blocks]
        return Intervals.concatenate(parts)


Runner = Callable[[Sequence[Job]], Iterable[Intervals]]


def run_here(jobs: Sequence[Job]) -> Iterable[Intervals]:
    return (job.run(0, len(job.rows)) for job in track(jobs, "methods"))
