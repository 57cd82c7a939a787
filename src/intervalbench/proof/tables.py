"""Worst cases and calibrations of several methods, as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.plan import Plan, require_tabled
from ..messages import describe
from ..method import IntervalMethod, Query
from ..progress import track
from .box import Box, make_boxes
from .calibration import NoLevelIsEnough, calibrate_over
from .length_bound import length_bound
from .worst_case import WorstCase, proof_gap, worst_over


@dataclass(frozen=True)
class Survey:
    frame: pd.DataFrame
    title: str
    keys: list[str]  # the columns that set a contest apart from the others
    ranged: list[str]
    remarks: list[str]
    failures: list[str]


def survey_worst_cases(plan: Plan, values: Mapping[str, Any]) -> Survey:
    boxes = _boxes(plan, values)
    rows, cases = [], []
    for box, query, method in _contests(plan, boxes):
        cases.append(worst := worst_over(method, query, [box]))
        figures = {"coverage": worst.coverage, "bound": worst.bound}
        figures |= {"holds": worst.bound >= query.level - proof_gap(query.level)}
        figures |= {"mean_coverage": worst.mean_coverage, "mean_length": worst.mean_length}
        rows.append({"method": method.label} | worst.point | _keys(box, query) | figures)
    return _survey(rows, boxes[0], cases, [])


def survey_calibrations(plan: Plan, values: Mapping[str, Any]) -> Survey:
    boxes = _boxes(plan, values)
    rows, cases, remarks = [], [], []
    for box, query, method in _contests(plan, boxes):
        row = {"method": method.label} | _keys(box, query)
        try:
            tuned, worst = calibrate_over(method, query, [box])
        except NoLevelIsEnough as error:
            remarks.append(str(error))
            cases.append(error.worst)
        else:
            cases.append(worst)
            row |= {
                "calibrated": tuned.label,
                "nominal_level": getattr(tuned, "nominal_level"),  # noqa: B009
                "bound": worst.bound,
            }
            row |= {"mean_coverage": worst.mean_coverage, "mean_length": worst.mean_length}
        rows.append(row | {name: row.get(name, float("nan")) for name in _CALIBRATED})
    survey = _survey(rows, boxes[0], cases, remarks)
    try:
        bounds = [_length_bound(box, query) for box, query in product(boxes, plan.queries)]
        survey.frame["length_bound"] = np.repeat(bounds, len(plan.methods))
    except ValueError as error:
        remarks.append(str(error))
    return survey


_CALIBRATED = ("calibrated", "nominal_level", "bound", "mean_coverage", "mean_length")


def _length_bound(box: Box, query: Query) -> float:
    if query.side != "two-sided":
        raise ValueError("A length bound is given for two-sided intervals only.")
    return length_bound(problem=box.problem, level=query.level, target=query.target, **box.fixed | box.ranges)


def _boxes(plan: Plan, values: Mapping[str, Any]) -> list[Box]:
    return make_boxes(require_tabled(plan.problem, plan.methods[0], "proved worst case"), values)


def _contests(plan: Plan, boxes: list[Box]) -> Iterator[tuple[Box, Query, IntervalMethod]]:
    return iter(track(list(product(boxes, plan.queries, plan.methods)), "methods"))


def _keys(box: Box, query: Query) -> dict[str, Any]:
    fixed = {name: value for name, value in box.fixed.items() if name in box.shown and name not in box.ranges}
    return fixed | {"target": query.target, "side": query.side, "level": query.level}


def _survey(rows: list[dict[str, Any]], box: Box, cases: list[WorstCase], remarks: list[str]) -> Survey:
    failures = {case.method: case.failure for case in cases if case.failure}
    title = f"{box.problem.name}, over {describe(box.ranges) or 'points'}"
    keys = list(_keys(box, Query()))
    return Survey(pd.DataFrame(rows), title, keys, list(box.ranges), remarks, list(failures.values()))
