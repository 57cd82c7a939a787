"""Cuts a box along lines of equal truth, into patches whose truth rises along their first axis alone."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from ..parameters import Range
from .tracing import Formula, value_at

Point = dict[str, Fraction]
Level = tuple[Fraction, Fraction]  # a truth's numerator and denominator, so that it can be infinite


class Patch(NamedTuple):
    """The image of a unit cube under the map that is linear along each axis and has these corners."""

    corners: list[Point]  # the first axis varies slowest
    density: list[Fraction]  # the map's Jacobian at each corner, over the volume of the box
    levels: tuple[Level, Level]  # at the two ends of the first axis; both parts are linear between them


def corners_of(ranges: Mapping[str, Range]) -> list[Point]:
    ends = ((Fraction(float(span.low)), Fraction(float(span.high))) for span in ranges.values())
    return [dict(zip(ranges, values, strict=True)) for values in product(*ends)]


def truth_at(level: Level) -> float:
    numerator, denominator = level
    return float(numerator / denominator) if denominator else float("inf" if numerator > 0 else "-inf")


def make_patches(truth: Formula, ranges: Mapping[str, Range], target: str) -> list[Patch]:
    moving = {name: span for name, span in ranges.items() if (name,) in truth.products}
    if not truth.known or len(moving) > 2 or any(len(names) > 1 for names in truth.products):
        raise ValueError(
            f"The proof needs a truth that is linear, or a ratio of linear terms, in at most two of the "
            f"parameters that range. It cannot establish that for {target}."
        )
    corners = corners_of(moving)
    denominators = [value_at(truth.denominator, corner) for corner in corners]
    if min(denominators) < 0 < max(denominators):
        raise ValueError(f"{target} passes through infinity inside this box. Take each side on its own.")
    if min(denominators) < 0:
        truth = Formula((-truth).numerator, (-Formula(truth.denominator)).numerator)
    if len(moving) == 2:
        patches = _slices(truth, corners, target)
    else:
        ends = sorted(corners, key=lambda corner: truth_at(_level(truth, corner)))
        if not all(any(_level(truth, end)) for end in ends):
            raise ValueError(f"{target} is 0/0 along a side of this box. Start the range just inside it.")
        patches = [Patch(ends, [Fraction(1)] * len(ends), (_level(truth, ends[0]), _level(truth, ends[-1])))]
    others = corners_of({name: span for name, span in ranges.items() if name not in moving})
    if not ranges:
        others *= 2  # a single point, as a line of no length
    return [
        Patch(
            [corner | other for corner in patch.corners for other in others],
            [density for density in patch.density for _ in others],
            patch.levels,
        )
        for patch in patches
    ]


def _level(truth: Formula, *points: Point) -> Level:
    """Summed over points of equal truth, since one of them may be the origin of a ratio."""
    numerator, denominator = (
        sum((value_at(part, point) for point in points), Fraction(0))
        for part in (truth.numerator, truth.denominator)
    )
    return numerator, denominator


def _slices(truth: Formula, corners: list[Point], target: str) -> list[Patch]:
    """The rectangle, cut at the truth of each of its corners."""
    levels = [level for corner in corners if any(level := _level(truth, corner))]
    by_truth = {level[0] / level[1] if level[1] else truth_at(level): level for level in levels}
    chords = [_chord(truth, by_truth[value], corners) for value in sorted(by_truth)]
    area = _cross(corners[0], corners[2], corners[0], corners[1])
    patches = []
    for start, stop in pairwise(chords):
        # The truth halfway along the two sides agrees only if it depends on the first axis alone.
        near, far = (_level(truth, *side) for side in zip(start, stop, strict=True))
        if near[0] * far[1] != near[1] * far[0]:
            break
        density = [
            abs(_cross(start[side], stop[side], *chord) / area) for chord in (start, stop) for side in (0, 1)
        ]
        patches.append(Patch([*start, *stop], density, (_level(truth, *start), _level(truth, *stop))))
    if not patches or len(patches) < len(chords) - 1:
        raise ValueError(
            f"The proof of a ratio such as {target} needs {' and '.join(corners[0])} to range from the point "
            "where it is 0/0. Start both there, or list values for one of them."
        )
    return patches


def _chord(truth: Formula, level: Level, corners: list[Point]) -> tuple[Point, Point]:
    """The ends of the line across the rectangle on which the truth has this level, always in one order."""
    levels = (_level(truth, corner) for corner in corners)
    excess = [numerator * level[1] - denominator * level[0] for numerator, denominator in levels]
    points = [corner for corner, above in zip(corners, excess, strict=True) if not above]
    for one, other in ((0, 1), (0, 2), (1, 3), (2, 3)):
        if excess[one] * excess[other] < 0:
            share = excess[one] / (excess[one] - excess[other])
            points.append({name: x + share * (corners[other][name] - x) for name, x in corners[one].items()})
    first, second = corners[0]
    slopes = [
        (excess[corner] - excess[0]) / (corners[corner][name] - corners[0][name])
        for corner, name in ((2, first), (1, second))
    ]
    points.sort(key=lambda point: slopes[0] * point[second] - slopes[1] * point[first])
    return points[0], points[-1]


def _cross(start: Point, stop: Point, other_start: Point, other_stop: Point) -> Fraction:
    """The cross product of two steps in the plane."""
    step, other = (
        [end[name] - origin[name] for name in start]
        for origin, end in ((start, stop), (other_start, other_stop))
    )
    return step[0] * other[1] - step[1] * other[0]
