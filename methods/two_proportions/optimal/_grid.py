"""The points at which a construction is checked, and the probabilities of the counts there.

A difference d from 0 to 1 and a position t from 0 to 1 stand for `p2 = t (1 - d)` and `p1 = p2 + d`. Along
either of them, each outcome's probability is a product of `n1 + n2` linear functions that are nowhere
negative. So any event's probability is a sum of the terms of `Binomial(n1 + n2, d or t)` with factors of at
least 0, and the margin of that one law serves both directions.
"""

import math
from itertools import pairwise

import numpy as np
from intervalbench.methods._numerics.acceptance import Chances, Spans
from intervalbench.methods._numerics.count_laws import binomial_log_margin

from intervalbench import Binomial, Floats


def make_points(trials: int, margin: float) -> Floats:
    """From 0 to 1, in steps whose `binomial_log_margin` is about `margin`."""
    points, share = [0.0], margin / trials
    while (s := points[-1]) < 0.5:
        points.append(min(s + max(math.sqrt(8 * share * s * (1 - s)), share), 0.5))
    return np.concatenate([points, 1 - np.array(points[-2::-1])])


def largest_log_margin(trials: int, points: Floats) -> float:
    """Between two of the points, the log of any event's probability passes its larger end by at most this."""
    return max(binomial_log_margin(float(trials), *step) for step in pairwise(points.tolist()))


def probabilities(n1: int, n2: int, difference: float, positions: Floats) -> tuple[Floats, Floats]:
    """Those of each group, at `[count, position]`."""
    p2 = positions * (1 - difference)
    p1 = np.minimum(p2 + difference, 1)
    x1, x2 = np.arange(n1 + 1), np.arange(n2 + 1)
    return Binomial(n1, p1).probabilities(x1), Binomial(n2, p2).probabilities(x2)


def chances_of(first: Floats, second: Floats) -> Chances:
    below = np.zeros((len(first) + 1, first.shape[1]))
    np.cumsum(first, axis=0, out=below[1:])
    return Chances(below, second, whole_spans(second))


def whole_spans(table: Floats) -> Spans:
    return np.full((len(table), 2), (0, table.shape[1]), np.uint64)
