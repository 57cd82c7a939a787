"""Significance and sensitivity."""

import intervalbench as ib
from bench_peers import peer
from timing import MANY_ROWS, Row, best_time, duration, in_draw_units, speedup


def measure():
    ours = best_time(lambda: ib.significance("profile", **MANY_ROWS))
    yield speedup("`profile` against gammapy's `sqrt_ts`, 100,000 rows", ours, peer("gammapy-sqrt-ts"), 2)
    exact = best_time(lambda: ib.significance(**MANY_ROWS))
    yield Row("the exact test on those rows", exact / ours, "x the time", detail=duration(exact))
    seconds = best_time(lambda: ib.sensitivity("profile", b=10, m=10))
    yield in_draw_units("a sensitivity at `b = 10`, `m = 10` with `profile`", seconds, 3)
