"""Two proportions: proofs, and the closed forms."""

import numpy as np
from timing import best_time, in_draw_units, speedup

import intervalbench as ib

PROBLEM, SCORE = "two-proportions", "miettinen-nurminen"
SUB_BOX = {"target": "ratio", "p1": ib.Range(0.01, 0.9), "p2": ib.Range(0.01, 0.6)}


def proof(method, n, **box):
    """With its table of intervals and, through `repr`, the box's averages."""
    return best_time(lambda: repr(ib.worst_case(method, problem=PROBLEM, n1=n, n2=n, **box)))


def measure():
    from statsmodels.stats.proportion import confint_proportions_2indep

    for n, units in ((50, 10), (500, 500)):
        yield in_draw_units(f"worst case of `newcombe`, {n} a group", proof("newcombe", n), units)
    yield in_draw_units(f"`{SCORE}` for the ratio, 500 a group", proof(SCORE, 500, target="ratio"), None)
    yield in_draw_units("the same on a box away from the origin", proof(SCORE, 500, **SUB_BOX), None)
    rng = np.random.default_rng(0)
    n1, n2 = rng.integers(1, 5001, (2, 100_000))
    rows = {"x1": rng.integers(n1 + 1), "n1": n1, "x2": rng.integers(n2 + 1), "n2": n2}

    def intervals(method, **asked):
        return best_time(lambda: ib.interval(method, problem=PROBLEM, **rows, **asked))

    theirs = best_time(lambda: confint_proportions_2indep(*rows.values(), method="newcomb"))
    yield speedup("`newcombe` on 100,000 rows, against statsmodels", intervals("newcombe"), theirs, None)
    for target in ("difference", "ratio"):
        yield in_draw_units(f"`{SCORE}` on those rows, {target}", intervals(SCORE, target=target), None)
