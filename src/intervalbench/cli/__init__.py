"""The command line: argument parsing only. Commands import what they need, so that `--help` is quick."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def main(arguments: list[str] | None = None) -> None:
    """Exit status: 0; 1 if a method failed on some data; 2 for bad input or a fault of the machine."""
    from .app import app

    words = sys.argv[1:] if arguments is None else arguments
    try:
        if any(word.partition("=")[0] == "--alpha" for word in words):
            raise ValueError(
                "No option is called alpha, which has three meanings. Give --m, which is 1/alpha, or --level."
            )
        with _stopping_at_once():
            app(arguments, prog_name="intervalbench")
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print("Error:", str(error) or type(error).__name__, *getattr(error, "__notes__", ()), file=sys.stderr)
        sys.exit(2)


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """Python sees Ctrl-C only between compiled calls. Nothing needs tidying: a study survives any kill."""
    ours = threading.current_thread() is threading.main_thread()
    if not ours or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
