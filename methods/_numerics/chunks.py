"""Calls a kernel on a few rows at a time, since Python notices Ctrl-C only between two calls."""

from collections.abc import Callable, Sequence

import numpy as np

from intervalbench import Floats, track

QUICK_ROWS = 2**15  # about a tenth of a second, for a kernel that takes a few microseconds a row


def in_chunks(
    solve: Callable[..., Floats], columns: Sequence[Floats], *settings: object, rows: int = QUICK_ROWS
) -> Floats:
    """`solve(*columns, *settings)`, which answers each row on its own, along the last axis of its result."""
    total = len(columns[0])
    if total <= rows:
        return solve(*columns, *settings)
    parts = [
        solve(*(column[start : start + rows] for column in columns), *settings)
        for start in track(range(0, total, rows), "intervals")
    ]
    return np.concatenate(parts, axis=-1)


def rows_within(work: float, *counts: Floats) -> int:
    """The rows of a chunk, where the work on a row is the standard deviation of its largest count."""
    largest = max(column.max(initial=1.0) for column in counts)
    return max(int(work / largest**0.5), 1)
