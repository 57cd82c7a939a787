"""Exact intervals for two proportions."""

from functools import partial

import numpy as np

import intervalbench as ib
from bench_peers import peer
from timing import best_time, command, file_time, in_draw_units, process_time, speedup

PROBLEM = "two-proportions"
COLUMNS = ("x1", "n1", "x2", "n2")
SCORE_TESTS = ("chan-zhang", "agresti-min")
SIX_SIGMA = 1 - 1.973e-9
LARGEST = ((5e8, 1e9, 4e8, 1e9), (1, 3, 4e8, 1e9), (3, 1e9, 4e8, 1e9))


def seconds(method, *counts, **asked):
    data = dict(zip(COLUMNS, counts, strict=True))
    return best_time(partial(ib.interval, method, problem=PROBLEM, **data, **asked))


def trials(rows, most):
    """Like a meta-analysis: groups of unequal sizes, and chances from 1% to 50%."""
    rng = np.random.default_rng(0)
    n1, n2 = rng.integers(10, most + 1, (2, rows))
    chance = np.exp(rng.uniform(np.log(0.01), np.log(0.5), rows))
    return {"x1": rng.binomial(n1, chance), "n1": n1, "x2": rng.binomial(n2, chance), "n2": n2}


def against_r():
    for method in SCORE_TESTS:
        job = f"`{method}` at 60 of 100 against 30 of 100, against the fastest in R's Exact"
        yield speedup(job, seconds(method, 60, 100, 30, 100), peer("r-exact"), 100)
    job = "`chan-zhang` at 7 of 34 against 1 of 34, against R's exact2x2"
    yield speedup(job, seconds("chan-zhang", 7, 34, 1, 34), peer("r-exact2x2"), 100)


def in_python():
    x1, x2 = np.indices((51, 51))
    for method in (*SCORE_TESTS, "buehler"):
        for n in (1000, 5000):
            one = seconds(method, 0.6 * n, n, 0.3 * n, n)
            yield in_draw_units(f"`{method}`, one interval at {n:,} a group", one, None)
        yield in_draw_units(
            f"`{method}`, the whole table at 50 a group", seconds(method, x1, 50, x2, 50), None
        )
    for target in ("difference", "ratio"):
        many = seconds("buehler", *trials(10_000, 5000).values(), target=target)
        yield in_draw_units(f"`buehler`, {target}: 10,000 trials of up to 5,000 a group", many, None)
        slowest = max(seconds("buehler", *row, target=target, level=SIX_SIGMA) for row in LARGEST)
        yield in_draw_units(f"`buehler`, {target}: the slowest at 1e9 a group and six sigma", slowest, 100)


def as_commands():
    one = command("interval", "--problem", PROBLEM, "--x1", 60, "--n1", 100, "--x2", 30, "--n2", 100)
    for method, rows in (("chan-zhang", 100), ("agresti-min", 100), ("buehler", 10_000)):
        yield in_draw_units(
            f"command: one `{method}` interval", process_time([*one, "--method", method]), None
        )
        whole = file_time(trials(rows, 1000), PROBLEM, "--method", method)
        yield in_draw_units(f"command: `{method}` on {rows:,} trials of up to 1,000 a group", whole, None)


def measure():
    yield from against_r()
    yield from in_python()
    yield from as_commands()
