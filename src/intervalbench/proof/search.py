"""Branch and bound for the largest chance of missing the truth. docs/exact.md gives the argument."""

import heapq
import math
from bisect import bisect_left, bisect_right
from itertools import count
from typing import NamedTuple

import numpy as np

from ..engine.exact import AXES
from ..engine.measures import SOUND, Ends
from ..engine.table import Indices
from ..kernels import kernel, vectorized
from ..laws import poisson_window
from ..method import Floats
from ..progress import track
from .box import TABLE_LEFT_OUT, Box, Patch, blend


class Proof(NamedTuple):
    miss: float  # the chance of missing the truth at `place`
    bound: float  # nowhere in the box is it larger
    place: Floats


class _Cell(NamedTuple):
    """Truths strictly between `low` and `high`, and `s` from `near` to `far`, in one patch."""

    priority: float  # minus the bound on the miss, as heaps put the least first
    patch: int
    low: float
    high: float
    span: tuple[float, float, float, float]  # u and s, each from and to
    corner: int  # where the miss is largest
    slack_u: float
    slack_s: float


def prove(box: Box, ends: Ends, target: str, gap: float) -> Proof:
    """Split the cell with the highest bound until a point in it comes within `gap` of that bound."""
    patches = box.patches(target)
    lower, upper = (
        np.where(ends.state == SOUND, end, np.nan).reshape(box.shape) for end in (ends.lower, ends.upper)
    )
    every = np.concatenate([lower, upper], axis=None)
    jumps = np.unique(every[(every > patches[0].truths[0]) & (every < patches[-1].truths[1])]).tolist()

    def bounded(number: int, low: float, high: float, span: tuple[float, float, float, float]) -> _Cell:
        bound, *rest = _bound(lower, upper, box.first, patches[number].means, *span, low, high, gap / 100)
        return _Cell(-min(bound, 1.0), number, low, high, span, *rest)  # type: ignore[arg-type]

    def miss_at(place: Floats) -> float:
        means, truth = np.tile(box.means(place), (2, 2, 1)), box.truth(place, target)
        return _bound(lower, upper, box.first, means, 0.0, 0.0, 0.0, 0.0, truth, truth, TABLE_LEFT_OUT)[0]

    heap = sorted(
        bounded(number, *patch.truths, (0.0, 1.0, 0.0, 1.0)) for number, patch in enumerate(patches)
    )
    for _ in track(count(), "proving"):
        cell = heapq.heappop(heap)
        patch, (u0, u1, s0, s1), bound = patches[cell.patch], cell.span, -cell.priority
        inner = range(bisect_right(jumps, cell.low), bisect_left(jumps, cell.high))
        exhausted = not inner and cell.slack_u + cell.slack_s < gap / 1000
        if cell.slack_u + cell.slack_s <= gap or bound <= gap:
            for place in _places(patch, cell):
                miss = miss_at(place)
                if bound - miss <= gap / 2:
                    return Proof(miss, bound, place)
            if exhausted:  # a dip narrower than floating point can name
                return Proof(miss, bound, place)
        if cell.slack_s > cell.slack_u:
            middle = (s0 + s1) / 2
            halves = [(cell.low, cell.high, (u0, u1, *side)) for side in ((s0, middle), (middle, s1))]
        else:
            cut = jumps[inner[len(inner) // 2]] if inner else (cell.low + cell.high) / 2
            start, stop = patch.truths
            u = (cut - start) / (stop - start) if inner else (u0 + u1) / 2
            halves = [(cell.low, cut, (u0, u, s0, s1)), (cut, cell.high, (u, u1, s0, s1))]
        for half in halves:
            heapq.heappush(heap, bounded(cell.patch, *half))
    raise AssertionError


def _places(patch: Patch, cell: _Cell) -> list[Floats]:
    """The cell's worst corner, then a point just inside: intervals are closed, so dips start beside ends."""
    u0, u1, s0, s1 = cell.span
    width = cell.high - cell.low
    inset = (u1 - u0) * min(0.5, 1e-12 * max(1, abs(cell.high)) / width) if width else 0
    choices = (u1, u1 - inset) if cell.corner >= 2 else (u0, u0 + inset)
    return [blend(patch.corners, u, s1 if cell.corner % 2 else s0) for u in choices]


@kernel
def _bound(
    lower: Floats,
    upper: Floats,
    table_first: Indices,
    patch_means: Floats,
    u0: float,
    u1: float,
    s0: float,
    s1: float,
    low: float,
    high: float,
    left_out: float,
) -> tuple[float, int, float, float]:
    """A bound on the miss in a cell; its worst corner; and how much splitting along u, or s, could gain."""
    start, stop = np.zeros(AXES, dtype=np.int64), np.zeros(AXES, dtype=np.int64)
    terms = np.empty((AXES, 4, max(lower.shape)))
    moves, pulls, bends = np.zeros(2), np.zeros(2), np.zeros(2)  # along u and along s
    outside = 0.0
    for axis in range(AXES):
        grid = patch_means[:, :, axis]
        means = (_blend(grid, u0, s0), _blend(grid, u0, s1), _blend(grid, u1, s0), _blend(grid, u1, s1))
        least, most = min(means), max(means)
        top_first, top_terms = poisson_window(most, left_out)
        start[axis] = max(poisson_window(least, left_out)[0] - table_first[axis], 0)
        stop[axis] = min(top_first + len(top_terms) - table_first[axis], lower.shape[axis])
        outside += 2 * left_out if most > 0 else 0.0
        for corner in range(4):
            poisson_terms(
                means[corner],
                table_first[axis] + start[axis],
                terms[axis, corner, : stop[axis] - start[axis]],
            )
        for side, step in enumerate((2, 1)):
            move = max(abs(means[step] - means[0]), abs(means[3] - means[3 - step]))
            if move > 0:
                moves[side] += move
                pulls[side] += move**2 / least
                bends[side] += (table_first[axis] + stop[axis]) * (move / least) ** 2
    misses = np.zeros(5)
    for i in range(start[0], stop[0]):
        for j in range(start[1], stop[1]):
            line = slice(start[2], stop[2])
            sums = _line_sums(lower[i, j, line], upper[i, j, line], terms[2], low, high)
            for which in range(5):
                corner = which % 4
                misses[which] += terms[0, corner, i - start[0]] * terms[1, corner, j - start[1]] * sums[which]
    worst = 0
    for corner in range(4):
        worst = corner if misses[corner] > misses[worst] else worst
    bound, slack = misses[worst], np.zeros(2)
    for side in range(2):
        absolute = min(2 * moves[side] ** 2, pulls[side] / math.sqrt(2)) / 8
        relative = bound * math.expm1(bends[side] / 8)
        slack[side] = relative if relative < absolute else absolute  # NaN, at a mean of 0, is not less
        bound += slack[side]
    return bound + outside, worst, slack[0] + misses[4], slack[1]


@kernel
def _blend(grid: Floats, u: float, s: float) -> float:
    near, far = grid[0, 0] * (1 - u) + grid[1, 0] * u, grid[0, 1] * (1 - u) + grid[1, 1] * u
    return float(near if near == far else near * (1 - s) + far * s)


@kernel
def poisson_terms(mean: float, first: int, terms: Floats) -> None:
    """Fill `terms` with the probabilities of the counts from `first`, outwards from the largest."""
    peak = min(max(int(mean) - first, 0), len(terms) - 1)
    top = first + peak
    terms[peak] = math.exp((top * math.log(mean) if top else 0.0) - mean - math.lgamma(top + 1))
    for k in range(peak + 1, len(terms)):
        terms[k] = terms[k - 1] * (mean / (first + k))
    for k in range(peak, 0, -1):
        terms[k - 1] = terms[k] * ((first + k) / mean)


@vectorized
def _line_sums(
    lower: Floats, upper: Floats, terms: Floats, low: float, high: float
) -> tuple[float, float, float, float, float]:
    """At each corner, the outcomes that do not cover all of the cell; at the first, those that cover part."""
    first = second = third = fourth = part = 0.0
    for k in range(len(lower)):
        misses = 0.0 if (lower[k] <= low) & (upper[k] >= high) else 1.0
        touches = misses if (lower[k] < high) & (upper[k] > low) else 0.0
        first += misses * terms[0, k]
        second += misses * terms[1, k]
        third += misses * terms[2, k]
        fourth += misses * terms[3, k]
        part += touches * terms[0, k]
    return first, second, third, fourth, part
