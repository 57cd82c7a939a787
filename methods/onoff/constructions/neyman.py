"""The full Neyman construction, in the order of the profile construction."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from intervalbench.methods._numerics.likelihood import best_background

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel
from intervalbench.limits import MAX_NEYMAN_COUNT

from ..problem import OnOff
from ._grid import SIZE, Counts, Grid, outside
from ._ratio import statistic, tail_start
from ._sweep import construct

_RUNGS = 10  # values of D at which p-values are summed
_CELLS_PER_SUM = 8


@dataclass(frozen=True)
class Neyman(IntervalMethod):
    """Guaranteed coverage for every q and b, in the likelihood-ratio order of `feldman-cousins`.

    Each q takes the pairs `(y, w)` that the profile construction rejects, from the least p-value up. It
    rejects each of them only if the largest probability of rejection, over all b, stays within `1 - level`.
    """

    name = "neyman"
    problems = (OnOff.name,)

    def interval(self, data: Data, query: Query) -> Intervals:
        return construct(self.name, data, query.level, _ProfilePValue)


class _ProfilePValue:
    """P(D >= observed) at `(q, b(q))`, interpolated between exact sums on a grid of D and b."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.cells = grid, 0
        self.rungs = np.linspace(0, 1 - NormalDist().inv_cdf(grid.error / 2), _RUNGS + 1) ** 2
        self.edges = np.zeros((_RUNGS + 1, 2, SIZE), np.int64)
        self.log_p = np.zeros((_RUNGS + 1, len(grid.b)))

    def rank(self, q: float, on: Floats, y: Counts, w: Counts) -> Floats:
        grid = self.grid
        if self.cells % _CELLS_PER_SUM == 0:
            for rung in range(1, _RUNGS + 1):
                _move_edges(self.edges[rung], grid.m, q, self.rungs[rung])
                tails = outside(grid.off, grid.span, on, *self.edges[rung])
                self.log_p[rung] = np.log(tails + grid.left_out)
        self.cells += 1
        places = _interpolate(self.log_p, self.rungs, grid.b, y, w, grid.m, q)
        return np.where(places <= math.log(grid.error), places, np.inf)


@kernel
def _move_edges(edges: Counts, m: float, q: float, threshold: float) -> None:
    """The least and greatest y in the table with `D(q) < threshold`, at each w."""
    for k in range(2):
        side = 2.0 * k - 1
        for w in range(SIZE):
            if edges[k, w] < SIZE - k:  # an edge that has left the table does not return
                start = tail_start(float(w), m, q, threshold, side, edges[k, w] + side)
                edges[k, w] = min(start - side, SIZE - k)


@kernel
def _interpolate(
    log_p: Floats, rungs: Floats, b: Floats, ys: Counts, ws: Counts, m: float, q: float
) -> Floats:
    places, j = np.empty(len(ys)), 0
    largest = MAX_NEYMAN_COUNT / max(m, 1.0)  # beyond it the table's edge cuts into the sums
    for i in range(len(ys)):
        y, w = float(ys[i]), float(ws[i])
        ratio, background = max(statistic(y, w, m, q), 0.0), min(best_background(y, w, m, q), largest)
        while b[j] > background:
            j -= 1
        while b[j + 1] < background:
            j += 1
        k = min(int(math.sqrt(ratio / rungs[1])), _RUNGS - 1)
        across = (background - b[j]) / (b[j + 1] - b[j])
        lower = log_p[k, j] + across * (log_p[k, j + 1] - log_p[k, j])
        upper = log_p[k + 1, j] + across * (log_p[k + 1, j + 1] - log_p[k + 1, j])
        beyond = max(ratio - rungs[-1], 0.0)  # where the tail falls as a chi-square's does
        places[i] = (
            lower + (upper - lower) * (ratio - beyond - rungs[k]) / (rungs[k + 1] - rungs[k]) - beyond / 2
        )
    return places
