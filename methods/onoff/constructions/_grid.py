"""The grid of backgrounds on which a construction is checked, and the probabilities of the counts there."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from intervalbench import Floats, kernel
from intervalbench.limits import MAX_NEYMAN_COUNT

from ._sums import bulge, cumulative, window

Counts = NDArray[np.int64]
Spans = NDArray[np.uint64]  # unsigned, so that loops over them need no check for negative indices

SIZE = MAX_NEYMAN_COUNT + 201  # counts in a table; the surplus keeps its edge away from those that are served
LEFT_OUT = 1e-4  # of the error rate, on each side of a window


class Grid(NamedTuple):
    m: float
    error: float
    b: Floats
    off: Floats  # P(W = w) at [w, background]
    span: Spans  # at [w]: the start and stop of the backgrounds whose window holds w
    bulge: Floats  # the larger bulge of the two cells that meet at each background
    left_out: float

    @property
    def width(self) -> Floats:
        """The length of the b axis that each background stands for."""
        edges = np.concatenate([self.b[:1], (self.b[1:] + self.b[:-1]) / 2, self.b[-1:]])
        return np.diff(edges)


def make_grid(m: float, error: float) -> Grid:
    """Backgrounds from 0 to where the whole table has less than the error rate of the probability."""
    left_out = error * LEFT_OUT
    totals = [0.0]  # (1 + m) b, the mean of all background counts, sets the bulge along b
    while window(totals[-1] * max(m, 1) / (1 + m), left_out)[0] < SIZE:
        allowed = min(0.001 + totals[-1] * 1e-5, 0.015)
        totals.append(totals[-1] + max(allowed, math.sqrt(8 * allowed * totals[-1])))
    b = np.array(totals) / (1 + m)
    cells = np.array([0.0, *map(bulge, totals, totals[1:]), 0.0])
    off = np.zeros((SIZE, len(b)))
    span = np.tile([len(b), 0], (SIZE, 1))
    for j, mean in enumerate(m * b):
        first, sums = cumulative(mean, left_out)
        rows = slice(first, first + len(sums) - 1)
        off[rows, j] = np.diff(sums)[: max(SIZE - first, 0)]
        span[rows, 0] = np.minimum(span[rows, 0], j)
        span[rows, 1] = j + 1
    spans = np.minimum(span, span[:, 1:]).astype(np.uint64)
    return Grid(m, error, b, off, spans, np.maximum(cells[1:], cells[:-1]), left_out)


def on_table(grid: Grid, q: float) -> Floats:
    """P(Y < y) at `[y, background]`, for y up to `SIZE`."""
    on = np.ones((SIZE + 1, len(grid.b)))
    raise_signal(on, grid.b + q, grid.left_out)
    return on


@kernel
def raise_signal(on: Floats, means: Floats, left_out: float) -> None:
    """Bring a table of P(Y < y) up to higher means. Only the windows change."""
    for j in range(len(means)):
        first, sums = cumulative(means[j], left_out)
        for i in range(min(len(sums), SIZE + 1 - first)):
            on[first + i, j] = sums[i]
        y = min(first, SIZE + 1) - 1
        while y >= 0 and on[y, j] != 0:
            on[y, j] = 0.0
            y -= 1


@kernel
def outside(off: Floats, span: Spans, on: Floats, low: Counts, high: Counts) -> Floats:
    """At each background, the probability of the table's pairs with `y < low[w]` or `y > high[w]`."""
    total = np.zeros(off.shape[1])
    for w in range(SIZE):
        first, beyond = low[w], high[w] + 1
        for j in range(span[w, 0], span[w, 1]):
            total[j] += off[w, j] * (on[first, j] + (on[SIZE, j] - on[beyond, j]))
    return total
