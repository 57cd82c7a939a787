"""Several methods on users' own observations, as one table."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.evaluate import evaluate, failure_text
from ..engine.plan import Plan
from ..messages import describe, number_text
from ..method import Data, Intervals
from ..progress import track
from .columns import Observations


@dataclass(frozen=True)
class Answers:
    frame: pd.DataFrame  # a row for each observation, query and method
    keys: list[str]  # the columns that say which observation and query a row is about
    title: str
    remarks: list[str]
    failures: list[str]


def answer(plan: Plan, observations: Observations) -> Answers:
    problem, queries = plan.problem, plan.queries
    data, shape = problem.observe(observations.values)
    parts, remarks, failures = [], [], []
    for query, method in track(list(product(queries, plan.methods)), "methods"):
        ends = evaluate(method, data, query)
        width = ends.lower.size // len(data)
        part: dict[str, Any] = {"observation": np.repeat(np.arange(len(data)), width)}
        part |= {name: getattr(query, name) for name in ("target", "level") if _varies(plan, name)}
        part |= {"point": np.tile(np.arange(width), len(data))} if ends.lower.ndim > 1 else {}
        part |= {"method": method.label, "lower": ends.lower.ravel(), "upper": ends.upper.ravel()}
        part |= {"empty": ends.empty.ravel()}
        if ends.errors:
            part["error"] = np.repeat([ends.errors.get(row, "") for row in range(len(data))], width)
            failures.append(failure_text(method, data, ends))
        parts.append(pd.DataFrame(part))
        remarks += _remarks(method.label, ends)
    frame = pd.concat(parts).sort_values("observation", kind="stable", ignore_index=True)
    frame = frame if frame["empty"].any() else frame.drop(columns="empty")
    frame = frame[
        sorted(frame.columns, key=lambda name: name in ("method", "lower", "upper", "empty", "error"))
    ]
    inputs = _inputs(observations, data, shape).iloc[frame.pop("observation")].reset_index(drop=True)
    inputs.columns = pd.Index(_unlike(list(inputs.columns), set(frame.columns)))
    asked = {
        name: getattr(queries[0], name) for name in ("target", "side", "level") if not _varies(plan, name)
    }
    title = f"{problem.name}, {describe(asked)}"
    keys = [*inputs.columns, *(name for name in ("target", "level", "point") if name in frame)]
    return Answers(pd.concat([inputs, frame], axis=1), keys, title, list(dict.fromkeys(remarks)), failures)


def _varies(plan: Plan, name: str) -> bool:
    return len({getattr(query, name) for query in plan.queries}) > 1


def _inputs(observations: Observations, data: Data, shape: tuple[int, ...]) -> pd.DataFrame:
    """What stands beside each answer: the file's row, or else the values that were typed."""
    if shape and observations.rows is not None:
        return observations.rows
    columns = {
        name: list(map(number_text, column)) for name, column in vars(data).items() if column.ndim == 1
    }
    return pd.DataFrame(columns, index=range(len(data)))


def _unlike(names: list[str], taken: set[str]) -> list[str]:
    """A user's column keeps its data even when its name is one of ours, or is used twice."""
    renamed = []
    for name in names:
        while name in taken:
            name += "_input"
        taken.add(name)
        renamed.append(name)
    return renamed


def _remarks(label: str, ends: Intervals) -> list[str]:
    remarks = []
    for rows, what in (
        (
            (ends.lower == ends.upper) & ~ends.empty,
            "has collapsed to a point, which is not a precise measurement",
        ),
        (ends.empty, "is empty"),
    ):
        if found := np.count_nonzero(rows):
            where = f" for {found:,} of {rows.size:,} observations" if rows.size > 1 else ""
            remarks.append(f"Note{where}: the interval of {label} {what}.")
    return remarks
