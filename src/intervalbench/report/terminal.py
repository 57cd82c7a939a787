"""Tables that read at a glance in 80 columns."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..count_problem import CountProblem
from ..messages import describe
from .digits import coverage_digits, length_digits

if TYPE_CHECKING:
    from ..engine.comparison import Comparison
    from ..observe.answers import Answers
    from ..proof.tables import Survey

WIDTH = 80
_LABEL = 20
_Columns = dict[str, list[str]]


def comparison(result: Comparison) -> str:
    plan, summary = result.plan, result.summary
    keys = list(summary.columns[1 : summary.columns.tolist().index("coverage")])
    frame = _ranked(summary, keys, ~result.below_level, "length")
    digits = coverage_digits(frame["level"].max())
    coverage = _figures(frame["coverage"], f".{digits}f")
    length = _lengths(frame["length"])
    if plan.replicates:
        coverage = _with_errors(coverage, _figures(frame["coverage_se"], f".{digits}f"))
        length = _with_errors(length, _lengths(frame["length_se"], like=frame["length"]))
    columns = {"rank": frame["rank"].tolist(), "method": frame["method"].tolist()}
    columns |= {"coverage  ": _marked(coverage, frame["holds"]), "length": length}
    if frame["failed"].any():
        columns["failed"] = _figures(frame["failed"], ".2g")
    extras = {
        name.replace("_", " "): _figures(frame[name], f".{digits}f") for name in ("miss_low", "miss_high")
    }
    notes = ["Ranked by length among the methods that hold their level."]
    if not frame["holds"].all():
        how = "Significantly below the level (one-sided p < 0.01)" if plan.replicates else "Below the level"
        notes.append(f"* {how}, so not ranked.")
    if plan.replicates:
        notes.append("± is one Monte Carlo standard error.")
    if len(plan.scenarios) == 1 and isinstance(plan.problem, CountProblem):
        notes.append("One point can flatter a method: `worst-case` searches a whole box.")
    source = f"{plan.replicates:,} replicates, seed {plan.seed}" if plan.replicates else "exact sums"
    return _page(frame, keys, f"{plan.problem.name}, {source}", columns, notes, extras)


def failures(result: Comparison) -> Iterator[str]:
    if result.summary["failed"].any():
        for row in result.failures.drop_duplicates("method").to_dict("records"):
            yield f"{row['method']} failed, first on {row['input']}. {row['error']}"


def worst_cases(survey: Survey) -> str:
    frame = survey.frame
    frame = _ranked(frame, survey.keys, frame["holds"], "mean_length")
    digits = coverage_digits(frame["level"].max()) + 2
    places = frame[survey.ranged].to_numpy()
    columns = {
        "method": frame["method"].tolist(),
        "lowest  ": _marked(_figures(frame["coverage"], f".{digits}f"), frame["holds"]),
        "proved": _floored(frame["bound"], digits),
        f"near {', '.join(survey.ranged)}": [
            ", ".join(f"{round(x, 4):g}" for x in place) for place in places
        ],
        "mean cover": _figures(frame["mean_coverage"], f".{digits - 2}f"),
        "mean length": _lengths(frame["mean_length"]),
    }
    if not survey.ranged:
        del columns["near "]
    notes = ["No point of the box covers less than the proved figure.", "--format csv gives every digit."]
    if not frame["holds"].all():
        notes.insert(0, "* Below the level.")
    return _page(frame, survey.keys, survey.title, columns, notes)


def calibrations(survey: Survey) -> str:
    frame = _ranked(survey.frame, survey.keys, survey.frame["nominal_level"].notna(), "mean_length")
    columns = {
        "rank": frame["rank"].tolist(),
        "method": frame["method"].tolist(),
        "nominal level": [text.replace("-", "none") for text in _figures(frame["nominal_level"], ".10g")],
        "proved": _floored(frame["bound"], coverage_digits(frame["level"].max()) + 1),
        "mean length": _lengths(frame["mean_length"]),
    }
    notes = ["Ranked by mean length at equal true coverage.", *survey.remarks]
    if "length_bound" in frame:
        columns["over bound"] = _figures(frame["mean_length"] / frame["length_bound"] - 1, "+.1%")
        bounds = ", ".join(_lengths(frame.drop_duplicates(survey.keys)["length_bound"]))
        notes.append(f"No method that is valid everywhere has a mean length under the bound: {bounds}.")
    return _page(frame, survey.keys, survey.title, columns, notes)


def answers(result: Answers) -> str:
    frame = result.frame
    columns = {"method": frame["method"].tolist()}
    width = (frame["upper"] - frame["lower"]).where(lambda width: width > 0, frame["upper"].abs())
    columns |= {name: _lengths(frame[name], like=width) for name in ("lower", "upper")}
    keys = list(frame.columns[: frame.columns.tolist().index("method")])
    return _page(frame, keys, result.title, columns, result.remarks)


def _page(
    frame: pd.DataFrame,
    keys: Sequence[str],
    title: str,
    columns: _Columns,
    notes: Iterable[str],
    extras: _Columns | None = None,
) -> str:
    """Keys that never change go in the heading. The others start each group of rows."""
    varying = [key for key in keys if frame[key].nunique(dropna=False) > 1]
    constant = describe({key: frame[key].iloc[0] for key in keys if key not in varying}, ".10g")
    groups = list(zip(*(_figures(frame[key], ".6g") for key in varying), strict=True)) or [()] * len(frame)
    starts = [row == 0 or group != groups[row - 1] for row, group in enumerate(groups)]
    leading = {
        f"{key} ": [group[place] if start else "" for group, start in zip(groups, starts, strict=True)]
        for place, key in enumerate(varying)
    }
    if _width(leading | columns | (extras or {})) <= WIDTH:
        columns = columns | (extras or {})
    elif _width(leading | columns) > WIDTH:
        short = _abridged(columns["method"])
        columns = columns | {"method": [short.get(label, label) for label in columns["method"]]}
        notes = [*(f"{stand_in} is {label}." for label, stand_in in short.items()), *notes]
    beside = _width(leading | columns) <= WIDTH
    header, *rows = _lines(leading | columns if beside else columns)
    lines = [*_wrapped(title), *_wrapped(constant), "", header, "-" * len(header)]
    for number, (row, group, start) in enumerate(zip(rows, groups, starts, strict=True)):
        if start and number and not all(starts):
            lines.append("")
        if start and not beside:
            lines += _wrapped(describe(dict(zip(varying, group, strict=True))))
        lines.append(row)
    if footer := [line for text in notes for line in _wrapped(text)]:
        lines += ["", *footer]
    return "\n".join(line.rstrip() for line in lines) + "\n"


def _width(columns: _Columns) -> int:
    return sum(max(map(len, [name, *cells])) + 2 for name, cells in columns.items()) - 2


def _lines(columns: _Columns) -> list[str]:
    padded = []
    for name, cells in columns.items():
        width, pad = max(map(len, [name, *cells])), str.ljust if name == "method" else str.rjust
        padded.append([pad(cell, width) for cell in [name, *cells]])
    return list(map("  ".join, zip(*padded, strict=True)))


def _abridged(labels: list[str]) -> dict[str, str]:
    """Short stand-ins for long labels, which a footnote then gives in full."""
    long = [label for label in dict.fromkeys(labels) if len(label) > _LABEL]
    return {label: f"{label.partition('(')[0][: _LABEL - 4]}[{n}]" for n, label in enumerate(long, 1)}


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, break_on_hyphens=False)


def _ranked(frame: pd.DataFrame, keys: Sequence[str], holds: pd.Series[bool], length: str) -> pd.DataFrame:
    """Within each group: the methods that hold their level, shortest first; then the rest, best first."""
    group = frame.groupby(list(keys), sort=False, dropna=False).ngroup()
    merit = np.where(holds, frame[length], -frame.get("coverage", frame[length]))
    frame = frame.assign(holds=holds, group=group).iloc[np.lexsort((merit, ~holds, group))]
    ranks = frame.groupby("group").cumcount() + 1
    return frame.assign(
        rank=[str(rank) if ok else "-" for rank, ok in zip(ranks, frame["holds"], strict=True)]
    )


def _figures(values: Iterable[Any], form: str) -> list[str]:
    return [
        value if isinstance(value, str) else "-" if pd.isna(value) else format(value, form)
        for value in values
    ]


def _floored(bounds: pd.Series[float], digits: int) -> list[str]:
    """Rounded down, so that what is printed is still a bound."""
    return _figures(np.floor(bounds * 10**digits) / 10**digits, f".{digits}f")


def _lengths(values: pd.Series[float], like: pd.Series[float] | None = None) -> list[str]:
    return _figures(values, f".{length_digits(values if like is None else like)}f")


def _with_errors(values: list[str], errors: list[str]) -> list[str]:
    width = max(map(len, errors))
    return [f"{value} ± {error:>{width}}" for value, error in zip(values, errors, strict=True)]


def _marked(texts: list[str], holds: Iterable[bool]) -> list[str]:
    return [text + ("  " if ok else " *") for text, ok in zip(texts, holds, strict=True)]
