"""Tables for reading: rounded, as Markdown or LaTeX. Users' text stays text in each."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..messages import number_text, unknown
from .digits import bound_text, coverage_digits, coverage_text, length_digits
from .formats import csv_text

SUFFIXES = {".csv": "csv", ".md": "markdown", ".tex": "latex"}
_BOUNDS = ("at_least", "at_most")
_SHARES = ("coverage", "miss_low", "miss_high", *_BOUNDS)
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after the end of a row, these two would be read as its options
    "*": "{*}",
    "±": r"$\pm$",
}


def format_table(table: pd.DataFrame, form: str = "markdown") -> str:
    """A table as text: `csv` has every digit; `markdown` and `latex` are rounded, with errors as `±`.

    Parameters
    ----------
    table : DataFrame or Series
        An index that is more than the numbers of rows is kept, and grouped headers are joined.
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
    table = _flat(table)
    if form == "csv":
        return csv_text(table)
    table = _with_plain_numbers(table)
    columns = readable(table)
    right = [is_figure(table[name]) for name in columns]
    rows = [[heading(name) for name in columns], *zip(*columns.values(), strict=True)]
    if form == "markdown":
        lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in rows]
        lines.insert(1, f"|{'|'.join('---:' if one else '---' for one in right)}|")
    else:
        header, *body = (" & ".join(map(_latex_text, row)) + r" \\" for row in rows)
        opening = rf"\begin{{tabular}}{{{''.join('r' if one else 'l' for one in right)}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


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


def readable(table: pd.DataFrame) -> dict[str, list[str]]:
    """Each column as text. A standard error joins its figure."""
    digits, columns = coverage_digits(table["level"].max() if _has_levels(table) else 0.95), {}
    for name in table:
        if (str(name).endswith("_se") and str(name)[:-3] in table) or (
            name == "holds_level" and "verdict" in table
        ):
            continue
        form = _form(str(name), table[name], digits)
        spread = pd.to_numeric(table.get(f"{name}_se", pd.Series([0.0])), errors="coerce")
        typical = spread[np.isfinite(spread) & (spread > 0)].median()
        if typical > 0 and form.endswith("f"):  # enough decimals for the errors to show
            form = f".{max(int(form[1:-1]), min(8, -math.floor(math.log10(typical))))}f"
        columns[name] = [_cell(value, form) for value in table[name].tolist()]
        if str(name).endswith(("coverage", *_BOUNDS)) and _has_levels(table) and is_figure(table[name]):
            columns[name] = _against_levels(str(name), table, int(form[1:-1]))
        if typical > 0:
            errors = [_cell(value, form) for value in spread.tolist()]
            columns[name] = [
                f"{a} ± {b}" if a and b not in ("", "inf") else a
                for a, b in zip(columns[name], errors, strict=True)
            ]
    return columns  # type: ignore[return-value]


def _has_levels(table: pd.DataFrame) -> bool:
    levels = table.get("level", pd.Series())
    return len(levels) > 0 and is_figure(levels) and bool(levels.between(0, 1, inclusive="neither").all())


def _against_levels(name: str, table: pd.DataFrame, digits: int) -> list[str]:
    """A coverage under its level never prints as the level, and a bound is rounded outwards."""

    def text(value: float, level: float) -> str:
        if name.endswith(_BOUNDS):
            return bound_text(value, level, name.endswith("at_most"), digits)
        return coverage_text(value, level, digits)

    pairs = zip(table[name].tolist(), table["level"].tolist(), strict=True)
    return [text(value, level) if math.isfinite(value) else "" for value, level in pairs]


def is_figure(column: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def heading(name: object) -> str:
    return str(name).replace("_", " ")


def _form(name: str, column: "pd.Series[Any]", digits: int) -> str:
    if name.endswith(_SHARES):
        return f".{digits}f"
    if name in ("over_bound", "share_below"):
        return "+.1%" if name == "over_bound" else ".1%"
    if name.endswith(("length", "interval_score", "bound")) and is_figure(column):
        return f".{length_digits(column)}f"
    if name in ("failed", "degenerate", "excludes_zero", "infinite"):
        return ".3g"
    return ".10g" if name == "level" else ".6g"


def _cell(value: Any, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if math.isnan(value) else format(value, form)
    return " ".join(str(value).split())


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _latex_text(text: str) -> str:
    return re.sub(r"^-(?=\d)", "$-$", "".join(_LATEX.get(character, character) for character in text))
