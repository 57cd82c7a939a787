"""Lengths on a scale that a problem states, and how results say so."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..method import Floats
from ..problem import Problem

LENGTH_SCALE = "length_scale"


def on_length_scale(problem: Problem, target: str, values: Floats | float) -> Floats:
    """A scale need only be defined where the target can be, so other values are moved there."""
    if target not in problem.length_scales:
        return np.asarray(values)
    return problem.length_scales[target].function(np.clip(np.atleast_1d(values), *problem.extent(target)))


def scale_names(problem: Problem, targets: Iterable[str]) -> dict[str, str]:
    """The name of the length scale of each target that has one."""
    return {one: problem.length_scales[one].name for one in targets if one in problem.length_scales}


def with_scales(table: pd.DataFrame, scales: Mapping[str, str]) -> pd.DataFrame:
    """If a table has lengths and any target has a scale, a last column names each row's."""
    if scales and {"length", "mean_length"} & set(table):
        table[LENGTH_SCALE] = table["target"].map(dict(scales)).fillna("linear").astype("str")
    return table


def scale_notes(scales: Mapping[str, str], side: str) -> list[str]:
    what = "Lengths" if side == "two-sided" else "Limits"
    return [f"{what} for {target} are measured on the scale {name}." for target, name in scales.items()]
