"""The largest difference that an exact test, ordered by the score statistic, does not reject.

The p-value is a sawtooth in the difference, so no root is sought. Cells of differences are taken from the top
down: each is either rejected as a whole, or halved. The first that survives at the least width gives the end.

A score falls as the difference rises. So an outcome that is in the tail anywhere in a cell scores no more at
the cell's top than the observed one does at its bottom. That takes in every tie, whatever the rounding.

The nuisance is the share s of the way along the line of one difference. Both chances are linear in s, and in
a difference of one sign. A probability is then a polynomial of degree `n1 + n2` with no negative Bernstein
coefficient, just as for one binomial count, and `binomial_log_margin` bounds it between two points.
"""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.count_laws import Family, binomial_log_margin
from intervalbench.methods._numerics.staircase import Staircase, probability
from numpy.typing import NDArray

from intervalbench import Floats, kernel

from .._score import score_statistic

_LEAST_WIDTH = 2.0**-22  # of a cell: an end is rounded outwards to a multiple of it
_LEAST_MARGIN = 1e-6  # a p-value within this share of the error rate is not rejected
_LEFT_OUT = 1e-8  # of the error rate, from each tail of each count
_MOST_HALVINGS = 56  # at six sigma the cells next to 1 are as narrow as rounding allows

_Outcome = tuple[float, float, float, float]


class _Cell(NamedTuple):
    """Differences from `low` to `high`, and the outcomes that are in a tail for any of them."""

    low: float
    high: float
    lower_tail: Staircase
    upper_tail: Staircase  # in terms of the failures
    both_tails: bool
    error_rate: float


@kernel
def upper_end(x1: float, n1: float, x2: float, n2: float, error_rate: float, both_tails: bool) -> float:
    estimate = (x1 * n2 - x2 * n1) / (n1 * n2)
    # Above this the outcome (n1, 0), which is in no other's tail, is too likely for any other to be accepted.
    ceiling = 1 - error_rate / (4 * (n1 + n2))
    if estimate == 1:
        return 1.0

    # A cell hands down to its halves what is settled: for each tail, the staircase that is in it throughout
    # and the one that may be; and the span of the nuisance that is not yet rejected.
    tops = np.empty((_MOST_HALVINGS, 2, 2, int(n2) + 1), np.int64)
    tops[0, :, 0], tops[0, :, 1] = -1, int(n1)
    spans = np.empty((_MOST_HALVINGS, 2))
    spans[0, 0], spans[0, 1] = 0.0, 0.5 if n1 == n2 else 1.0  # equal groups make the two halves alike

    high, width, depth = 1.0, 1.0, np.int64(1)  # for a literal, numba would compile what it calls twice
    while True:
        _hand_down(tops.reshape(_MOST_HALVINGS, -1), spans, depth)
        low = high - width
        rejected = low >= ceiling
        if estimate < low < ceiling:
            cell = _cell((x1, n1, x2, n2), low, min(high, ceiling), tops[depth], error_rate, both_tails)
            rejected = _rejects(cell, spans[depth])
        if rejected:
            high = low
            while depth > 1 and high % (2 * width) == 0:  # the cell that held this one is done too
                width, depth = 2 * width, depth - 1
        elif width <= min(_LEAST_WIDTH, (1 - min(high, ceiling)) / 100):  # near 1 a score changes fast
            return high
        else:
            width, depth = width / 2, depth + 1


@kernel
def _hand_down(tops: NDArray[np.int64], spans: Floats, depth: int) -> None:
    """One number at a time, since an assignment of whole rows takes seconds to compile."""
    for place in range(tops.shape[1]):
        tops[depth, place] = tops[depth - 1, place]
    spans[depth, 0], spans[depth, 1] = spans[depth - 1, 0], spans[depth - 1, 1]


@kernel
def _cell(
    outcome: _Outcome, low: float, high: float, tops: NDArray[np.int64], error_rate: float, both_tails: bool
) -> _Cell:
    x1, n1, x2, n2 = outcome
    scores = score_statistic(x1, n1, x2, n2, high), score_statistic(x1, n1, x2, n2, low)
    _narrow(tops[0, 0], tops[0, 1], n1, n2, low, high, scores)
    if both_tails:  # counting failures changes the sign of a difference and of its score
        _narrow(tops[1, 0], tops[1, 1], n1, n2, -high, -low, scores)
    first, second, left_out = Family(n1, True), Family(n2, True), _LEFT_OUT * error_rate
    lower_tail = Staircase(0, tops[0, 1], first, second, left_out)
    upper_tail = Staircase(0, tops[1, 1], first, second, left_out)
    return _Cell(low, high, lower_tail, upper_tail, both_tails, error_rate)


@kernel
def _narrow(
    inner: NDArray[np.int64],
    outer: NDArray[np.int64],
    n1: float,
    n2: float,
    low: float,
    high: float,
    scores: tuple[float, float],
) -> None:
    """Bring two staircases together, in place, given the observed score's least and most in the cell."""
    least, most = scores
    top = int(n1)
    for x2 in range(int(n2), -1, -1):
        top = min(top, outer[x2])
        while top > inner[x2] and score_statistic(float(top), n1, float(x2), n2, high) > most:
            top -= 1
        outer[x2] = top
    top = -1
    for x2 in range(int(n2) + 1):
        top = max(top, inner[x2])
        while top < outer[x2] and score_statistic(top + 1.0, n1, float(x2), n2, low) <= least:
            top += 1
        inner[x2] = top


@kernel
def _rejects(cell: _Cell, span: Floats) -> bool:
    """Whether the cell is rejected all along the span. If not, the span is cut, in place, to what is left."""
    span[0], crossed = _walk(cell, span[0], span[1])
    if not crossed:
        span[1], crossed = _walk(cell, span[1], span[0])
    return crossed


@kernel
def _walk(cell: _Cell, share: float, stop: float) -> tuple[float, bool]:
    """How far the cell is rejected on the way from `share` to `stop`, and whether that is all the way."""
    trials = cell.lower_tail.first.size + cell.lower_tail.second.size
    slack = _slack(cell, share)
    margin = slack / 2
    while margin > _LEAST_MARGIN:
        if share == stop:
            return share, True
        step = max(margin / trials / 2, math.sqrt(8 * share * (1 - share) * margin / trials))
        ahead = min(share + step, stop) if stop > share else max(share - step, stop)
        slack_ahead = _slack(cell, ahead)
        if slack_ahead <= 0:
            break
        if binomial_log_margin(trials, share, ahead) <= min(slack, slack_ahead):
            share, slack, margin = ahead, slack_ahead, slack_ahead / 2
        else:
            margin /= 3
    return share, False


@kernel
def _slack(cell: _Cell, share: float) -> float:
    """The log of the error rate, less that of a bound on the cell's p-values at this nuisance."""
    low, high = cell.low, cell.high
    bound = _tail(cell.lower_tail, low, share)
    if cell.both_tails:
        trials = cell.lower_tail.first.size + cell.lower_tail.second.size
        margin = binomial_log_margin(trials, abs(low), abs(high))
        upper_at_high = _tail(cell.upper_tail, -high, 1 - share)
        # One tail gains about what the other loses, so in a narrow cell their sum is bounded as one.
        if margin < (high - low) * math.sqrt(trials) / 4:
            at_low = bound + _tail(cell.upper_tail, -low, 1 - share)
            bound = max(at_low, _tail(cell.lower_tail, high, share) + upper_at_high) * math.exp(margin)
        else:
            bound += upper_at_high
    return math.log(cell.error_rate / bound)


@kernel
def _tail(stairs: Staircase, difference: float, share: float) -> float:
    smaller = share * (1 - abs(difference))
    larger = min(smaller + abs(difference), 1.0)
    p1, p2 = (larger, smaller) if difference > 0 else (smaller, larger)
    return probability(stairs, p1, p2)[0]
