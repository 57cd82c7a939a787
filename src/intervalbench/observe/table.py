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
        for place, name in enumerate(answers.keys):
            frame[name] = _as_numbers(frame[name], is_data=place in observations.used)
    labelled = isinstance(source, pd.DataFrame) and not source.index.equals(pd.RangeIndex(len(source)))
    if labelled and frame.index.nunique() == len(source):
        return frame.set_axis(source.index[frame.index])
    return frame.reset_index(drop=True)


def _as_numbers(column: "pd.Series[Any]", is_data: bool) -> "pd.Series[Any]":
    """A file's column of numbers. Labels that a number would change, such as 007 or 1.10, stay text."""
    if pd.api.types.infer_dtype(column) == "string":
        with suppress(ValueError):
            numbers = pd.to_numeric(column)
            if is_data or _survives(column, numbers):
                return numbers
    return column.infer_objects()


def _survives(texts: "pd.Series[Any]", numbers: "pd.Series[Any]") -> bool:
    """Whether each number prints as its text, and no two texts have one number. An empty cell is NaN."""
    number_of = {text: number for text, number in zip(texts, numbers.tolist(), strict=True) if text}
    same = all(str(number) in (text, f"{text}.0") for text, number in number_of.items())
    return same and len(set(number_of.values())) == len(number_of)
