"""Proofs."""

from timing import Row, duration, in_draw_units, time_and_memory


def worst_case(method, q, b, more=""):
    """With its table of intervals and, through `repr`, the box's averages."""
    return f"repr(ib.worst_case({method!r}, q=ib.Range{q}, b=ib.Range{b}, {more}))"


# A job, its line of Python, and its targets in draw units and megabytes.
JOBS = [
    ("worst case of `im`, default box", worst_case("im", (0, 10), (0, 10)), 0.19, None),
    ("calibration of `im`, default box", "ib.calibrate('im')", 40, None),
    ("`im`, `q` and `b` in 0..100", worst_case("im", (0, 100), (0, 100)), 40, 1000),
    ("`im`, `q` in 0..100, `b` in 90..100, `m = 1`", worst_case("im", (0, 100), (90, 100), "m=1"), 3, 2000),
    ("the same with `b` in 900..1,000", worst_case("im", (0, 100), (900, 1000), "m=1"), 30, 2000),
    (
        "`profile` upper limits, `q` in 0..300, `b` in 1,000..1,500, `m = 5.2`",
        worst_case("profile", (0, 300), (1000, 1500), "m=5.2, side='upper'"),
        200,
        2000,
    ),
    (
        "`im-conservative` upper limits for `theta`, box 0..100",
        worst_case("im-conservative", (0, 100), (0, 100), "target='theta', side='upper'"),
        10,
        2000,
    ),
    (
        "`profile` in `onoff-calibrated`, default box with `m` in 0.5..1.5",
        worst_case("profile", (0, 10), (0, 10), "m=ib.Range(0.5, 1.5), problem='onoff-calibrated'"),
        None,
        2000,
    ),
    (
        "`im`, `q` and `b` in 0..2,700, at the limit on outcomes",
        worst_case("im", (0, 2700), (0, 2700)),
        None,
        2000,
    ),
    (
        "`wald` in `onoff-calibrated`, box 0..62 with `m` in 0.5..1.5, at the limit on terms",
        worst_case("wald", (0, 62), (0, 62), "m=ib.Range(0.5, 1.5), problem='onoff-calibrated'"),
        None,
        2000,
    ),
]


def measure():
    for job, call, units, megabytes in JOBS:
        seconds, memory = time_and_memory(call)
        yield in_draw_units(job, seconds, units)
        if megabytes:
            yield Row("its memory", memory, "MB", megabytes)
    for job in ("worst_case", "calibrate"):
        few, many = (time_and_memory(f"repr(ib.{job}('im', m=np.linspace(0.8, 0.9, {n})))") for n in (1, 10))
        yield Row(
            f"`{job}` for ten values of `m`", many[0] / few[0], "x the time", 12, detail=duration(many[0])
        )
        yield Row("its memory", many[1] / few[1], "x the memory", 12)
