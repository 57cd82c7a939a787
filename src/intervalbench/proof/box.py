"""A box of parameter values, cut into patches on which the truth rises along one side only."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..engine.exact import AXES
from ..engine.scenarios import make_scenarios, read_values
from ..engine.table import Indices
from ..laws import Poisson, poisson_window
from ..limits import MAX_PROOF_ROWS
from ..messages import unknown
from ..method import Data, Floats
from ..parameters import Number, Range
from ..problem import Problem

TABLE_LEFT_OUT = 5e-15  # under a hundredth of the proof's gap at six sigma
_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


@dataclass(frozen=True)
class Patch:
    """A quadrilateral, with coordinates `u` and `s` from 0 to 1. The truth depends on `u` alone."""

    truths: tuple[float, float]  # at u = 0 and u = 1
    corners: Floats  # [u, s] -> a place in the unit square of the box
    means: Floats  # [u, s] -> the counts' means
    weights: tuple[float, float]  # the box's uniform density along u, at u = 0 and u = 1


def blend(corners: Floats, u: Any, s: Any) -> Floats:
    """Bilinear interpolation between `corners[u, s]`."""
    edges = corners[0] + u * (corners[1] - corners[0])
    blended: Floats = edges[0] + s * (edges[1] - edges[0])
    return blended


class Box:
    """At most two parameters range; the others have one value each."""

    def __init__(
        self, problem: CountProblem, fixed: dict[str, Any], ranges: dict[str, Range], shown: tuple[str, ...]
    ) -> None:
        self.problem, self.fixed, self.ranges, self.shown = problem, fixed, ranges, shown
        laws = problem.laws(self.at([0, 0]))
        if len(laws) > AXES or any(type(law) is not Poisson for law in laws.values()):
            raise ValueError(
                f"The proof needs at most {AXES} counts, all Poisson. "
                "For other laws, sum exactly over a grid: run compare with exact."
            )
        self._check_linear(self.means)
        means = np.array([self.means(corner) for corner in _CORNERS])
        self.first = np.array([poisson_window(mean, TABLE_LEFT_OUT)[0] for mean in means.min(axis=0)])
        tops = [poisson_window(mean, TABLE_LEFT_OUT) for mean in means.max(axis=0)]
        self.shape: Indices = np.array([first + len(terms) for first, terms in tops]) - self.first
        if (outcomes := self.shape.prod(dtype=float)) > MAX_PROOF_ROWS:
            raise ValueError(
                f"This box has {outcomes:.2g} outcomes; a proof is limited to {MAX_PROOF_ROWS:,}. "
                "Take a smaller box, or simulate at points."
            )
        self._counts = list(laws)

    def at(self, place: Any) -> dict[str, Any]:
        """The scenario at a place in the unit square."""
        ranged = zip(self.ranges.items(), map(float, place), strict=False)
        values = {name: min(max(r.low * (1 - x) + r.high * x, r.low), r.high) for (name, r), x in ranged}
        return self.fixed | {name: float(value) for name, value in values.items()}

    def means(self, place: Any) -> Floats:
        means = [law.mean for law in self.problem.laws(self.at(place)).values()]
        return np.array([0.0] * (AXES - len(means)) + means)

    def truth(self, place: Any, target: str) -> float:
        return float(np.asarray(self.problem.truth(self.at(place))[target]))

    def outcomes(self) -> Data:
        """Every outcome of `shape`, from `first`, in C order."""
        counts = np.indices(self.shape.tolist()).reshape(AXES, -1) + self.first[:, None]
        columns = dict(zip(self._counts, counts[-len(self._counts) :], strict=True))
        columns |= {name: np.full(counts.shape[1], self.fixed[name]) for name in self.problem.known}
        return Data(**{name: columns[name] for name in self.problem.observed})

    def patches(self, target: str) -> list[Patch]:
        """Cut along the lines of equal truth through the corners, since coverage jumps along such lines."""
        self._check_linear(lambda place: self.truth(place, target))
        truths = [self.truth(corner, target) for corner in _CORNERS]
        across, along = truths[2] - truths[0], truths[1] - truths[0]
        edges: list[tuple[float, Any, float]] = []
        if across and along:
            for truth in sorted(set(truths)):
                rise = truth - truths[0]
                x = np.clip(sorted([rise / across, (rise - along) / across]), 0, 1)
                edges.append((truth, np.column_stack([x, (rise - across * x) / along]), x[1] - x[0]))
        else:
            sides = ([0, 2], [1, 3]) if along else ([0, 1], [2, 3])
            edges = sorted(
                ((truths[side[0]], _CORNERS[side], 1.0) for side in sides), key=lambda edge: edge[0]
            )
        patches = []
        for (low, start, start_width), (high, end, end_width) in pairwise(edges):
            corners = np.array([start, end], dtype=np.float64)
            means = np.array([[self.means(place) for place in edge] for edge in corners])
            scale = (high - low) / abs(along) if across and along else 1
            patches.append(Patch((low, high), corners, means, (start_width * scale, end_width * scale)))
        return patches

    def _check_linear(self, function: Any) -> None:
        origin, along, across = (function(corner) for corner in _CORNERS[:3])
        for x, y in product((0.3, 1), (0.6, 1)):
            if not np.allclose(
                function([x, y]), origin + x * (across - origin) + y * (along - origin), 1e-9, 0
            ):
                raise ValueError(
                    f"The proof needs means and a truth that are linear in {', '.join(self.ranges)}."
                )


def ranges_in(problem: Problem, values: Mapping[str, Any]) -> dict[str, Range]:
    for name, value in values.items():
        if isinstance(value, tuple) and len(value) == 2 and name in getattr(problem, "default_box", ()):
            raise ValueError(
                f"{name} = {value} could be a range or two points. Write Range{value} or {list(value)}."
            )
    read = {name: read_values(problem, name, value) for name, value in values.items()}
    return {name: value for name, value in read.items() if isinstance(value, Range)}


def make_boxes(problem: CountProblem, given: Mapping[str, Any]) -> list[Box]:
    """A box for each combination of the values that are listed. What is left out takes the default box."""
    for name in given:
        if name not in problem.parameters:
            raise unknown(f"parameter of the problem {problem.name}", name, problem.parameters)
    values = {**problem.default_box, **given}
    ranges = ranges_in(problem, values)
    for name in ranges:
        parameter = problem.parameters[name]
        if name in problem.known or not isinstance(parameter, Number) or parameter.whole:
            raise ValueError(
                f"{name} cannot range over {ranges[name]}. Give it one value, or a list of values."
            )
    if len(ranges) > 2:
        raise ValueError(
            f"At most two parameters can range, not {', '.join(ranges)}. List values for the rest."
        )
    make_scenarios(problem, values | {name: [span.low, span.high] for name, span in ranges.items()})
    fixed = make_scenarios(problem, values | {name: span.low for name, span in ranges.items()})
    return [Box(problem, scenario, ranges, fixed.shown) for scenario in fixed]
