"""`optimal` for proportions, from nothing, and the length bound."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from intervalbench.methods.proportion.optimal import _table
from intervalbench.methods.two_proportions.optimal.method import _recent_table

import intervalbench as ib
from timing import best_time, command, in_draw_units, process_time, proportions, timed

ONE, TWO = {"problem": "proportion"}, {"problem": "two-proportions"}


def from_nothing(**asked):
    _table.cache_clear()
    _recent_table.cache_clear()
    return timed(lambda: ib.interval("optimal", **asked))


def measure():
    from_nothing(x=1, n=2, **ONE)  # to compile
    from_nothing(x1=1, n1=2, x2=1, n2=2, **TWO)
    for n in (100, 1_000_000):
        seconds = from_nothing(x=np.arange(n + 1), n=n, **ONE)
        yield in_draw_units(f"One proportion, the whole table at n = {n:,}", seconds, None)
    seconds = from_nothing(**proportions(), **ONE)
    yield in_draw_units("One proportion, 100,000 rows with n up to 5,000", seconds, None)
    for n, at_most in ((10, None), (50, 100), (100, None), (200, None)):
        x1, x2 = np.indices((n + 1, n + 1))
        seconds = from_nothing(x1=x1, n1=n, x2=x2, n2=n, **TWO)
        yield in_draw_units(f"A difference, the whole table at {n} a group", seconds, at_most)
    for n in (10, 100):
        seconds = best_time(partial(ib.length_bound, n1=n, n2=n, **TWO))
        yield in_draw_units(f"The length bound at {n} a group", seconds, None)

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sizes.csv")
        pd.DataFrame({"x1": 1, "n1": range(1, 201), "x2": 2, "n2": 50})[::20].to_csv(file, index=False)
        for job, words in (
            ("7 of 34", "--problem proportion --x 7 --n 34".split()),
            ("7 of 34 against 1 of 34", "--problem two-proportions --x1 7 --n1 34 --x2 1 --n2 34".split()),
            ("a file of ten pairs of sizes, up to 181 and 50", [file, "--problem", "two-proportions"]),
        ):
            seconds = process_time(command("interval", *words, "--method", "optimal"))
            yield in_draw_units(f"The command, {job}", seconds, None)
