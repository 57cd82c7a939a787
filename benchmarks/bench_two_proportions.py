"""Two proportions: proofs, and the closed forms. The many rows are 100,000, with groups of up to 5,000."""

from functools import partial

import intervalbench as ib
from bench_peers import peer
from timing import best_time, command, file_time, in_draw_units, process_time, speedup, two_proportions

PROBLEM, SCORE = "two-proportions", "miettinen-nurminen"
SUB_BOX = {"target": "ratio", "p1": ib.Range(0.01, 0.9), "p2": ib.Range(0.01, 0.6)}
ROWS = two_proportions()


def proof(method, n, **box):
    """With its table of intervals and, through `repr`, the box's averages."""
    return best_time(lambda: repr(ib.worst_case(method, problem=PROBLEM, n1=n, n2=n, **box)))


def seconds(method, rows=ROWS, **asked):
    return best_time(partial(ib.interval, method, problem=PROBLEM, **rows, **asked))


def measure():
    for n, units in ((50, 10), (500, 500)):
        yield in_draw_units(f"worst case of `newcombe`, {n} a group", proof("newcombe", n), units)
    yield in_draw_units(f"`{SCORE}` for the ratio, 500 a group", proof(SCORE, 500, target="ratio"), None)
    yield in_draw_units("the same on a box away from the origin", proof(SCORE, 500, **SUB_BOX), None)
    for method in ("wald", "agresti-caffo", "newcombe"):
        theirs = peer(f"statsmodels-difference-{method}") * len(ROWS["x1"])
        yield speedup(f"`{method}` against statsmodels' array call", seconds(method), theirs, 2)
    for method, target in (("wald", "ratio"), (SCORE, "ratio"), (SCORE, "difference")):
        yield in_draw_units(f"`{method}` for the {target}, many rows", seconds(method, target=target), None)
    for x, n in ((7, 34), (3 * 10**8, 10**9)):
        one = seconds(SCORE, {"x1": x, "n1": n, "x2": x // 7, "n2": n})
        yield in_draw_units(f"`{SCORE}`, one row of {n:,} a group", one, None)
    for words in ("interval --x1 7 --n1 34 --x2 1 --n2 34", "worst-case --n1 50 --n2 50"):
        whole = process_time(command(*words.split(), "--problem", PROBLEM, "--method", "newcombe"))
        yield in_draw_units(f"command, `newcombe`: `{words}`", whole, None)
    many = file_time(ROWS, PROBLEM, "--method", "newcombe")
    yield in_draw_units("command, `newcombe`: a file of the many rows", many, None)
