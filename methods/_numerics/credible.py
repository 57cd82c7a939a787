"""Which credible interval is wanted, and the search for the shortest.

An interval leaves out the probability `1 - level`. It is named by its *share*: the part of that probability
which lies below it. An upper limit has the share 0, a central interval 1/2, and a lower limit 1.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from intervalbench import Floats, Query, inlined, kernel

EndsAt = Callable[[float, Any], tuple[float, float]]  # the lower and upper end, for a share and a posterior

SHORTEST = -1.0  # in place of a share: whichever gives the shortest interval
_SLACK = 0.005  # no interval between two scanned shares is shorter than the best by more than this part
_STRIDES = 16  # nor does an end cross more than one in this many parts of its range, where one may be shorter
_FINEST_STEP = 1e-12  # an end that still moves over such a step is jumping a gap in the posterior
_MOST_SHARES = 4096  # reached only at levels near 0, where every interval is far shorter than a step
_SHARE, _LOWER, _UPPER = range(3)  # the columns of a scan


def share_below(query: Query, kind: str) -> float:
    """The share that a query asks for, or `SHORTEST`."""
    if query.side == "two-sided":
        return SHORTEST if kind == "shortest" else 0.5
    return 0.0 if query.side == "upper" else 1.0


@inlined
def shortest_share(ends_at: EndsAt, posterior: Any, steps: int, halvings: int) -> tuple[float, float, float]:
    """The share of the shortest interval, between the nearest shares below and above it that were tried.

    It scans `steps` even steps. Unless `halvings` is 0, it then splits each step that could hide a much
    shorter interval, and closes in on every local minimum of the length by that many halvings.
    So the posterior may have several modes, spikes and gaps.
    """
    scan, shares = np.empty((0, 3)), np.empty(steps + 1)
    for step in range(steps + 1):  # np.linspace is slow to compile
        shares[step] = step / steps
    while len(shares):
        added = np.empty((len(shares), 3))
        for row in range(len(shares)):
            added[row, _SHARE] = shares[row]
            added[row, _LOWER], added[row, _UPPER] = ends_at(shares[row], posterior)
        scan = _merged(scan, added)
        shares = _doubtful_middles(scan) if halvings and len(scan) < _MOST_SHARES else shares[:0]

    best, least = (0.0, 0.0, 0.0), math.inf
    for row in range(len(scan)):
        before, after, length = max(row - 1, 0), min(row + 1, len(scan) - 1), _length(scan, row)
        if length > min(_length(scan, before), _length(scan, after)):
            continue
        left, middle, right = scan[before, _SHARE], scan[row, _SHARE], scan[after, _SHARE]
        for _ in range(halvings):
            centre = middle
            for trial in ((left + centre) / 2, (centre + right) / 2):
                lower, upper = ends_at(trial, posterior)
                if upper - lower < length:
                    middle, length = trial, upper - lower
            if middle == centre:
                left, right = (left + centre) / 2, (centre + right) / 2
            else:
                left, right = (left, centre) if middle < centre else (centre, right)
        if length < least:
            best, least = (left, middle, right), length
    return best


@kernel
def _length(scan: Floats, row: int) -> float:
    return float(scan[row, _UPPER] - scan[row, _LOWER])


@inlined
def _merged(scan: Floats, added: Floats) -> Floats:
    """Two scans as one, in order of share. With `np.argsort` this would take seconds longer to compile."""
    merged, old, new = np.empty((len(scan) + len(added), 3)), 0, 0
    for row in range(len(merged)):
        is_old = new == len(added) or (old < len(scan) and scan[old, _SHARE] < added[new, _SHARE])
        for column in range(3):
            merged[row, column] = scan[old, column] if is_old else added[new, column]
        old, new = old + is_old, new + (not is_old)
    return merged


@inlined
def _doubtful_middles(scan: Floats) -> Floats:
    """Both ends rise with the share, so over a step no length is less than first upper less last lower."""
    least = math.inf
    for row in range(len(scan)):
        least = min(least, _length(scan, row))
    lower_stride = (scan[-1, _LOWER] - scan[0, _LOWER]) / _STRIDES
    upper_stride = (scan[-1, _UPPER] - scan[0, _UPPER]) / _STRIDES
    middles, count = np.empty(len(scan)), 0
    for row in range(len(scan) - 1):
        start, stop = scan[row], scan[row + 1]
        jumps = stop[_LOWER] - start[_LOWER] > lower_stride or stop[_UPPER] - start[_UPPER] > upper_stride
        bound = least if jumps else least * (1 - _SLACK)
        if start[_UPPER] - stop[_LOWER] < bound and stop[_SHARE] - start[_SHARE] > _FINEST_STEP:
            middles[count], count = (start[_SHARE] + stop[_SHARE]) / 2, count + 1
    return middles[:count]
