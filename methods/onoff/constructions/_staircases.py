"""One cell's accepted pairs, `low[w] <= y <= high[w]`, and how its two staircases are moved inwards."""

from typing import NamedTuple

import numpy as np

from intervalbench import Floats, kernel

from ._grid import SIZE, Counts, Grid


class Candidates(NamedTuple):
    """Pairs that may be rejected. The first `lows` lie along the lower staircase, and the rest the upper."""

    y: Counts
    w: Counts
    lows: int


@kernel
def list_candidates(low: Counts, low_limit: Counts, high: Counts, high_limit: Counts) -> Candidates:
    """The pairs that each staircase would pass on its way in to its limit, the outermost first."""
    lows = highs = 0
    for w in range(SIZE):
        lows += max(low_limit[w] - low[w], 0)
        highs += high[w] - high_limit[w]
    ys, ws, i = np.empty(lows + highs, np.int64), np.empty(lows + highs, np.int64), 0
    for w in range(SIZE - 1, -1, -1):
        for y in range(low[w], low_limit[w]):
            ys[i], ws[i], i = y, w, i + 1
    for w in range(SIZE):
        for y in range(high[w], high_limit[w], -1):
            ys[i], ws[i], i = y, w, i + 1
    return Candidates(ys, ws, lows)


@kernel
def make_monotone(ranks: Floats, candidates: Candidates) -> None:
    """Change the ranks so that no pair comes before one that lies further out, in y or in w.

    On the lower side the outer pair moves forward: it is a deeper deficit, which costs next to nothing.
    On the upper side the inner pair moves back.
    """
    ys, ws, lows = candidates
    last_at_y = np.full(SIZE, np.inf)
    for i in range(lows - 1, -1, -1):
        if ranks[i] < np.inf:
            inner = ranks[i + 1] if i + 1 < lows and ws[i + 1] == ws[i] else np.inf
            ranks[i] = last_at_y[ys[i]] = min(ranks[i], last_at_y[ys[i]], inner)
    last_at_y = np.full(SIZE, -np.inf)
    for i in range(lows, len(ranks)):
        outer = ranks[i - 1] if i > lows and ws[i - 1] == ws[i] else -np.inf
        ranks[i] = last_at_y[ys[i]] = max(ranks[i], last_at_y[ys[i]], outer)


@kernel
def reject(
    grid: Grid,
    on: tuple[Floats, Floats],
    slack: Floats,
    low: Counts,
    high: Counts,
    candidates: Candidates,
    queue: Counts,
) -> None:
    """Reject in turn each pair that is on a corner of its staircase, if its probability fits the `slack`.

    `on` and `slack` hold both ends of the cell. The slack and the staircases are changed in place.
    """
    off, span = grid.off, grid.span
    left, right = on
    ys, ws, lows = candidates
    for i in queue:
        y, w = ys[i], ws[i]
        if i < lows:
            on_corner = y == low[w] and (w == SIZE - 1 or low[w + 1] > y)
        else:
            on_corner = y == high[w] and (w == 0 or high[w - 1] < y)
        if not on_corner:
            continue
        fits = True
        for j in range(span[w, 0], span[w, 1]):
            fits &= off[w, j] * (left[y + 1, j] - left[y, j]) <= slack[0, j]
            fits &= off[w, j] * (right[y + 1, j] - right[y, j]) <= slack[1, j]
        if fits:
            for j in range(span[w, 0], span[w, 1]):
                slack[0, j] -= off[w, j] * (left[y + 1, j] - left[y, j])
            for j in range(span[w, 0], span[w, 1]):
                slack[1, j] -= off[w, j] * (right[y + 1, j] - right[y, j])
            if i < lows:
                low[w] += 1
            else:
                high[w] -= 1
