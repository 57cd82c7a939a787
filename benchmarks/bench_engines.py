"""Engines and start-up."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

import numpy as np

from timing import Row, command, duration, in_draw_units, process_time, time_and_memory, timed

FAST = "['im', 'wald', 'profile']"
# A job, its line of Python at a size, its usual size, and its target there in draw units.
JOBS = [
    (
        "replicates of im, wald and profile, with verdicts",
        f"ib.compare({FAST}, replicates={{}}).verdicts",
        10**6,
        2,
    ),
    (
        "replicates of wald and profile at b = 1e6",
        "ib.compare(['wald', 'profile'], b=1e6, replicates={})",
        10**5,
        None,
    ),
    ("simulated scenarios", f"ib.compare({FAST}, q=np.linspace(0, 10, {{}}))", 100, None),
    ("replicates of `im-sampled`", "ib.compare('im-sampled', replicates={})", 200, None),
    (
        "exact scenarios of `im`",
        "ib.compare('im', q=np.linspace(0, 10, {} // 100), b=np.linspace(0, 10, 100), exact=True)",
        10**4,
        3,
    ),
    (
        "rows of `im`, each with its own m",
        "ib.interval('im', y=np.arange({0}) % 37, w=np.arange({0}) % 23, m=np.linspace(0.5, 5, {0}))",
        10**5,
        None,
    ),
]


def compiling(*commands):
    """Seconds that the last command takes beyond its usual time, when no kernel has been kept yet."""
    with TemporaryDirectory() as cache:
        empty = os.environ | {"NUMBA_CACHE_DIR": cache}
        times = [
            timed(lambda name=name: subprocess.run(command(name), check=True, capture_output=True, env=empty))
            for name in (*commands, commands[-1])
        ]
    return times[-2] - times[-1]


def at_scale():
    for job, call, size, target in JOBS:
        (seconds, memory), (more_seconds, more_memory) = (
            time_and_memory(call.format(n)) for n in (size, 10 * size)
        )
        yield in_draw_units(f"{size:,} {job}", seconds, target)
        yield Row(
            "ten times as many", more_seconds / seconds, "x the time", 12, detail=duration(more_seconds)
        )
        detail = f"{more_memory:.0f} MB against {memory:.0f} MB"
        yield Row("ten times as many", more_memory / memory, "x the memory", 12, detail=detail)
    seconds, memory = time_and_memory(f"ib.compare({FAST}, replicates=10**8)")
    yield Row("100,000,000 replicates", memory, "MB", 500, detail=duration(seconds))
    seconds, memory = time_and_memory(f"ib.compare([*{FAST}, 'mover'], b=1e5, exact=True)")
    yield Row("exact sums of four methods at b = 1e5", memory, "MB", 1000, detail=duration(seconds))


def start_up():
    without_pymc = command("compare", "--method", "im", "--method", "wald", "--method", "profile")
    one_interval = command("interval", "--y", 5, "--w", 2, "--m", 0.8)
    for job, words, imports, target in (
        ("`--help`", command("--help"), "numpy", 3),
        ("`compare` without PyMC", without_pymc, "numpy, pandas, scipy.special, numba", 1.5),
        ("`interval --y 5 --w 2 --m 0.8`", one_interval, "numpy, pandas, scipy.special, numba", 1.5),
        ("the default `compare`", command("compare"), "pymc", None),
    ):
        pair = words, [sys.executable, "-c", f"import {imports}"]
        # In turns, since the machine's speed drifts by more than these differ.
        ours, floor = np.min([[process_time(one, budget=0) for one in pair] for _ in range(6)], axis=0)
        yield Row(
            job,
            ours / floor,
            f"x `import {imports}`",
            target,
            detail=f"{duration(ours)} against {duration(floor)}",
        )


def first_use():
    # Half of 9 s and of 7 s, at 85 ms a draw unit.
    for job, commands, target in (
        ("compiling for a first `compare`", ["compare"], 53),
        ("then for a first `worst-case`", ["compare", "worst-case"], 41),
        ("for a `worst-case` with nothing before it", ["worst-case"], None),
    ):
        yield in_draw_units(job, min(compiling(*commands) for _ in range(2)), target)


def measure():
    for part in (at_scale, start_up, first_use):
        yield from part()
