"""What the claims share: simulating until a verdict, and the command that reproduces a failure."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..engine.compare import carry_out
from ..engine.jobs import Evaluator
from ..engine.plan import Plan
from ..engine.results import Results
from ..engine.scenarios import make_scenarios
from ..messages import describe, number_text
from ..method import Query
from ..parameters import Number, Range
from ..proof.box import ranges_in
from ..registry.origins import plugins_behind

_FIRST_LOOK = 100  # replicates
ERROR_RATE = Number("the chance that a false claim passes", low=1e-12, high=0.5)
TOLERANCE = Number("the slack in coverage", low=0, high=0.5)


class Verdict(NamedTuple):
    holds: bool | None  # None: undecided
    evidence: str

    def require(self, claim: str, expected: bool = True) -> None:
        __tracebackhide__ = True
        if self.holds is None:
            slack = ", or allow some slack with tolerance=" if expected else ""
            raise AssertionError(
                f"The claim that {claim} is undecided: it is too near the truth to settle. "
                f"Raise max_replicates{slack}.\n{self.evidence}"
            )
        if self.holds is not expected:
            raise AssertionError(f"The claim that {claim} is false.\n{self.evidence}")


def is_box(plan: Plan, values: Mapping[str, Any]) -> bool:
    if not ranges_in(plan.problem, values):
        return False
    if plan.untabled:
        raise ValueError("This claim must be simulated, which cannot cover a Range. Give a list of points.")
    return True


def summed(plan: Plan, values: Mapping[str, Any]) -> Results:
    return carry_out(plan.over(make_scenarios(plan.problem, values), exact=True))


def simulate_until_decided(
    plan: Plan, values: Mapping[str, Any], cap: int, judge: Callable[[Results, int, int], Verdict]
) -> Verdict:
    """Double the replicates of each undecided scenario. The claim holds if it holds in every scenario.

    `judge` is given one scenario's results, the number of scenarios, and the most looks that each gets.
    """
    scenarios, evaluator = make_scenarios(plan.problem, values), Evaluator(plan.methods)
    undecided = [scenarios.take(np.array([number])) for number in range(len(scenarios))]
    sizes = list(_doubling(plan.over(undecided[0], cap).replicates or cap))
    verdict = Verdict(True, "")
    for size in sizes:
        remaining = []
        for scenario in undecided:
            results = carry_out(plan.over(scenario, size), evaluator, verdicts=False)
            latest = judge(results, len(scenarios), len(sizes))
            if latest.holds is False:
                return latest
            if latest.holds is None:
                remaining.append(scenario)
            verdict = latest if latest.holds is None or not remaining else verdict
        if not (undecided := remaining):
            break
    return verdict


def _doubling(cap: int) -> Iterator[int]:
    size = _FIRST_LOOK
    while size < cap:
        yield size
        size *= 2
    yield cap


def place(results: Results, row: "pd.Series[Any]") -> str:
    """Where a row of the summary is, with every digit."""
    keys = [key for key in results.key_columns if key not in ("method", "side")]
    return describe({key: row[key] for key in keys if not pd.isna(row[key])})


def reproduce_row(results: Results, row: "pd.Series[Any]") -> str:
    plan = results.replay().plan
    query = replace(plan.queries[0], target=row["target"], level=float(row["level"]))
    how = ["--replicates", str(plan.replicates), "--seed", str(plan.seed)] if plan.replicates else ["--exact"]
    return reproduce(plan, query, {name: row[name] for name in results.parameters}, "compare", *how)


def reproduce(plan: Plan, query: Query, values: Mapping[str, Any], command: str, *how: str) -> str:
    things: list[Any] = [*plan.methods, plan.problem]
    needs = [plugins_behind(thing, plan.problem.name) for thing in things]
    if None in needs:  # a command would fail, or run another method of the same name
        return "No command reproduces it: the method or the problem exists in Python alone."
    words = ["intervalbench", command]
    for file in dict.fromkeys(file for files in needs for file in files or ()):
        words += ["--plugin", str(file)]
    words += [word for label in plan.labels for word in ("--method", label)]
    for name, value in values.items():
        words += ["--set", f"{name}={value if isinstance(value, str | Range) else number_text(value)}"]
    for name in ("problem", "target", "side", "level"):
        if getattr(query, name) != getattr(Query, name):
            words += [f"--{name}", str(getattr(query, name))]
    return f"Reproduce it:\n  {shlex.join([*words, *how])}"
