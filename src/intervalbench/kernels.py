"""numba decorators with the settings that every kernel shares."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from .progress import explain_wait

Function = TypeVar("Function", bound=Callable[..., Any])
_CORE = Path(__file__).parent
_SHIPPED = "intervalbench.methods"
before_first_compilation: list[Callable[[], None]] = []


def kernel(function: Function) -> Function:
    """Compile a function with numba on its first use. Division by zero gives inf or NaN, as in NumPy.

    A plugin's kernel is compiled in each process, so that an edit to whatever it calls takes effect.

    Parameters
    ----------
    function : callable
        Of numbers and arrays.

    Returns
    -------
    callable

    Examples
    --------
    >>> kernel(lambda x: 1 / x)(0.0)
    inf
    """
    return _compiled(function)


def vectorized(function: Function) -> Function:
    """A kernel whose sums may be regrouped, so that they use the processor's vector instructions."""
    return _compiled(function, fastmath={"reassoc"})


def inlined(function: Function) -> Function:
    """A kernel that is pasted into its caller. It costs no call, and may take a kernel as an argument.

    Parameters
    ----------
    function : callable

    Returns
    -------
    callable

    Examples
    --------
    >>> twice = inlined(lambda x: 2 * x)
    >>> kernel(lambda x: twice(x) + 1)(3)
    7
    """
    return cast(Function, numba.njit(function, inline="always", error_model="numpy"))


def _compiled(function: Function, **options: Any) -> Function:
    """Our own kernels are kept on disk, unless a study has imported them from another source."""
    module, loader = function.__module__ or "", function.__globals__.get("__loader__")
    as_on_disk = isinstance(loader, SourceFileLoader) and loader.path == function.__code__.co_filename
    ours = module.startswith("intervalbench.") and as_on_disk
    folder = _cache_folder(module.startswith(_SHIPPED)) if ours else None
    options |= {"nopython": True, "error_model": "numpy", "nogil": True}
    if not folder:
        return cast(Function, numba.jit(**options)(function))
    return cast(Function, _KeptKernel(function, options | {"no_cfunc_wrapper": True}, folder))


class _KeptKernel(CPUDispatcher):  # type: ignore[misc]
    """Other kernels call a twin with no entry from Python, since that entry is a sixth of the compiling."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any], folder: Path) -> None:
        super().__init__(function, targetoptions=options)
        self.folder = folder

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, signature: Any) -> Any:
        """The folder is opened only now, since a run uses few of the kernels that it imports."""
        if not self.stats.cache_path:
            usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self.folder)
            try:
                self.enable_caching()  # numba reads the setting here, and not again
            finally:
                numba.config.CACHE_DIR = usual
        return super().compile(signature)

    @cached_property
    def _twin(self) -> "_KeptKernel":
        return _KeptKernel(
            self.py_func, self.targetoptions | {"no_cpython_wrapper": True}, self.folder / "inner"
        )

    @property
    def _numba_type_(self) -> Any:
        return numba.types.Dispatcher(self._twin)

    def _reduce_class(self) -> Any:
        """It arrives in another process as a plain kernel, since the folder may not be there."""
        return CPUDispatcher


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and isinstance(started.data["dispatcher"], _KeptKernel):
            self.told = True
            explain_wait("Compiling for this machine: some seconds, only on the first use of each method.")
            for prepare in before_first_compilation:
                prepare()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


@cache
def _cache_folder(shipped: bool) -> Path | None:
    """numba misses an edit to what a kernel calls in another file, so each state of the source has a folder.

    None if nowhere can be written.
    """
    root = Path(str(find_spec(_SHIPPED).origin)).parent if shipped else _CORE  # type: ignore[union-attr]
    files = sorted({*_CORE.glob("*.py"), *root.rglob("*.py")})
    state = _digest([(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files])
    personal = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for place in filter(
        os.path.isabs, [os.environ.get("NUMBA_CACHE_DIR", ""), str(root / "__pycache__"), personal]
    ):
        states = Path(place, f"intervalbench-{_digest(str(root))}")
        with suppress(OSError):
            (states / state).mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=states / state).close()
            for outdated in set(states.iterdir()) - {states / state}:
                shutil.rmtree(outdated, ignore_errors=True)
            return states / state
    return None


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
