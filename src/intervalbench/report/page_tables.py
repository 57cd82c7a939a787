"""The page's tables: their cells, what each column means, and which ones a phone shows."""

import gzip
import json
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..engine.results import FALLS_SHORT, Results
from .cells import heading, is_figure, readable, texts
from .proved import proved_layout
from .ranking import LENGTH_NAMES
from .style import look

PAGE_ROWS = 100  # of the table of scenarios, at a time
_MOST_ROWS = 500_000  # about 8 MB of page
_MOST_CHOICES = 25  # a column with more values is filtered by typing
_WORD_LETTERS = 11  # longer words of text may be broken
_ON_A_PHONE = {
    *("method", "versus", "coverage", "length", "worst_coverage", "mean_length", "box_length", "over_bound"),
    *("diagnostic", "mean", "max", "error"),
    *("Method", "Lowest coverage", "Level proved", "Mean length", "Mean limit"),
}
_MEANINGS = {
    "verdict": "“holds” rests on exact sums; a simulation alone can give only “no shortfall found”",
    "share_below": "the share of scenarios that fall short",
    "worst_coverage": "the lowest coverage in any scenario",
    "worst_at": "that scenario",
    "worst_at_least": "the true worst coverage is at least this: by exact sums, or else with 99% confidence",
    "worst_at_most": "by exact sums, it is at most this",
    "mean_coverage": "the mean over the scenarios",
    "mean_length": "the mean {length}, averaged over the scenarios",
    "coverage": "the share of intervals that hold the truth",
    "miss_low": "the share that lie wholly below the truth",
    "miss_high": "the share that lie wholly above it",
    "length": "the mean {length}",
    "median_length": "the median {length}",
    "interval_score": "Winkler's score, which adds a penalty for each miss; lower is better",
    "excludes_zero": "the share that lie wholly on one side of 0",
    "degenerate": "the share that are empty or a single point",
    "failed": "the share of the data for which the method gave no interval",
    "infinite": "the share whose {length} is infinite",
    "length_scale": "the scale on which the {length} is measured",
    "box_length": "the mean length over the whole box, by Simpson's rule on the study's grid",
    "bound": "the least such mean that a method valid everywhere can have",
    "over_bound": "how far the box length is above the bound",
}


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[str]
    figure: bool
    minor: bool  # a phone shows it only when asked
    meaning: str = ""

    @property
    def letters(self) -> int:
        """The width that it needs, so that no figure is broken."""
        words = {word for text in {self.heading, *self.cells} for word in text.replace("± ", "±_").split()}
        longest = max(map(len, words), default=0)
        return (longest if self.figure else min(longest, _WORD_LETTERS)) + 1


@dataclass(frozen=True)
class Table:
    columns: Mapping[str, Column]
    colours: Sequence[str]  # of each row's method
    low: Sequence[bool] = ()  # for each row, whether it falls short


def table_of(
    table: pd.DataFrame, results: Results, also: Collection[str] = (), explained: bool = True
) -> Table:
    """A phone shows the keys and the main figures, and those in `also`."""
    keys = [name for name in results.key_columns if name in table and name != "method"]
    table_wide = [name for name in keys if results.summary[name].nunique(dropna=False) == 1]
    cells = readable(table) | {name: texts(table[name], ".10g") for name in keys}
    length = LENGTH_NAMES[results.study["side"]]
    columns = {
        name: Column(
            heading(name),
            cells[name],
            is_figure(table[name]),
            minor=name not in {*_ON_A_PHONE, *keys, *also},
            meaning=_MEANINGS.get(name, "").format(length=length) * (explained and name not in keys),
        )
        for name in cells
        if name not in table_wide
    }
    return Table(columns, _colours(table, results))


def proved_table(results: Results) -> tuple[Table, str, Sequence[str]]:
    """With its title and notes, as a paper gets it."""
    table = results.worst_cases
    layout = proved_layout(table, table.attrs)
    (panel,), columns = layout.panels, {}
    for place, (name, _) in enumerate(panel.header[0]):
        minor = name not in _ON_A_PHONE and "method" in columns
        cells = [row[place] for row in panel.rows]
        columns["method" if name == "Method" else name] = Column(name, cells, panel.figures[place], minor)
    return Table(columns, _colours(table, results), list(~table["holds"])), panel.title, layout.notes


def _colours(table: pd.DataFrame, results: Results) -> list[str]:
    methods = results.study["methods"]
    return list(table["method"].map({method: look(method, methods)["color"] for method in methods}))


def scenario_table(results: Results) -> dict[str, Any]:
    """The first rows as a table, and all of them packed for the page's script."""
    rows = results.summary
    rows = rows.drop(
        columns=[name for name in ("failed", "infinite") if name in rows and not rows[name].any()]
    )
    rows.insert(list(rows).index("coverage"), "verdict", results.verdicts["verdict"])
    if len(rows) > _MOST_ROWS:
        rows = rows.loc[(rows["coverage"] - rows["level"]).nsmallest(_MOST_ROWS).index]
    table = replace(table_of(rows, results), low=list(rows["verdict"] == FALLS_SHORT))
    packed = {
        "columns": [column.cells for column in table.columns.values()],
        "colours": dict(zip(table.columns["method"].cells, table.colours, strict=True)),
    }
    filters = {}
    for name, column in table.columns.items():
        if name in (*results.key_columns, "verdict", "coverage", "length"):
            values = list(dict.fromkeys(column.cells))
            typed = name in ("coverage", "length") or (column.figure and len(values) > _MOST_CHOICES)
            filters[name] = [] if typed else values
    return {
        "table": table,
        "filters": filters,
        "packed": b64encode(
            gzip.compress(json.dumps(packed, separators=(",", ":")).encode(), 6, mtime=0)
        ).decode(),
    }
