"""The ordering of least mean length, from the dual of a linear programme.

At each q, rejecting a pair `(y, w)` shortens the mean length by the pair's probability under the weight: its
*gain*. The constraints, one for each background, keep the probability of rejection within the error rate.
Each constraint has a Lagrange multiplier, its *price*, and a pair's *cost* is its probability at each
background, times that price, summed. The solution rejects the pairs that cost less than they gain.

The prices are found by dual ascent: one rises while its constraint is broken, and falls while it is slack.
Neighbouring cells of q have nearly the same prices, so one step a cell keeps up with them.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.acceptance import Counts, Spans, rejection_probability, sum_over_points
from intervalbench.methods._numerics.likelihood import bounded_deviance

from intervalbench import Floats, kernel

from ._grid import SIZE, Grid, on_table

_WEIGHT_OUTSIDE = 0.03  # the weight's density outside the box, against 1 inside
_LEAST_PRICE = _WEIGHT_OUTSIDE / 100  # a slack constraint's price stops here, so that it can soon rise again
_STEP_SIZE = 0.6  # the change in a log price, for a unit of the log of rejection over its allowance
_WARM_UP_STEPS = 100  # at q = 0, where there is no earlier cell to start from
_MOST_LOW_RATIO = (
    1.3  # of cost to gain; a low count stays rejected at all higher q, so it must nearly pay now
)


class _Programme(NamedTuple):
    """The linear programme at one q, with its present prices."""

    off: Floats  # as in `Grid`
    span: Spans
    on: Floats  # P(Y < y) at [y, background]
    price: Floats  # at [background]
    gain: Floats  # at [w, y]
    m: float
    q: float
    least_deviance: float  # a low count with a smaller D(q) is kept


class CostOverGain:
    """Ranks pairs by their cost over their gain, for the weight on the box up to `q_max` and `b_max`."""

    def __init__(self, grid: Grid, q_max: float, b_max: float) -> None:
        self.grid, self.width = grid, grid.width
        self.allowed = grid.error_rate * grid.off.sum(axis=0)
        # Deep deficits cost nothing to reject. They wait for the one-sided likelihood-ratio test.
        self.least_deviance = NormalDist().inv_cdf(min(grid.error_rate, 0.5)) ** 2

        width_in_box = np.clip(b_max - (np.cumsum(self.width) - self.width), 0, self.width)
        deviation = np.sqrt(1 + grid.b + grid.b / grid.m)  # of the estimate of q
        # The integral of P(Y = y) over all signals above q is P(Y <= y) at q.
        on = on_table(grid, 0.0)
        in_box = on[1:] - on_table(grid, q_max)[1:]
        # Outside the box the half of a normal law below q = 0 sits at 0, which treats deficits as D(q) does.
        everywhere = on[1:] + np.sqrt(np.pi / 2) * deviation * np.diff(on, axis=0)
        weighted = _WEIGHT_OUTSIDE * self.width * everywhere + width_in_box * in_box
        self.gain = sum_over_points(grid.off, grid.span, np.ascontiguousarray(weighted.T))

        density = _WEIGHT_OUTSIDE + width_in_box / self.width
        self.log_price = np.log(density * deviation / (2 * grid.error_rate))  # a first guess, for a unit of b
        # The least and greatest y that the programme's solution accepts. They need not be monotone in w.
        self.low, self.high = np.zeros((2, SIZE), np.int64)
        for _ in range(_WARM_UP_STEPS):
            self._adjust_prices(self._programme(0.0, on))

    def rank(self, q: float, on: Floats, y: Counts, w: Counts) -> Floats:
        programme = self._programme(q, on)
        ratios = _ratios(programme, y, w)
        ratios[(ratios > _MOST_LOW_RATIO) & (y < q + w / self.grid.m)] = np.inf
        self._adjust_prices(programme)
        return ratios

    def _programme(self, q: float, on: Floats) -> _Programme:
        grid, price = self.grid, np.exp(self.log_price) * self.width
        return _Programme(grid.off, grid.span, on, price, self.gain, grid.m, q, self.least_deviance)

    def _adjust_prices(self, programme: _Programme) -> None:
        """One step of dual ascent, in logarithms."""
        grid = self.grid
        _move_edge(programme, self.low, -1)
        _move_edge(programme, self.high, 1)
        rejected = rejection_probability(grid.chances(programme.on), self.low, self.high)
        allowed = self.allowed * programme.on[SIZE]  # the error rate, of the probability that is in the table
        excess = np.log((rejected + grid.left_out) / (allowed + grid.left_out))
        self.log_price = np.maximum(
            self.log_price + _STEP_SIZE * np.clip(excess, -1, 1), np.log(_LEAST_PRICE)
        )


@kernel
def _ratio(programme: _Programme, y: int, w: int) -> float:
    """A pair's cost over its gain."""
    off, span, on, price, gain, m, q, least_deviance = programme
    if y < q + w / m and bounded_deviance(float(y), float(w), m, q) < least_deviance:
        return np.inf
    cost = 0.0
    for j in range(span[w, 0], span[w, 1]):
        cost += price[j] * off[w, j] * (on[y + 1, j] - on[y, j])
    return float(cost / (gain[w, y] + 1e-300))


@kernel
def _ratios(programme: _Programme, ys: Counts, ws: Counts) -> Floats:
    ratios = np.empty(len(ys))
    for i in range(len(ys)):
        ratios[i] = _ratio(programme, ys[i], ws[i])
    return ratios


@kernel
def _move_edge(programme: _Programme, edge: Counts, outwards: int) -> None:
    """At each w, move `edge` to the outermost y that costs more than it gains. It is seldom far off."""
    outermost = SIZE - 1 if outwards > 0 else 0
    for w in range(SIZE):
        mean = int(min(programme.q + w / programme.m, SIZE - 1))
        start = y = max(edge[w], mean) if outwards > 0 else edge[w]
        while y != mean and _ratio(programme, y, w) < 1:
            y -= outwards
        if y == start:
            while y != outermost and _ratio(programme, y + outwards, w) >= 1:
                y += outwards
        edge[w] = y
