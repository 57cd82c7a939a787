"""One proportion. The many rows are 100,000 distinct ones, with n up to 5,000."""

from functools import partial

import intervalbench as ib
from bench_peers import peer
from timing import best_time, command, file_time, in_draw_units, process_time, proportions, speedup

PROPORTIONS = proportions()
ASKED = {"problem": "proportion"}
WITH_PEERS = ("wilson", "jeffreys", "clopper-pearson")


def seconds(method, rows=PROPORTIONS):
    return best_time(partial(ib.interval, method, **ASKED, **rows))


def measure():
    for method in WITH_PEERS:
        theirs = peer(f"statsmodels-{method}") * len(PROPORTIONS["x"])
        yield speedup(f"`{method}` against statsmodels' array call", seconds(method), theirs, 2)
    for method in ("wald", "agresti-coull", "im", "blaker"):
        yield in_draw_units(f"`{method}`, many rows", seconds(method), None)
    for x, n in ((7, 34), (3 * 10**8, 10**9)):
        for method in ("clopper-pearson", "blaker"):
            yield in_draw_units(f"`{method}`, {x:,} of {n:,}", seconds(method, {"x": x, "n": n}), None)
    for n in (50, 100_000):
        proof = best_time(partial(ib.worst_case, "clopper-pearson", n=n, **ASKED))
        yield in_draw_units(f"worst case of `clopper-pearson`, n = {n:,}", proof, None)
    for words in ("interval --x 7 --n 34", "worst-case"):
        whole = process_time(command(*words.split(), "--problem", "proportion"))
        yield in_draw_units(f"command: `{words}`", whole, None)
    yield in_draw_units("command: a file of the many rows", file_time(PROPORTIONS, "proportion"), None)
