"""The grid of backgrounds on which a construction is checked, and the probabilities of the counts there."""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.acceptance import Chances, Spans
from intervalbench.methods._numerics.count_laws import log_margin, window

from intervalbench import Floats, kernel
from intervalbench.limits import MAX_NEYMAN_COUNT

from ._poisson import cumulative

SIZE = MAX_NEYMAN_COUNT + 201  # counts in a table; the surplus keeps its edge away from those that are served
_LEFT_OUT = 1e-4  # of the error rate, on each side of a window

# The share of the error rate that the margin along b costs. It grows with b, to keep the grid short.
_LEAST_MARGIN, _MARGIN_PER_COUNT, _MOST_MARGIN = 0.001, 1e-5, 0.015


class Grid(NamedTuple):
    """An axis called `background` runs over `b`."""

    m: float
    error_rate: float
    b: Floats
    off: Floats  # P(W = w) at [w, background]
    span: Spans  # at [w]: the start and stop of the backgrounds whose window holds w
    log_margin: Floats  # at [background]: the larger of those for the steps to either side
    left_out: float  # the probability beyond each side of a window

    @property
    def width(self) -> Floats:
        """The length of the b axis that each background stands for."""
        edges = np.concatenate([self.b[:1], (self.b[1:] + self.b[:-1]) / 2, self.b[-1:]])
        return np.diff(edges)

    def chances(self, on: Floats) -> Chances:
        return Chances(on, self.off, self.span)


def make_grid(m: float, error_rate: float) -> Grid:
    """Backgrounds from 0 to where the whole table has less than the error rate of the probability."""
    left_out = error_rate * _LEFT_OUT
    totals = [0.0]  # (1 + m) b, the mean of all background counts, sets the margin along b
    while window(totals[-1] * max(m, 1) / (1 + m), left_out)[0] < SIZE:
        margin = min(_LEAST_MARGIN + totals[-1] * _MARGIN_PER_COUNT, _MOST_MARGIN)
        totals.append(totals[-1] + max(margin, math.sqrt(8 * margin * totals[-1])))  # inverts log_margin
    b = np.array(totals) / (1 + m)
    margins = np.array([0.0, *map(log_margin, totals, totals[1:]), 0.0])

    off = np.zeros((SIZE, len(b)))
    start, stop = np.full(SIZE, len(b)), np.zeros(SIZE, np.int64)
    for j, mean in enumerate(m * b):
        first, sums = cumulative(mean, left_out)
        rows = slice(first, first + len(sums) - 1)
        off[rows, j] = np.diff(sums)[: max(SIZE - first, 0)]
        start[rows], stop[rows] = np.minimum(start[rows], j), j + 1
    span = np.column_stack([np.minimum(start, stop), stop]).astype(np.uint64)
    return Grid(m, error_rate, b, off, span, np.maximum(margins[1:], margins[:-1]), left_out)


def on_table(grid: Grid, q: float) -> Floats:
    """P(Y < y) at `[y, background]`, for y up to `SIZE`."""
    on = np.ones((SIZE + 1, len(grid.b)))
    raise_signal(on, grid.b + q, grid.left_out)
    return on


@kernel
def raise_signal(on: Floats, means: Floats, left_out: float) -> None:
    """Bring a table of P(Y < y) up to higher means. Above the new windows it is 1 already."""
    for j in range(len(means)):
        first, sums = cumulative(means[j], left_out)
        for i in range(min(len(sums), SIZE + 1 - first)):
            on[first + i, j] = sums[i]
        y = min(first, SIZE + 1) - 1
        while y >= 0 and on[y, j] != 0:
            on[y, j] = 0.0
            y -= 1
