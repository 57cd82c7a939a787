"""Parts of a box on which one polynomial gives the probability of any set of outcomes, to a known error."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from ..laws import SmoothLaw
from ..method import Floats
from .polynomials import LEBESGUE, NODES

_ORDERS = np.arange(NODES + 1)
_FACTORIALS = np.array([float(math.factorial(order)) for order in _ORDERS])


def moved(law: SmoothLaw, value: Any) -> SmoothLaw:
    changed: SmoothLaw = replace(law, **{law.moving: value})  # type: ignore[type-var]
    return changed


def counts_between(law: SmoothLaw, low: float, high: float) -> range:
    """The counts that matter while the law's moving field goes from `low` to `high`."""
    windows = [moved(law, value).window() for value in {low, high}]
    return range(min(first for first, _ in windows), max(first + len(terms) for first, terms in windows))


def corner_weights(nodes: Floats, axes: int) -> Floats:
    """For each point of the grid with these nodes on every axis, its share of each corner of the cube."""
    return reduce(np.kron, [np.column_stack([1 - nodes, nodes])] * axes)


def _blend(start: Any, stop: Any, share: float) -> Any:
    """Exact at both ends, and where they are equal."""
    return stop if share == 1 else start + share * (stop - start)


@dataclass(frozen=True)
class Block:
    """The image of a unit cube. Each array has an index of 0 or 1 for each axis, and is linear along it."""

    laws: Sequence[SmoothLaw]
    parameters: Floats  # [corner..., parameter that ranges]
    fields: Floats  # [corner..., count]: the laws' moving fields
    density: Floats  # [corner...]: of the box's uniform law, on the cube
    levels: Floats  # [end of the first axis]: the truth's numerator and denominator
    truths: tuple[float, float]  # their quotients

    @property
    def axes(self) -> int:
        return self.density.ndim

    @cached_property
    def extremes(self) -> list[list[float]]:
        """The least and the greatest value of each law's moving field."""
        return [[min(values), max(values)] for values in self.fields.reshape(-1, len(self.laws)).T.tolist()]

    @cached_property
    def counts(self) -> list[range]:
        return [counts_between(law, *span) for law, span in zip(self.laws, self.extremes, strict=True)]

    @cached_property
    def errors(self) -> list[float]:
        """What each axis adds to the error of interpolating the probability of any set of outcomes."""
        series = [
            law.derivative_bounds(low, high, _ORDERS) / _FACTORIALS
            for law, (low, high) in zip(self.laws, self.extremes, strict=True)
        ]
        errors = []
        for axis in range(self.axes):
            start, stop = self.fields.swapaxes(0, axis).reshape(2, -1, len(self.laws))
            steps = np.abs(stop - start).max(axis=0)
            # Leibniz's rule multiplies the Taylor series of independent counts.
            taylor = reduce(np.convolve, series * steps[:, None] ** _ORDERS)[NODES]
            errors.append(2 * float(taylor) / 4**NODES * LEBESGUE**axis)
        return errors

    def subdivided(self, error: float) -> Iterator["Block"]:
        """Parts whose errors each add up to at most `error`."""
        if sum(self.errors) <= error:
            yield self
            return
        if not math.isfinite(sum(self.errors)):
            raise ValueError(f"The proof needs finite derivative_bounds from each of {self.laws}.")
        axis = self.errors.index(max(self.errors))
        parts = max(2, math.ceil((self.errors[axis] * self.axes / error) ** (1 / NODES)))
        for part in self._cut(axis, parts // 2 / parts):
            yield from part.subdivided(error)

    def _cut(self, axis: int, share: float) -> Iterator["Block"]:
        for side, size in ((1, share), (0, 1 - share)):
            parameters, fields, density = (
                _with_side_at(corners, axis, side, share)
                for corners in (self.parameters, self.fields, self.density)
            )
            levels, (low, high) = self.levels, self.truths
            if axis == 0 and low < high:
                levels = _with_side_at(levels, axis, side, share)
                middle = min(max(float(levels[side, 0] / levels[side, 1]), low), high)
                low, high = (low, middle) if side else (middle, high)
            yield Block(self.laws, parameters, fields, density * size, levels, (low, high))

    def places(self, truths: Floats) -> Floats:
        """Where along the first axis the truth has these values, which lie strictly inside `truths`."""
        below, above = (np.abs(truths * denominator - numerator) for numerator, denominator in self.levels)
        shares: Floats = np.divide(below, below + above, out=np.zeros(len(truths)), where=below > 0)
        return shares

    def parameters_at(self, place: Sequence[float]) -> Floats:
        corners = self.parameters
        for share in place:
            corners = _blend(corners[0], corners[1], share)
        return corners

    def fields_at(self, weights: Floats) -> Floats:
        """By count and point, from `corner_weights`. Rounding must not carry a chance past 1."""
        low, high = np.array(self.extremes).T[:, :, None]
        fields: Floats = (weights @ self.fields.reshape(-1, len(self.laws))).T.clip(low, high)
        return fields


def _with_side_at(corners: Floats, axis: int, side: int, share: float) -> Floats:
    part = corners.copy()
    sides = part.swapaxes(0, axis)
    sides[side] = _blend(sides[0], sides[1], share)
    return part
