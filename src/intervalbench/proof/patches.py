"""Cuts a box along lines of equal truth, into patches whose truth rises along their first axis alone."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from ..parameters import Range
from .tracing import Formula, value_at

Point = dict[str, Fraction]
Level = tuple[Fraction, Fraction]  # a truth's numerator and denominator, so that it can be infinite
_WIDEST_FAN = 1e15  # of a divisor: beyond it, floats cannot tell the lines of a fan apart


class Patch(NamedTuple):
    """The image of a unit cube with these corners, under a map linear along each axis, over a divisor.

    The divisor is linear along each axis too. It is 1 but for a ratio, whose lines of equal truth fan out.
    """

    corners: list[Point]  # the first axis varies slowest
    divisor: list[Fraction]
    density: list[Fraction]  # the map's Jacobian times the cube of the divisor, over the volume of the box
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
    numerators, denominators = zip(*(_level(truth, corner) for corner in corners), strict=True)
    signs = denominators if any(denominators) else numerators
    if min(signs) < 0 < max(signs):
        raise ValueError(f"{target} passes through infinity inside this box. Take each side on its own.")
    if min(denominators) < 0:
        truth = Formula((-truth).numerator, (-Formula(truth.denominator)).numerator)
    if len(moving) == 2:
        patches = _slices(truth, corners, target)
    else:
        ends = sorted(corners, key=lambda corner: truth_at(_level(truth, corner)))
        # If it is 0/0 at one end, which is left out, it has the other end's value everywhere else.
        levels = [level for end in ends if any(level := _level(truth, end))]
        ones = [Fraction(1)] * len(ends)
        patches = [Patch(ends, ones, ones, (levels[0], levels[-1]))]
    others = corners_of({name: span for name, span in ranges.items() if name not in moving})
    if not ranges:
        others *= 2  # a single point, as a line of no length
    return [
        Patch(
            [corner | other for corner in patch.corners for other in others],
            [divisor for divisor in patch.divisor for _ in others],
            [density for density in patch.density for _ in others],
            patch.levels,
        )
        for patch in patches
    ]


def _level(truth: Formula, point: Point) -> Level:
    return value_at(truth.numerator, point), value_at(truth.denominator, point)


def _added(one: Level, other: Level) -> Level:
    return one[0] + other[0], one[1] + other[1]


def _slices(truth: Formula, corners: list[Point], target: str) -> list[Patch]:
    """The rectangle, cut at the truth of each of its corners."""
    levels = [level for corner in corners if any(level := _level(truth, corner))]
    by_truth = {level[0] / level[1] if level[1] else truth_at(level): level for level in levels}
    chords = [_chord(truth, by_truth[value], corners) for value in sorted(by_truth)]
    area = _cross(corners[0], corners[2], corners[0], corners[1])
    patches = [_between(truth, [*start, *stop], area) for start, stop in pairwise(chords)]
    if not patches or None in patches:
        raise ValueError(
            f"The proof of a ratio such as {target} needs the point where it is 0/0 to be a corner of the "
            "box, or well outside it. Move the ranges, or list values for one of them."
        )
    return [patch for patch in patches if patch]


def _between(truth: Formula, corners: list[Point], area: Fraction) -> Patch | None:
    """The patch from one chord to the next, if its truth can be made to depend on the first axis alone.

    It does if the levels along its two sides stay in proportion. The divisor at one corner sees to that.
    """
    levels = [_level(truth, corner) for corner in corners]
    sizes = [abs(numerator) + abs(denominator) for numerator, denominator in levels]
    scale = sizes[0] * sizes[3] / (sizes[1] * sizes[2]) if all(sizes) else Fraction(1)
    levels[2] = scale * levels[2][0], scale * levels[2][1]
    near, far = _added(levels[0], levels[2]), _added(levels[1], levels[3])
    if near[0] * far[1] != near[1] * far[0] or max(scale, 1 / scale) > _WIDEST_FAN:
        return None
    divisor, density = [Fraction(1), Fraction(1), scale, Fraction(1)], []
    for here, along, across in ((0, 2, 1), (1, 3, 0), (2, 0, 3), (3, 1, 2)):
        cross = _cross(corners[here], corners[along], corners[here], corners[across])
        density.append(abs(cross / area) * divisor[here] * divisor[along] * divisor[across])
    return Patch(corners, divisor, density, (_added(*levels[:2]), _added(*levels[2:])))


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
