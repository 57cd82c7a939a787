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
_MOST_BEND = 0.5  # keeps a block's density smooth enough for the box's averages
_CHOICES = np.array([math.comb(NODES - 1, order) for order in range(NODES)], dtype=np.float64)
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


def _blend(sides: Floats, share: float, divisor: Floats | None = None) -> Any:
    """This share of the way from `sides[0]` to `sides[1]`. Exact at both, and where they are equal."""
    if share == 1:
        return sides[1]
    pulled = share if divisor is None else (share * divisor[1] / _blend(divisor, share))[..., None]
    return sides[0] + pulled * (sides[1] - sides[0])


@dataclass(frozen=True)
class Block:
    """The image of a unit cube. Each array has an index of 0 or 1 for each axis, and is linear along it.

    The parameters and the fields are so once they are multiplied by the divisor.
    """

    laws: Sequence[SmoothLaw]
    parameters: Floats  # [corner..., parameter that ranges]
    fields: Floats  # [corner..., count]: the laws' moving fields
    divisor: Floats  # [corner...]
    density: Floats  # [corner...]: of the box's uniform law on the cube, times the divisor cubed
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
    def growths(self) -> list[tuple[float, float]]:
        """Along each axis, the least and the greatest factor by which the divisor grows from end to end."""
        sides = (self.divisor.swapaxes(0, axis).reshape(2, -1).tolist() for axis in range(self.axes))
        factors = ([stop / start for start, stop in zip(*side, strict=True)] for side in sides)
        return [(min(each), max(each)) for each in factors]

    @cached_property
    def bends(self) -> list[float]:
        """How far from linear the map is along each axis."""
        return [max(most, 1 / least) - 1 for least, most in self.growths]

    @cached_property
    def errors(self) -> list[float]:
        """What each axis adds to the error of interpolating the probability of any set of outcomes."""
        series = [
            law.derivative_bounds(low, high, _ORDERS) / _FACTORIALS
            for law, (low, high) in zip(self.laws, self.extremes, strict=True)
        ]
        errors = []
        for axis, (bend, (least, most)) in enumerate(zip(self.bends, self.growths, strict=True)):
            start, stop = self.fields.swapaxes(0, axis).reshape(2, -1, len(self.laws))
            steps = np.abs(stop - start).max(axis=0)
            if bend:  # a line between the edges may then move further than they do, and unevenly
                steps = (steps + (1 - least / most) * np.ptp(self.extremes, axis=1)) * (1 + bend)
            # Leibniz's rule multiplies the Taylor series of independent counts.
            product = reduce(np.convolve, series * steps[:, None] ** _ORDERS)[1 : NODES + 1]
            # The last coefficient, once x / (1 - bend x) stands in place of x.
            taylor = product @ (_CHOICES * bend ** _ORDERS[-2::-1]) if bend else product[-1]
            errors.append(2 * float(taylor) / 4**NODES * LEBESGUE**axis)
        return errors

    def subdivided(self, error: float) -> Iterator["Block"]:
        """Parts whose errors each add up to at most `error`."""
        if max(self.bends) > _MOST_BEND:
            axis, parts = self.bends.index(max(self.bends)), 2
        elif sum(self.errors) <= error:
            yield self
            return
        elif math.isfinite(sum(self.errors)):
            axis = self.errors.index(max(self.errors))
            parts = max(2, math.ceil((self.errors[axis] * self.axes / error) ** (1 / NODES)))
        else:
            raise ValueError(f"The proof needs finite derivative_bounds from each of {self.laws}.")
        for part in self._cut(axis, parts // 2 / parts):
            yield from part.subdivided(error)

    def _cut(self, axis: int, share: float) -> Iterator["Block"]:
        for side, size in ((1, share), (0, 1 - share)):
            parameters, fields = (
                _with_side_at(corners, axis, side, share, self.divisor)
                for corners in (self.parameters, self.fields)
            )
            divisor, density = (
                _with_side_at(corners, axis, side, share) for corners in (self.divisor, self.density)
            )
            levels, (low, high) = self.levels, self.truths
            if axis == 0 and low < high:
                levels = _with_side_at(levels, axis, side, share)
                middle = min(max(float(levels[side, 0] / levels[side, 1]), low), high)
                low, high = (low, middle) if side else (middle, high)
            yield Block(self.laws, parameters, fields, divisor, density * size, levels, (low, high))

    def places(self, truths: Floats) -> Floats:
        """Where along the first axis the truth has these values, which lie strictly inside `truths`."""
        below, above = (np.abs(truths * denominator - numerator) for numerator, denominator in self.levels)
        shares: Floats = np.divide(below, below + above, out=np.zeros(len(truths)), where=below > 0)
        return shares

    def parameters_at(self, place: Sequence[float]) -> Floats:
        corners, divisor = self.parameters, self.divisor
        for share in place:
            corners, divisor = _blend(corners, share, divisor), _blend(divisor, share)
        return corners

    def fields_at(self, weights: Floats) -> Floats:
        """By count and point, from `corner_weights`. Rounding must not carry a chance past 1."""
        low, high = np.array(self.extremes).T[:, :, None]
        if any(self.bends):
            weights = weights * self.divisor.ravel() / (weights @ self.divisor.ravel())[:, None]
        fields: Floats = (weights @ self.fields.reshape(-1, len(self.laws))).T.clip(low, high)
        return fields

    def density_at(self, weights: Floats) -> Floats:
        """By point, from `corner_weights`."""
        density: Floats = weights @ self.density.ravel() / (weights @ self.divisor.ravel()) ** 3
        return density


def _with_side_at(
    corners: Floats, axis: int, side: int, share: float, divisor: Floats | None = None
) -> Floats:
    part = corners.copy()
    sides = part.swapaxes(0, axis)
    sides[side] = _blend(sides, share, None if divisor is None else divisor.swapaxes(0, axis))
    return part
