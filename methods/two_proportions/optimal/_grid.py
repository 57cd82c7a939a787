"""The points at which a construction is checked, and the probabilities of the counts there.

A difference d from 0 to 1 and a position t from 0 to 1 stand for `p2 = t (1 - d)` and `p1 = p2 + d`. Along
either of them, each outcome's probability is a product of `n1 + n2` linear functions that are nowhere
negative. So any event's probability is that of some randomized event on `Binomial(n1 + n2, d or t)`, times a
constant, and one margin serves both directions.
"""

import math

import numpy as np
from intervalbench.methods._numerics.acceptance import Chances, Spans

from intervalbench import Binomial, Floats


def make_points(trials: int, margin: float) -> Floats:
    """From 0 to 1. Between two of them, the log of an event's probability passes its larger end by `margin`.

    That probability is `(1 - s)^trials` times a polynomial in the odds of s, whose log is convex in the log
    odds. So a step h from s towards 1/2 needs at most `trials h^2 / (8 s (1 - s))`, and also at most
    `trials h / (1 - s - h)`, which serves at 0.
    """
    points, share = [0.0], margin / trials
    while (s := points[-1]) < 0.5:
        points.append(min(s + max(math.sqrt(8 * share * s * (1 - s)), share * (1 - s) / (1 + share)), 0.5))
    return np.concatenate([points, 1 - np.array(points[-2::-1])])


def probabilities(n1: int, n2: int, difference: float, positions: Floats) -> tuple[Floats, Floats]:
    """Those of each group, at `[count, position]`."""
    p2 = positions * (1 - difference)
    p1 = np.minimum(p2 + difference, 1)
    return Binomial(n1, p1).probabilities(np.arange(n1 + 1)), Binomial(n2, p2).probabilities(
        np.arange(n2 + 1)
    )


def chances_of(first: Floats, second: Floats) -> Chances:
    below = np.zeros((len(first) + 1, first.shape[1]))
    np.cumsum(first, axis=0, out=below[1:])
    return Chances(below, second, whole_spans(second))


def whole_spans(table: Floats) -> Spans:
    return np.full((len(table), 2), (0, table.shape[1]), np.uint64)
