"""From views to a result's tables. Each starts with the key columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from .evaluate import FAILED, describe_row
from .measures import (
    MEASURES,
    Figures,
    RunningMedian,
    Sums,
    figures_of,
    medians_of,
    paired_figures,
    paired_sums,
    sums_of,
)
from .names import with_names
from .plan import Plan
from .scales import on_length_scale, with_scales
from .views import View, Views

WALKED = ("summary", "differences", "failures", "diagnostics")  # one walk through the views can make them all
SUMMARY = ("coverage", "coverage_se", "miss_low", "miss_high", "length", "length_se", *MEASURES[4:])
_NUMBERS = ("scenario", "query", "coordinate", "method", "versus")  # rows are in this order

_Part = dict[str, Any]  # some rows: an array or a constant for each column


def tabulate(views: Views, names: Iterable[str]) -> dict[str, pd.DataFrame]:
    """These of `WALKED`. The standard errors come with the summary."""
    plan = views.plan
    makers = {
        "summary": _Summary,
        "differences": _Differences,
        "failures": _Failures,
        "diagnostics": _Diagnostics,
    }
    tables = {name: makers[name](plan) for name in names}
    for view in views.walk(paired="differences" in tables):
        for table in tables.values():
            table.parts += table.parts_of(view)
    return {name: frame for table in tables.values() for name, frame in table.frames().items()}


class Rows:
    """Gathers parts from views. Those of one row, from the strips of a large scenario, are then merged."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.parts: list[_Part] = []

    def parts_of(self, view: View) -> Iterator[_Part]:
        raise NotImplementedError

    def frames(self) -> dict[str, pd.DataFrame]:
        raise NotImplementedError

    def key(self, view: View, label: str) -> _Part:
        numbers = {
            "method": self.plan.labels.index(label),
            "query": view.query,
            "coordinate": view.coordinate,
        }
        return {"scenario": view.weights.scenarios} | numbers | (view.coordinates or {})

    def joined(self, *expected: str) -> _Part:
        """The parts as columns, in order. With no parts, `expected` columns of no rows."""
        if not self.parts:
            return {name: np.arange(0) for name in (*_NUMBERS[:4], *expected)}
        sizes = [len(part["scenario"]) for part in self.parts]
        columns = {}
        for name in dict.fromkeys(name for part in self.parts for name in part):
            values = [part.get(name, np.nan) for part in self.parts]
            columns[name] = np.concatenate(values) if np.ndim(values[0]) else np.repeat(values, sizes)
        order = np.lexsort([columns[name] for name in reversed(_NUMBERS) if name in columns])
        return {name: column[order] for name, column in columns.items()}

    def merged(self, added: Iterable[str], *expected: str) -> tuple[_Part, _Part]:
        """A row for each key: its columns from the latest part, and the sums of those in `added`."""
        columns = self.joined(*expected, *added)
        starts = np.ones(len(columns["scenario"]), dtype=bool)
        starts[1:] = np.any([np.diff(columns[name]) for name in _NUMBERS if name in columns], axis=0)
        with np.errstate(invalid="ignore"):
            sums = {name: np.add.reduceat(columns.pop(name), np.flatnonzero(starts)) for name in added}
        return {name: column[np.roll(starts, -1)] for name, column in columns.items()}, sums

    def values_and_errors(self, figures: Figures) -> _Part:
        columns: _Part = {}
        for name, (value, error) in figures.items():
            columns |= {name: value, f"{name}_se": error if self.plan.replicates else np.zeros(len(value))}
        return columns

    def frame(self, part: Mapping[str, Any]) -> pd.DataFrame:
        """With the numbers of methods, scenarios and queries turned into their values."""
        plan, rest = self.plan, dict(part)
        scenario, query, _ = (rest.pop(name) for name in _NUMBERS[:3])
        labels = pd.array(plan.labels, dtype="str")
        columns: _Part = {name: labels[rest.pop(name)] for name in ("method", "versus") if name in rest}
        columns |= {name: plan.scenarios.columns[name][scenario] for name in plan.scenarios.shown}
        for name, kind in (("target", "str"), ("side", "str"), ("level", "float64")):
            columns[name] = pd.Series([getattr(one, name) for one in plan.queries], dtype=kind).array[query]
        return with_scales(with_names(pd.DataFrame(columns | rest), plan.names), plan.length_scales)


class _Summary(Rows):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._medians: dict[tuple[int, int, str], RunningMedian] = defaultdict(RunningMedian)

    def parts_of(self, view: View) -> Iterator[_Part]:
        query, scaled_truth = self.plan.queries[view.query], view.truth
        if view.origin is None:  # or else the ends are measured from the truth, on each scale
            scaled_truth = on_length_scale(self.plan.problem, query.target, view.truth)
        for label in view.intervals:
            ends, weights = view.ends[label], view.weights
            sums = sums_of(ends, view.truth, scaled_truth, weights, query)
            if view.whole:
                median, error = medians_of(ends, weights, sums.kept)
            else:
                median, error = np.zeros((2, len(weights.scenarios)))
                for place, scenario in enumerate(weights.scenarios):
                    own = slice(*weights.bounds[place : place + 2])
                    running = self._medians[scenario, view.query, label]
                    median[place] = running.add(ends[weights.rows[own]], weights.values[own])
            yield self.key(view, label) | sums._asdict() | {"median": median, "median_error": error}

    def frames(self) -> dict[str, pd.DataFrame]:
        keys, sums = self.merged(Sums._fields)
        median = {"median_length": (keys.pop("median"), keys.pop("median_error"))}
        columns = self.values_and_errors(figures_of(Sums(**sums)) | median)
        return {
            "summary": self.frame(keys | {name: columns[name] for name in SUMMARY}),
            "standard_errors": self.frame(keys | {name: columns[f"{name}_se"] for name in MEASURES}),
        }


class _Differences(Rows):
    def parts_of(self, view: View) -> Iterator[_Part]:
        labels = self.plan.labels
        for one, other in combinations([label for label in labels if label in view.ends], 2):
            if one in view.intervals or other in view.intervals:  # or else they have met in a table
                sums = paired_sums(view.ends[one], view.ends[other], view.truth, view.weights)
                yield self.key(view, one) | {"versus": labels.index(other)} | sums

    def frames(self) -> dict[str, pd.DataFrame]:
        added = [name + sum_ for name in ("coverage", "length") for sum_ in ("", "_weight", "_squares")]
        keys, sums = self.merged(added, "versus")
        return {"differences": self.frame(keys | self.values_and_errors(paired_figures(sums)))}


class _Failures(Rows):
    def parts_of(self, view: View) -> Iterator[_Part]:
        weights = view.weights
        for label, intervals in view.intervals.items():
            if not intervals.errors:
                continue
            failed = np.flatnonzero(view.ends[label].state[weights.rows] == FAILED)
            places, firsts = np.unique(
                np.searchsorted(weights.bounds, failed, "right") - 1, return_index=True
            )
            rows = weights.rows[failed[firsts]].tolist()
            texts = {
                "input": np.array(
                    [describe_row(view.inputs[row : row + 1], 0) for row in rows], dtype=object
                ),
                "error": np.array([intervals.errors[row] for row in rows], dtype=object),
            }
            yield self.key(view, label) | {"scenario": weights.scenarios[places]} | texts

    def frames(self) -> dict[str, pd.DataFrame]:
        self.parts.reverse()  # so that the earliest is kept
        return {"failures": self.frame(self.merged([], "input", "error")[0])}


class _Diagnostics(Rows):
    def parts_of(self, view: View) -> Iterator[_Part]:
        starts = view.weights.bounds[:-1]
        for label, intervals in view.intervals.items() if view.coordinate == 0 else ():
            for name, by_row in intervals.diagnostics.items():
                values = by_row[view.weights.rows]
                weight = np.where(np.isnan(values), 0, view.weights.values)
                with np.errstate(all="ignore"):
                    total = np.add.reduceat(np.where(weight > 0, weight * values, 0), starts)
                figures = {"total": total, "weight": np.add.reduceat(weight, starts)}
                figures |= {"min": np.fmin.reduceat(values, starts), "max": np.fmax.reduceat(values, starts)}
                yield self.key(view._replace(coordinates=None), label) | {"diagnostic": name} | figures

    def frames(self) -> dict[str, pd.DataFrame]:
        rules = {"total": "sum", "weight": "sum", "min": "min", "max": "max"}
        keys = [*_NUMBERS[:4], "diagnostic"]
        table = (
            pd.DataFrame(self.joined("diagnostic", *rules)).groupby(keys, sort=False).agg(rules).reset_index()
        )
        table["mean"] = table["total"] / table["weight"]
        return {
            "diagnostics": self.frame(
                {name: table[name].to_numpy() for name in (*keys, "mean", "min", "max")}
            )
        }
