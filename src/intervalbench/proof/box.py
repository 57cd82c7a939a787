"""A box of parameter values: its outcomes, and the shape of its laws and its truth."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..engine.outcomes import listed
from ..engine.scenarios import make_scenarios, read_values
from ..laws import CountLaw, SmoothLaw
from ..limits import MAX_PROOF_ROWS, MAX_PROOF_TERMS
from ..messages import describe
from ..method import Data, Floats
from ..parameters import Number, Range
from ..problem import Problem
from .blocks import Block, counts_between, moved
from .patches import Patch, corners_of, make_patches, truth_at
from .polynomials import NODES
from .tracing import ONE, Formula, trace, value_at

COUNTS = 3  # the proof loops over three counts; a problem with fewer is padded in front
_MAX_RANGES = 3
_TERM_COST = 50  # listing one count's probability takes as long as this many terms of a sum
_SMALLER = "Take a smaller box, or simulate at points."


class Box:
    """Up to three parameters range; the others have one value each."""

    def __init__(
        self, problem: CountProblem, fixed: dict[str, Any], ranges: dict[str, Range], shown: tuple[str, ...]
    ) -> None:
        self.problem, self.fixed, self.ranges, self.shown = problem, fixed, ranges, shown
        self.spans = {name: span for name, span in ranges.items() if span.low < span.high}
        self.laws = _smooth(problem.laws(self.centre))
        traced = trace(problem.laws, fixed, self.spans)
        self._fields = {name: _moving_field(name, traced[name], law) for name, law in self.laws.items()}
        corners = self._fields_at(corners_of(self.spans))
        self.counts = {
            name: counts_between(law, values.min(), values.max())
            for (name, law), values in zip(self.laws.items(), corners.T, strict=True)
        }
        self.shape = (1,) * (COUNTS - len(self.counts)) + tuple(map(len, self.counts.values()))
        if (outcomes := math.prod(self.shape)) > MAX_PROOF_ROWS:
            raise ValueError(
                f"This box has {outcomes:,} outcomes; a proof is limited to {MAX_PROOF_ROWS:,}. {_SMALLER}"
            )
        self._blocks: dict[tuple[str, float], list[Block]] = {}

    def at(self, values: Sequence[float] | Floats) -> dict[str, Any]:
        """The scenario with these values for `spans`, kept inside the box against rounding."""
        ranged = zip(self.spans.items(), values, strict=True)
        return self.fixed | {name: float(min(max(x, span.low), span.high)) for (name, span), x in ranged}

    def truth(self, scenario: Mapping[str, Any], target: str) -> Floats:
        """NaN where it is undefined, as a ratio is at the origin."""
        values = {name: np.float64(x) if isinstance(x, float) else x for name, x in scenario.items()}
        with np.errstate(all="ignore"):
            return np.asarray(self.problem.truth(values)[target], dtype=np.float64)

    @property
    def centre(self) -> dict[str, Any]:
        return self.at([(span.low + span.high) / 2 for span in self.spans.values()])

    @property
    def unknown(self) -> dict[str, tuple[float, float]]:
        """The limits of each parameter that the methods have to allow for."""
        return {
            name: (float(parameter.low), float(parameter.high))
            for name, parameter in self.problem.parameters.items()
            if _can_range(self.problem, name) and isinstance(parameter, Number) and not parameter.optional
        }

    def edges(self, target: str) -> tuple[float, float]:
        """The least and the greatest truth with the unknown parameters at their limits."""
        corners = dict(zip(self.unknown, np.meshgrid(*self.unknown.values()), strict=True))
        truths = self.truth(self.fixed | corners, target)
        return float(np.fmin.reduce(truths, axis=None)), float(np.fmax.reduce(truths, axis=None))

    def outcomes(self) -> Data:
        """Every outcome of `shape`, in C order."""
        return listed(
            self.problem, self.fixed, {name: _values(counts) for name, counts in self.counts.items()}
        )

    def margins(self, scenario: Mapping[str, Any]) -> list[Floats]:
        """Along each axis of `shape`, the counts' probabilities in one scenario."""
        laws = _smooth(self.problem.laws(scenario))
        margins = [
            moved(law, np.array([getattr(law, law.moving)], dtype=np.float64)).probabilities(_values(counts))
            for law, counts in zip(laws.values(), self.counts.values(), strict=True)
        ]
        return [np.ones(1)] * (COUNTS - len(margins)) + [margin[:, 0] for margin in margins]

    def terms(self, block: Block, weights: Floats, left_out: float) -> tuple[tuple[slice, ...], list[Floats]]:
        """The part of `shape` that matters in a block, and along each of its axes the counts' probabilities.

        Those have a column for each row of `weights`, and leave out about `left_out` on each side.
        """
        padding = COUNTS - len(self.counts)
        window, terms = [slice(0, 1)] * padding, [np.ones((1, len(weights)))] * padding
        each = zip(block.laws, block.counts, block.fields_at(weights), self.counts.values(), strict=True)
        for law, own, fields, table in each:
            counts = range(max(own.start, table.start), min(own.stop, table.stop))
            columns = np.ascontiguousarray(moved(law, fields).probabilities(_values(counts)), np.float64)
            peaks = columns.max(axis=1)
            below, above = (int(side.cumsum().searchsorted(left_out)) for side in (peaks, peaks[::-1]))
            window.append(slice(counts.start + below - table.start, counts.stop - above - table.start))
            terms.append(columns[below : len(counts) - above])
        return tuple(window), terms

    def blocks(self, target: str, error: float) -> list[Block]:
        """The box, in blocks on which interpolation has at most this error."""
        if (target, error) not in self._blocks:
            blocks, work = [], 0
            for patch in self._patches(target):
                for block in self._block(patch).subdivided(error):
                    sizes, nodes = list(map(len, block.counts)), NODES**block.axes
                    work += nodes * (math.prod(sizes) + _TERM_COST * sum(sizes))
                    if work > MAX_PROOF_TERMS or nodes * sum(sizes) > MAX_PROOF_ROWS:
                        raise ValueError(
                            f"A proof on this box needs too many terms: the limits are {MAX_PROOF_TERMS:.0e} "
                            f"in all, and {MAX_PROOF_ROWS:,} at once. {_SMALLER}"
                        )
                    blocks.append(block)
            self._blocks[target, error] = blocks
        return self._blocks[target, error]

    def _patches(self, target: str) -> list[Patch]:
        truth = Formula.of(trace(self.problem.truth, self.fixed, self.spans)[target])
        if not truth.known and np.isnan(self.truth(self.centre, target)):
            raise ValueError(f"{target} has no value at {describe(self.centre)}. Leave this point out.")
        patches = make_patches(truth, self.spans, target)
        moving = {name for names in truth.products for name in names}
        for count, field in self._fields.items():
            if len(moving) > 1 and any(moving <= set(names) for names in field.products):
                raise ValueError(
                    f"The law of {count} multiplies {' by '.join(sorted(moving))}, and {target} depends on "
                    "both. The proof cannot serve that: list values for one of them."
                )
        return patches

    def _block(self, patch: Patch) -> Block:
        cube = (2,) * max(len(self.spans), 1)
        parameters = [[float(corner[name]) for name in self.spans] for corner in patch.corners]
        return Block(
            list(self.laws.values()),
            np.reshape(parameters, (*cube, len(self.spans))),
            self._fields_at(patch.corners).reshape(*cube, -1),
            np.array(patch.divisor, dtype=np.float64).reshape(cube),
            np.array(patch.density, dtype=np.float64).reshape(cube),
            np.array(patch.levels, dtype=np.float64),
            (truth_at(patch.levels[0]), truth_at(patch.levels[1])),
        )

    def _fields_at(self, points: Sequence[Mapping[str, Any]]) -> Floats:
        rows = [[value_at(field.numerator, point) for field in self._fields.values()] for point in points]
        return np.array(rows, dtype=np.float64)


def _values(counts: range) -> Any:
    return np.arange(counts.start, counts.stop)


def _smooth(laws: Mapping[str, CountLaw]) -> dict[str, SmoothLaw]:
    smooth = {name: law for name, law in laws.items() if isinstance(law, SmoothLaw)}
    if len(laws) > COUNTS or len(smooth) < len(laws):
        raise ValueError(
            f"The proof needs at most {COUNTS} counts, each Poisson, Binomial or another SmoothLaw. "
            "For other laws, sum exactly over a grid: run compare with exact."
        )
    return smooth


def _moving_field(count: str, traced: Any, law: SmoothLaw) -> Formula:
    """The formula of the law's moving field, once everything that the proof assumes of the law is checked."""
    kind = type(law).__name__
    if not dataclasses.is_dataclass(traced) or law.moving not in vars(traced):
        raise ValueError(f"{kind} must be a dataclass, with `moving` the name of one of its fields.")
    for name, value in vars(traced).items():
        if name != law.moving and (isinstance(value, Formula) or _holds_objects(value)):
            raise ValueError(f"In the law of {count}, only {law.moving} may depend on a range, not {name}.")
    field = Formula.of(getattr(traced, law.moving))
    if field.denominator != ONE or any(len(set(names)) < len(names) for names in field.products):
        raise ValueError(
            f"The proof needs the {law.moving} of {count} to be linear in each parameter that ranges, as "
            "sums of their products are. It cannot establish that here."
        )
    # A subclass of Poisson with a window of its own would otherwise be proved as Poisson.
    first, window = law.window()
    value = np.array([getattr(law, law.moving)], dtype=np.float64)
    column = moved(law, value).probabilities(first + np.arange(len(window)))
    if np.shape(column) != (len(window), 1) or not np.abs(column[:, 0] - window).max() < 1e-10:
        raise ValueError(f"The probabilities of {kind} must be a column that agrees with its window.")
    return field


def _holds_objects(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _can_range(problem: CountProblem, name: str) -> bool:
    parameter = problem.parameters[name]
    return name not in problem.known and isinstance(parameter, Number) and not parameter.whole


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
            raise problem.unknown("parameter of", name, problem.parameters)
    values = {**problem.default_box, **given}
    ranges = ranges_in(problem, values)
    for name in ranges:
        if not _can_range(problem, name):
            raise ValueError(
                f"{name} cannot range over {ranges[name]}. Give it one value, or a list of values."
            )
    if len(ranges) > _MAX_RANGES:
        raise ValueError(
            f"At most {_MAX_RANGES} parameters can range, not {', '.join(ranges)}. List values for the rest."
        )
    make_scenarios(problem, values | {name: [span.low, span.high] for name, span in ranges.items()})
    fixed = make_scenarios(problem, values | {name: span.low for name, span in ranges.items()})
    return [Box(problem, scenario, ranges, fixed.shown) for scenario in fixed]
