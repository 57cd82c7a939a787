"""Several methods on users' own observations, as one table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.evaluate import evaluate, failure_text
from ..engine.names import with_names
from ..engine.plan import Plan
from ..messages import describe
from ..method import Data, IntervalMethod, Intervals, Query, Refusal
from ..progress import track
from .notes import contradiction_text, flaw_text, flaws, row_notes
from .rows import Observations, beside


@dataclass(frozen=True)
class Answers:
    frame: pd.DataFrame  # a row for each observation, query and method, indexed by observation
    keys: list[str]  # the columns that say which observation and query a row is about
    title: str
    remarks: list[str]
    failures: list[str]


def answer(plan: Plan, observations: Observations) -> Answers:
    problem, queries = plan.problem, plan.queries
    data, shape = observations.observe(problem)
    solve = evaluate_each if shape and observations.rows is not None else evaluate
    data_notes = row_notes(problem, observations, data)
    parts, failures = [], observations.failures()
    remarks = [text for text in (plan.caveat, contradiction_text(data_notes, data)) if text]
    for query, method in track(list(product(queries, plan.methods)), "methods"):
        ends = solve(method, data, query)
        notes = dict(data_notes)
        for what, found in flaws(problem, data, query, ends).items():
            rows = np.unique(np.nonzero(found)[0]).tolist()
            notes |= {row: f"{notes.get(row, '')} The interval {what}.".lstrip() for row in rows}
            remarks += [flaw_text(method.label, what, len(rows), data)] * bool(rows)
        parts.append(_part(observations, method, query, ends, notes))
        failures += [failure_text(method, data, ends)] if ends.errors else []
    results = pd.concat(parts).sort_index(kind="stable")
    asked = {name: {getattr(query, name) for query in queries} for name in ("target", "side", "level")}
    varying = [name for name in asked if len(asked[name]) > 1] + ["point"] * ("point" in results)
    needed = [name for name in ("empty", "error") if results[name].astype(bool).any()]
    order = dict.fromkeys([*varying, "method", "lower", "upper", *needed, "side", "level", "note"])
    inputs = observations.inputs(data, shape)
    frame = beside(inputs, with_names(results[list(order)], plan.names), yielding=("side", "level", "note"))
    fixed = {name: getattr(queries[0], name) for name in asked if name not in varying}
    keys = list(frame.columns[: inputs.shape[1] + len(varying)])
    return Answers(frame, keys, f"{problem.name}, {describe(fixed)}", list(dict.fromkeys(remarks)), failures)


def evaluate_each(method: IntervalMethod, data: Data, query: Query) -> Intervals:
    """As `evaluate`, but a refusal fails only the rows that cause it."""
    try:
        return evaluate(method, data, query)
    except Refusal as refusal:
        if len(data) == 1 or refusal.together:
            nothing = np.full(len(data), np.nan)
            return Intervals(nothing, nothing, errors=str(refusal))
    half = len(data) // 2
    later = replace(query, first_row=query.first_row + half)
    return Intervals.concatenate(
        [evaluate_each(method, data[:half], query), evaluate_each(method, data[half:], later)]
    )


def _part(
    observations: Observations,
    method: IntervalMethod,
    query: Query,
    ends: Intervals,
    notes: Mapping[int, str],
) -> pd.DataFrame:
    """One method's answers to one query, indexed by observation."""
    size, points = len(ends.lower), int(np.prod(ends.lower.shape[1:]))
    rows = np.arange(size + len(observations.gaps))
    columns: dict[str, Any] = {name: getattr(query, name) for name in ("target", "side", "level")}
    columns |= {"point": np.tile(np.arange(points), len(rows))} if ends.lower.ndim > 1 else {}
    columns |= {
        "method": method.label,
        "lower": observations.spread(ends.lower, np.nan).ravel(),
        "upper": observations.spread(ends.upper, np.nan).ravel(),
        "empty": observations.spread(ends.empty, False).ravel(),
        "error": observations.errors(ends.errors, size).repeat(points),
        "note": observations.messages(notes, size).repeat(points),
    }
    return pd.DataFrame(columns, index=rows.repeat(points))
