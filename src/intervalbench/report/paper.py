"""The main table of a paper: coverage and length for each method, over two parameters."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..engine.results import FALLS_SHORT, Results
from ..engine.scales import scale_notes
from ..messages import unknown
from .selection import Selection, selections

MEASURE = "measure"  # the last level of the columns, by which `format_table` knows such a table
# When nobody chose them: the most values that are all shown, and about how many are shown of more.
_ROWS, _OTHERS = (21, 11), (6, 3)


def paper_table(
    result: Results, rows: str | None = None, columns: str | None = None, **where: Any
) -> pd.DataFrame:
    """Coverage and length of each method, for `format_table` and `save_table`, which mark the shortfalls.

    Nothing is averaged: whatever else varies, such as the level, gets a block for each of its values.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    rows, columns : str, optional
        What has a row, and what a group of columns, for each of its values: a parameter, `"level"`,
        `"target"` or `"method"`. By default the main parameter, and the next that varies.
    **where
        A value or a list for `method`, `level`, `target` or any parameter. Of a fine grid that is named
        neither here nor above, only some evenly spaced values are shown.

    Returns
    -------
    DataFrame
        The index ends with `rows`. The columns are `columns`, the method's display name and the measure:
        `coverage`, `length`, their standard errors if they are simulated, and `verdict`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> result = ib.compare({"IM": "im", "Wald": "wald"}, q=[0, 2], b=[1, 3], exact=True)
    >>> table = ib.paper_table(result, rows="q", columns="b")
    >>> table[3, "Wald", "coverage"].round(4).tolist()
    [0.9604, 0.9488]
    >>> ib.save_table(table, "table.tex")
    """
    chosen = _chosen(result, where)
    named = {rows, columns, *where}
    rows, columns = _axes(chosen, rows, columns)
    every = pd.concat([selection.rows for selection in chosen])
    shown = every
    for name in {*result.parameters, *result.coordinates} - named:
        if pd.api.types.is_numeric_dtype(every[name]):
            kept = _spaced(every[name].dropna().unique(), *(_ROWS if name == rows else _OTHERS))
            shown = shown[shown[name].isin(kept) | shown[name].isna()]

    groups = [name for name in dict.fromkeys([columns, "method"]) if name and name != rows]
    keys = ["target", "side", "level", *result.parameters, *result.coordinates]
    index = [*(name for name in keys if name not in (rows, *groups)), rows]
    errors = ["coverage_se", "length_se"] if result.replicates else []
    by_name = shown.assign(method=shown["method"].map(result.names))
    # Each value keeps its place in the study, where pandas would sort them.
    order = np.lexsort([pd.factorize(by_name[name])[0] for name in reversed([*index, *groups])])
    by_name = by_name.iloc[order].set_index(index)
    measures = ["coverage", "length", *errors, "verdict"]
    if groups:
        parts = {values: own[measures] for values, own in by_name.groupby(groups, sort=False, dropna=False)}
        table = pd.concat(parts, axis=1, sort=False, names=[*groups, MEASURE])
    else:
        table = by_name[measures].rename_axis(columns=MEASURE)
    table.attrs = {"remarks": list(_remarks(result, shown, every))}
    return table


def _chosen(result: Results, where: Mapping[str, Any]) -> list[Selection]:
    study = next(selections(result)).results.study
    targets, levels = (np.ravel(where.get(name, study[f"{name}s"])).tolist() for name in ("target", "level"))
    pairs = dict.fromkeys(product(targets or [()], levels or [()]))
    return [Selection.of(result, {**where, "target": target, "level": level}) for target, level in pairs]


def _axes(chosen: list[Selection], rows: str | None, columns: str | None) -> tuple[str, str | None]:
    valid = [name for name in chosen[0].results.key_columns if name != "side"]
    for name in (rows, columns):
        if name is not None and name not in valid:
            raise unknown("parameter for rows or columns", name, valid)
    if rows is not None and rows == columns:
        raise ValueError(f"{rows} cannot give both the rows and the columns.")
    varying = dict.fromkeys(name for selection in chosen for name in [*selection.axes, *selection.varying])
    free = iter([name for name in varying if name not in (rows, columns)])
    rows = rows or next(free, "level" if columns == "method" else "method")
    return rows, columns or next(free, None)


def _spaced(values: Any, most: int, wanted: int) -> Any:
    """From the least to the greatest, in equal steps where the grid allows."""
    if len(values) <= most:
        return values
    steps = len(values) - 1
    even = [count for count in range(wanted // 2 + 2, 2 * wanted) if steps % (count - 1) == 0]
    count = min(even, key=lambda count: abs(count - wanted), default=wanted)
    return np.sort(values)[np.linspace(0, steps, count).round().astype(int)]


def _remarks(result: Results, shown: pd.DataFrame, every: pd.DataFrame) -> Iterator[str]:
    def methods(rows: pd.DataFrame) -> str:
        return ", ".join(result.names[label] for label in rows["method"].unique())

    if not result.replicates:
        yield "Figures are exact sums over all outcomes."
    else:
        yield f"Figures are from {result.replicates:,} replicates a scenario."
        if shown["exact"].any():
            which = "Verdicts rest" if shown["exact"].all() else "Where they can, verdicts rest"
            yield f"{which} on exact sums, so a simulated coverage may lie on the other side of the level."
        if not shown["exact"].all():
            yield "A simulation shows a shortfall at one-sided p < 0.01, and never that a level is held."
    scales = {name: scale for name, scale in result.length_scales.items() if name in set(shown["target"])}
    yield from scale_notes(scales, result.study["side"])
    if failed := methods(shown[shown["failed"] > 0]):
        yield f"A failure counts as a miss, and has no length: there were some for {failed}."
    if len(shown) < len(every):
        counts = [(name, shown[name].nunique(), every[name].nunique()) for name in result.key_columns]
        some = " and ".join(
            f"{few} of {count:,} values of {name}" for name, few, count in counts if few < count
        )
        hidden = every.drop(shown.index)
        short = methods(hidden[hidden["verdict"] == FALLS_SHORT])
        yield f"Shown are {some}." + f" Among those left out are shortfalls of {short}." * bool(short)
