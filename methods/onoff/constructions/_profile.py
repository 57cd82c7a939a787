"""Inverts the profile construction, which takes its probabilities at `(q, b(q))`, one observation at a time.

Accepted values of q have gaps. So the search starts where nothing can be accepted, and moves inwards only
across cells in which the p-value is bounded by the error rate.
"""

import math

import numpy as np
from intervalbench.methods._numerics.likelihood import best_background

from intervalbench import Floats, kernel

from ._ratio import statistic, tail_start
from ._sums import below, bulge, cumulative, window

LEFT_OUT = 1e-8  # of the error rate, on each side of a window
_TIE = 1e-10
_TOLERANCE = 1e-8
_FIRST_CELLS = 12

Law = tuple[int, Floats]


@kernel
def _out_of_reach(y: float, w: float, m: float, error: float, side: float) -> float:
    """A value of q beyond which all are rejected, or 0.

    D is at most the sum of the two counts' deviances, so Chernoff's bound gives
    `P(D >= 2 u + 4 log 2) <= (1 + u) exp(-u)`.
    """
    u = 30.0
    for _ in range(8):
        u = math.log((1 + u) / error)
    threshold = 2 * u + 4 * math.log(2)
    inner = max(y - w / m, 0.0)
    outer = 0.0 if side < 0 else inner + 1
    while side > 0 and statistic(y, w, m, outer) < threshold:
        outer += outer - inner
    for _ in range(12):
        middle = (inner + outer) / 2
        if statistic(y, w, m, middle) < threshold:
            inner = middle
        else:
            outer = middle
    return outer


@kernel
def _tails(y: float, w: float, m: float, q: float, columns: Floats, one: Floats, other: Floats) -> Floats:
    """Where the pairs at least as extreme as `(y, w)` start, below and above, at each off count.

    `one` and `other` are the same on either side of q, or NaN. Where they agree, nothing has moved.
    """
    threshold = statistic(y, w, m, q) * (1 - _TIE) - _TIE
    tails = one.copy()
    for k in range(2):
        guess = y
        for i in range(len(columns)):
            if one[k, i] != other[k, i]:
                tails[k, i] = tail_start(columns[i], m, q, threshold, 2.0 * k - 1, guess)
            guess = tails[k, i] + (tails[k, i] - tails[k, i - 1] if i else 0.0)
    return tails


@kernel
def _probability(on: Law, off: Law, first_column: int, one: Floats, other: Floats) -> float:
    """The probability of the pairs that lie in either set of tails."""
    start, sums = off[0] - first_column, off[1]
    total = 0.0
    for i in range(max(start, 0), min(start + len(sums) - 1, one.shape[1])):
        inside = below(on, min(one[1, i], other[1, i])) - below(on, max(one[0, i], other[0, i]) + 1)
        total += (sums[i - start + 1] - sums[i - start]) * (1 - inside)
    return total


@kernel
def _laws(q: float, b: float, m: float, left_out: float, known: bool) -> tuple[Law, Law]:
    return cumulative(q + b, left_out), cumulative(0.0 if known else m * b, left_out)


@kernel
def hull_end(y: float, w: float, m: float, error: float, side: float, known: bool) -> float:
    """The least (`side` -1) or greatest (1) accepted q. With a `known` background, w does not vary."""
    estimate, left_out = max(y - w / m, 0.0), error * LEFT_OUT
    if side < 0 and estimate == 0:
        return 0.0
    q = _out_of_reach(y, w, m, error, side)
    b = best_background(y, w, m, q)
    first, columns = 0, np.full(1, w)
    if not known:
        at_estimate = best_background(y, w, m, estimate)
        first = window(m * min(b, at_estimate), left_out)[0]
        columns = np.arange(float(first), window(m * max(b, at_estimate), left_out)[1] + 1.0)
    unknown = np.full((2, len(columns)), np.nan)
    tails = _tails(y, w, m, q, columns, unknown, unknown)
    on, off = _laws(q, b, m, left_out, known)
    if _probability(on, off, first, tails, tails) > error:
        return q

    step = widest = abs(q - estimate) / _FIRST_CELLS
    accepted = estimate  # the outermost value that is known to be accepted
    ahead, tails_ahead = q, unknown  # the last trial that could not be reached
    cleared = False
    while step > _TOLERANCE * min(max(q, 1e-12), widest):
        step = min(step, abs(q - accepted) / 2)
        trial = q - side * step
        bracket = tails_ahead if side * (trial - ahead) >= 0 else unknown
        next_tails = _tails(y, w, m, trial, columns, tails, bracket)
        next_b = best_background(y, w, m, trial)
        next_on, next_off = _laws(trial, next_b, m, left_out, known)
        most = max(
            _probability(on, off, first, tails, next_tails),
            _probability(next_on, next_off, first, tails, next_tails),
        )
        margin = bulge(q + b, trial + next_b) + (0.0 if known else bulge(m * b, m * next_b))
        if most * math.exp(margin) <= error:
            q, b, tails, on, off = trial, next_b, next_tails, next_on, next_off
            step = min(2 * step, widest) if cleared else step
            cleared = True
        else:
            if _probability(next_on, next_off, first, next_tails, next_tails) > error:
                accepted = trial
            ahead, tails_ahead, cleared = trial, next_tails, False
            step /= 2
    return q
