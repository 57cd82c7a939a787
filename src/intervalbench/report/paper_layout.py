"""How a `paper_table` is set: a panel for each block, and more where one would be too wide."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from ..engine.results import FALLS_SHORT, HOLDS, NO_SHORTFALL
from .digits import bound_text, coverage_digits, coverage_text, length_digits
from .layout import (
    NONE,
    SHORT,
    UNSURE,
    Formula,
    Layout,
    Marked,
    Panel,
    even_parts,
    setting,
    title_of,
    value_text,
)
from .paper import MEASURE
from .ranking import LENGTH_NAMES

_NEEDED = ("coverage", "length", "verdict")
_MOST_DIGITS = 70  # across a panel: six methods at 95%
_Key = tuple[Any, ...]  # of a pair of columns: its group and its method


def is_paper_table(table: pd.DataFrame) -> bool:
    """One that has lost its level or a measure is set as any other DataFrame."""
    if not isinstance(table, pd.DataFrame) or table.empty or table.columns.names[-1] != MEASURE:
        return False
    columns = set(map(_as_tuple, table.columns))
    return (
        table.columns.is_unique
        and "level" in [*table.index.names, *table.columns.names]
        and "side" in table.index.names
        and all((*column[:-1], measure) in columns for column in columns for measure in _NEEDED)
    )


def _as_tuple(key: Any) -> _Key:
    return key if isinstance(key, tuple) else (key,)


def paper_layout(table: pd.DataFrame) -> Layout:
    *blocks, rows = map(str, table.index.names)
    groups = list(map(str, table.columns.names[:-1]))
    cells = _one_row_each(table, groups)
    # Where nothing is known to hold, a note says so, and a mark on every figure would add nothing.
    marks = {FALLS_SHORT: SHORT} | ({NO_SHORTFALL: UNSURE} if (cells["verdict"] == HOLDS).any() else {})
    panels = []
    for values, block in cells.groupby(blocks, sort=False, dropna=False):
        title, pairs = title_of(dict(zip(blocks, values, strict=True))), _pairs(block, marks)
        size = "Length" if block["side"].iloc[0] == "two-sided" else "Limit"
        stubs = {row: value_text(value) for row, value in zip(block["row"], block[rows], strict=True)}
        for keys in _across(pairs, groups):
            corner = "Method" if rows == "method" else Formula(rows)
            header = [*_headings(keys, groups), [(text, 1) for text in [corner, *["Cov.", size] * len(keys)]]]
            body = [
                [stub, *(text for key in keys for text in pairs[key].get(row, (NONE, NONE)))]
                for row, stub in sorted(stubs.items())
            ]
            figures = [pd.api.types.is_numeric_dtype(block[rows]), *[True] * 2 * len(keys)]
            panels.append(Panel(header, body, figures, title))
    return Layout(panels, [*_notes(cells, marks), *table.attrs.get("remarks", ()), *_errors(cells)])


def _one_row_each(table: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """A row for each pair of cells, with the number of its `row` and the key of its `pair` of columns."""
    measures: dict[_Key, dict[str, Any]] = {}
    for column, values in table.items():
        *key, measure = _as_tuple(column)
        measures.setdefault(tuple(key), {})[measure] = values.to_numpy()
    index = table.index.to_frame(index=False).assign(row=np.arange(len(table)))
    parts = [
        index.assign(pair=pd.Series([key] * len(table)), **dict(zip(groups, key, strict=True)), **own)
        for key, own in measures.items()
    ]
    return pd.concat(parts).dropna(subset="verdict").sort_values("row", kind="stable")


def _pairs(block: pd.DataFrame, marks: dict[str, str]) -> dict[_Key, dict[int, tuple[str, str]]]:
    """Coverage and length as text, by their columns and then their row."""
    places = length_digits(block["length"])
    pairs: dict[_Key, dict[int, tuple[str, str]]] = {}
    columns = block[["pair", "row", "level", *_NEEDED]]
    for key, row, level, coverage, length, verdict in columns.itertuples(index=False):
        text = coverage_text(coverage, level)
        size = NONE if math.isnan(length) else f"{length:.{places}f}".replace("inf", "∞")
        pairs.setdefault(key, {})[row] = Marked(text + marks[verdict]) if verdict in marks else text, size
    return pairs


def _across(pairs: dict[_Key, dict[int, tuple[str, str]]], groups: list[str]) -> Iterator[Sequence[_Key]]:
    """The pairs of columns of each panel. A group is split only if it is too wide alone."""
    widest = np.median(
        [len("".join(texts).rstrip(SHORT + UNSURE)) for own in pairs.values() for texts in own.values()]
    )
    room = max(1, int(_MOST_DIGITS // widest))
    by_group: dict[_Key, list[_Key]] = {}
    for key in pairs:
        by_group.setdefault(key[: len(groups) - 1], []).append(key)
    size = max(map(len, by_group.values()))
    for some in even_parts(list(by_group.values()), max(1, room // size)):
        yield from even_parts([key for group in some for key in group], room)


def _headings(keys: Sequence[_Key], groups: list[str]) -> Iterator[list[tuple[str, int]]]:
    for depth, name in enumerate(groups):
        spans = [(start[-1], 2 * len(list(run))) for start, run in groupby(key[: depth + 1] for key in keys)]
        yield [
            ("", 1),
            *((value if name == "method" else setting(name, value), span) for value, span in spans),
        ]


def _notes(cells: pd.DataFrame, marks: dict[str, str]) -> Iterator[str]:
    sides = cells["side"].unique()
    size = (
        "Length is the mean length"
        if sides[0] == "two-sided"
        else f"Limit is the mean {LENGTH_NAMES[sides[0]]}"
    )
    yield f"Cov. is coverage; {size}."
    meanings = {FALLS_SHORT: "Falls short of the level.", NO_SHORTFALL: "Simulated only: no shortfall found."}
    yield from (
        f"{mark} {meanings[verdict]}"
        for verdict, mark in marks.items()
        if (cells["verdict"] == verdict).any()
    )


def _errors(cells: pd.DataFrame) -> Iterator[str]:
    if {"coverage_se", "length_se"} <= set(cells):
        digits = {"coverage": coverage_digits(cells["level"].max()), "length": length_digits(cells["length"])}
        errors = {name: cells[f"{name}_se"].where(np.isfinite).max() for name in digits}
        largest = [
            f"{bound_text(error, math.inf, True, digits[name])} for {name}"
            for name, error in errors.items()
            if error > 0
        ]
        yield from [f"Standard errors are at most {' and '.join(largest)}."] * bool(largest)
