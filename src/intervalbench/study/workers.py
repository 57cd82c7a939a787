"""Where batches run: in this process, in local ones, or on a Dask cluster."""

import atexit
import logging
import os
import threading
import time
import uuid
import warnings
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from ..engine.jobs import Job
from ..engine.plan import Plan
from ..messages import error_text
from ..method import Data, Intervals
from .keys import versions_of
from .pickling import pickled
from .snapshot import imported
from .sources import Module

Batch = Sequence[tuple[Job, int, int]]
Done = tuple[list[Intervals], float]  # and the seconds that they took
_RESUME = "Finished work is kept: run the study again to resume."


@dataclass(frozen=True)
class Code:
    """All that a worker needs besides its libraries, so that it needs no shared disk."""

    modules: Mapping[str, Module]
    plugins: Sequence[Path]
    versions: Mapping[str, str]
    run: str = field(default_factory=lambda: uuid.uuid4().hex)


class Workers:
    """This process alone."""

    def count(self) -> int:
        return 1

    def room(self) -> int:
        """How many batches may be under way."""
        return 1

    def submit(self, batch: Batch) -> Future[Done]:
        future: Future[Done] = Future()
        future.set_result(_timed(batch))
        return future


@dataclass
class _Pool(Workers):
    executor: Executor
    size: Any  # a function: a cluster may grow
    plan: Plan
    code: Code

    def count(self) -> int:
        return max(2, int(self.size()))

    def room(self) -> int:
        return self.count() + 1  # one waits, so that no worker does

    def submit(self, batch: Batch) -> Future[Done]:
        """Methods and problems travel apart from the tasks: only a prepared worker can unpickle them."""
        bare: list[Any] = []
        for job, start, stop in batch:
            if isinstance(job.rows, Data):
                bare.append((job.method.label, job.query, job.rows[start:stop], 0, stop - start))
            else:
                bare.append((job.method.label, job.query, replace(job.rows, problem=None), start, stop))  # type: ignore[arg-type]
        return self.executor.submit(_work, cloudpickle.dumps((self.code, self._objects, bare)))

    @cached_property
    def _objects(self) -> bytes:
        return pickled((self.plan.problem, {method.label: method for method in self.plan.methods}))


@contextmanager
def open_workers(plan: Plan, code: Code, jobs: int, scheduler: str | None) -> Iterator[Workers]:
    if scheduler:
        with _cluster(plan, code, scheduler) as workers:
            yield workers
    elif jobs > 1:
        from joblib.externals.loky import ProcessPoolExecutor

        # Processes start with the first batch. The environment reaches libraries that load later.
        alone = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        executor = ProcessPoolExecutor(jobs, initializer=_end_with, initargs=(os.getpid(),), env=alone)
        try:
            with warnings.catch_warnings():  # loky replaces a worker that has grown, and loses no work
                warnings.filterwarnings("ignore", "A worker stopped")
                yield _Pool(executor, lambda: jobs, plan, code)
        except BaseException as error:
            executor.shutdown(kill_workers=True)
            if isinstance(error, BrokenExecutor):
                raise ValueError(f"A worker crashed, or ran out of memory. {_RESUME}") from None
            raise
        executor.shutdown()
    else:
        with threadpool_limits(1):  # as on a worker: threads would regroup a sum
            yield Workers()


@contextmanager
def _cluster(plan: Plan, code: Code, address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
        from distributed.comm import CommClosedError
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise ValueError("A scheduler needs Dask: in a clone, pip install '.[cluster]'.") from None

    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"No Dask scheduler answers at {address}: {error}") from None
    with silence_logging_cmgr(logging.CRITICAL), client:
        try:
            yield _Pool(client.get_executor(pure=False), lambda: len(client.nthreads()), plan, code)
        except KilledWorker:
            raise ValueError(f"One batch has crashed several workers. {_RESUME}") from None
        except (CancelledError, ClosedClientError, CommClosedError):
            raise ValueError(f"The scheduler at {address} was lost. {_RESUME}") from None


def _end_with(parent: int) -> None:
    """A worker whose run was killed would otherwise wait for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Worker:
    """A worker's state. It takes one batch at a time, since a method need not be safe in threads."""

    lock = threading.Lock()
    run = ""
    stack = ExitStack()
    objects: Any = None

    @classmethod
    def prepare(cls, code: Code, objects: bytes) -> None:
        cls.run = ""
        cls.stack.close()
        here = versions_of(code.versions.keys() - {"python"})
        for name, version in code.versions.items():
            if here.get(name) != version:
                raise ValueError(
                    f"A worker has {name} {here.get(name, 'missing')} and this machine has {version}. "
                    "Install the same versions on both."
                )
        cls.stack.enter_context(imported(code.modules, code.plugins))
        try:
            cls.objects = cloudpickle.loads(objects)
        except Exception as error:
            raise ValueError(f"A worker could not load the study's code. {error_text(error)}") from None
        cls.stack.enter_context(threadpool_limits(1))
        cls.run = code.run


atexit.register(_Worker.stack.close)


def _work(parcel: bytes) -> Done:
    code, objects, bare = cloudpickle.loads(parcel)
    with _Worker.lock:
        if _Worker.run != code.run:
            _Worker.prepare(code, objects)
        problem, methods = _Worker.objects
        batch = []
        for label, query, rows, start, stop in bare:
            whole = rows if isinstance(rows, Data) else replace(rows, problem=problem)
            batch.append((Job(methods[label], query, whole), start, stop))
        return _timed(batch)


def _timed(batch: Batch) -> Done:
    began = time.perf_counter()
    return [job.run(start, stop) for job, start, stop in batch], time.perf_counter() - began
