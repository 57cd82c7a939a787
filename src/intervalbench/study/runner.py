"""Runs only the rows that the store lacks, in batches that are stored as they finish."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from ..engine.jobs import Evaluator, Job, Piece
from ..engine.plan import Plan
from ..method import Data, Intervals
from ..progress import track
from .keys import Dependencies, Identity, digest
from .recheck import LIKELY, PIECES, all_agree, still_agree
from .sources import Sources
from .store import Store
from .workers import Done, Workers

_BATCH_SECONDS = 0.4  # about what a kill loses on each worker
_BATCH_ROWS = 2**18
_EDITIONS = 3  # the latest that are tried, when a data file or the like goes back to what it was
_STEPS = 1000  # of the progress bar


class StoredEvaluator(Evaluator):
    """Reads a folder's intervals, and computes none."""

    def __init__(self, store: Store, method_keys: Mapping[str, str], problem_key: str) -> None:
        super().__init__()
        self.store, self.method_keys, self.problem_key = store, dict(method_keys), problem_key

    def key(self, job: Job) -> str:
        """A table's rows are known by their observations, so every scenario and seed shares them."""
        query = job.query
        draws = () if isinstance(job.rows, Data) else (self.problem_key, job.rows.entropy)
        asked = query.problem, query.target, query.side, float(query.level)
        return digest((self.method_keys[job.label], *asked, *draws))

    def pieces(self, job: Job) -> list[Piece]:
        return self.store.pieces(self.key(job), job.rows if isinstance(job.rows, Data) else None)

    def compute(self, jobs: list[Job]) -> None:
        labels = ", ".join(dict.fromkeys(job.label for job in jobs))
        raise ValueError(
            f"Some intervals of {labels} are not stored. If the problem or NumPy has changed, the data no "
            "longer come out as they did. Run the study again."
        )


class Runner(StoredEvaluator):
    """Every interval comes out of the store, so a resumed run reads what any other does.

    A method's rows are stored in editions. An edition serves while the code that it recorded is unchanged,
    and a few of its rows come out the same again: all of a user's method, if the study `proves` from them.
    """

    def __init__(self, store: Store, plan: Plan, sources: Sources, workers: Workers, proves: bool) -> None:
        problem = Identity(plan.problem, sources)
        super().__init__(store, {}, problem.key)
        self._sources, self._workers, self._dependencies = sources, workers, Dependencies(sources)
        self._identities = {method.label: Identity(method, sources) for method in plan.methods}
        self._plan, self._proves, self.local_problem = plan, proves, problem.local
        self._sizes: dict[str, BatchSize] = defaultdict(BatchSize)

    def __call__(self, jobs: Sequence[Job]) -> list[Intervals]:
        for label in dict.fromkeys(job.label for job in jobs):
            if label not in self.method_keys:
                self._choose_edition(label, [job for job in jobs if job.label == label])
        return super().__call__(jobs)

    def _choose_edition(self, label: str, jobs: list[Job]) -> None:
        identity = self._identities[label].key
        editions = self.store.editions(identity)
        current = [key for key, recorded in editions.items() if self._dependencies.unchanged(recorded)]
        for edition in reversed(current[-_EDITIONS:]):
            self.method_keys[label] = edition
            by_key = {self.key(job): job for job in jobs}
            stored = [(by_key[key], piece) for key, piece in self.store.sample(by_key, PIECES)]
            stored[1:1] = self._likely(jobs)
            if still_agree(stored, self._run) and all_agree(self._under_proof(jobs[0]), self._run):
                return
        self.method_keys[label] = digest((identity, len(editions)))

    def _run(self, batch: list[Job]) -> Done:
        return self._workers.submit(batch).result()

    def _under_proof(self, job: Job) -> Iterator[tuple[Job, Piece]]:
        """The stored table of a user's method, for each query. A shipped one depends on its code alone."""
        if self._proves and self._identities[job.label].local and isinstance(job.rows, Data):
            for own in (replace(job, query=query) for query in self._plan.queries):
                yield from ((own, piece) for piece in self.store.pieces(self.key(own)))

    def _likely(self, jobs: list[Job]) -> Iterator[tuple[Job, Piece]]:
        """Of a table, the stored rows of outcomes that are drawn from each scenario and query in turn."""
        if not isinstance(jobs[0].rows, Data):
            return
        plan, rng = self._plan, np.random.default_rng()
        scenarios = islice(cycle(rng.permutation(len(plan.scenarios))), LIKELY)
        for scenario, job in zip(scenarios, cycle(jobs)):
            one = replace(job, rows=plan.problem.draw(plan.scenarios[scenario], 1, rng)[0])
            if not list(self.lacking(one)):
                yield one, one.piece(super().__call__([one])[0])

    def compute(self, jobs: list[Job]) -> None:
        batches = self._batches(jobs)
        total, finished = sum(map(len, jobs)), 0
        bar = iter(track(range(_STEPS), "study"))
        running: dict[Future[Done], list[Job]] = {}
        while True:
            for batch in islice(batches, max(0, self._workers.room() - len(running))):
                running[self._workers.submit(batch)] = batch
            if not running:
                return
            # What has finished is stored before another batch's error is raised.
            for future in sorted(
                wait(running, return_when=FIRST_COMPLETED).done, key=lambda f: bool(f.exception())
            ):
                rows = self._keep(running.pop(future), future.result())
                list(islice(bar, (finished + rows) * _STEPS // total - finished * _STEPS // total))
                finished += rows

    def _batches(self, jobs: list[Job]) -> Iterator[list[Job]]:
        """One method's at a time, each as large as is then known to suit it."""
        for label in dict.fromkeys(job.label for job in jobs):
            waiting = deque(job for job in jobs if job.label == label)
            rows, workers = sum(map(len, waiting)), self._workers.count()
            share = rows if workers == 1 else -(-rows // (4 * workers))
            while waiting:
                batch, room = [], min(share, self._sizes[label].rows)
                while room and waiting:
                    job = waiting.popleft()
                    if len(job) > room:
                        waiting.appendleft(job.part(room, len(job)))
                        job = job.part(0, room)
                    room -= len(job)
                    batch.append(job)
                yield batch

    def _keep(self, batch: list[Job], done: Done) -> int:
        label, rows = batch[0].label, sum(map(len, batch))
        identity = self._identities[label]
        self._sources.used |= done.modules.keys()
        self._sources.modules |= done.modules
        recorded = self._dependencies.now(identity.local or self.local_problem)
        pieces = [(self.key(job), job.piece(found)) for job, found in zip(batch, done.intervals, strict=True)]
        self.store.add(pieces, identity.key, self.method_keys[label], recorded)
        self._sizes[label].learn(rows, done.seconds)
        return rows


class BatchSize:
    """A method's batches start at a row, and grow with what is learnt of its speed."""

    def __init__(self) -> None:
        self.rows = 1
        self._best_pace = np.inf

    def learn(self, rows: int, seconds: float) -> None:
        pace = seconds / rows
        # A method that costs as much for a few rows as for many must get many, however long it takes.
        growth = 4 if pace < self._best_pace / 2 else 1
        wanted = rows * min(32, max(growth, _BATCH_SECONDS / max(seconds, 1e-6)))
        self.rows = min(_BATCH_ROWS, max(self.rows, int(wanted)))
        self._best_pace = min(self._best_pace, pace)
