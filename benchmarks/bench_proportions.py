"""Proportions. The many rows are 100,000 distinct ones, with up to 5,000 trials."""

from functools import partial

import numpy as np
from intervalbench.methods.proportion.optimal import _table
from intervalbench.methods.two_proportions.optimal.method import RECENT

import intervalbench as ib
from bench_peers import peer
from timing import best_time, in_draw_units, proportions, speedup, timed, two_proportions

ONE, TWO = {"problem": "proportion"}, {"problem": "two-proportions"}
SIX_SIGMA = 1 - 1.973e-9
LARGEST = ((5e8, 1e9, 4e8, 1e9), (1, 3, 4e8, 1e9), (3, 1e9, 4e8, 1e9))


def seconds(method, **asked):
    return best_time(partial(ib.interval, method, **asked))


def groups(x1, n1, x2, n2):
    return TWO | {"x1": x1, "n1": n1, "x2": x2, "n2": n2}


def whole_table(n):
    x1, x2 = np.indices((n + 1, n + 1))
    return groups(x1, n, x2, n)


def against_statsmodels():
    one, two = proportions(), two_proportions()
    for method in ("wilson", "jeffreys", "clopper-pearson"):
        ours, theirs = seconds(method, **ONE, **one), peer(f"statsmodels-{method}") * len(one["x"])
        yield speedup(f"`{method}` against statsmodels' array call, many rows", ours, theirs, 2)
    for method in ("wald", "agresti-caffo", "newcombe"):
        ours, theirs = seconds(method, **TWO, **two), peer(f"statsmodels-difference-{method}") * len(one["x"])
        yield speedup(f"`{method}` for a difference, likewise", ours, theirs, 2)


def against_r():
    for method in ("chan-zhang", "agresti-min"):
        job = f"`{method}` at 60 of 100 against 30 of 100, against the fastest in R's Exact"
        yield speedup(job, seconds(method, **groups(60, 100, 30, 100)), peer("r-exact"), 100)
    job = "`chan-zhang` at 7 of 34 against 1 of 34, against R's exact2x2"
    yield speedup(job, seconds("chan-zhang", **groups(7, 34, 1, 34)), peer("r-exact2x2"), 100)


def exact_methods():
    for method in ("chan-zhang", "agresti-min", "buehler"):
        yield in_draw_units(
            f"`{method}`, the whole table at 50 a group", seconds(method, **whole_table(50)), None
        )
    for target in ("difference", "ratio"):
        slowest = max(seconds("buehler", **groups(*row), target=target, level=SIX_SIGMA) for row in LARGEST)
        yield in_draw_units(
            f"`buehler` for a {target}: the slowest at 1e9 a group and six sigma", slowest, 100
        )


def optimal_from_nothing(**asked):
    _table.cache_clear()
    RECENT.clear()
    return timed(lambda: ib.interval("optimal", **asked))


def optimal_tables():
    optimal_from_nothing(x=1, n=2, **ONE)  # to compile
    optimal_from_nothing(**whole_table(2))
    table = optimal_from_nothing(x=np.arange(10**6 + 1), n=10**6, **ONE)
    yield in_draw_units("`optimal` for one proportion, the whole table at n = 1,000,000", table, None)
    for n, at_most in ((10, None), (50, 100), (100, None), (200, None)):
        table = optimal_from_nothing(**whole_table(n))
        yield in_draw_units(f"`optimal` for a difference, the whole table at {n} a group", table, at_most)


def proofs():
    """Each with its table of intervals and, through `repr`, the box's averages."""

    def proof(method, n, **asked):
        return best_time(lambda: repr(ib.worst_case(method, n1=n, n2=n, **TWO, **asked)))

    for n, at_most in ((50, 10), (500, 500)):
        yield in_draw_units(f"worst case of `newcombe`, {n} a group", proof("newcombe", n), at_most)
    ratio = proof("miettinen-nurminen", 500, target="ratio")
    yield in_draw_units("worst case of `miettinen-nurminen` for the ratio, 500 a group", ratio, None)
    bound = best_time(partial(ib.length_bound, n1=100, n2=100, **TWO))
    yield in_draw_units("the length bound for a difference, 100 a group", bound, None)


def measure():
    for part in (against_statsmodels, against_r, exact_methods, optimal_tables, proofs):
        yield from part()
