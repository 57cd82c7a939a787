"""The list of methods that `intervalbench methods` prints."""

import dataclasses
import textwrap
from collections.abc import Sequence

import pandas as pd

from ..method import as_names
from ..options import default_of, option_fields, value_text
from ..problem import Problem
from ..registry.discovery import Entry
from ..registry.lookup import methods_for
from .terminal import WIDTH


def method_frame(problems: Sequence[Problem]) -> pd.DataFrame:
    rows = [
        _row(problem, entry) for problem in problems for _, entry in sorted(methods_for(problem.name).items())
    ]
    return pd.DataFrame(
        rows, columns=["problem", "method", "targets", "sides", "randomized", "options", "summary"]
    )


def method_text(frame: pd.DataFrame, problems: Sequence[Problem]) -> str:
    width = max(map(len, frame["method"]), default=0) + 4
    lines = []
    for problem in problems:
        lines += ["", *textwrap.wrap(f"{problem.name}: {_summary(problem)}", WIDTH), ""]
        for row in frame[frame["problem"] == problem.name].to_dict("records"):
            facts = [row["targets"], row["sides"], "randomized" * row["randomized"], row["options"]]
            for head, text in (
                (f"  {row['method']}", row["summary"] or "-"),
                ("", "; ".join(filter(None, facts))),
            ):
                lines += textwrap.wrap(
                    text, WIDTH, initial_indent=head.ljust(width), subsequent_indent=" " * width
                )
    return "\n".join(lines[1:]) + "\n"


def _row(problem: Problem, entry: Entry) -> tuple[object, ...]:
    fields = option_fields(entry.found) if isinstance(entry.found, type) else []
    options = ", ".join(
        field.name
        if default_of(field) is dataclasses.MISSING
        else f"{field.name}={value_text(default_of(field))}"
        for field in fields
    )
    method = entry.default
    targets = [name for name in as_names(method.targets) if name in problem.targets] if method else []
    sides = as_names(method.sides) if method else []
    summary = _summary(getattr(entry.found, "function", entry.found))
    return (
        problem.name,
        entry.name,
        ", ".join(targets),
        ", ".join(sides),
        bool(method and method.randomized),
        options,
        summary,
    )


def _summary(documented: object) -> str:
    return " ".join((documented.__doc__ or "").strip().split("\n\n")[0].split())
