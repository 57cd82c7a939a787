"""Where batches run: in this process, in local ones, or on a Dask cluster."""

import atexit
import logging
import os
import signal
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import cloudpickle
from threadpoolctl import threadpool_limits

from ..engine.jobs import Job
from ..engine.plan import Plan
from ..engine.scenarios import Scenarios
from ..messages import error_text
from ..method import Data, Intervals
from .keys import versions_of
from .pickling import pickled
from .sources import Module, Sources

_RESUME = "Finished work is kept: run the study again to resume."
_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Done(NamedTuple):
    intervals: list[Intervals]
    seconds: float
    modules: dict[str, Module | None]  # the local ones that the worker has imported


@dataclass
class Workers:
    """This process alone."""

    plan: Plan
    sources: Sources

    def count(self) -> int:
        return 1

    def room(self) -> int:
        """How many batches may be under way."""
        return 1

    def submit(self, batch: Sequence[Job]) -> Future[Done]:
        future: Future[Done] = Future()
        future.set_result(_timed(batch, self.plan, self.sources))
        return future


@dataclass
class _Pool(Workers):
    executor: Executor
    size: Callable[[], int]  # a cluster may grow
    versions: Mapping[str, str]
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    def count(self) -> int:
        return max(2, int(self.size()))

    def room(self) -> int:
        return self.count() + 1  # one waits, so that no worker does

    def submit(self, batch: Sequence[Job]) -> Future[Done]:
        """The plan travels apart from the jobs: only a worker that has the sources can unpickle it."""
        bare = [_with_problem(job, None) for job in batch]
        return self.executor.submit(_work, self.run, *self._parcels, cloudpickle.dumps(bare))

    @cached_property
    def _parcels(self) -> tuple[bytes, bytes]:
        plan = replace(self.plan, scenarios=Scenarios())
        return cloudpickle.dumps((self.sources, self.versions)), pickled(plan)


def _with_problem(job: Job, problem: Any) -> Job:
    return job if isinstance(job.rows, Data) else replace(job, rows=replace(job.rows, problem=problem))


@contextmanager
def _one_thread() -> Iterator[None]:
    """Threads would regroup a sum, so that its last digits depended on where it ran."""
    import scipy.linalg  # noqa: F401  # it brings a BLAS of its own, which can be limited only once loaded

    before = {name: os.environ.get(name) for name in _THREADS}
    os.environ.update(dict.fromkeys(_THREADS, "1"))  # for libraries that load later
    try:
        with threadpool_limits(1):
            yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def open_workers(
    plan: Plan, sources: Sources, versions: Mapping[str, str], jobs: int, scheduler: str | None
) -> Iterator[Workers]:
    if scheduler:
        with _cluster(scheduler) as client, _one_thread():
            yield _Pool(
                plan, sources, client.get_executor(pure=False), lambda: len(client.nthreads()), versions
            )
    elif jobs > 1:
        from joblib.externals.loky import ProcessPoolExecutor

        # Processes start with the first batch.
        executor = ProcessPoolExecutor(jobs, initializer=_end_with, initargs=(os.getpid(),))
        try:
            with _one_thread(), warnings.catch_warnings():
                # loky replaces a worker that has grown, and loses no work.
                warnings.filterwarnings("ignore", "A worker stopped")
                yield _Pool(plan, sources, executor, lambda: jobs, versions)
        except BaseException as error:
            executor.shutdown(kill_workers=True)
            if isinstance(error, BrokenExecutor):
                raise ValueError(f"A worker crashed, or ran out of memory. {_RESUME}") from None
            raise
        executor.shutdown()
    else:
        with _one_thread():
            yield Workers(plan, sources)


@contextmanager
def _cluster(address: str) -> Iterator[Any]:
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
            yield client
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

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the workers too: no traceback from each
    threading.Thread(target=watch, daemon=True).start()


class _Worker:
    """A worker's state. It takes one batch at a time, since a method need not be safe in threads."""

    lock = threading.Lock()
    run = ""
    stack = ExitStack()
    plan: Plan
    sources: Sources

    @classmethod
    def prepare(cls, run: str, code: bytes, plan: bytes) -> None:
        cls.run = ""
        cls.stack.close()
        cls.sources, versions = cloudpickle.loads(code)
        for name, here in versions_of(versions.keys() - {"python"}).items():
            if here != versions[name]:
                raise ValueError(
                    f"A worker has {name} {here} and this machine has {versions[name]}. "
                    "Install the same versions on both."
                )
        cls.stack.enter_context(_one_thread())
        cls.stack.enter_context(cls.sources.imported())
        try:
            cls.plan = cloudpickle.loads(plan)
        except Exception as error:
            raise ValueError(f"A worker could not load the study's code. {error_text(error)}") from None
        cls.run = run


atexit.register(_Worker.stack.close)


def _work(run: str, code: bytes, plan: bytes, bare: bytes) -> Done:
    with _Worker.lock:
        if _Worker.run != run:
            _Worker.prepare(run, code, plan)
        batch = [_with_problem(job, _Worker.plan.problem) for job in cloudpickle.loads(bare)]
        return _timed(batch, _Worker.plan, _Worker.sources)


def _timed(batch: Sequence[Job], plan: Plan, sources: Sources) -> Done:
    began = time.perf_counter()
    intervals = [job.run(plan.methods[plan.labels.index(job.label)]) for job in batch]
    return Done(
        intervals, time.perf_counter() - began, {name: sources.modules[name] for name in sources.used}
    )
