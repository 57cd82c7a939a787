"""The accepted pairs of a construction on two counts, `low[w] <= y <= high[w]`, in each cell of its target.

The estimate rises with y and falls with w. Both staircases rise with w and from cell to cell, so each pair is
accepted on one interval, whose ends are monotone in the counts. The laws appear only as tables, which have a
column for each point on a grid of the nuisance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from intervalbench import Floats, inlined, kernel

Counts = NDArray[np.int64]
Spans = NDArray[np.uint64]  # unsigned, so that loops over them need no check for negative indices


class Chances(NamedTuple):
    """The two laws at one value of the target."""

    on: Floats  # P(Y < y) at [y, point], up to one beyond the last count
    off: Floats  # P(W = w) at [w, point]
    span: Spans  # at [w]: the start and stop of the points where that is not 0


class Candidates(NamedTuple):
    """Pairs that may be rejected. The first `lows` lie along the lower staircase, and the rest the upper."""

    y: Counts
    w: Counts
    lows: int


@kernel
def rejection_probability(chances: Chances, low: Counts, high: Counts) -> Floats:
    """At each point, the probability of the tables' pairs with `y < low[w]` or `y > high[w]`."""
    on, off, span = chances
    total, last = np.zeros(on.shape[1]), len(on) - 1
    for w in range(len(low)):
        first, beyond = low[w], high[w] + 1
        for j in range(span[w, 0], span[w, 1]):
            total[j] += off[w, j] * (on[first, j] + (on[last, j] - on[beyond, j]))
    return total


def move_inwards(
    ends: tuple[Chances, Chances],
    slack: Floats,
    staircases: tuple[Counts, Counts],
    limits: tuple[Counts, Counts],
    rank: Callable[[Counts, Counts], Floats],
    twins: bool = False,
) -> None:
    """Move the lower and the upper staircase towards their `limits`, as far as the `slack` allows.

    `ends` and `slack` hold both ends of the cell. Pairs are rejected in the order of `rank(y, w)`, the least
    first, and infinity keeps one. With `twins`, both counts end at one n, and `(y, w)` is rejected only
    together with `(n - w, n - y)`. The slack and the staircases are changed in place.
    """
    low, high = staircases
    candidates = _list_candidates(low, limits[0], high, limits[1])
    ranks = rank(candidates.y, candidates.w)
    _make_monotone(ranks, candidates, len(ends[0].on))
    queue = np.flatnonzero(ranks < np.inf)
    _reject(ends, slack, low, high, candidates, queue[np.argsort(ranks[queue], kind="stable")], twins)


def read_ends(edges: Floats, history: Counts, y: Counts, w: Counts) -> Floats:
    """From the cell where the upper staircase reaches a pair, to that where the lower one passes it.

    `history` holds both staircases for each cell between the `edges`.
    """
    ends = np.empty((2, len(y)))
    for column in np.unique(w):
        rows, (lows, highs) = w == column, history[:, :, column].T
        ends[0, rows] = edges[np.searchsorted(highs, y[rows])]
        ends[1, rows] = edges[np.searchsorted(lows, y[rows], side="right")]
    return ends


@kernel
def _list_candidates(low: Counts, low_limit: Counts, high: Counts, high_limit: Counts) -> Candidates:
    """The pairs that each staircase would pass on its way in to its limit, the outermost first."""
    lows = highs = 0
    for w in range(len(low)):
        lows += max(low_limit[w] - low[w], 0)
        highs += high[w] - high_limit[w]
    ys, ws, i = np.empty(lows + highs, np.int64), np.empty(lows + highs, np.int64), 0
    for w in range(len(low) - 1, -1, -1):
        for y in range(low[w], low_limit[w]):
            ys[i], ws[i], i = y, w, i + 1
    for w in range(len(low)):
        for y in range(high[w], high_limit[w], -1):
            ys[i], ws[i], i = y, w, i + 1
    return Candidates(ys, ws, lows)


@kernel
def _make_monotone(ranks: Floats, candidates: Candidates, size: int) -> None:
    """Change the ranks so that no pair comes before one that lies further out, in y or in w.

    On the lower side the outer pair moves forward: it is a deeper deficit, which costs next to nothing.
    On the upper side the inner pair moves back.
    """
    ys, ws, lows = candidates
    last_at_y = np.full(size, np.inf)
    for i in range(lows - 1, -1, -1):
        if ranks[i] < np.inf:
            inner = ranks[i + 1] if i + 1 < lows and ws[i + 1] == ws[i] else np.inf
            ranks[i] = last_at_y[ys[i]] = min(ranks[i], last_at_y[ys[i]], inner)
    last_at_y = np.full(size, -np.inf)
    for i in range(lows, len(ranks)):
        outer = ranks[i - 1] if i > lows and ws[i - 1] == ws[i] else -np.inf
        ranks[i] = last_at_y[ys[i]] = max(ranks[i], last_at_y[ys[i]], outer)


@kernel
def _reject(
    ends: tuple[Chances, Chances],
    slack: Floats,
    low: Counts,
    high: Counts,
    candidates: Candidates,
    queue: Counts,
    twins: bool,
) -> None:
    """Reject in turn each pair that is on a corner of its staircase, if its probability fits the slack."""
    ys, ws, lows = candidates
    last = len(low) - 1
    for i in queue:
        y, w = ys[i], ws[i]
        if i < lows:
            on_corner = y == low[w] and (w == last or low[w + 1] > y)
        else:
            on_corner = y == high[w] and (w == 0 or high[w - 1] < y)
        if not on_corner or not _fits(ends, slack, y, w):
            continue
        _spend(ends, slack, y, w, 1.0)
        staircase, step = (low, 1) if i < lows else (high, -1)
        if twins and y + w != last:
            if not _fits(ends, slack, last - w, last - y):
                _spend(ends, slack, y, w, -1.0)
                continue
            _spend(ends, slack, last - w, last - y, 1.0)
            staircase[last - y] += step
        staircase[w] += step


@inlined
def _fits(ends: tuple[Chances, Chances], slack: Floats, y: int, w: int) -> bool:
    fits = True
    for end in range(2):
        on, off, span = ends[end]
        for j in range(span[w, 0], span[w, 1]):
            fits &= off[w, j] * (on[y + 1, j] - on[y, j]) <= slack[end, j]
    return fits


@inlined
def _spend(ends: tuple[Chances, Chances], slack: Floats, y: int, w: int, sign: float) -> None:
    for end in range(2):
        on, off, span = ends[end]
        for j in range(span[w, 0], span[w, 1]):
            slack[end, j] -= sign * off[w, j] * (on[y + 1, j] - on[y, j])


@kernel
def sum_over_points(off: Floats, span: Spans, weighted: Floats) -> Floats:
    """`off @ weighted`, summed in one order however many threads a matrix library may have."""
    total = np.zeros((len(off), weighted.shape[1]))
    for w in range(len(off)):
        for j in range(span[w, 0], span[w, 1]):
            for y in range(weighted.shape[1]):
                total[w, y] += off[w, j] * weighted[j, y]
    return total
