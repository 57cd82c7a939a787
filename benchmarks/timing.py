"""What every benchmark shares. A `bench_*.py` file defines `measure()`, which yields `Row`s, or
`survey()`, which returns a table of times without targets, or both.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

GRID = dict(zip("yw", np.indices((40, 40)).reshape(2, -1), strict=True), m=0.8)
MANY_ROWS = dict(zip("yw", np.random.default_rng(0).poisson([[12], [50]], (2, 100_000)), strict=True), m=5.0)


def proportions(rows=100_000, most=5000):
    """Distinct rows, drawn evenly from all with 0 <= x <= n and 1 <= n <= most."""
    first, second = np.divmod(
        np.random.default_rng(0).choice(most * (most + 1), 3 * rows, replace=False), most
    )
    possible = first <= second + 1
    return {"x": first[possible][:rows], "n": second[possible][:rows] + 1}


def two_proportions():
    first = proportions()
    return {"x1": first["x"], "n1": first["n"], "x2": first["x"][::-1].copy(), "n2": first["n"][::-1].copy()}


@dataclass(frozen=True)
class Row:
    """A measured ratio beside its target. `detail` gives the times behind it."""

    job: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self):
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )


def timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_time(call, budget=1.0):
    """Seconds for one call: the least of as many as fit the budget, after one to warm up."""
    call()
    times = [timed(call)]
    while sum(times) < budget and len(times) < 2000:
        times.append(timed(call))
    return min(times)


@cache
def draw_unit():
    rng = np.random.default_rng(0)
    return best_time(lambda: (rng.poisson(5, 10**6), rng.poisson(2.4, 10**6)))


def in_draw_units(job, seconds, at_most):
    return Row(job, seconds / draw_unit(), "draw units", at_most=at_most, detail=duration(seconds))


def speedup(job, ours, theirs, at_least):
    detail = f"{duration(ours)} against {duration(theirs)}"
    return Row(job, theirs / ours, "x as fast", at_least=at_least, detail=detail)


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def command(*words):
    """Run `intervalbench` as users do, in a process of its own."""
    return [Path(sys.executable).with_name("intervalbench"), *map(str, words)]


def process_time(words, budget=4.0):
    cached = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as after a user's first run
    return best_time(lambda: subprocess.run(words, check=True, capture_output=True, env=cached), budget)


@contextmanager
def csv_of(columns):
    import pandas as pd  # not at the top: peers and fresh processes import this file too

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "counts.csv")
        pd.DataFrame(columns).to_csv(file, index=False)
        yield file


def markdown(heads, lines):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in (heads, ["---"] * len(heads), *lines))


def time_and_memory(call):
    """Seconds and peak megabytes for a line of Python on `ib`, in a fresh process, once it is warm."""
    code = (
        "import numpy as np, intervalbench as ib, timing\n"
        "ib.compare('im', replicates=10)\n"
        f"first = timing.timed(lambda: {call})\n"
        f"print(first if first > 5 else timing.best_time(lambda: {call}), timing.peak_megabytes())"
    )
    out = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent, text=True)
    return tuple(map(float, out.split()))


def peak_megabytes():
    """From Linux's own record: `ru_maxrss` would include the parent's memory at the fork."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
