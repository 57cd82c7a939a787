"""The rows that one figure or verdict is about: one target and level, and any values that a user picks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..engine.results import Results
from ..messages import describe, unknown
from .digits import percent
from .ranking import LENGTH_NAMES


class NoData(ValueError):
    """The study does not hold what this figure shows."""


@dataclass(frozen=True, eq=False)
class Selection:
    results: Results
    rows: pd.DataFrame  # of the summary, beside their verdicts

    @classmethod
    def of(cls, results: Results, where: Mapping[str, Any], several_levels: bool = False) -> "Selection":
        """The target and the level default to the study's first."""
        keys = _checked(results).key_columns
        rows = results.judged
        if "infinite" not in rows:  # format 1 tells only whether there were any
            rows["infinite"] = np.where(np.isinf(rows["length"]), np.nan, 0)
        first = {"target": results.study["targets"][0], "level": results.study["levels"][0]}
        for name, wanted in (first | dict(where)).items():
            if name not in keys:
                raise unknown("column to select by", name, keys)
            if name in first and np.size(wanted) > 1 and not (name == "level" and several_levels):
                raise ValueError(f"This figure shows one {name}, not {wanted}.")
            if name == "method":
                wanted = list(map(results.label_of, wanted if isinstance(wanted, list | tuple) else [wanted]))
            present = rows[name].dropna().unique().tolist()
            for value in np.ravel(wanted).tolist() or [wanted]:
                if value not in present:
                    raise unknown(f"value of {name} in these results", value, map(text_of, present))
            rows = rows[rows[name].isin(np.ravel(wanted))]
        return cls(results, rows)

    @property
    def target(self) -> str:
        return str(self.rows["target"].iloc[0])

    @property
    def level(self) -> float:
        return float(self.rows["level"].iloc[0])

    @property
    def side(self) -> str:
        return str(self.results.study["side"])

    @property
    def length_name(self) -> str:
        scale = self.results.length_scales.get(self.target)
        return LENGTH_NAMES[self.side] + (f" on {scale}" if scale else "")

    @property
    def methods(self) -> list[str]:
        return list(self.rows["method"].unique())

    @property
    def parameters(self) -> list[str]:
        return self.results.parameters

    @cached_property
    def coordinates(self) -> list[str]:
        return [name for name in self.results.coordinates if self.rows[name].notna().any()]

    @cached_property
    def varying(self) -> list[str]:
        return [name for name in self.parameters + self.coordinates if self.rows[name].nunique() > 1]

    @property
    def axes(self) -> list[str]:
        """The varying numbers, the best to draw along first: a coordinate, the target, the finest grid."""
        numbers = [name for name in self.varying if pd.api.types.is_numeric_dtype(self.rows[name])]
        return sorted(
            numbers,
            key=lambda name: (
                name not in self.coordinates,
                name != self.target or self.rows[name].nunique() < 3,
                -self.rows[name].nunique(),
            ),
        )

    @property
    def unit(self) -> str:
        """What one row of a method stands for."""
        return "point" if self.coordinates else "scenario"

    @property
    def subject(self) -> str:
        """Such as `95% intervals for q, at m=0.8`."""
        levels = listed([percent(level) for level in self.rows["level"].unique()])
        kind = "intervals" if self.side == "two-sided" else f"{LENGTH_NAMES[self.side]}s"
        fixed = [name for name in self.parameters + self.coordinates if name not in self.varying]
        return f"{levels} {kind} for {self.target}" + f", at {place_of(self.rows.iloc[0], fixed)}" * bool(
            fixed
        )

    def look(self, method: str) -> dict[str, Any]:
        from .style import look  # which loads matplotlib

        return look(method, self.results.study["methods"])

    def checked_axis(self, name: str) -> str:
        if name not in (valid := self.parameters + self.coordinates):
            raise unknown("parameter to plot along", name, valid)
        return name

    def matching(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of another table that belong to this selection."""
        for name in ("method", "versus", "target", "level", *self.parameters, *self.coordinates):
            if name in table:
                table = table[table[name].isin(self.rows["method" if name == "versus" else name].unique())]
        return table

    def axis_label(self, name: str) -> str:
        meaning = self.results.manifest["meanings"].get(name, "").removeprefix("the ")
        return f"{name} ({meaning})" if 0 < len(meaning) <= 32 else name


def _checked(results: Results) -> Results:
    if not isinstance(results, Results):
        raise ValueError(f"Give the result of compare, run or load, not a {type(results).__name__}.")
    return results


def selections(results: Results) -> Iterator[Selection]:
    for target in _checked(results).study["targets"]:
        for level in results.study["levels"]:
            yield Selection.of(results, {"target": target, "level": level})


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.10g}"


def place_of(row: Any, names: list[str]) -> str:
    return describe({name: row[name] for name in names}, ".6g")
