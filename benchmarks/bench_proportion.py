"""One proportion, on 100,000 distinct rows with n up to 5,000."""

import intervalbench as ib
from bench_peers import peer
from timing import best_time, in_draw_units, proportions, speedup

PROPORTIONS = proportions()


def seconds(method):
    return best_time(lambda: ib.interval(method, problem="proportion", **PROPORTIONS))


def measure():
    for method in ("wilson", "jeffreys", "clopper-pearson"):
        theirs = peer(f"statsmodels-{method}") * len(PROPORTIONS["x"])
        yield speedup(f"`{method}` against statsmodels' array call", seconds(method), theirs, 2)
    for method in ("im", "blaker"):
        yield in_draw_units(f"`{method}`", seconds(method), None)
