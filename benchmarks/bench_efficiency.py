"""A measured efficiency."""

import intervalbench as ib
from bench_peers import peer
from bench_proofs import worst_case
from timing import GRID, best_time, in_draw_units, speedup, time_and_memory


def measure():
    asked = GRID | {"problem": "onoff-efficiency", "z": 25, "k": 50}
    yield speedup(
        "`profile` against ROOT's bounded `TRolke` with a binomial efficiency, in a C++ loop",
        best_time(lambda: ib.interval("profile", **asked)) / len(GRID["y"]),
        peer("rolke-efficiency"),
        3,
    )
    proof = worst_case("profile", (0, 10), (0, 10), "e=ib.Range(0.5, 1.5), k=25, problem='onoff-efficiency'")
    yield in_draw_units(
        "worst case of `profile`, `q` and `b` in 0..10, `e` in 0.5..1.5, `k = 25`",
        time_and_memory(proof)[0],
        500,
    )
