"""Engines and start-up."""

import sys

from timing import Row, command, duration, in_draw_units, process_time, time_and_memory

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


def measure():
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
    without_pymc = command("compare", "--method", "im", "--method", "wald", "--method", "profile")
    for job, words, imports, target in (
        ("`--help`", command("--help"), "numpy", 3),
        ("`compare` without PyMC", without_pymc, "numpy, pandas, scipy.special, numba", 1.5),
        ("the default `compare`", command("compare"), "pymc", None),
    ):
        ours, floor = process_time(words), process_time([sys.executable, "-c", f"import {imports}"])
        yield Row(
            job,
            ours / floor,
            f"x `import {imports}`",
            target,
            detail=f"{duration(ours)} against {duration(floor)}",
        )
