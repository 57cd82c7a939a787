"""A construction that is valid for every q and b, whatever the ordering.

It sweeps q upwards through cells that do not depend on the data. In each, the accepted pairs lie between two
staircases, `low[w] <= y <= high[w]`. Both rise with w and with q, so each pair is accepted on one interval,
whose ends are monotone in the counts. Pairs at the edges are rejected in the order given, each only if the
probability of rejection stays within the error rate on the whole cell, at every b.
"""

import math
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Protocol

import numpy as np

from intervalbench import Data, Floats, Intervals, kernel, track
from intervalbench.limits import MAX_NEYMAN_COUNT

from ._grid import SIZE, Counts, make_grid, on_table, outside, raise_signal
from ._limit import refuse_beyond
from ._staircases import candidates, make_monotone, reject
from ._sums import bulge

_DEPTH = 3  # steps that the lower staircase may rise in one cell


class Ordering(Protocol):
    """Built as `ordering(grid, *options)`, then shown each cell once, in order."""

    def rank(self, q: float, on: Floats, y: Counts, w: Counts) -> Floats:
        """The pairs' places in the queue for rejection, the least first. Infinity keeps a pair.

        `on` is the table of P(Y < y) at q.
        """


def construct(
    name: str, data: Data, level: float, ordering: Callable[..., Ordering], *options: float
) -> Intervals:
    """Each row's interval, from the table for its m. Recent tables are kept."""
    refuse_beyond(MAX_NEYMAN_COUNT, name, "im-conservative", y=data.y, w=data.w)
    ends = np.empty((2, len(data)))
    for m in track(np.unique(data.m).tolist(), name):
        rows = data.m == m
        y, w = data.y[rows].astype(np.int64), data.w[rows].astype(np.int64)
        with _IN_USE:
            try:
                ends[:, rows] = _recent_sweep(m, 1 - level, ordering, *options).ends(y, w)
            except BaseException:  # an interrupted cell must not be resumed
                _recent_sweep.cache_clear()
                raise
    return Intervals(*ends)


@cache
def cell_edges() -> Floats:
    """Cells of q: 0.01 wide at 0, and growing to 0.04 standard deviations of the on count."""
    edges = [0.0]
    while (q := edges[-1]) < 3 * SIZE:
        edges.append(q + math.sqrt(q + 4) * min(0.005 * (1 + (q / 30) ** 2), 0.04))
    return np.array(edges)


class Sweep:
    """One table, built only as far in q as it has been asked for."""

    def __init__(self, m: float, error: float, ordering: Callable[..., Ordering], *options: float) -> None:
        self.grid = make_grid(m, error)
        self.ordering = ordering(self.grid, *options)
        self.on = on_table(self.grid, 0.0), on_table(self.grid, 0.0)  # at the two ends of the last cell
        self.low = self.high = np.zeros(SIZE, np.int64)
        self.history: list[Counts] = []

    def ends(self, y: Counts, w: Counts) -> Floats:
        edges = cell_edges()
        expected = int(np.searchsorted(edges, y.max() + 4 * math.sqrt(y.max()) + 4)) - len(self.history)
        columns = np.unique(w)
        largest = np.full(SIZE, -1)
        np.maximum.at(largest, w, y)
        for cell in track(range(len(self.history), len(edges) - 1), "cells of q", max(expected, 0)):
            if (self.low > largest).all():
                break
            self._advance(edges[cell], edges[cell + 1])
        history, ends = np.array(self.history), np.empty((2, len(y)))
        for column in columns:
            rows, (lows, highs) = w == column, history[:, :, column].T
            ends[0, rows] = edges[np.searchsorted(highs, y[rows])]
            ends[1, rows] = edges[np.searchsorted(lows, y[rows], side="right")]
        return ends

    def _advance(self, left: float, right: float) -> None:
        grid = self.grid
        self.on = self.on[::-1]
        raise_signal(self.on[1], grid.b + right, grid.left_out)
        budget = grid.error * np.exp(-grid.bulge - _bulges(grid.b, left, right)) - 4 * grid.left_out

        # A pair is accepted in the cell that holds its estimate, so no interval is empty or a point.
        background = np.arange(SIZE) / grid.m
        floor = np.maximum(self.high, np.minimum(right + background, SIZE - 1).astype(np.int64))
        ceiling = np.minimum(np.ceil(left + background), SIZE if left else 0).astype(np.int64)

        # The upper staircase starts ahead of its own pace, so that the ordering decides between the sides.
        room = self._make_room(budget, floor + math.ceil(1.5 * (right - left)))
        y, w, lows = candidates(self.low, np.minimum(self.low + _DEPTH, ceiling), floor, self.high)
        places = self.ordering.rank(right, self.on[1], y, w)
        make_monotone(places, y, w, lows)
        queue = np.flatnonzero(places < np.inf)
        queue = queue[np.argsort(places[queue], kind="stable")]
        self.low = self.low.copy()
        reject((grid.off, grid.span), self.on, room, (self.low, self.high), (y, w, lows), queue)
        self.history.append(np.array([self.low, self.high], np.int16))

    def _make_room(self, budget: Floats, high: Counts) -> Floats:
        """Raise the upper staircase until the budget holds. Returns what is left of it, at both ends."""
        grid, stride = self.grid, 1
        self.high = np.minimum(high, SIZE - 1)
        while True:
            room: Floats = budget - np.array(
                [outside(grid.off, grid.span, on, self.low, self.high) for on in self.on]
            )
            overdrawn = np.append(0, np.cumsum((room < 0).any(axis=0)))
            guilty = (overdrawn[grid.span[:, 1]] > overdrawn[grid.span[:, 0]]) & (self.high < SIZE - 1)
            if not guilty.any():  # any excess left is the lower tail's, which held before and falls with q
                return room
            self.high = np.maximum.accumulate(np.minimum(self.high + stride * guilty, SIZE - 1))
            stride *= 2


_IN_USE = threading.Lock()
_recent_sweep = lru_cache(maxsize=12)(Sweep)


@kernel
def _bulges(b: Floats, left: float, right: float) -> Floats:
    """The bulge along q, at each background."""
    bulges = np.empty(len(b))
    for j in range(len(b)):
        bulges[j] = bulge(left + b[j], right + b[j])
    return bulges
