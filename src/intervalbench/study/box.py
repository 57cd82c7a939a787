"""A study's box: what it leaves to the scenarios, and its proofs, which a folder keeps."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.names import with_names
from ..engine.plan import Plan, require_tabled
from ..engine.scales import with_scales
from ..method import IntervalMethod, Query
from ..problem import Problem
from ..proof.box import make_boxes, ranges_in
from ..proof.search import proof_blocks
from ..proof.tables import survey_worst_cases
from ..proof.worst_case import proof_gap

_FIRST_POINTS, _OTHER_POINTS = 11, 3  # along each range, in a study that gives no scenarios


def whole_box(problem: Problem, box: Mapping[str, Any], scenarios: Mapping[str, Any]) -> dict[str, Any]:
    """As plain values. What it leaves out has the scenarios' values, or else its default range.

    A box that names none of the parameters with a default range means those ranges.
    """
    default = getattr(problem, "default_box", {})
    values = {**default, **scenarios, **(box if box.keys() & default.keys() else {**default, **box})}
    ranges = ranges_in(problem, values)
    return {
        name: str(ranges[name]) if name in ranges else np.array(value).tolist()
        for name, value in values.items()
    }


def grid_over(problem: Problem, box: Mapping[str, Any]) -> dict[str, Any]:
    """Scenarios that span a box."""
    grids: dict[str, Any] = {}
    for name, span in ranges_in(problem, box).items():
        grids[name] = np.linspace(span.low, span.high, _OTHER_POINTS if grids else _FIRST_POINTS)
    return {**box, **grids}


def check_box(plan: Plan, box: Mapping[str, Any]) -> None:
    """Refuse a box that cannot be proved, before any work."""
    problem = require_tabled(
        plan.problem, min(plan.methods, key=lambda one: one.randomized), "proved worst case"
    )
    boxes = make_boxes(problem, box)
    if not boxes[0].ranges:
        raise ValueError('Nothing ranges. A list is only its own points: write a range as "0:10".')
    while boxes:  # each holds its blocks, so it is let go
        one = boxes.pop()
        for query in plan.queries:
            proof_blocks(one, query.target, proof_gap(query.level))


def worst_cases(
    plan: Plan, box: Mapping[str, Any], kept: Callable[[str, object, Callable[[], str]], str]
) -> pd.DataFrame:
    """The table of `worst-case`. Each method's rows for each query are `kept` by their label and question."""
    parts = []
    for query, method in product(plan.queries, plan.methods):
        if not method.randomized:
            asked = query.problem, query.target, query.side, float(query.level), sorted(box.items())
            parts.append(json.loads(kept(method.label, asked, partial(_proved, plan, method, query, box))))
    rows = [row for rows in zip(*(part["rows"] for part in parts), strict=True) for row in rows]
    table = with_scales(with_names(pd.DataFrame(rows), plan.names), plan.length_scales)
    left_out = [
        f"{plan.names.get(label, label)} is randomized, so it has no proof." for label in plan.randomized
    ]
    table.attrs = parts[0]["attrs"] | {
        name: list(dict.fromkeys(text for part in parts for text in part["attrs"][name]))
        for name in ("remarks", "failures")
    }
    table.attrs["remarks"] += left_out
    return table


def _proved(plan: Plan, method: IntervalMethod, query: Query, box: Mapping[str, Any]) -> str:
    """As JSON, which keeps every digit. Display names are left out, since a later run may change them."""
    table = survey_worst_cases(replace(plan, methods=(method,), queries=(query,), names={}), box).table()
    return json.dumps({"rows": table.to_dict("records"), "attrs": table.attrs})
