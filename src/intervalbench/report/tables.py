"""Tables for reading: rounded, as Markdown or LaTeX. Users' text stays text in each."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..messages import number_text, unknown
from .cells import heading, is_figure, readable
from .formats import csv_text
from .latex import latex
from .layout import Layout, Panel, markdown
from .paper_layout import is_paper_table, paper_layout
from .proved import is_proved_table, proved_layout

SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex"}


def format_table(table: pd.DataFrame, form: str = "markdown") -> str:
    """A table as text: `csv` has every digit; `markdown` and `latex` are rounded, with errors as `±`.

    Parameters
    ----------
    table : DataFrame or Series
        An index that is more than the numbers of rows is kept, and grouped headers are joined. The tables
        of `paper_table`, `worst_case_table` and `calibration_table` are set for a paper, with their notes.
    form : {"markdown", "latex", "csv"}

    Returns
    -------
    str

    Examples
    --------
    >>> table = pd.DataFrame({"method": ["im"], "length": [8.2012], "length_se": [0.032]})
    >>> print(format_table(table), end="")
    | method | length |
    |---|---:|
    | im | 8.201 ± 0.032 |
    """
    if form not in SUFFIXES.values():
        raise unknown("table format", form, SUFFIXES.values())
    if form == "csv":
        return csv_text(_flat(table))
    if is_paper_table(table):
        layout = paper_layout(table)
    else:
        flat = _with_plain_numbers(_flat(table))
        layout = proved_layout(flat, table.attrs) if is_proved_table(flat) else _plain(flat)
    return markdown(layout) if form == "markdown" else latex(layout)


def save_table(table: pd.DataFrame, file: str | Path) -> None:
    """Write a table in the format that the file's ending names: .csv, .md or .tex.

    Parameters
    ----------
    table : DataFrame or Series
        As for `format_table`.
    file : str or Path

    Examples
    --------
    >>> save_table(pd.DataFrame({"method": ["im"], "length": [8.2]}), "table.tex")
    """
    Path(file).write_text(format_table(table, table_form(Path(file))), encoding="utf-8", newline="")


def table_form(file: Path) -> str:
    if file.suffix.lower() not in SUFFIXES:
        raise unknown("ending for a table", file.suffix, SUFFIXES)
    return SUFFIXES[file.suffix.lower()]


def _flat(table: "pd.DataFrame | pd.Series[Any]") -> pd.DataFrame:
    """Grouped headers are joined, and an index that says something becomes the first columns."""
    labelled = isinstance(table, pd.Series) and not isinstance(table.index, pd.RangeIndex)
    table = pd.DataFrame(table)
    if table.columns.nlevels > 1 or any(table.columns.names):
        names = [
            " ".join(
                _level_text(level, part) for level, part in zip(table.columns.names, parts, strict=True)
            ).strip()
            for parts in (name if isinstance(name, tuple) else [name] for name in table.columns)
        ]
        table = table.set_axis(names, axis=1)
    index, table = table.index, _with_unique_names(table)
    if not (labelled or any(index.names)) and pd.api.types.is_integer_dtype(index):  # the numbers of rows
        return table
    levels = index.to_frame()
    repeated = [name for name in index.names if name in table and levels[name].equals(table[name])]
    return _with_unique_names(table.drop(columns=repeated).reset_index(allow_duplicates=True))


def _with_unique_names(table: pd.DataFrame) -> pd.DataFrame:
    names = list(table.columns)
    earlier = [names[:place].count(name) for place, name in enumerate(names)]
    return table.set_axis(
        [f"{name}_{n + 1}" if n else name for name, n in zip(names, earlier, strict=True)], axis=1
    )


def _with_plain_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """pandas has several kinds of missing value, and of column that holds numbers."""
    return table.astype(object).where(table.notna(), np.nan).infer_objects()


def _level_text(level: object, value: object) -> str:
    """A number says little without the name of its level."""
    return f"{level}={number_text(value)}" if level and isinstance(value, int | float) else str(value)


def _plain(table: pd.DataFrame) -> Layout:
    columns = readable(table)
    headings = [(heading(name), 1) for name in columns]
    rows = list(zip(*columns.values(), strict=True))
    return Layout([Panel([headings], rows, [is_figure(table[name]) for name in columns])])
