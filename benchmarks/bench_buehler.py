"""The guaranteed interval, from small counts to the largest."""

import numpy as np

import intervalbench as ib
from timing import GRID, Row, best_time, duration, in_draw_units, speedup

SIX_SIGMA = 1 - 1.973e-9
# Both counts at their limit and an excess, so that both ends are searched; then the extreme ratios.
LARGEST = ((1e9, 1e9, 1.1), (1e9, 1e9, 1e6), (1e9, 900, 1e-6), (1e9, 3, 1e6), (2000, 1e9, 1e6))


def survey_of_blazars():
    """82 rows like those of the VERITAS survey: on counts of 50 to 8,000, no signal, an m in each row."""
    rng = np.random.default_rng(0)
    b, m = np.exp(rng.uniform(np.log(50), np.log(8000), 82)), rng.uniform(3.5, 9, 82)
    return {"y": rng.poisson(b), "w": rng.poisson(m * b), "m": m}


def seconds(method="buehler", **asked):
    return best_time(lambda: ib.interval(method, **asked))


def measure():
    ours, theirs = (seconds(method, **GRID) / len(GRID["y"]) for method in ("buehler", "feldman-cousins"))
    yield speedup("`buehler` against `feldman-cousins`, 40 x 40 grid", ours, theirs, 1)
    for size in (1e3, 1e5, 1e7):
        small, large = (seconds(y=count, w=count, m=2) for count in (size, 100 * size))
        job, detail = f"100x the counts, from {size:,.0f}", f"{duration(large)} against {duration(small)}"
        yield Row(job, large / small, "x the time", at_most=15, detail=detail)
    yield in_draw_units("82 rows like a survey of blazars", seconds(**survey_of_blazars()), 10)
    slowest = max(seconds(y=y, w=w, m=m, level=SIX_SIGMA) for y, w, m in LARGEST)
    yield in_draw_units("The slowest observation, at counts of 1e9 and six sigma", slowest, 100)
