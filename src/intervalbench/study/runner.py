"""Runs only the rows that the store lacks, in batches that are stored as they finish."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..engine.jobs import Job
from ..engine.table import Indices, distinct
from ..method import Data, Intervals
from ..progress import track
from .keys import digest
from .store import Piece, Store
from .workers import Done, Workers

_BATCH_SECONDS = 0.4  # about what a kill loses on each worker
_BATCH_ROWS = 2**18
_STEPS = 1000  # of the progress bar


class _Task(NamedTuple):
    key: str
    job: Job
    start: int
    stop: int


@dataclass(frozen=True)
class StoredRunner:
    """A `Runner`. Every interval comes out of the store, so a resumed run reads what any other does."""

    store: Store
    method_keys: Mapping[str, str]  # by label
    problem_key: str
    workers: Workers | None  # None to run nothing

    def __call__(self, jobs: Sequence[Job]) -> Iterable[Intervals]:
        keys = [self._key(job) for job in jobs]
        missing: dict[str, list[_Task]] = {}
        for key, job in zip(keys, jobs, strict=True):
            if tasks := list(_missing(key, job, self.store.pieces(key))):
                missing.setdefault(job.method.label, []).extend(tasks)
        if missing:
            if self.workers is None:
                raise ValueError(
                    f"The intervals of {', '.join(missing)} are not stored. Run the study again."
                )
            _complete(list(missing.values()), self.workers, self.store)
        return (_assembled(job, self.store.pieces(key)) for key, job in zip(keys, jobs, strict=True))

    def _key(self, job: Job) -> str:
        """A table's rows are known by their observations, so every scenario and seed shares them."""
        query = job.query
        draws = () if isinstance(job.rows, Data) else (self.problem_key, job.rows.entropy)
        asked = query.problem, query.target, query.side, float(query.level)
        return digest((self.method_keys[job.method.label], *asked, *draws))


def _missing(key: str, job: Job, pieces: list[Piece]) -> Iterator[_Task]:
    if isinstance(job.rows, Data):
        if new := job.rows[_places(job.rows, pieces) < 0]:
            yield _Task(key, replace(job, rows=new), 0, len(new))
        return
    reached, count = 0, len(job.rows)
    for first, size in [*((piece.first, len(piece.intervals.lower)) for piece in pieces), (count, 0)]:
        if reached < min(first, count):
            yield _Task(key, job, reached, min(first, count))
        reached = first + size


def _assembled(job: Job, pieces: list[Piece]) -> Intervals:
    if isinstance(job.rows, Data):
        return Intervals.concatenate([piece.intervals for piece in pieces])[_places(job.rows, pieces)]
    count = len(job.rows)
    whole = Intervals.concatenate([piece.intervals for piece in pieces if piece.first < count])
    return whole if len(whole.lower) == count else whole[:count]


def _places(wanted: Data, pieces: list[Piece]) -> Indices:
    """Where each observation stands among the rows of `pieces`, or -1."""
    tables = [vars(piece.inputs) for piece in pieces] + [vars(wanted)]
    _, kinds = distinct([np.concatenate([table[name] for table in tables]) for name in vars(wanted)])
    stored = len(kinds) - len(wanted)
    places = np.full(len(kinds), -1)
    places[kinds[:stored]] = np.arange(stored)
    return places[kinds[stored:]]


class _Queue:
    """One method's tasks. Its batches start at a row, and grow with what is learnt of its speed."""

    def __init__(self, tasks: list[_Task], workers: int) -> None:
        self.tasks = deque(tasks)
        self.rows = sum(task.stop - task.start for task in tasks)
        self.size = 1
        self.largest = min(_BATCH_ROWS, self.rows if workers == 1 else -(-self.rows // (4 * workers)))
        self.best_pace = np.inf

    def take(self) -> list[_Task]:
        batch, room = [], self.size
        while room and self.tasks:
            task = self.tasks.popleft()
            if task.stop - task.start > room:
                self.tasks.appendleft(task._replace(start=task.start + room))
                task = task._replace(stop=task.start + room)
            room -= task.stop - task.start
            batch.append(task)
        return batch

    def learn(self, rows: int, seconds: float) -> None:
        pace = seconds / rows
        # A method that costs as much for a few rows as for many must get many, however long it takes.
        growth = 4 if pace < self.best_pace / 2 else 1
        wanted = rows * min(32, max(growth, _BATCH_SECONDS / max(seconds, 1e-6)))
        self.size = min(self.largest, max(self.size, int(wanted)))
        self.best_pace = min(self.best_pace, pace)


def _complete(tasks: list[list[_Task]], workers: Workers, store: Store) -> None:
    queues = deque(_Queue(own, workers.count()) for own in tasks)
    total, finished = sum(queue.rows for queue in queues), 0
    bar = iter(track(range(_STEPS), "study"))
    running: dict[Future[Done], tuple[_Queue, list[_Task]]] = {}
    while queues or running:
        while queues and len(running) < workers.room():
            batch = queues[0].take()
            running[workers.submit([task[1:] for task in batch])] = queues[0], batch
            if not queues[0].tasks:
                queues.popleft()
        for future in sorted(
            wait(running, return_when=FIRST_COMPLETED).done, key=lambda f: bool(f.exception())
        ):
            queue, batch = running.pop(future)
            results, seconds = future.result()
            store.add(map(_piece, batch, results))
            rows = sum(task.stop - task.start for task in batch)
            queue.learn(rows, seconds)
            list(islice(bar, (finished + rows) * _STEPS // total - finished * _STEPS // total))
            finished += rows


def _piece(task: _Task, intervals: Intervals) -> Piece:
    if isinstance(task.job.rows, Data):
        return Piece(task.key, 0, task.job.rows[task.start : task.stop], intervals)
    return Piece(task.key, task.start, None, intervals)
