"""Worst cases, calibrations and tunings of several methods, as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.names import display_names, note_by_name, with_names
from ..engine.plan import Methods, Plan, make_plan
from ..engine.scales import scale_names, scale_notes, with_scales
from ..messages import describe
from ..method import IntervalMethod, Query
from ..problem import Problem
from ..progress import track
from .box import Box
from .calibration import NoLevelIsEnough, calibrate_over
from .family import Family
from .length_bound import length_bound
from .tuning import NoValueIsEnough, boxes_of, tune_over
from .worst_case import WorstCase, boxes_for, worst_over

_CALIBRATED = ("calibrated", "nominal_level", "bound", "mean_coverage", "mean_length")
_TUNED = ("tuned", "value", "bound", "mean_coverage", "mean_length")


@dataclass(frozen=True)
class Survey:
    frame: pd.DataFrame
    title: str
    keys: list[str]  # the columns that set a contest apart from the others
    ranged: list[str]
    remarks: list[str]
    failures: list[str]

    def table(self) -> pd.DataFrame:
        self.frame.attrs |= {"remarks": self.remarks, "failures": self.failures}
        return self.frame


def worst_case_table(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    measure: str = "coverage",
    **parameters: Any,
) -> pd.DataFrame:
    """The rows of the `worst-case` command.

    Parameters
    ----------
    methods : list or dict, optional
        As for `compare`. By default, those of the problem's default methods that can be proved.
    problem, level, target, side, measure, **parameters
        As for `worst_case`. Levels and targets may be lists too.

    Returns
    -------
    DataFrame
        A row for each method and each combination of listed values: the worst point, `coverage` there,
        `bound`, whether the level is proved (`holds`), `mean_coverage` and `mean_length`. For a tail,
        `miss` and `miss_bound` stand in place of the coverages. `.attrs` has the command's `remarks` and
        `failures`.

    Examples
    --------
    >>> worst_case_table(["im", "mover"], m=0.8)[["method", "coverage", "holds"]].round(4)
      method  coverage  holds
    0     im    0.9290  False
    1  mover    0.9534   True
    """
    plan = make_plan(methods, problem=problem, level=level, target=target, side=side, exact=True)
    return survey_worst_cases(plan, parameters, measure).table()


def calibration_table(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    **parameters: Any,
) -> pd.DataFrame:
    """The rows of the `calibrate` command.

    Parameters
    ----------
    methods, problem, level, target, side, **parameters
        As for `worst_case_table`.

    Returns
    -------
    DataFrame
        A row for each method and each combination of listed values: the `calibrated` method's label, its
        `nominal_level`, `bound`, `mean_coverage` and `mean_length`, all NaN where no level is enough. Then
        `length_bound`, where there is one. `.attrs` has the command's `remarks` and `failures`.

    Examples
    --------
    >>> calibration_table(["im", "wald"], m=0.8)[["method", "nominal_level", "mean_length"]].round(4)
      method  nominal_level  mean_length
    0     im         0.9648      13.3024
    1   wald            NaN          NaN
    """
    plan = make_plan(methods, problem=problem, level=level, target=target, side=side, exact=True)
    return survey_calibrations(plan, parameters).table()


def survey_worst_cases(plan: Plan, values: Mapping[str, Any], measure: str = "coverage") -> Survey:
    boxes = boxes_for(plan, values)
    rows, notes = [], _Notes()
    for box, query, method in _contests(plan, boxes):
        worst = notes.taken_from(worst_over(method, query, [box], measure=measure))
        if measure == "coverage":
            figures = {"coverage": worst.coverage, "bound": worst.bound, "holds": worst.reaches(query.level)}
            figures |= {"mean_coverage": worst.mean_coverage}
        else:
            figures = {"miss": worst.miss, "miss_bound": worst.miss_bound}
            figures |= {"holds": worst.reaches(1 - query.tail)}
        keys = _keys(box, query) | ({} if measure == "coverage" else {"measure": measure})
        rows.append(
            {"method": method.label} | worst.point | keys | figures | {"mean_length": worst.mean_length}
        )
    return _survey(plan.names, rows, boxes[0], list(keys), notes)


def survey_calibrations(plan: Plan, values: Mapping[str, Any]) -> Survey:
    boxes = boxes_for(plan, values)
    rows, notes = [], _Notes()
    for box, query, method in _contests(plan, boxes):
        figures: tuple[Any, ...] = (np.nan,) * len(_CALIBRATED)
        try:
            tuned, worst = calibrate_over(method, query, [box])
        except NoLevelIsEnough as error:
            notes.remarks.append(str(error))
            notes.taken_from(error.worst)
        else:
            notes.taken_from(worst)
            nominal = getattr(tuned, "nominal_level")  # noqa: B009
            figures = tuned.label, nominal, worst.bound, worst.mean_coverage, worst.mean_length
        rows.append(
            {"method": method.label} | _keys(box, query) | dict(zip(_CALIBRATED, figures, strict=True))
        )
    try:
        bounds = [_length_bound(box, query) for box, query in product(boxes, plan.queries)]
    except ValueError as error:
        notes.remarks.append(str(error))
    else:
        for row, bound in zip(rows, np.repeat(bounds, len(plan.methods)), strict=True):
            row["length_bound"] = bound
    return _survey(plan.names, rows, boxes[0], list(_keys(box, query)), notes)


def survey_tunings(
    methods: Mapping[str, str],
    options: Mapping[str, Any],
    problem: Problem,
    queries: Sequence[Query],
    values: Mapping[str, Any],
) -> Survey:
    """The `methods` are texts, by display name. No label names a whole family, so rows keep those texts."""
    names = display_names(methods, list(methods.values()))
    families = {text: Family(text, problem.name, options) for text in methods.values()}
    boxes, *_ = (boxes_of(family, problem, values) for family in families.values())
    rows, remarks, notes = [], [], _Notes()
    for box, query, (text, family) in track(list(product(boxes, queries, families.items())), "methods"):
        figures: tuple[Any, ...] = (np.nan,) * len(_TUNED)
        shown = {family.name: names.get(text, family.name)}
        try:
            tuned, value, worst, search, cautions = tune_over(family, query, [box])
        except NoValueIsEnough as error:
            remarks.append(note_by_name(str(error), shown))
            notes.taken_from(error.worst)
        else:
            remarks.append(note_by_name(" ".join([search, *cautions]), shown))
            notes.taken_from(worst)
            figures = tuned.label, value, worst.bound, worst.mean_coverage, worst.mean_length
        row = {"method": text, **_keys(box, query), "option": family.option}
        rows.append(row | dict(zip(_TUNED, figures, strict=True)))
    keys = list(_keys(box, query))
    named = [row | {"method": names.get(row["method"], row["method"])} for row in rows]
    notes.remarks += _by_row(remarks, named, ["method", *keys])
    return _survey(names, rows, boxes[0], keys, notes)


def _by_row(remarks: list[str], rows: list[dict[str, Any]], keys: list[str]) -> list[str]:
    """Each with what sets its row apart; or once, if they all agree."""
    if len(set(remarks)) == 1:
        return remarks[:1]
    varying = [key for key in keys if len({row[key] for row in rows}) > 1]
    places = [describe({key: row[key] for key in varying}) for row in rows]
    return [f"For {place}: {remark}" for place, remark in zip(places, remarks, strict=True)]


class _Notes:
    """What worst cases have to say beside their figures. They are not kept, since each holds its table."""

    def __init__(self) -> None:
        self.remarks: list[str] = []
        self.failures: dict[str, str] = {}

    def taken_from(self, worst: WorstCase) -> WorstCase:
        if worst.remark and worst.remark not in self.remarks:
            self.remarks.append(worst.remark)
        if worst.failure:
            self.failures[worst.method] = worst.failure
        return worst


def _length_bound(box: Box, query: Query) -> float:
    asked = {"problem": box.problem, "level": query.level, "target": query.target, "side": query.side}
    values: dict[str, Any] = box.fixed | box.ranges | asked
    return length_bound(**values)


def _contests(plan: Plan, boxes: list[Box]) -> Iterator[tuple[Box, Query, IntervalMethod]]:
    return iter(track(list(product(boxes, plan.queries, plan.methods)), "methods"))


def _keys(box: Box, query: Query) -> dict[str, Any]:
    fixed = {name: value for name, value in box.fixed.items() if name in box.shown and name not in box.ranges}
    return fixed | {"target": query.target, "side": query.side, "level": query.level}


def _survey(
    names: Mapping[str, str], rows: list[dict[str, Any]], box: Box, keys: list[str], notes: _Notes
) -> Survey:
    title = f"{box.problem.name}, over {describe(box.ranges) or 'points'}"
    failures = [note_by_name(text, names) for text in notes.failures.values()]
    frame = with_names(pd.DataFrame(rows), names)
    scales = scale_names(box.problem, frame["target"])
    frame = with_scales(frame, scales)
    frame.attrs = {"keys": keys, "ranges": {name: [span.low, span.high] for name, span in box.ranges.items()}}
    remarks = [*scale_notes(scales, rows[0]["side"]), *(note_by_name(text, names) for text in notes.remarks)]
    return Survey(frame, title, keys, list(box.ranges), remarks, failures)
