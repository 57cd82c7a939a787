"""A construction that is valid on the whole square, whatever the ordering.

It sweeps the difference from 0 to 1, with the staircases `low[x2] <= x1 <= high[x2]`. Negative differences
are the mirror image, in which successes and failures change places.
"""

import math
from itertools import pairwise

import numpy as np
from intervalbench.methods._numerics.acceptance import (
    Chances,
    Counts,
    move_inwards,
    read_ends,
    rejection_probability,
)

from intervalbench import Floats, track

from ._grid import chances_of, largest_log_margin, make_points, probabilities
from ._prices import Prices

# The shares of the error rate that the margins between positions, and across a cell, cost.
_POSITION_MARGIN, _CELL_MARGIN = 5e-4, 2e-5
_FEWEST_TRIALS = 100  # smaller groups take the cells of this many trials, since ends are rounded to cells
_ROUNDING = 1e-12  # more than the error of any sum of probabilities here
_PRICED_EVERY = 8  # positions; prices only set the order, so a coarser grid serves them
_WARM_UP_STEPS = 200  # at a difference of 0, where there is no earlier cell to take prices from
_MOST_RISE = 2  # steps that the lower staircase may rise in one cell
_MOST_LOW_COST = 1.3  # a low outcome stays rejected at all higher differences, so it must nearly pay now


def make_table(n1: int, n2: int, error_rate: float) -> Floats:
    """The ends at `[end, x1, x2]`."""
    edges = make_points(max(n1 + n2, _FEWEST_TRIALS), _CELL_MARGIN)
    sweep = Sweep(n1, n2, error_rate, edges)
    cells = track(pairwise(edges.tolist()), "cells of the difference", len(edges) - 1)
    history = np.array([sweep.add_cell(left, right) for left, right in cells])
    history = np.concatenate([n1 - history[::-1, ::-1, ::-1], history])
    x1, x2 = np.indices((n1 + 1, n2 + 1)).reshape(2, -1)
    return read_ends(np.concatenate([-edges[:0:-1], edges]), history, x1, x2).reshape(2, n1 + 1, n2 + 1)


class Sweep:
    """The staircases of the latest cell. They start as their own mirror image, at a difference of 0."""

    def __init__(self, n1: int, n2: int, error_rate: float, edges: Floats) -> None:
        self.n1, self.n2 = n1, n2
        self.positions = make_points(n1 + n2, _POSITION_MARGIN)
        # The margins carry the guarantee from the grid to the whole square.
        log_margin = largest_log_margin(n1 + n2, self.positions) + largest_log_margin(n1 + n2, edges)
        self.allowed = error_rate * math.exp(-log_margin) - _ROUNDING
        count = len(self.positions)
        self.priced = np.unique(np.rint(np.linspace(0, count - 1, count // _PRICED_EVERY)).astype(np.int64))
        self.prices = Prices(len(self.priced), error_rate)
        self._move_to(0.0, _WARM_UP_STEPS)

        self.low, self.high = np.zeros(n2 + 1, np.int64), np.full(n2 + 1, n1)
        slack = np.full((2, count), self.allowed / 2)
        self._move_inwards((self.chances, self.chances), slack, self.low, self._estimates_to(0.0))
        self.low = n1 - self.high[::-1]

    def add_cell(self, left: float, right: float) -> Counts:
        """Both staircases on the cell from `left` to `right`, which must follow the last."""
        before = self.chances
        self._move_to(right, 1)
        ends = before, self.chances
        # An outcome is accepted in the cells that hold its estimate, so no interval is empty or a point.
        low_limit = np.minimum(self._estimates_to(left, below=True) + 1, self.low + _MOST_RISE)
        self.high = high_limit = np.maximum(self.high, self._estimates_to(right))
        while True:
            # The next layer of outcomes competes with the lower side for its place.
            self.high = np.minimum(np.maximum(self.high + 1, np.append(self.high[1:], 0)), self.n1)
            slack = self.allowed - np.array([rejection_probability(end, self.low, self.high) for end in ends])
            # Any excess left at the top is the lower tail's, which held before and falls with the difference.
            if slack.min() >= 0 or self.high[0] == self.n1:
                break
        self._move_inwards(ends, slack, low_limit, high_limit)
        return np.array([self.low, self.high])

    def _move_to(self, difference: float, steps: int) -> None:
        first, second = probabilities(self.n1, self.n2, difference, self.positions)
        self.chances = chances_of(first, second)
        for _ in range(steps):
            self.costs = self.prices.costs(first.take(self.priced, axis=1), second.take(self.priced, axis=1))

    def _estimates_to(self, difference: float, below: bool = False) -> Counts:
        """At each x2, the greatest x1 whose estimate is at most `difference`, or `below` it."""
        scaled = difference * self.n1 * self.n2
        most = math.ceil(scaled) - 1 if below else math.floor(scaled)
        return np.minimum((np.arange(self.n2 + 1) * self.n1 + most) // self.n2, self.n1)

    def _move_inwards(
        self, ends: tuple[Chances, Chances], slack: Floats, low_limit: Counts, high_limit: Counts
    ) -> None:
        def rank(x1: Counts, x2: Counts) -> Floats:
            costs = self.costs[x2, x1]
            return np.where((costs > _MOST_LOW_COST) & (x1 < low_limit[x2]), np.inf, costs)

        # For equal groups, swapping them must mirror the table too.
        move_inwards(ends, slack, (self.low, self.high), (low_limit, high_limit), rank, self.n1 == self.n2)
