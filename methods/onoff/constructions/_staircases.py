"""One cell's accepted pairs, `low[w] <= y <= high[w]`, and how its staircases are moved inwards.

Candidates for rejection are listed as arrays of y and w. The first `lows` lie on the lower staircase.
"""

import numpy as np

from intervalbench import Floats, kernel

from ._grid import SIZE, Counts, Spans


@kernel
def candidates(low: Counts, ceiling: Counts, floor: Counts, high: Counts) -> tuple[Counts, Counts, int]:
    """The pairs from `low` to under `ceiling`, and from `high` to above `floor`, the outermost first."""
    lows = highs = 0
    for w in range(SIZE):
        lows += max(ceiling[w] - low[w], 0)
        highs += high[w] - floor[w]
    ys, ws, i = np.empty(lows + highs, np.int64), np.empty(lows + highs, np.int64), 0
    for w in range(SIZE - 1, -1, -1):
        for y in range(low[w], ceiling[w]):
            ys[i], ws[i], i = y, w, i + 1
    for w in range(SIZE):
        for y in range(high[w], floor[w], -1):
            ys[i], ws[i], i = y, w, i + 1
    return ys, ws, lows


@kernel
def make_monotone(places: Floats, ys: Counts, ws: Counts, lows: int) -> None:
    """Change places in the queue so that no pair comes before one that lies further out.

    On the lower side the outer pair moves forward: it is a deeper deficit, which costs next to nothing.
    """
    by_count = np.full(SIZE, np.inf)
    for i in range(lows - 1, -1, -1):
        if places[i] < np.inf:
            inner = places[i + 1] if i + 1 < lows and ws[i + 1] == ws[i] else np.inf
            places[i] = by_count[ys[i]] = min(places[i], by_count[ys[i]], inner)
    by_count = np.full(SIZE, -np.inf)
    for i in range(lows, len(places)):
        outer = places[i - 1] if i > lows and ws[i - 1] == ws[i] else -np.inf
        places[i] = by_count[ys[i]] = max(places[i], by_count[ys[i]], outer)


@kernel
def reject(
    grid: tuple[Floats, Spans],
    on: tuple[Floats, Floats],
    room: Floats,
    staircases: tuple[Counts, Counts],
    pairs: tuple[Counts, Counts, int],
    queue: Counts,
) -> None:
    """Reject in turn each pair that is on a corner, if its probability fits the `room` that is left.

    `on` and `room` hold both ends of the cell.
    """
    (off, span), (left, right), (low, high), (ys, ws, lows) = grid, on, staircases, pairs
    for i in queue:
        y, w = ys[i], ws[i]
        if i < lows:
            fits = y == low[w] and (w == SIZE - 1 or low[w + 1] > y)
        else:
            fits = y == high[w] and (w == 0 or high[w - 1] < y)
        if not fits:
            continue
        for j in range(span[w, 0], span[w, 1]):
            fits &= off[w, j] * (left[y + 1, j] - left[y, j]) <= room[0, j]
            fits &= off[w, j] * (right[y + 1, j] - right[y, j]) <= room[1, j]
        if fits:
            for j in range(span[w, 0], span[w, 1]):
                room[0, j] -= off[w, j] * (left[y + 1, j] - left[y, j])
            for j in range(span[w, 0], span[w, 1]):
                room[1, j] -= off[w, j] * (right[y + 1, j] - right[y, j])
            if i < lows:
                low[w] += 1
            else:
                high[w] -= 1
