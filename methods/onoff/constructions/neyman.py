"""The full Neyman construction, in the order of the profile construction."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from intervalbench.methods._numerics.acceptance import Counts, rejection_probability
from intervalbench.methods._numerics.likelihood import best_background, bounded_deviance

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel
from intervalbench.limits import MAX_NEYMAN_COUNT

from ..problem import OnOff
from ._grid import SIZE, Grid
from ._ratio import tail_start
from ._sweep import construct

_THRESHOLDS = 10  # values of D at which p-values are summed, evenly spaced in its root
_CELLS_PER_SUM = 8  # those p-values change slowly with q, and cost more than the rest of a cell


@dataclass(frozen=True)
class Neyman(IntervalMethod):
    """Guaranteed coverage for every q and b, in the likelihood-ratio order of `feldman-cousins`.

    Each q takes the pairs `(y, w)` that the profile construction rejects, from the least p-value up. It
    rejects each of them only if the largest probability of rejection, over all b, stays within `1 - level`.

    References
    ----------
    Neyman (1937), Phil. Trans. R. Soc. A 236, 333. Feldman and Cousins (1998), Phys. Rev. D 57, 3873.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Neyman(), y=2, w=1, m=2)
    >>> print(f"{ends.lower:.1f} {ends.upper:.1f}")
    0.0 6.2
    """

    name = "neyman"
    problems = (OnOff.name,)

    def interval(self, data: Data, query: Query) -> Intervals:
        return construct(self.name, data, query.level, _ProfilePValue)


class _ProfilePValue:
    """P(D >= observed) at `(q, b(q))`, interpolated between exact sums on a grid of D and b."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.cells = grid, 0
        z = -NormalDist().inv_cdf(grid.error_rate / 2)
        self.thresholds = np.linspace(0, z + 1, _THRESHOLDS + 1) ** 2
        self.low, self.high = np.zeros((2, _THRESHOLDS + 1, SIZE), np.int64)  # at [threshold, w]
        self.log_p = np.zeros((_THRESHOLDS + 1, len(grid.b)))

    def rank(self, q: float, on: Floats, y: Counts, w: Counts) -> Floats:
        grid = self.grid
        if self.cells % _CELLS_PER_SUM == 0:
            for k in range(1, _THRESHOLDS + 1):
                _move_edges(self.low[k], self.high[k], grid.m, q, self.thresholds[k])
                p_values = rejection_probability(grid.chances(on), self.low[k], self.high[k])
                self.log_p[k] = np.log(p_values + grid.left_out)
        self.cells += 1
        log_p = _interpolate(self.log_p, self.thresholds, grid.b, y, w, grid.m, q)
        return np.where(log_p <= math.log(grid.error_rate), log_p, np.inf)


@kernel
def _move_edges(low: Counts, high: Counts, m: float, q: float, threshold: float) -> None:
    """To the least and greatest y with `D(q) < threshold`. An edge that leaves the table stays out."""
    for w in range(SIZE):
        if low[w] < SIZE:
            low[w] = min(tail_start(float(w), m, q, threshold, -1.0, low[w] - 1.0) + 1, SIZE)
        if high[w] < SIZE - 1:
            high[w] = min(tail_start(float(w), m, q, threshold, 1.0, high[w] + 1.0) - 1, SIZE - 1)


@kernel
def _interpolate(
    log_p: Floats, thresholds: Floats, b: Floats, ys: Counts, ws: Counts, m: float, q: float
) -> Floats:
    """Each pair's log p-value, bilinear in its D(q) and b(q), from `log_p` at `[threshold, background]`."""
    found, j = np.empty(len(ys)), 0
    largest = MAX_NEYMAN_COUNT / max(m, 1.0)  # beyond it the table's edge cuts into the sums
    for i in range(len(ys)):
        y, w = float(ys[i]), float(ws[i])
        deviance, background = bounded_deviance(y, w, m, q), min(best_background(y, w, m, q), largest)
        while b[j] > background:  # neighbouring pairs have neighbouring backgrounds
            j -= 1
        while b[j + 1] < background:
            j += 1
        k = min(int(math.sqrt(deviance / thresholds[1])), _THRESHOLDS - 1)
        along_b = (background - b[j]) / (b[j + 1] - b[j])
        before = log_p[k, j] + along_b * (log_p[k, j + 1] - log_p[k, j])
        after = log_p[k + 1, j] + along_b * (log_p[k + 1, j + 1] - log_p[k + 1, j])
        beyond = max(
            deviance - thresholds[-1], 0.0
        )  # past the last threshold it falls as a chi-square's tail
        along_d = (deviance - beyond - thresholds[k]) / (thresholds[k + 1] - thresholds[k])
        found[i] = before + along_d * (after - before) - beyond / 2
    return found
