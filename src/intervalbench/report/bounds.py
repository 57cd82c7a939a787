"""How far each method is from the least mean length that a valid one can have."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..engine.results import Results
from ..parameters import Range
from ..proof.length_bound import length_bound
from .selection import Selection
from .standings import standings

_FEWEST_POINTS = 5  # along each side of a box
_RULES_AGREE = 0.02  # Simpson's rule stands for the box's mean if the trapezoid rule comes this near it
_FIGURES = ("method", "box_length", "bound")


def bounds_of(results: Results, bound: Callable[..., float] = length_bound) -> pd.DataFrame:
    """For each grid that the problem offers a bound on: that bound, and each method's mean over the box."""
    if "bounds" not in results.tables:
        rows = list(_bounds(results, bound)) if results.study["side"] == "two-sided" else []
        results.tables["bounds"] = (
            pd.DataFrame(rows) if rows else pd.DataFrame(columns=["target", "level", *_FIGURES])
        )
    return results.tables["bounds"]


def _bounds(results: Results, bound: Callable[..., float]) -> Iterator[dict[str, Any]]:
    problem, summary = results.replay().plan.problem, results.summary
    fixed = [name for name in results.parameters if name not in problem.bounded_over]
    if not problem.bounded_over or not set(problem.bounded_over) <= set(results.parameters):
        return
    for values, part in summary.groupby([*fixed, "target", "level"], sort=False):
        asked = dict(zip([*fixed, "target", "level"], values, strict=True))
        box = {name: Range(part[name].min(), part[name].max()) for name in problem.bounded_over}
        corner = {name: asked[name] for name in fixed} | {name: span.high for name, span in box.items()}
        if problem.has_quick_bound(corner, str(asked["target"])) and (means := _box_means(part, list(box))):
            with suppress(ValueError):  # past the bound's own limits
                least = float(bound(problem=problem, **asked, **box))
                for method, mean in means.items():
                    yield {"method": method, **asked, "box_length": mean, "bound": least}


def _box_means(part: pd.DataFrame, sides: list[str]) -> dict[str, float]:
    """The bound is on an integral, so the lengths are integrated. None is given if the grid is too poor."""
    axes = [np.unique(part[name]) for name in sides]
    if any(len(axis) < _FEWEST_POINTS or not np.allclose(np.diff(axis), axis[1] - axis[0]) for axis in axes):
        return {}
    from scipy.integrate import simpson, trapezoid

    def mean(grid: Any, rule: Any) -> float:
        for axis in axes:
            grid = rule(grid, x=axis, axis=0) / np.ptp(axis)
        return float(grid)

    means = {}
    for method, own in part.groupby("method", sort=False):
        grid = own.sort_values(sides)["length"].to_numpy().reshape([len(axis) for axis in axes])
        with np.errstate(invalid="ignore"):
            means[str(method)] = mean(grid, simpson)
            if abs(mean(grid, trapezoid) - means[str(method)]) > _RULES_AGREE * means[str(method)]:
                return {}
    return means


def distances(results: Results) -> pd.DataFrame:
    """The report's table. A stored bound is shown only on a grid that would be given one today."""
    bounds = bounds_of(results)
    fixed = [name for name in bounds.columns if name not in _FIGURES]
    parts = []
    for values, part in bounds.groupby(fixed, sort=False):
        selection = Selection.of(results, dict(zip(fixed, values, strict=True)))
        if _box_means(selection.rows, [name for name in results.parameters if name not in fixed]):
            table = standings(selection).merge(part)
            table["over_bound"] = table["box_length"] / table["bound"] - 1
            shown = ["verdict", "holds_level", "worst_coverage", "box_length", "bound", "over_bound"]
            parts.append(table[["method", *fixed, *shown]])
    return pd.concat(parts, ignore_index=True) if parts else bounds[:0]
