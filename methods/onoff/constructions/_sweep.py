"""A construction that is valid for every q and b, whatever the ordering.

It sweeps q upwards through cells that do not depend on the data. In each, the accepted pairs lie between two
staircases, `low[w] <= y <= high[w]`. Both rise with w and with q, so each pair is accepted on one interval,
whose ends are monotone in the counts. Pairs at the edges are rejected in the order given, each only if the
probability of rejection stays within the error rate on the whole cell, at every b.
"""

import math
import threading
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Protocol

import numpy as np
from intervalbench.methods._numerics.acceptance import (
    Chances,
    Counts,
    move_inwards,
    read_ends,
    rejection_probability,
)
from intervalbench.methods._numerics.count_laws import log_margin
from intervalbench.methods._numerics.refusals import refuse_beyond

from intervalbench import Data, Floats, Intervals, kernel, track
from intervalbench.limits import MAX_NEYMAN_COUNT

from ._grid import SIZE, make_grid, on_table, raise_signal

_MOST_RISE = 3  # steps that the lower staircase may rise in one cell
_HEAD_START = (
    1.5  # the upper staircase starts a cell this much faster than q rises, so that the sides compete
)
_KEPT_TABLES = 12

# A cell's width, in standard deviations of the on count. It doubles by the signal `_WIDENING_AT`.
_FINEST_CELL, _WIDENING_AT, _COARSEST_CELL = 0.005, 30, 0.04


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
    refuse_beyond(MAX_NEYMAN_COUNT, name, "buehler", y=data.y, w=data.w)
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
    """The cells of q, to well beyond the upper limit of any pair in the table."""
    edges = [0.0]
    while (q := edges[-1]) < 3 * SIZE:
        deviation = math.sqrt(q + 4)  # with a small background, so that the first cell has a width
        edges.append(q + deviation * min(_FINEST_CELL * (1 + (q / _WIDENING_AT) ** 2), _COARSEST_CELL))
    return np.array(edges)


class Sweep:
    """One table, built only as far in q as it has been asked for."""

    def __init__(
        self, m: float, error_rate: float, ordering: Callable[..., Ordering], *options: float
    ) -> None:
        self.grid = make_grid(m, error_rate)
        self.ordering = ordering(self.grid, *options)
        self.on = on_table(self.grid, 0.0), on_table(self.grid, 0.0)  # at the two ends of the last cell
        self.low, self.high = np.zeros((2, SIZE), np.int64)
        self.history: list[Counts] = []  # both staircases, for each cell so far

    def ends(self, y: Counts, w: Counts) -> Floats:
        self._extend(y, w)
        return read_ends(cell_edges(), np.array(self.history), y, w)

    def _extend(self, y: Counts, w: Counts) -> None:
        """Add cells until the lower staircase has passed every one of these pairs."""
        edges, largest = cell_edges(), np.full(SIZE, -1)
        np.maximum.at(largest, w, y)
        rough_limit = y.max() + 4 * math.sqrt(y.max()) + 4  # for the progress bar alone
        expected = max(int(np.searchsorted(edges, rough_limit)) - len(self.history), 0)
        for cell in track(range(len(self.history), len(edges) - 1), "cells of q", expected):
            if (self.low > largest).all():
                break
            self.add_cell(edges[cell], edges[cell + 1])

    def add_cell(self, left: float, right: float) -> None:
        """Move both staircases on to the cell from `left` to `right`, which must follow the last."""
        grid = self.grid
        self.on = self.on[::-1]  # the last cell's right end is this one's left
        raise_signal(self.on[1], grid.b + right, grid.left_out)
        # The margins carry the guarantee from the grid to every q and b, and cover two windows' four sides.
        log_margins = grid.log_margin + _log_margins_along_q(grid.b, left, right)
        allowed = grid.error_rate * np.exp(-log_margins) - 4 * grid.left_out

        # A pair is accepted in the cell that holds its estimate, so no interval is empty or a point.
        background = np.arange(SIZE) / grid.m
        high_limit = np.maximum(self.high, np.minimum(right + background, SIZE - 1).astype(np.int64))
        low_limit = np.minimum(np.ceil(left + background), SIZE if left else 0).astype(np.int64)
        low_limit = np.minimum(low_limit, self.low + _MOST_RISE)

        self.high = np.minimum(high_limit + math.ceil(_HEAD_START * (right - left)), SIZE - 1)
        ends = grid.chances(self.on[0]), grid.chances(self.on[1])
        slack = self._raise_upper_staircase(ends, allowed)
        rank = partial(self.ordering.rank, right, self.on[1])
        move_inwards(ends, slack, (self.low, self.high), (low_limit, high_limit), rank)
        self.history.append(np.array([self.low, self.high], np.int16))

    def _raise_upper_staircase(self, ends: tuple[Chances, Chances], allowed: Floats) -> Floats:
        """Until no more than `allowed` is rejected. Returns the slack, at the cell's two ends."""
        grid, stride = self.grid, 1
        start, stop = grid.span.T
        while True:
            slack: Floats = allowed - [rejection_probability(end, self.low, self.high) for end in ends]
            # Raise it at each w whose span holds a background with too much rejection.
            broken_before = np.append(0, np.cumsum((slack < 0).any(axis=0)))
            too_low = (broken_before[stop] > broken_before[start]) & (self.high < SIZE - 1)
            if not too_low.any():  # any excess left is the lower tail's, which held before and falls with q
                return slack
            self.high = np.maximum.accumulate(np.minimum(self.high + stride * too_low, SIZE - 1))
            stride *= 2


_IN_USE = threading.Lock()
_recent_sweep = lru_cache(maxsize=_KEPT_TABLES)(Sweep)


@kernel
def _log_margins_along_q(b: Floats, left: float, right: float) -> Floats:
    margins = np.empty(len(b))
    for j in range(len(b)):
        margins[j] = log_margin(left + b[j], right + b[j])
    return margins
