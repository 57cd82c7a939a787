"""The setting in which all PyMC code runs."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_ONE_THREAD = RLock()  # the settings below, and PyTensor's compiled functions, belong to the whole process


@contextmanager
def quietly() -> Iterator[None]:
    """Run a block, or a decorated function, with no logs, warnings or C compiler. Import PyMC inside it."""
    with _ONE_THREAD, warnings.catch_warnings(action="ignore"):
        before = logging.root.manager.disable
        logging.disable()
        try:
            import pytensor

            with pytensor.config.change_flags(cxx=""):
                yield
        finally:
            logging.disable(before)
