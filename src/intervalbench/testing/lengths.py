"""Claims about length, which count only beside coverage."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from statistics import NormalDist
from typing import Any

import numpy as np

from ..engine.measures import binomial_bounds
from ..engine.plan import Plan, make_plan, require_tabled
from ..engine.results import Results
from ..laws import ROUNDING
from ..messages import describe
from ..problem import Problem
from ..proof.box import make_boxes
from ..proof.worst_case import worst_over
from ..registry.lookup import MethodLike
from .evidence import (
    ERROR_RATE,
    TOLERANCE,
    Verdict,
    is_box,
    place,
    reproduce,
    reproduce_row,
    simulate_until_decided,
    summed,
)

_RARE = 0.004  # a pass waits until long intervals as rare as this would have been seen
_UNFAIR = "It is short because it undercovers; ignore_coverage=True compares lengths alone."


def assert_shorter(
    method: MethodLike,
    *,
    than: MethodLike,
    ignore_coverage: bool = False,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    tolerance: float = 0.0,
    error_rate: float = 0.001,
    max_replicates: int = 200_000,
    seed: int = 0,
    **parameters: Any,
) -> None:
    """Assert a shorter mean length than a rival's, with coverage no further under the level than its.

    Over a `Range`, both the worst and the mean coverage count. Listed values must each pass. Of two lower
    limits, the higher is the shorter.

    Parameters
    ----------
    method, than : str or IntervalMethod
    ignore_coverage : bool
        Compare lengths alone.
    tolerance : float
        Slack: how much further under the level the coverage may be.
    problem, level, target, side, error_rate, max_replicates, seed, **parameters
        As for `assert_coverage`.

    Raises
    ------
    AssertionError
        With both methods' figures, and a command that reproduces them.

    Examples
    --------
    >>> assert_shorter("im", than="im-conservative", q=2, b=3, m=0.8)
    """
    __tracebackhide__ = True
    plan = make_plan([method, than], problem=problem, level=level, target=target, side=side, seed=seed)
    if len(plan.methods) == 1:
        raise AssertionError(f"{plan.labels[0]} is not shorter than itself.")
    slack = np.inf if ignore_coverage else float(TOLERANCE.check("tolerance", tolerance))
    error_rate = float(ERROR_RATE.check("error_rate", error_rate))

    def judge(results: Results, scenarios: int, looks: int) -> Verdict:
        # Three bounds a row: on the length, and on the coverage against the level and against the rival.
        holds, evidence = _at_points(
            results, slack, error_rate / (3 * scenarios * looks * len(results.differences))
        )
        if holds and (results.replicates or 0) < -math.log(error_rate) / _RARE:
            holds = None
        return Verdict(
            holds, f"Tested at an error rate of {error_rate:g} and a tolerance of {tolerance:g}.\n{evidence}"
        )

    if is_box(plan, parameters):
        verdict = _over_boxes(plan, parameters, slack)
    elif plan.untabled:
        verdict = simulate_until_decided(plan, parameters, max_replicates, judge)
    else:
        verdict = _at_points(summed(plan, parameters), slack)
    verdict.require(f"{plan.labels[0]} is shorter than {plan.labels[1]}")


def _direction(side: str) -> int:
    return -1 if side == "lower" else 1


def _over_boxes(plan: Plan, values: Mapping[str, Any], slack: float) -> Verdict:
    boxes = make_boxes(require_tabled(plan.problem, plan.methods[0], "proof"), values)
    for box, query in product(boxes, plan.queries):
        one, rival = cases = [worst_over(method, query, [box]) for method in plan.methods]
        shorter = _direction(query.side) * (one.mean_length - rival.mean_length) < 0
        # The mean counts too: against a rival whose worst case is 0, anything would pass.
        fair = one.reaches(min(query.level, rival.coverage) - slack) and (
            one.mean_coverage >= min(query.level, rival.mean_coverage) - slack - ROUNDING
        )
        if not (shorter and fair):
            lines = [
                f"{case.method}: mean length {case.mean_length!r}; mean coverage {case.mean_coverage!r}; "
                f"coverage {case.coverage!r} at {describe(case.point)}."
                for case in cases
            ]
            whole = {name: box.ranges.get(name, box.fixed[name]) for name in box.shown}
            command = reproduce(plan, query, whole, "worst-case")
            return Verdict(False, "\n".join([*lines, *[_UNFAIR] * shorter, command]))
    return Verdict(True, "")


def _at_points(results: Results, slack: float, tail: float = 0.5) -> Verdict:
    """In a simulation, each figure is known within bounds that are each wrong with probability `tail`."""
    one, rival = (results.summary.iloc[start::2].reset_index(drop=True) for start in (0, 1))
    gap, replicates, z = results.differences, results.replicates, -NormalDist().inv_cdf(tail)
    longer_by = _direction(results.study["side"]) * gap["length"]
    reach = z * gap["length_se"].where(np.isfinite(longer_by), 0)
    shorter, not_shorter = longer_by + reach < 0, ~(longer_by - reach < 0)

    low, high = binomial_bounds(one["coverage"], replicates, tail) if replicates else [one["coverage"]] * 2
    # A share's error is never quite 0: an event not yet seen may still be this likely.
    margin = z * gap["coverage_se"] + z * z / (replicates or 1)
    allowed = slack + ROUNDING
    fair = (one["level"] - low <= allowed) | (margin - gap["coverage"] <= allowed)
    unfair = (one["level"] - high > allowed) & (-margin - gap["coverage"] > allowed)

    false, open_ = np.flatnonzero(not_shorter | unfair), np.flatnonzero(~(shorter & fair))
    if not (len(false) or len(open_)):
        return Verdict(True, "")
    number = int([*false, *open_][0])
    rows = [frame.iloc[number] for frame in (one, rival)]
    lines = [f"At {place(results, rows[0])}:"]
    lines += [
        f"  {row['method']}: length {float(row['length'])!r}, coverage {float(row['coverage'])!r}"
        for row in rows
    ]
    lines += [_UNFAIR] * bool(unfair[number] and shorter[number])
    return Verdict(False if len(false) else None, "\n".join([*lines, reproduce_row(results, rows[0])]))
