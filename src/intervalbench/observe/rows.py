"""Observations, and how results of any kind are set beside the rows that they came from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..messages import number_text
from ..method import Data
from ..problem import Problem


@dataclass(frozen=True)
class Observations:
    values: dict[str, Any]  # of the rows without gaps
    rows: pd.DataFrame | None = None  # the table's own cells, if there is a table
    gaps: Mapping[int, str] = field(default_factory=dict)  # why a row has no values, by its position
    reading: str = ""  # how the table was understood
    used: Collection[int] = ()  # the places of the columns that hold the data
    ends_in_total: bool = False  # whether the last row adds up those above it

    def observe(self, problem: Problem) -> tuple[Data, tuple[int, ...]]:
        """As `Problem.observe`. Where the rows are one data set, a gap leaves no answer at all."""
        data, shape = problem.observe(self.values)
        if self.rows is not None and self.gaps and not shape:
            first = min(self.gaps)
            raise ValueError(f"Row {self.rows.index[first]}: {self.gaps[first]} Fill it, or delete the row.")
        return data, shape

    def spread(self, results: ArrayLike, fill: Any) -> NDArray[Any]:
        """Results for the rows without gaps, as results for every row."""
        results = np.asarray(results)
        whole = np.full((len(results) + len(self.gaps), *results.shape[1:]), fill, dtype=results.dtype)
        whole[np.delete(np.arange(len(whole)), list(self.gaps))] = results
        return whole

    def messages(self, texts: Mapping[int, str], size: int) -> NDArray[Any]:
        """Messages on some of the `size` rows without gaps, as a text for every row."""
        column = np.full(size, "", dtype=object)
        column[list(texts)] = list(texts.values())
        return self.spread(column, "")

    def errors(self, texts: Mapping[int, str], size: int) -> NDArray[Any]:
        """As `messages`, with the reason for each gap."""
        column = self.messages(texts, size)
        column[list(self.gaps)] = list(self.gaps.values())
        return column

    def failures(self) -> list[str]:
        if self.rows is None or not self.gaps:
            return []
        first = min(self.gaps)
        where = f"{len(self.gaps):,} of {len(self.rows):,} rows, first row {self.rows.index[first]}"
        return [f"No answer for {where}. {self.gaps[first]}"]

    def inputs(self, data: Data, shape: tuple[int, ...]) -> pd.DataFrame:
        """What stands beside each result: the table's row, or else the values that were typed."""
        if shape and self.rows is not None:
            return self.rows
        columns = {
            name: list(map(number_text, column)) for name, column in vars(data).items() if column.ndim == 1
        }
        return pd.DataFrame(columns, index=range(len(data)))


def beside(inputs: pd.DataFrame, results: pd.DataFrame, yielding: Collection[str]) -> pd.DataFrame:
    """Each result after the row of `inputs` whose position is its index.

    Where two columns have one name, ours is renamed if it is in `yielding`, and otherwise the user's.
    """
    taken = set(results.columns) - set(yielding)
    theirs = [_unlike(name, "_input", taken) for name in map(str, inputs.columns)]
    ours = [_unlike(name, "_result", taken) if name in yielding else name for name in results.columns]
    repeated = inputs.iloc[results.index]
    parts = [repeated.set_axis(theirs, axis=1), results.set_axis(ours, axis=1)]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(results.index)


def _unlike(name: str, suffix: str, taken: set[str]) -> str:
    while name in taken:
        name += suffix
    taken.add(name)
    return name
