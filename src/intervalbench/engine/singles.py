"""Tables of single intervals: a row for each replicate, or for each outcome."""

from typing import Any, cast

import numpy as np
import pandas as pd

from ..count_problem import CountProblem
from ..limits import MAX_TABLE_ROWS
from ..method import Data
from .evaluate import EMPTY, FAILED, at_coordinate
from .outcomes import outcomes_within
from .plan import Plan
from .tables import Rows
from .views import View, Views


def draws_of(views: Views) -> pd.DataFrame:
    """A row for each replicate and method, drawn again from the seed."""
    plan, table = views.plan, Rows(views.plan)
    size = _replicate_rows(plan) * len(plan.labels)
    if size > MAX_TABLE_ROWS:
        raise ValueError(f"That is {size:,} draws; the limit is {MAX_TABLE_ROWS:,}. Take fewer replicates.")
    for view in views.of_draws():
        own = {"replicate": view.weights.rows} | _data_columns(view, plan)
        table.parts += [table.key(view, label) | own | _intervals(view, label) for label in view.intervals]
    return table.frame(table.joined())


def outcomes_of(views: Views) -> pd.DataFrame:
    """A row for each scenario, outcome and method. Where a method is no table, an outcome is a replicate."""
    plan, table = views.plan, Rows(views.plan)
    size = _replicate_rows(plan) * len(plan.untabled)
    if plan.tabled:
        listed = outcomes_within(cast(CountProblem, plan.problem), plan.scenarios, deviations=7)
        size += (
            int(np.minimum(listed, plan.replicates or np.inf).sum()) * len(plan.queries) * len(plan.tabled)
        )
    if size > MAX_TABLE_ROWS:
        raise ValueError(
            f"That is about {size:,} rows of outcomes; the limit is {MAX_TABLE_ROWS:,}. "
            "Take fewer scenarios or methods."
        )
    for view in views.walk():
        own = _data_columns(view, plan) | {"probability": view.weights.values / (plan.replicates or 1)}
        table.parts += [table.key(view, label) | own | _intervals(view, label) for label in view.intervals]
    return table.frame(table.joined())


def _replicate_rows(plan: Plan) -> int:
    """Of one method."""
    if not plan.replicates:
        return 0
    return plan.replicates * sum(
        max(map(np.size, plan.problem.coordinates(scenario, query.target).values()), default=1)
        for scenario in plan.scenarios
        for query in plan.queries
    )


def _data_columns(view: View, plan: Plan) -> dict[str, Any]:
    """The data that are one number a row, and that the scenario does not give already."""
    data = view.inputs if isinstance(view.inputs, Data) else view.inputs[:]
    return {
        name: column[view.weights.rows]
        for name, column in vars(data).items()
        if column.ndim == 1 and name not in plan.scenarios.columns
    }


def _intervals(view: View, label: str) -> dict[str, Any]:
    rows, sizes = view.weights.rows, np.diff(view.weights.bounds)
    found, ends, truth = view.intervals[label], view.ends[label][rows], view.truth.repeat(sizes)
    failed = ends.state == FAILED
    return {
        "scenario": view.weights.scenarios.repeat(sizes),
        "truth": truth if view.origin is None else view.origin,
        "lower": at_coordinate(found.lower, view.coordinate)[rows],
        "upper": at_coordinate(found.upper, view.coordinate)[rows],
        "covered": ends.covers(truth),
        "length": np.where(failed, np.nan, ends.length),
        "empty": ends.state == EMPTY,
        "failed": failed,
    }
