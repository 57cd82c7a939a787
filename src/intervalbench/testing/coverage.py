"""Claims about coverage."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.comparison import Comparison
from ..engine.plan import Request, make_request, plan_for, require_tabled
from ..messages import describe
from ..parameters import Number
from ..problem import Problem
from ..proof.box import make_boxes
from ..proof.worst_case import proof_gap, worst_over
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

_COVERAGE = Number("a coverage", low=0, high=1)


def assert_coverage(
    method: MethodLike,
    *,
    at_least: float | None = None,
    below: float | None = None,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    tolerance: float | None = None,
    error_rate: float = 0.001,
    max_replicates: int = 200_000,
    seed: int = 0,
    **parameters: Any,
) -> None:
    """Assert that coverage is `at_least` a figure everywhere, or `below` one somewhere, or both.

    A `Range` is proved and points are summed exactly. A method that must be simulated is run until the
    claim is settled. The verdict is then wrong with probability at most `error_rate`, unless the lowest
    coverage is under the figure by less than `tolerance` (0.01, or a fifth of 1 - figure if that is less).

    >>> from intervalbench import Range
    >>> assert_coverage("im", at_least=0.92, below=0.93, q=Range(0, 10), b=Range(0, 10), m=0.8)
    """
    __tracebackhide__ = True
    if at_least is None and below is None:
        raise ValueError("State a claim: at_least=, below=, or both.")
    request = make_request([method], problem=problem, level=level, target=target, side=side, seed=seed)
    for name, claim, expected in (("at_least", at_least, True), ("below", below, False)):
        if claim is None:
            continue
        figure = float(_COVERAGE.check(name, claim))
        if is_box(request, parameters):
            verdict = _proved(request, parameters, figure, strictly=not expected)
        elif is_exact(request):
            verdict = _summed(request, parameters, figure)
        else:
            verdict = _simulated(request, parameters, figure, tolerance, error_rate, max_replicates)
        if verdict.holds is not expected:
            outcome = (
                "is false" if verdict.holds is not None else "is undecided: raise max_replicates or tolerance"
            )
            claimed = f"{request.methods[0].label} covers {name.replace('_', ' ')} {claim}"
            raise AssertionError(f"The claim that {claimed} {outcome}.\n{verdict.evidence}")


def _proved(request: Request, values: Mapping[str, Any], figure: float, strictly: bool) -> Verdict:
    """`strictly`: only a point that is under the figure counts against it, not a bound that is."""
    (method,) = request.methods
    boxes = make_boxes(require_tabled(request.problem, method, "proof"), values)
    cases = [worst_over(method, query, boxes) for query in request.queries]
    worst = min(cases, key=lambda case: case.coverage)
    if worst.failure and math.isnan(worst.mean_length):
        raise AssertionError(worst.failure)
    holds = all(case.bound >= figure - proof_gap(case.query.level) for case in cases)
    found = f"The lowest coverage is {worst.coverage!r}, at {describe(worst.point)}; proved: {worst.bound!r}."
    command = reproduce(request, worst.query, worst.point, "compare", "--exact")
    return Verdict(
        worst.coverage >= figure if strictly else holds,
        "\n".join(filter(None, [found, worst.failure, command])),
    )


def _summed(request: Request, values: Mapping[str, Any], figure: float) -> Verdict:
    result = Comparison(plan_for(replace(request, exact=True), values))
    return Verdict(bool(result.summary["coverage"].min() >= figure - 1e-12), _lowest(result))


def _simulated(
    request: Request,
    values: Mapping[str, Any],
    figure: float,
    tolerance: float | None,
    error_rate: float,
    cap: int,
) -> Verdict:
    """Wald's sequential test of `figure` against `figure - tolerance`, which may be looked at at any time."""
    if not 0 < figure < 1:
        raise ValueError(f"A simulation can only test a coverage strictly between 0 and 1, not {figure:g}.")
    tolerance = min(0.01, (1 - figure) / 5, figure / 2) if tolerance is None else tolerance
    worse = figure - float(TOLERANCE.check("tolerance", tolerance))
    error_rate = float(ERROR_RATE.check("error_rate", error_rate))
    if worse <= 0:
        raise ValueError(f"The tolerance must be less than the coverage claimed, not {tolerance}.")

    def judge(result: Comparison, scenarios: int, looks: int) -> Verdict:
        share = result.summary["coverage"].to_numpy()
        per_replicate = share * math.log(figure / worse) + (1 - share) * math.log((1 - figure) / (1 - worse))
        ratio = np.min(per_replicate) * result.plan.replicates
        threshold = math.log(scenarios * len(share) / error_rate)
        terms = f"Tested at an error rate of {error_rate:g} and a tolerance of {tolerance:g}."
        return Verdict(None if abs(ratio) < threshold else bool(ratio > 0), f"{terms}\n{_lowest(result)}")

    return simulate_until_decided(request, values, cap, judge)


def _lowest(result: Comparison) -> str:
    plan, row = result.plan, result.summary.iloc[int(result.summary["coverage"].argmin())]
    error = f" ± {row['coverage_se']:.2g} in {plan.replicates:,} replicates" if plan.replicates else ""
    lines = [f"Coverage is {float(row['coverage'])!r}{error}, at {place(row)}."]
    if row["failed"]:
        lines += [
            f"It failed on {first['input']}. {first['error']}"
            for first in result.failures[:1].to_dict("records")
        ]
    evidence = "\n".join([*lines, reproduce_row(plan, row)])
    if row["failed"] == 1:  # or a pinned shortfall would outlive the method's breaking
        raise AssertionError(f"{row['method']} gave no interval at all.\n{evidence}")
    return evidence
