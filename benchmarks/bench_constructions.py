"""Building the tables of the Neyman constructions, from nothing."""

from intervalbench.methods.onoff.constructions._sweep import RECENT

import intervalbench as ib
from timing import GRID, in_draw_units, timed


def from_nothing(call):
    """The faster of two builds; the first may include compilation."""
    times = []
    for _ in range(2):
        RECENT.clear()
        times.append(timed(call))
    return min(times)


def measure():
    box = {"q": ib.Range(0, 10), "b": ib.Range(0, 10), "m": 0.8}
    for job, call, at_most in (
        ("`neyman`, the 40 x 40 table", lambda: ib.interval("neyman", **GRID), 100),
        (
            "`optimal`, the table for the box 0..10, and its proof",
            lambda: ib.worst_case("optimal", **box),
            200,
        ),
        ("`optimal`, one observation, y = w = 49", lambda: ib.interval("optimal", y=49, w=49, m=20), 200),
        ("`optimal`, one observation, y = 5, w = 2", lambda: ib.interval("optimal", y=5, w=2, m=0.8), 200),
    ):
        yield in_draw_units(job, from_nothing(call), at_most)
