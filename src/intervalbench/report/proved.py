"""How a table of worst cases or of calibrated methods is set for a paper."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..engine.names import shown_by_name
from ..engine.scales import LENGTH_SCALE
from ..laws import ROUNDING
from ..messages import number_text
from .cells import heading, is_figure, readable, texts
from .digits import bound_text, coverage_digits, coverage_text
from .layout import NONE, SHORT, UNSURE, Formula, Layout, Marked, Panel, title_of, value_text
from .ranking import LENGTH_NAMES

_ASKED = ("target", "side", "level")
_HEADINGS = {
    "coverage": "Lowest coverage",
    "bound": "Proved at least",
    "miss": "Highest miss",
    "miss_bound": "Proved at most",
    "holds": "Level proved",
}
_LEFT_OUT = ("calibrated", "tuned", LENGTH_SCALE)  # the other columns or the notes say the same


def is_proved_table(table: pd.DataFrame) -> bool:
    bound = table.get("bound", table.get("miss_bound"))
    return bound is not None and is_figure(bound) and len(table) > 0 and {"method", *_ASKED} <= set(table)


def proved_layout(table: pd.DataFrame, about: Mapping[Any, Any]) -> Layout:
    """`about` is the table's `attrs`. What is the same in every row goes in the title."""
    table = shown_by_name(table).reset_index(drop=True)
    option = table.pop("option").iloc[0] if {"tuned", "option", "value"} <= set(table) else ""
    if (table["side"] == "lower").any():  # that bound is from above, and far off: a rare huge limit is valid
        table = table.drop(columns="length_bound", errors="ignore")
    ranges = about.get("ranges", {})
    keys = [name for name in dict.fromkeys([*about.get("keys", ()), *_ASKED]) if name in table]
    constant = {name: table[name].iloc[0] for name in keys if table[name].nunique(dropna=False) == 1}
    varying = [name for name in keys if name not in constant]
    ranged = [name for name in ranges if name in table and ("coverage" in table or "miss" in table)]

    columns = {name: texts(table[name], ".10g") for name in [*varying, "method"]}
    figures = readable(table) | _proved(table)
    for name in table.columns.drop([*keys, *ranged, "method", *_LEFT_OUT], errors="ignore"):
        # An option's value keeps its digits, since the proof is of that value.
        known = name.endswith(("coverage", "length", "bound", "miss")) if isinstance(name, str) else False
        columns[name] = figures[name] if known else texts(table[name], ".10g")
    if option:
        columns["value"] = ["" if pd.isna(value) else number_text(value) for value in table["value"]]
    if ranged:
        columns["near"] = [", ".join(f"{round(x, 3):g}" for x in at) for at in table[ranged].to_numpy()]
    limit = {"mean_length": "Mean limit"} if (table["side"] != "two-sided").all() else {}
    headings = _HEADINGS | limit | {"near": Formula(f"Worst near {', '.join(ranged)}")}
    headings |= {name: Formula(name) for name in varying if name not in _ASKED}
    headings |= {"value": option} if option else {}
    panel = Panel(
        [[(headings.get(name, heading(name).capitalize()), 1) for name in columns]],
        [[cell or NONE for cell in row] for row in zip(*columns.values(), strict=True)],
        [name == "near" or is_figure(table[name]) for name in columns],
        title_of(constant, *range_texts(ranges)),
        np.flatnonzero((table[varying] != table[varying].shift()).any(axis=1)).tolist()
        if table["method"].nunique() > 1
        else (),
    )
    notes = dict.fromkeys([*_notes(table), *about.get("remarks", ()), *about.get("failures", ())])
    return Layout([panel], list(notes))


def range_texts(ranges: Mapping[str, list[float]]) -> list[str]:
    return [f"{value_text(low)} ≤ {name} ≤ {value_text(high)}" for name, (low, high) in ranges.items()]


def _wanted(table: pd.DataFrame) -> "pd.Series[float]":
    """One tail of an interval has half of the error rate."""
    halved = (table["side"] == "two-sided") & ("miss_bound" in table)
    return table["level"].mask(halved, (1 + table["level"]) / 2)


def _marks(table: pd.DataFrame) -> list[str]:
    lowest = 1 - table["miss"] if "miss" in table else table.get("coverage")
    if lowest is None or "holds" not in table:
        return [""] * len(table)
    marks: list[str] = np.select(
        [table["holds"].astype(bool), lowest < _wanted(table) - ROUNDING], ["", SHORT], UNSURE
    ).tolist()
    return marks


def _proved(table: pd.DataFrame) -> dict[str, list[str]]:
    """A bound is rounded outwards, and no figure is rounded across the level."""
    digits, wanted = coverage_digits(table["level"].max()) + 1, _wanted(table)
    tail = "miss_bound" in table
    found, proved = ("miss", "miss_bound") if tail else ("coverage", "bound")

    def column(name: str, text: Any) -> list[str]:
        covers = (1 - table[name] if tail else table[name]).clip(0, 1)
        cells = ["" if pd.isna(one) else text(one, level) for one, level in zip(covers, wanted, strict=True)]
        return [f"{1 - Decimal(cell):f}" if tail and cell else cell for cell in cells]

    columns = {proved: column(proved, lambda bound, level: bound_text(bound, level, False, digits))}
    if found in table:
        cells = column(found, lambda coverage, level: coverage_text(coverage, level, digits))
        columns[found] = [
            Marked(cell + mark) if mark else cell for cell, mark in zip(cells, _marks(table), strict=True)
        ]
    return columns


def _notes(table: pd.DataFrame) -> Iterator[str]:
    tail, marks = "miss_bound" in table, _marks(table)
    yield f"No point of the box {'misses more' if tail else 'covers less'} than the proved figure."
    yield "Means are over the box."
    if SHORT in marks:
        fault = "Above this tail's share of the error rate" if tail else "Falls short of the level"
        yield f"{SHORT} {fault}."
    if UNSURE in marks:
        yield f"{UNSURE} Not proved: the bound allows for a dip that no point can show."
    if not tail and (table.get("holds", table["bound"].notna()) & (table["bound"] < table["level"])).any():
        yield "A method that only touches its level counts as proved, to within the proof's gap."
    if "nominal_level" in table:
        yield "Each method runs at the nominal level at which its worst case reaches the level."
    if "tuned" in table:
        yield "Of the values tried and proved to reach the level, each method has the one with the best mean."
    if "length_bound" in table:
        size = LENGTH_NAMES[table["side"].iloc[0]]
        yield f"No method that is valid everywhere has a mean {size} under the length bound."
