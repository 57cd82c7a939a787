"""Identical draws, or the same exact sums, through every method."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..problem import Problem
from ..registry.origins import plugins_behind, portable_path
from .jobs import Evaluator
from .names import option_texts
from .plan import Methods, Plan, make_plan
from .results import Results
from .scenarios import make_scenarios
from .tables import WALKED, tabulate
from .views import Views

TITLE = "Comparison of interval methods"


def compare(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    replicates: int | None = None,
    exact: bool = False,
    seed: int = 0,
    **parameters: Any,
) -> Results:
    """Coverage and length of each method, at every combination of the parameters, targets and levels.

    Parameters
    ----------
    methods : str, IntervalMethod, or a list or dict of them, optional
        Names, names with options, or instances. By default the problem's own. A dict's keys are display
        names, for tables and figures.
    problem : str or Problem
        What is simulated.
    level : float or list of float
        The confidence level.
    target : str or list of str, optional
        What the intervals are for. By default the problem's first target.
    side : {"two-sided", "upper", "lower"}
    replicates : int, optional
        Data sets a scenario: 10,000 by default.
    exact : bool
        Sum over all outcomes instead of drawing.
    seed : int
        Fixes every random stream.
    **parameters
        For each of the problem's parameters a value, a list, or a grid such as `"0:10:0.5"`.

    Returns
    -------
    Results

    Examples
    --------
    >>> results = compare(["im", "wald"], q=2, b=3, m=0.8, exact=True)
    >>> results.summary.coverage.round(4).tolist()
    [0.9604, 0.9488]
    """
    plan = make_plan(methods, problem=problem, level=level, target=target, side=side, exact=exact, seed=seed)
    return carry_out(plan.over(make_scenarios(plan.problem, parameters), replicates, exact))


def carry_out(
    plan: Plan,
    evaluator: Evaluator | None = None,
    manifest: dict[str, Any] | None = None,
    tables: Iterable[str] = ("summary",),
    verdicts: bool = True,
) -> Results:
    """Every call of a method is made now. Tables other than `tables` are put off, where that needs none."""
    views = Views(plan, evaluator or Evaluator(plan.methods))
    made = tabulate(views, WALKED if len(views.blocks) > 1 else tables)
    results = Results(manifest or manifest_of(plan), made, lambda: views)
    if verdicts and plan.replicates:
        results.table("brackets")
    return results


def manifest_of(
    plan: Plan, title: str = TITLE, typed: Mapping[str, Any] | None = None, home: Path | None = None
) -> dict[str, Any]:
    """A plan as plain values. A grid that was `typed` as text stays so, and paths start from `home`."""
    scenarios: dict[str, Any] = {}
    for name in plan.scenarios.shown:
        text = (typed or {}).get(name)
        values = pd.unique(plan.scenarios.columns[name]).tolist()
        scenarios[name] = text if isinstance(text, str) else values if len(values) > 1 else values[0]
    named = {plan.problem.name: plan.problem} | dict(zip(plan.labels, plan.methods, strict=True))
    needs = {name: plugins_behind(thing, plan.problem.name) for name, thing in named.items()}
    plugins = dict.fromkeys(file for files in needs.values() for file in files or ())
    study = {
        "title": title,
        "problem": plan.problem.name,
        "methods": list(plan.labels),
        "plugins": [portable_path(file, home) for file in plugins],
        "levels": list(dict.fromkeys(float(query.level) for query in plan.queries)),
        "targets": list(dict.fromkeys(query.target for query in plan.queries)),
        "side": plan.queries[0].side,
        **({"replicates": plan.replicates} if plan.replicates else {"exact": True}),
        "seed": plan.seed,
        "scenarios": scenarios,
    }
    return {
        "study": study,
        "meanings": {name: plan.problem.parameters[name].meaning for name in scenarios},
        "length_scales": plan.length_scales,
        "names": dict(plan.names),
        "options": {method.label: option_texts(method) for method in plan.methods},
        "randomized": list(plan.randomized),
        "from_python": [name for name, files in needs.items() if files is None],
    }
