"""The setting in which all PyMC code runs, whatever the user's own settings and machine."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from threading import RLock

from intervalbench import Refusal

_ONE_THREAD = RLock()  # the settings below, and PyTensor's compiled functions, belong to the whole process
_PYTENSOR_FLAGS = {
    "cxx": "",  # no C compiler is needed
    "floatX": "float64",  # single precision holds neither a count of 1e9 nor a tail of 1e-9
    "warn_float64": "ignore",
}
_ARVIZ_RETRIES = 5


@contextmanager
def quietly() -> Iterator[None]:
    """Run a block, or a decorated function, with no logs, warnings or C compiler. Import PyMC inside it."""
    with _ONE_THREAD, warnings.catch_warnings(action="ignore"):
        before = logging.root.manager.disable
        logging.disable()
        try:
            _import_pymc()
            import pytensor

            with pytensor.config.change_flags(**_PYTENSOR_FLAGS):
                yield
        finally:
            logging.disable(before)


@contextmanager
def stopping_the_run(failure: str) -> Iterator[None]:
    """For work that no observation enters, such as compiling: its failure is no observation's miss."""
    try:
        yield
    except (Refusal, OSError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise Refusal(f"{failure} {type(error).__name__}: {error}") from error


@cache
def _import_pymc() -> None:
    try:
        import pytensor

        with pytensor.config.change_flags(**_PYTENSOR_FLAGS):
            if version("arviz").startswith("0."):
                _import_old_arviz()
            import_module("pymc")
    except (OSError, MemoryError, ImportError):
        raise
    except Exception as error:  # PyTensor raises ValueError for a folder that it cannot write in
        raise ImportError(f"PyMC could not be loaded. {type(error).__name__}: {error}") from error


def _import_old_arviz() -> None:
    """It notes the day in a file, through a temporary one that another process may rename first."""
    for _ in range(_ARVIZ_RETRIES):
        with suppress(FileNotFoundError):
            import_module("arviz")
            return
    import_module("arviz")
