"""Claims about length, which count only beside coverage."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from statistics import NormalDist
from typing import Any

import numpy as np

from ..engine.comparison import Comparison
from ..engine.plan import Request, make_request, plan_for, require_tabled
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
    is_exact,
    place,
    reproduce,
    reproduce_row,
    simulate_until_decided,
)

_ALLOWANCE = 0.01  # how much further under the level the shorter method may be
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
    tolerance: float = 0.01,
    error_rate: float = 0.001,
    max_replicates: int = 200_000,
    seed: int = 0,
    **parameters: Any,
) -> None:
    """Assert a shorter mean length, at most 0.01 further under the level than the rival is.

    Over a `Range`, both the worst and the mean coverage count. Listed values must each pass. When the
    claim is simulated, `tolerance` is both a share of the rival's length and an amount of coverage.

    >>> assert_shorter("im", than="im-conservative", q=2, b=3, m=0.8)
    """
    __tracebackhide__ = True
    request = make_request([method, than], problem=problem, level=level, target=target, side=side, seed=seed)
    if len(request.methods) == 1:
        raise AssertionError(f"{request.methods[0].label} is not shorter than itself.")
    allowance = np.inf if ignore_coverage else _ALLOWANCE
    if is_box(request, parameters):
        verdict = _over_boxes(request, parameters, allowance)
    elif is_exact(request):
        result = Comparison(plan_for(replace(request, exact=True), parameters))
        verdict = _at_points(result, allowance, z=0, tolerance=0)
    else:
        TOLERANCE.check("tolerance", tolerance), ERROR_RATE.check("error_rate", error_rate)

        def judge(result: Comparison, scenarios: int, looks: int) -> Verdict:
            z = -NormalDist().inv_cdf(error_rate / (3 * scenarios * looks * len(result.differences)))
            holds, evidence = _at_points(result, allowance, z, tolerance)
            return Verdict(
                holds,
                f"Tested at an error rate of {error_rate:g} and a tolerance of {tolerance:g}.\n{evidence}",
            )

        verdict = simulate_until_decided(request, parameters, max_replicates, judge)
    if not verdict.holds:
        outcome = "is false" if verdict.holds is False else "is undecided: raise max_replicates or tolerance"
        one, rival = request.methods
        raise AssertionError(f"The claim that {one} is shorter than {rival} {outcome}.\n{verdict.evidence}")


def _over_boxes(request: Request, values: Mapping[str, Any], allowance: float) -> Verdict:
    boxes = make_boxes(require_tabled(request.problem, request.methods[0], "proof"), values)
    for box, query in product(boxes, request.queries):
        one, rival = cases = [worst_over(method, query, [box]) for method in request.methods]
        shorter = one.mean_length < rival.mean_length
        # The mean counts too: against a rival whose worst case is 0, anything would pass.
        pairs = (one.coverage, rival.coverage), (one.mean_coverage, rival.mean_coverage)
        if not shorter or any(min(query.level, theirs) - ours > allowance for ours, theirs in pairs):
            lines = [
                f"{case.method}: mean length {case.mean_length!r}; mean coverage {case.mean_coverage:.6f}; "
                f"coverage {case.coverage!r} at {describe(case.point)}."
                for case in cases
            ]
            whole = {name: box.ranges.get(name, box.fixed[name]) for name in box.shown}
            return Verdict(
                False,
                "\n".join([*lines, *[_UNFAIR] * shorter, reproduce(request, query, whole, "worst-case")]),
            )
    return Verdict(True, "")


def _at_points(result: Comparison, allowance: float, z: float, tolerance: float) -> Verdict:
    """Each figure is taken to lie within `z` standard errors; exact sums have `z` and `tolerance` 0."""
    one, rival = (result.summary.iloc[start::2].reset_index(drop=True) for start in (0, 1))
    gap = result.differences
    reach = z * gap["length_se"] if z else 0.0
    shorter = gap["length"] + reach < 0
    not_shorter = ~shorter & ~(gap["length"] - reach < -tolerance * rival["length"])
    # A share's error is never quite 0: an event not yet seen may still be this likely.
    unseen = z * z / (result.plan.replicates or 1)
    shortfalls = np.array([one["level"] - one["coverage"], -gap["coverage"]])
    margins = z * np.array([one["coverage_se"], gap["coverage_se"]]) + unseen
    unfair = (shortfalls - margins).min(axis=0) > allowance
    fair = (shortfalls + margins).min(axis=0) <= allowance + tolerance
    false, open_ = np.flatnonzero(not_shorter | unfair), np.flatnonzero(~(shorter & fair))
    if not (len(false) or len(open_)):
        return Verdict(True, "")
    number = int([*false, *open_][0])
    rows = [frame.iloc[number] for frame in (one, rival)]
    lines = [f"At {place(rows[0])}:"]
    lines += [
        f"  {row['method']}: length {float(row['length'])!r}, coverage {float(row['coverage'])!r}"
        for row in rows
    ]
    lines += [_UNFAIR] * bool(unfair[number] and shorter[number])
    return Verdict(False if len(false) else None, "\n".join([*lines, reproduce_row(result.plan, rows[0])]))
