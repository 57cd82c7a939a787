"""On a first use, a second process compiles the engines' kernels while the command compiles its methods'.

numba compiles one kernel at a time in a process. The two meet only in the kernels kept on disk, so the
command never waits for the other process, and never needs it.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def compiling_ahead(*engines: str) -> Iterator[None]:
    """`engines` are "sums" and "proofs", in the order in which they will be wanted."""
    from ..kernels import before_first_compilation

    def start() -> None:
        import subprocess

        import joblib

        if joblib.cpu_count() > 1:
            words, nothing = [sys.executable, "-P", "-m", __name__, *engines], subprocess.DEVNULL
            with suppress(OSError):
                other = subprocess.Popen(words, stdin=nothing, stdout=nothing, stderr=nothing)
                cleanup.enter_context(other)
                cleanup.callback(other.kill)

    with ExitStack() as cleanup:
        before_first_compilation.append(start)
        cleanup.callback(before_first_compilation.remove, start)
        yield


def _rehearse(engines: list[str]) -> None:
    """With the default method that a command would reach last."""
    gc.disable()  # the process is short, and compiling makes many objects
    from ..engine.compare import compare
    from ..proof.tables import worst_case_table
    from ..registry.lookup import get_problem

    method = get_problem("onoff").default_methods[-1]
    for engine in engines:
        if engine == "sums":
            compare(method).judged  # noqa: B018
        else:
            worst_case_table(method)


if __name__ == "__main__":
    _rehearse(sys.argv[1:])
