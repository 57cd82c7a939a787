"""The largest difference or ratio at which a staircase is not rejected, bounded from above.

A path of rejected points crosses Clopper and Pearson's rectangle along one level of the target, which is
raised wherever a point is not yet rejected. Between two points the path is straight in the log odds. There
log P passes its larger end by at most the two groups' margins, and the level passes its own by a small bulge.
"""

import math

from intervalbench.methods._numerics.binomial import clopper_pearson_ends
from intervalbench.methods._numerics.buehler import (
    BETWEEN,
    BULGE,
    FIRST_RISES,
    LEAST_Z,
    LEFT_OUT,
    OUTSIDE,
    SECOND_FALLS,
    entry,
    first_rejected,
    log_goal,
    shortfall,
)
from intervalbench.methods._numerics.count_laws import Family, binomial_log_margin, log_margin
from intervalbench.methods._numerics.staircase import Span, Staircase, staircase

from intervalbench import kernel

from ._order import approximate_limit, is_no_higher, lesser_deviation, level_at, padded_order

_ROUNDING = 1e-14  # of a level
_GROWTH = 1.2  # of a step that was short enough, for the next


@kernel
def upper_limit(x1: float, n1: float, x2: float, n2: float, tail: float, z: float, ratio: bool) -> float:
    if x2 == 0 and (ratio or x1 == n1):
        return math.inf if ratio else 1.0
    order = padded_order(n1, n2, max(z, LEAST_Z), ratio)
    firsts = clopper_pearson_ends(x1, n1, OUTSIDE * tail / 4)
    seconds = clopper_pearson_ends(x2, n2, OUTSIDE * tail / 4)
    guess = approximate_limit(x1, x2, order)
    if math.isnan(guess):  # the row fails, since an empty staircase would reject everything
        return guess
    families = (Family(n1, True), Family(n2, True))
    stairs = staircase(is_no_higher, (guess, order), families, (firsts, seconds), LEFT_OUT * tail)
    bulge = BULGE * lesser_deviation(x1, x2, order)
    level = _highest_on_path(stairs, log_goal(tail), firsts, seconds, guess, bulge, ratio) + bulge
    level = max(level, level_at(x1 / n1, x2 / n2, ratio)) + _ROUNDING
    return math.exp(level) if ratio else min(level, 1.0)


@kernel
def _highest_on_path(
    stairs: Staircase, goal: float, firsts: Span, seconds: Span, guess: float, bulge: float, ratio: bool
) -> float:
    (p1, last1), (p2, last2) = firsts, seconds
    # End the rectangle where the path leaves it, so that p1 can always be raised to a rejected point.
    level = -math.inf
    if shortfall(last1, (stairs, goal, last2, FIRST_RISES))[0] < 0:
        if shortfall(last1, (stairs, goal, p2, FIRST_RISES))[0] < 0:  # all of it is accepted
            return level_at(last1, p2, ratio)
        ray = (stairs, goal, last1, SECOND_FALLS)
        last2 = -first_rejected(ray, -last2, -p2, -_first(-guess, last1, ratio))
        level = level_at(last1, last2, ratio)
    guesses = _first(guess, p2, ratio), _first(-guess, p1, ratio)
    p1, p2 = entry(stairs, goal, firsts, (p2, last2), guesses)
    level = max(level, level_at(p1, p2, ratio))

    step = last2 - p2
    while p2 < last2 and _first(level, p2, ratio) < last1:
        next2 = min(p2 + step, last2)
        next1 = min(_first(level, next2, ratio), last1)
        if _is_short(stairs, (_first(level, p2, ratio), next1), (p2, next2), bulge, ratio):
            next1 = first_rejected((stairs, goal, next2, FIRST_RISES), next1, last1, next1)
            # This raises the step's first end as well, where P can only fall.
            level = max(level, level_at(next1, next2, ratio))
            if _is_short(stairs, (_first(level, p2, ratio), next1), (p2, next2), bulge, ratio):
                p2, step = next2, _GROWTH * step
                continue
        step /= _GROWTH
    return level


@kernel
def _is_short(stairs: Staircase, firsts: Span, seconds: Span, bulge: float, ratio: bool) -> bool:
    """Whether a step between these chances keeps log P within `BETWEEN`, and the level within `bulge`."""
    margin1 = binomial_log_margin(stairs.first.size, *firsts)
    margin2 = binomial_log_margin(stairs.second.size, *seconds)
    if ratio:
        strays = margin1 / stairs.first.size
    else:
        strays = log_margin(1 - firsts[0], 1 - firsts[1]) + log_margin(*seconds)
    return margin1 + margin2 <= BETWEEN and strays <= bulge


@kernel
def _first(level: float, p2: float, ratio: bool) -> float:
    """p1 at this level. Minus the level gives p2 from p1."""
    return p2 * math.exp(level) if ratio else max(p2 + level, 0.0)
