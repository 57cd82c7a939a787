"""What the claims share: simulating until a verdict, and the command that reproduces a failure."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ..engine.comparison import Comparison
from ..engine.jobs import Job
from ..engine.plan import Plan, Request, is_tabled, plan_for
from ..messages import describe, number_text
from ..method import Data, Intervals, Query
from ..parameters import Number, Range
from ..proof.box import ranges_in
from ..registry.lookup import is_installed

_FIRST_LOOK = 100  # replicates
ERROR_RATE = Number("the chance of a wrong verdict", low=1e-12, high=0.5)
TOLERANCE = Number("how near a claim either verdict may be given", low=1e-12, high=0.5)


class Verdict(NamedTuple):
    holds: bool | None  # None: undecided
    evidence: str


def is_exact(request: Request) -> bool:
    return all(is_tabled(request.problem, method) for method in request.methods)


def is_box(request: Request, values: Mapping[str, Any]) -> bool:
    if not ranges_in(request.problem, values):
        return False
    if not is_exact(request):
        raise ValueError("This claim must be simulated, which cannot cover a Range. Give a list of points.")
    return True


def simulate_until_decided(
    request: Request, values: Mapping[str, Any], cap: int, judge: Callable[[Comparison, int, int], Verdict]
) -> Verdict:
    """Double the replicates of each undecided scenario. The claim holds if it holds in every scenario.

    `judge` is given one scenario's comparison, the number of scenarios, and the most looks that each gets.
    """
    whole = plan_for(request, values, 1)
    sizes = list(_doubling(plan_for(request, whole.scenarios[0], cap).replicates or cap))
    shown = [{name: scenario[name] for name in whole.scenarios.shown} for scenario in whole.scenarios]
    undecided = [(scenario, _Extending()) for scenario in shown]
    verdict = Verdict(True, "")
    for size in sizes:
        remaining = []
        for scenario, runner in undecided:
            result = Comparison(plan_for(request, scenario, size), runner)
            latest = judge(result, len(shown), len(sizes))
            if latest.holds is False:
                return latest
            if latest.holds is None:
                remaining.append((scenario, runner))
            verdict = latest if latest.holds is None or not remaining else verdict
        if not (undecided := remaining):
            break
    return verdict


def place(row: "pd.Series[Any]") -> str:
    """Where a row of a summary is, with every digit."""
    keys = row.index[1 : row.index.tolist().index("coverage")]
    return describe({key: row[key] for key in keys if key != "side" and not pd.isna(row[key])})


def reproduce_row(plan: Plan, row: "pd.Series[Any]") -> str:
    point = {name: row[name] for name in plan.scenarios.shown}
    query = replace(plan.queries[0], target=row["target"], level=float(row["level"]))
    how = ["--replicates", str(plan.replicates), "--seed", str(plan.seed)] if plan.replicates else ["--exact"]
    return reproduce(plan, query, point, "compare", *how)


def reproduce(request: Request, query: Query, values: Mapping[str, Any], command: str, *how: str) -> str:
    words = ["intervalbench", command]
    makers = [getattr(method, "method", method) for method in request.methods]  # inside a calibrated one
    for module in dict.fromkeys(
        getattr(one, "function", one).__module__ for one in (*makers, request.problem)
    ):
        if not is_installed(module) and (file := getattr(sys.modules.get(module), "__file__", None)):
            words += ["--plugin", file]
    words += [word for method in request.methods for word in ("--method", method.label)]
    for name, value in values.items():
        text = str(value) if isinstance(value, str | Range) else number_text(value)
        words += [f"--{name}", text] if name in ("q", "b", "m") else ["--set", f"{name}={text}"]
    for name in ("problem", "target", "side", "level"):
        if getattr(query, name) != getattr(Query, name):
            words += [f"--{name}", str(getattr(query, name))]
    return f"Reproduce it:\n  {shlex.join([*words, *how])}"


def _doubling(cap: int) -> Iterator[int]:
    size = _FIRST_LOOK
    while size < cap:
        yield size
        size *= 2
    yield cap


class _Extending:
    """A runner for one scenario that computes only the replicates that are new since its last call."""

    def __init__(self) -> None:
        self._done: dict[int, Intervals] = {}

    def __call__(self, jobs: Sequence[Job]) -> Iterator[Intervals]:
        for number, job in enumerate(jobs):
            earlier = self._done.get(number)
            if earlier is None or isinstance(job.rows, Data):
                self._done[number] = job.run(0, len(job.rows))
            else:
                self._done[number] = Intervals.concatenate(
                    [earlier, job.run(len(earlier.lower), len(job.rows))]
                )
            yield self._done[number]
