"""The ordering of least mean length.

For each q, rejecting a pair gains its probability under the weight, and costs its probability at each
background. That is a linear programme, whose dual puts a price on each background: reject where the priced
cost is under the gain. The prices follow the sweep, each rising while its background is overspent.
"""

from statistics import NormalDist

import numpy as np

from intervalbench import Floats, kernel

from ._grid import SIZE, Counts, Grid, Spans, on_table, outside
from ._ratio import statistic

ELSEWHERE = 0.03  # the weight's density outside the box, against 1 inside
_RATE = 0.6  # of a price's log, per cell and per log of overspending
_REHEARSALS = 100  # steps at q = 0, before the sweep
_PATIENCE = (
    1.3  # a rejection on the low side is for good, so spare room goes only to those this near to paying
)

# P(W = w) and its spans, P(Y < y), prices, gains, m, q, and the least D(q) of a rejection on the low side.
Market = tuple[Floats, Spans, Floats, Floats, Floats, float, float, float]


class CostOverGain:
    def __init__(self, grid: Grid, q_max: float, b_max: float) -> None:
        self.grid, self.width = grid, grid.width
        self.allowed = grid.error * grid.off.sum(axis=0)
        in_box = np.clip(b_max - (np.cumsum(self.width) - self.width), 0, self.width)
        # The integral of P(Y = y) over q, from 0 up, is P(Y <= y) at q = 0.
        on = on_table(grid, 0.0)
        deviation = np.sqrt(1 + grid.b + grid.b / grid.m)
        # Outside the box the half of a normal law below q = 0 sits at 0, which treats deficits as D(q) does.
        elsewhere = on[1:] + np.sqrt(np.pi / 2) * deviation * np.diff(on, axis=0)
        weighted = ELSEWHERE * self.width * elsewhere + in_box * (on[1:] - on_table(grid, q_max)[1:])
        self.gain = _mix(grid.off, grid.span, np.ascontiguousarray(weighted.T))
        # Deep deficits cost nothing to reject. They wait for the one-sided likelihood-ratio test.
        self.least_ratio = NormalDist().inv_cdf(min(grid.error, 0.5)) ** 2
        self.log_price = np.log((ELSEWHERE + in_box / self.width) * deviation / (2 * grid.error))
        self.wanted = np.zeros((2, SIZE), np.int64)  # the programme's own edges, which need not be monotone
        for _ in range(_REHEARSALS):
            self._trade(0.0, on)

    def rank(self, q: float, on: Floats, y: Counts, w: Counts) -> Floats:
        places = _places(self._trade(q, on), y, w)
        places[(places > _PATIENCE) & (y < q + w / self.grid.m)] = np.inf
        return places

    def _trade(self, q: float, on: Floats) -> Market:
        grid, price = self.grid, np.exp(self.log_price) * self.width
        market = grid.off, grid.span, on, price, self.gain, grid.m, q, self.least_ratio
        _follow_edges(market, self.wanted)
        spent = outside(grid.off, grid.span, on, *self.wanted)
        overspent = np.log((spent + grid.left_out) / (self.allowed * on[SIZE] + grid.left_out))
        self.log_price += _RATE * np.clip(overspent, -1, 1)
        np.maximum(self.log_price, np.log(ELSEWHERE / 100), out=self.log_price)  # so that it can recover
        return market


@kernel
def _mix(off: Floats, span: Spans, weighted: Floats) -> Floats:
    """`off @ weighted`, summed in one order however many threads a matrix library may have."""
    gain = np.zeros((SIZE, SIZE))
    for w in range(SIZE):
        for j in range(span[w, 0], span[w, 1]):
            for y in range(SIZE):
                gain[w, y] += off[w, j] * weighted[j, y]
    return gain


@kernel
def _place(market: Market, y: int, w: int) -> float:
    off, span, on, price, gain, m, q, least_ratio = market
    if y < q + w / m and statistic(float(y), float(w), m, q) < least_ratio:
        return np.inf
    cost = 0.0
    for j in range(span[w, 0], span[w, 1]):
        cost += price[j] * off[w, j] * (on[y + 1, j] - on[y, j])
    return float(cost / (gain[w, y] + 1e-300))


@kernel
def _places(market: Market, ys: Counts, ws: Counts) -> Floats:
    places = np.empty(len(ys))
    for i in range(len(ys)):
        places[i] = _place(market, ys[i], ws[i])
    return places


@kernel
def _follow_edges(market: Market, edges: Counts) -> None:
    """Move the least and greatest y that are worth keeping, at each w, to where they now are."""
    m, q = market[5], market[6]
    for w in range(SIZE):
        centre = int(min(q + w / m, SIZE - 1))
        for k in range(2):
            outwards, last = 2 * k - 1, k * (SIZE - 1)
            start = y = max(edges[k, w], k * centre)
            while y != centre and _place(market, y, w) < 1:
                y -= outwards
            if y == start:
                while y != last and _place(market, y + outwards, w) >= 1:
                    y += outwards
            edges[k, w] = y
