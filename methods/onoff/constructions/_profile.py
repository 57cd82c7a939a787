"""Inverts the profile construction, which takes its probabilities at `(q, b(q))`, one observation at a time.

Accepted values of q have gaps. So the search starts where nothing can be accepted, and moves inwards only
across cells in which the p-value is bounded by the error rate.
"""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.count_laws import log_margin, window
from intervalbench.methods._numerics.likelihood import best_background, bounded_deviance

from intervalbench import Floats, kernel

from ._poisson import Law, below, cumulative
from ._ratio import tail_start

LEFT_OUT = 1e-8  # of the error rate, on each side of a window
_TIE = 1e-10  # values of D this close are equal but for rounding, and count as equally extreme
_TOLERANCE = 1e-8  # the narrowest cell, against the widest
_FIRST_CELLS = 12  # the widest cell is this part of the way from the start to the estimate


class _Test(NamedTuple):
    """The test of one value of q: the laws at `(q, b(q))`, and the pairs as extreme as the observation."""

    q: float
    b: float
    on: Law
    off: Law
    tails: Floats  # as from `_tails`


@kernel
def _out_of_reach(y: float, w: float, m: float, error_rate: float, side: float) -> float:
    """A value of q beyond which all are rejected, or 0.

    D is at most the sum of the two counts' deviances, so Chernoff's bound gives
    `P(D >= 2 u + 4 log 2) <= (1 + u) exp(-u)`.
    """
    u = 30.0  # above the root at any level, so that the iteration stays on its safe side
    for _ in range(8):
        u = math.log((1 + u) / error_rate)
    threshold = 2 * u + 4 * math.log(2)
    inner = max(y - w / m, 0.0)
    outer = 0.0 if side < 0 else inner + 1
    while side > 0 and bounded_deviance(y, w, m, outer) < threshold:
        outer += outer - inner
    for _ in range(12):
        middle = (inner + outer) / 2
        if bounded_deviance(y, w, m, middle) < threshold:
            inner = middle
        else:
            outer = middle
    return outer


@kernel
def _tails(y: float, w: float, m: float, q: float, off_counts: Floats, one: Floats, other: Floats) -> Floats:
    """Two rows: where the pairs at least as extreme as `(y, w)` start, below and above, at each off count.

    `one` and `other` are the same on either side of q, or NaN. Where they agree, nothing has moved.
    """
    threshold = bounded_deviance(y, w, m, q) * (1 - _TIE) - _TIE
    tails = one.copy()
    for k, side in enumerate((-1.0, 1.0)):
        guess = y
        for i in range(len(off_counts)):
            if one[k, i] != other[k, i]:
                tails[k, i] = tail_start(off_counts[i], m, q, threshold, side, guess)
            guess = tails[k, i] + (tails[k, i] - tails[k, i - 1] if i else 0.0)
    return tails


@kernel
def _probability(test: _Test, first_off_count: int, other: Floats) -> float:
    """Under the test's laws, the probability of the pairs that lie in its own tails or in `other`."""
    on, (first, sums), own = test.on, test.off, test.tails
    start, total = first - first_off_count, 0.0
    for i in range(max(start, 0), min(start + len(sums) - 1, own.shape[1])):
        inside = below(on, min(own[1, i], other[1, i])) - below(on, max(own[0, i], other[0, i]) + 1)
        total += (sums[i - start + 1] - sums[i - start]) * (1 - inside)
    return total


@kernel
def _test(y: float, w: float, m: float, q: float, tails: Floats, left_out: float, known: bool) -> _Test:
    b = best_background(y, w, m, q)
    return _Test(q, b, cumulative(q + b, left_out), cumulative(0.0 if known else m * b, left_out), tails)


@kernel
def _most_between(one: _Test, other: _Test, first_off_count: int, m: float, known: bool) -> float:
    """A bound on the p-value between two tests, if no pair both enters and leaves the tails there."""
    at_ends = max(
        _probability(one, first_off_count, other.tails), _probability(other, first_off_count, one.tails)
    )
    margin = log_margin(one.q + one.b, other.q + other.b) + (
        0.0 if known else log_margin(m * one.b, m * other.b)
    )
    return at_ends * math.exp(margin)


@kernel
def hull_end(y: float, w: float, m: float, error_rate: float, side: float, known: bool) -> float:
    """The least (`side` -1) or greatest (1) accepted q. With a `known` background, w does not vary."""
    estimate, left_out = max(y - w / m, 0.0), error_rate * LEFT_OUT
    if side < 0 and estimate == 0:
        return 0.0
    start = _out_of_reach(y, w, m, error_rate, side)
    first, off_counts = 0, np.full(1, w)
    if not known:  # all that are probable anywhere in the search
        backgrounds = best_background(y, w, m, start), best_background(y, w, m, estimate)
        first = window(m * min(backgrounds), left_out)[0]
        off_counts = np.arange(float(first), window(m * max(backgrounds), left_out)[1] + 1.0)
    unknown = np.full((2, len(off_counts)), np.nan)
    # Everything beyond `end` is rejected.
    end = _test(y, w, m, start, _tails(y, w, m, start, off_counts, unknown, unknown), left_out, known)
    if _probability(end, first, end.tails) > error_rate:
        return start

    step = widest = abs(start - estimate) / _FIRST_CELLS
    accepted = estimate  # the outermost value that is known to be accepted
    failed_q, failed_tails = start, unknown  # the last trial that `end` could not move to
    moved = False
    while step > _TOLERANCE * min(max(end.q, 1e-12), widest):
        step = min(step, abs(end.q - accepted) / 2)
        q = end.q - side * step
        further_in = failed_tails if side * (q - failed_q) >= 0 else unknown
        trial = _test(y, w, m, q, _tails(y, w, m, q, off_counts, end.tails, further_in), left_out, known)
        if _most_between(end, trial, first, m, known) <= error_rate:
            step = min(2 * step, widest) if moved else step  # longer only after two moves in a row
            end, moved = trial, True
        else:
            if _probability(trial, first, trial.tails) > error_rate:
                accepted = q
            failed_q, failed_tails, moved = q, trial.tails, False
            step /= 2
    return end.q
