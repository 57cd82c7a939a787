"""The result of a comparison, as tables."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ..limits import MAX_TABLE_ROWS
from .evaluate import describe_row
from .jobs import Runner, run_here
from .measures import EMPTY, FAILED, MEASURES, at_coordinate, measure, paired
from .outcome import Outcome, View
from .plan import Plan

SIGNIFICANCE = 0.01  # one-sided, for calling a simulated coverage below its level
_SUMMARY = ["coverage", "coverage_se", "miss_low", "miss_high", "length", "length_se", *MEASURES[4:]]

_Part = dict[str, Any]


class Comparison:
    """Each table starts with `method`, the scenario's parameters, `target`, `side` and `level`."""

    def __init__(self, plan: Plan, runner: Runner = run_here) -> None:
        self.plan, self.outcome = plan, Outcome(plan, runner)
        keys: list[_Part] = []
        measured = []
        for view in self.outcome.views():
            query = self.plan.queries[view.query]
            for method, ends in view.ends.items():
                keys.append(_key(view, method))
                measured.append(measure(ends, view.truth, view.weights, query, self.plan.replicates))
        values, errors, failed_rows = map(np.concatenate, zip(*measured, strict=True))
        numbers = _joined(keys)
        figures = dict(zip(MEASURES, values.T, strict=True))
        errors_of = dict(zip(MEASURES, errors.T, strict=True))
        figures |= {f"{name}_se": errors_of[name] for name in ("coverage", "length")}
        self._errors, self._failed_rows = numbers | errors_of, numbers | {"row": failed_rows}
        self.summary = self._frame(numbers | {name: figures[name] for name in _SUMMARY})
        """A row for each scenario, target, level and method."""

    @cached_property
    def standard_errors(self) -> pd.DataFrame:
        """The Monte Carlo standard error of every figure in `summary`, row for row."""
        return self._frame(self._errors)

    @cached_property
    def below_level(self) -> "pd.Series[bool]":
        """For each row of `summary`, whether its coverage is significantly below its level."""
        return below_level(self.summary, self.plan.replicates)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """`method` less `versus`, on the same draws. Lengths are over the replicates that neither failed."""
        outcome, everyone = self.outcome, range(len(self.plan.methods))
        parts = [part for view in outcome.table_views() for part in self._pairs(view, skip=[])]
        for scenario in range(len(self.plan.scenarios) if outcome.untabled and len(everyone) > 1 else 0):
            for view in outcome.replicate_views(scenario, everyone):
                parts += self._pairs(view, skip=outcome.tabled)
        return self._frame(_joined(parts, "versus", "coverage", "coverage_se", "length", "length_se"))

    @cached_property
    def failures(self) -> pd.DataFrame:
        """For each row of `summary` with a failure: the first failing `input`, and its `error`."""
        rows = self._failed_rows["row"] >= 0
        part = {name: column[rows] for name, column in self._failed_rows.items()}
        places = list(
            zip(
                *(part[name].tolist() for name in ("method", "query", "scenario")),
                part.pop("row"),
                strict=True,
            )
        )
        part["input"] = [describe_row(self.outcome.input_of(m, s, row), 0) for m, _, s, row in places]
        part["error"] = [self.outcome.intervals(m, q, s).errors[row] for m, q, s, row in places]
        return self._frame(part)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """The `mean`, `min` and `max` of each named figure that a method reports beside its intervals."""
        parts = []
        for view in self.outcome.views() if self.outcome.has_diagnostics else ():
            starts = view.weights.bounds[:-1]
            for method, intervals in view.intervals.items() if view.coordinate == 0 else ():
                for name, by_row in intervals.diagnostics.items():
                    values = by_row[view.weights.rows]
                    weight = np.where(np.isnan(values), 0, view.weights.values)
                    with np.errstate(all="ignore"):
                        total = np.add.reduceat(np.where(weight > 0, weight * values, 0), starts)
                        figures = {"mean": total / np.add.reduceat(weight, starts)}
                    figures |= {
                        "min": np.fmin.reduceat(values, starts),
                        "max": np.fmax.reduceat(values, starts),
                    }
                    parts.append(_key(view._replace(coordinates={}), method) | {"diagnostic": name} | figures)
        return self._frame(_joined(parts, "diagnostic", "mean", "min", "max"))

    @cached_property
    def draws(self) -> pd.DataFrame:
        """A row for each replicate and method, drawn again from the seed."""
        return self.draws_in(range(len(self.plan.scenarios)))

    def draws_in(self, scenarios: Iterable[int]) -> pd.DataFrame:
        """`draws` for the scenarios with these numbers, in the order of `summary`."""
        scenarios = list(scenarios)
        size = len(self.summary) // len(self.plan.scenarios) * len(scenarios) * (self.plan.replicates or 0)
        if size > MAX_TABLE_ROWS:
            raise ValueError(
                f"That is {size:,} draws; the limit is {MAX_TABLE_ROWS:,}. Take fewer replicates."
            )
        parts = []
        for scenario in scenarios:
            drawn = self.outcome.drawn(scenario)
            for view in self.outcome.replicate_views(scenario, range(len(self.plan.methods))):
                rows = view.weights.rows
                for method, ends in view.ends.items():
                    found, failed = view.intervals[method], ends.state == FAILED
                    own: _Part = {"scenario": np.full(len(rows), scenario), "replicate": rows, **drawn}
                    own |= {"truth": view.origin}
                    own |= {"lower": at_coordinate(found.lower, view.coordinate)}
                    own |= {"upper": at_coordinate(found.upper, view.coordinate), "covered": ends.covers(0)}
                    own |= {"length": np.where(failed, np.nan, ends.length), "empty": ends.state == EMPTY}
                    parts.append(_key(view, method) | own | {"failed": failed})
        return self._frame(_joined(parts))

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        return self.summary.to_html(max_rows=60, index=False)

    def _pairs(self, view: View, skip: list[int]) -> Iterable[_Part]:
        for one, other in combinations(view.ends, 2):
            if not (one in skip and other in skip):
                ends = view.ends[one], view.ends[other]
                values, errors = paired(*ends, view.truth, view.weights, self.plan.replicates)
                figures = {"coverage": values[:, 0], "coverage_se": errors[:, 0]}
                figures |= {"length": values[:, 1], "length_se": errors[:, 1]}
                yield _key(view, one) | {"versus": other} | figures

    def _frame(self, part: _Part) -> pd.DataFrame:
        """Put rows in order, and turn the numbers of methods, scenarios and queries into their values."""
        plan = self.plan
        sort_by = [name for name in ("versus", "method", "coordinate", "query", "scenario") if name in part]
        order = np.lexsort([part[name] for name in sort_by])
        rest = {name: np.asarray(column)[order] for name, column in part.items()}
        scenario, query, _ = (rest.pop(name) for name in ("scenario", "query", "coordinate"))
        labels = pd.array([method.label for method in plan.methods], dtype="str")
        columns: _Part = {name: labels[rest.pop(name)] for name in ("method", "versus") if name in rest}
        columns |= {name: plan.scenarios.columns[name][scenario] for name in plan.scenarios.shown}
        for name, kind in (("target", "str"), ("side", "str"), ("level", "float64")):
            columns[name] = pd.Series([getattr(one, name) for one in plan.queries], dtype=kind).array[query]
        return pd.DataFrame(columns | rest)


def below_level(
    summary: pd.DataFrame, replicates: int | None, significance: float = SIGNIFICANCE
) -> "pd.Series[bool]":
    """An exact binomial test of each simulated coverage; for exact sums, any shortfall beyond rounding."""
    coverage, level = summary["coverage"], summary["level"]
    if not replicates:
        return coverage < level - 1e-12
    too_many = {one: _too_many_misses(replicates, 1 - one, significance) for one in level.unique()}
    return (coverage < level) & (((1 - coverage) * replicates).round() >= level.map(too_many))


def _too_many_misses(replicates: int, rate: float, significance: float) -> int:
    """The binomial's upper quantile. SciPy has it, but importing that would add a tenth to a short run."""
    mean, reach = replicates * rate, 10 * (replicates * rate) ** 0.5 + 50
    misses = np.arange(max(0, int(mean - reach)), min(replicates, int(mean + reach)))
    logs = np.append(0, np.cumsum(np.log((replicates - misses) / (misses + 1) * rate / (1 - rate))))
    tails = np.cumsum(np.exp(logs - logs.max())[::-1])
    return int(misses[0] + np.count_nonzero(tails >= significance * tails[-1]))


def _key(view: View, method: int) -> _Part:
    numbers = {"method": method, "query": view.query, "coordinate": view.coordinate}
    return {"scenario": view.weights.scenarios} | numbers | view.coordinates


def _joined(parts: list[_Part], *expected: str) -> _Part:
    """Columns from parts that hold arrays and constants. With no parts, `expected` columns of no rows."""
    if not parts:
        return {name: np.arange(0) for name in ("scenario", "method", "query", "coordinate", *expected)}
    sizes = [len(part["scenario"]) for part in parts]
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        values = [part.get(name, np.nan) for part in parts]
        columns[name] = np.concatenate(values) if np.ndim(values[0]) else np.repeat(values, sizes)
    return columns
