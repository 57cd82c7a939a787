"""A study's box: what it leaves to the scenarios, and its proofs, which a folder keeps."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, product, repeat
from typing import Any

import numpy as np
import pandas as pd

from ..engine.jobs import Evaluator, Job
from ..engine.names import note_by_name, with_names
from ..engine.plan import Plan, require_tabled, require_truth
from ..engine.scales import LENGTH_SCALE, with_scales
from ..engine.scenarios import Scenarios, make_scenarios
from ..method import Data, IntervalMethod, Intervals, Query
from ..problem import Problem
from ..proof.box import make_boxes, ranges_in
from ..proof.search import proof_blocks
from ..proof.tables import survey_worst_cases
from ..proof.worst_case import boxes_for, proof_gap

_FIRST_POINTS, _OTHER_POINTS = 11, 5  # along each range, in a study that gives no scenarios
_Prove = Callable[[], str]


def whole_box(problem: Problem, box: Mapping[str, Any], scenarios: Mapping[str, Any]) -> dict[str, Any]:
    """As plain values. What it leaves out has the scenarios' values, or else its default range.

    A box that names none of the parameters with a default range means those ranges.
    """
    default = getattr(problem, "default_box", {})
    for name in default:
        if isinstance(pair := box.get(name), list) and len(pair) == 2:
            low, high = pair
            raise ValueError(
                f'{name} = {pair} could be a range or two points. Write "{low}:{high}" or "{low},{high}".'
            )
    values = {**default, **scenarios, **(box if box.keys() & default.keys() else {**default, **box})}
    ranges = ranges_in(problem, values)
    plain = {name: np.array(value).tolist() for name, value in values.items() if name not in ranges}
    for name in default:
        if np.shape(plain.get(name, ())) == (2,):
            plain[name] = ",".join(map(str, plain[name]))
    return {name: str(ranges[name]) if name in ranges else plain[name] for name in values}


def scenarios_over(plan: Plan, box: Mapping[str, Any]) -> Scenarios:
    """A grid that spans a box. It stays off the edges if a target has no value there, as 0/0 has none."""
    ranges = ranges_in(plan.problem, box)

    def grid(inner: slice) -> Scenarios:
        counts = chain([_FIRST_POINTS], repeat(_OTHER_POINTS))
        axes = {
            name: np.linspace(span.low, span.high, count)[inner]
            for (name, span), count in zip(ranges.items(), counts, strict=False)
        }
        return make_scenarios(plan.problem, {**box, **axes})

    scenarios = grid(slice(None))
    try:
        for query in plan.queries:
            require_truth(plan.problem, scenarios, query.target)
    except ValueError:
        return grid(slice(1, -1))
    return scenarios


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
    plan: Plan, box: Mapping[str, Any], evaluator: Evaluator, kept: Callable[[str, object, _Prove], str]
) -> pd.DataFrame:
    """The table of `worst-case`. Each method's rows for each query are `kept` by their label and question."""
    parts = []
    for query, label in product(plan.queries, plan.labels):
        if label not in plan.randomized:
            asked = query.problem, query.target, query.side, float(query.level), sorted(box.items())
            prove = partial(_proved, plan, _Stored(label, evaluator), query, box)
            parts.append(json.loads(kept(label, asked, prove)))
    rows = [row for rows in zip(*(part["rows"] for part in parts), strict=True) for row in rows]
    table = with_scales(with_names(pd.DataFrame(rows), plan.names), plan.length_scales)
    table.attrs = parts[0]["attrs"] | {
        name: list(
            dict.fromkeys(note_by_name(text, plan.names) for part in parts for text in part["attrs"][name])
        )
        for name in ("remarks", "failures")
    }
    table.attrs["remarks"] += [
        f"{plan.names.get(label, label)} is randomized, so it has no proof." for label in plan.randomized
    ]
    return table


class _Stored(IntervalMethod):
    """A method as the study has it, so that a proof's intervals are shared, resumed and checked again too."""

    def __init__(self, label: str, evaluator: Evaluator) -> None:
        self._label, self.evaluator = label, evaluator

    @property
    def label(self) -> str:
        return self._label

    def interval(self, data: Data, query: Query) -> Intervals:
        return self.evaluator([Job(self.label, query, data)])[0]


def _proved(plan: Plan, method: _Stored, query: Query, box: Mapping[str, Any]) -> str:
    """As JSON, which keeps every digit. Display names are left out, since a later run may change them."""
    plan = replace(plan, methods=(method,), queries=(query,), names={})
    # Computed first: inside the proof, an error that should stop the run would count as the method's miss.
    for one in boxes_for(plan, box):
        method.interval(one.outcomes(), query)
    table = survey_worst_cases(plan, box).table()
    columns = [name for name in table if name != LENGTH_SCALE]
    return json.dumps({"rows": table[columns].to_dict("records"), "attrs": table.attrs})
