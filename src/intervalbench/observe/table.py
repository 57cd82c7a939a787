"""The `interval` command's table, in Python."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os import PathLike
from typing import Any

import pandas as pd

from ..engine.plan import Methods, make_plan
from ..problem import Problem
from .answers import answer
from .columns import read_observations


def interval_table(
    source: Any,
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    decimal: str | None = None,
    **given: Any,
) -> pd.DataFrame:
    """Intervals for a table with one observation a row, as `intervalbench interval FILE` prints them.

    A row with an empty cell, or one that a method refuses, has its reason under `error`, and a
    RuntimeWarning gives the first. A malformed cell is a ValueError.

    Parameters
    ----------
    source : path, pandas.DataFrame or astropy.table.Table
        A file may be delimited text, ECSV or FITS. Units are honoured.
    methods : str, IntervalMethod or a list of them, optional
        By default, the problem's method for users' own data.
    problem, side, seed
        As for `interval`.
    level, target
        One, or a list.
    columns : mapping, optional
        The header of a role, where it is not a usual one.
    decimal : {".", ","}, optional
        The decimal mark of text, where it is ambiguous.
    **given
        One value for every row, in place of a column.

    Returns
    -------
    pandas.DataFrame
        A row for each observation, target, level and method: the source's columns, then `method`, `lower`,
        `upper`, `side`, `level` and `note`. A DataFrame's own row labels are kept.

    Examples
    --------
    >>> runs = pd.DataFrame({"n_on": [5, 12], "n_off": [2, 1], "alpha": 1.25})
    >>> interval_table(runs, "im").upper.round(1).tolist()
    [8.8, 19.0]
    """
    plan = make_plan(
        methods, problem=problem, level=level, target=target, side=side, seed=seed, own_data=True
    )
    observations = read_observations(source, plan.problem, given, columns or {}, decimal)
    answers = answer(plan, observations)
    for message in filter(None, [plan.caveat, *answers.failures]):
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    frame = answers.frame
    if isinstance(source, str | PathLike):
        frame = frame.assign(**{name: _as_numbers(frame[name]) for name in answers.keys})
    labelled = isinstance(source, pd.DataFrame) and not source.index.equals(pd.RangeIndex(len(source)))
    if labelled and frame.index.nunique() == len(source):
        return frame.set_axis(source.index[frame.index])
    return frame.reset_index(drop=True)


def _as_numbers(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A file's column of numbers. Labels such as 007 stay text."""
    if pd.api.types.infer_dtype(column) == "string" and not column.str.match(r"0\d").any():
        with suppress(ValueError):
            return pd.to_numeric(column)
    return column.infer_objects()
