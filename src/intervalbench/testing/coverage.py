"""Claims about coverage."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ..engine.measures import binomial_bounds
from ..engine.plan import Plan, make_plan, require_tabled
from ..engine.results import Results
from ..laws import ROUNDING
from ..limits import MIN_ERROR_RATE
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
    place,
    reproduce,
    reproduce_row,
    simulate_until_decided,
    summed,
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
    claim is settled, and a claim that is still undecided at `max_replicates` fails.

    Parameters
    ----------
    method : str or IntervalMethod
    at_least, below : float, optional
    problem, level, target, side, seed
        As for `compare`.
    tolerance : float, optional
        Slack for a simulated `at_least`, which then claims that figure less this. None by default.
    error_rate : float
        The greatest chance that a false simulated claim passes.
    max_replicates : int
        For each scenario.
    **parameters
        Points as for `compare`, or ranges as for `worst_case`.

    Raises
    ------
    AssertionError
        With the place, the coverage there, and a command that reproduces it.

    Examples
    --------
    >>> from intervalbench import Range
    >>> assert_coverage("im", at_least=0.92, below=0.93, q=Range(0, 10), b=Range(0, 10), m=0.8)
    """
    __tracebackhide__ = True
    if at_least is None and below is None:
        raise ValueError("State a claim: at_least=, below=, or both.")
    plan = make_plan([method], problem=problem, level=level, target=target, side=side, seed=seed)
    slack = float(TOLERANCE.check("tolerance", 0 if tolerance is None else tolerance))
    error_rate = float(ERROR_RATE.check("error_rate", error_rate))
    for name, claim, expected in (("at_least", at_least, True), ("below", below, False)):
        if claim is None:
            continue
        figure = float(_COVERAGE.check(name, claim))
        if is_box(plan, parameters):
            verdict = _proved(plan, parameters, figure, expected)
        elif plan.tabled:
            results = summed(plan, parameters)
            verdict = Verdict(bool(results.summary["coverage"].min() >= figure - ROUNDING), _lowest(results))
        else:
            verdict = _simulated(plan, parameters, figure, slack * expected, error_rate, max_replicates)
        verdict.require(f"{plan.labels[0]} covers {name.replace('_', ' ')} {claim}", expected)


def _proved(plan: Plan, values: Mapping[str, Any], figure: float, expected: bool) -> Verdict:
    """A claim of a shortfall needs a real point under the figure, and any other claim needs the bound."""
    (method,) = plan.methods
    boxes = make_boxes(require_tabled(plan.problem, method, "proof"), values)
    # A figure above the level leaves less room, so it gets the finer gap.
    gaps = [max(proof_gap(max(query.level, figure)), MIN_ERROR_RATE / 1000) for query in plan.queries]
    cases = [worst_over(method, query, boxes, gap) for query, gap in zip(plan.queries, gaps, strict=True)]
    worst = min(cases, key=lambda case: case.coverage)
    if worst.failure and math.isnan(worst.mean_length):
        raise AssertionError(worst.failure)
    holds = all(case.reaches(figure) for case in cases) if expected else worst.coverage >= figure - ROUNDING
    found = f"The lowest coverage is {worst.coverage!r}, at {describe(worst.point)}; proved: {worst.bound!r}."
    command = reproduce(plan, worst.query, worst.point, "compare", "--exact")
    return Verdict(holds, "\n".join(filter(None, [found, worst.remark, worst.failure, command])))


def _simulated(
    plan: Plan, values: Mapping[str, Any], figure: float, slack: float, error_rate: float, cap: int
) -> Verdict:
    """Exact binomial bounds at each look, which share the error rate."""
    if not 0 < figure < 1:
        raise ValueError(f"A simulation can only test a coverage strictly between 0 and 1, not {figure:g}.")
    if slack >= figure:
        raise ValueError(f"The tolerance must be less than the coverage claimed, not {slack}.")

    def judge(results: Results, scenarios: int, looks: int) -> Verdict:
        lowest, replicates = results.summary["coverage"].min(), results.replicates or 0
        # A false claim has a false row, which must pass; but any one of the rows could fail a true claim.
        low, _ = binomial_bounds(lowest, replicates, error_rate / looks)
        _, high = binomial_bounds(lowest, replicates, error_rate / looks / scenarios / len(results.summary))
        holds = True if low >= figure - slack else False if high < figure - slack else None
        terms = f"Tested at an error rate of {error_rate:g} and a tolerance of {slack:g}."
        return Verdict(holds, f"{terms}\n{_lowest(results)}")

    return simulate_until_decided(plan, values, cap, judge)


def _lowest(results: Results) -> str:
    row = results.summary.iloc[int(results.summary["coverage"].argmin())]
    error = f" ± {row['coverage_se']:.2g} in {results.replicates:,} replicates" if results.replicates else ""
    lines = [f"Coverage is {float(row['coverage'])!r}{error}, at {place(results, row)}."]
    if row["failed"]:
        first = results.failures.iloc[0]
        lines.append(f"It failed on {first['input']}. {first['error']}")
    evidence = "\n".join([*lines, reproduce_row(results, row)])
    if row["failed"] == 1:  # or a pinned shortfall would outlive the method's breaking
        raise AssertionError(f"{row['method']} gave no interval at all.\n{evidence}")
    return evidence
