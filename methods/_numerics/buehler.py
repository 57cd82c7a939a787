"""What Buehler's limits from two counts share: the shares of the tail, and the edge of what is rejected.

A path of rejected points that crosses the rectangle of plausible rates rejects all that lies beyond it. Each
problem walks such a path along a level of its target, and raises the level wherever a point is not rejected.
"""

import math

from intervalbench import kernel

from .roots import newton
from .staircase import Span, Staircase, probability

# Three shares of the tail. Together they lengthen a 95% interval by about 0.2%.
OUTSIDE = 0.004  # Berger and Boos's: the chance that the rectangle misses the true rates
BETWEEN = 0.003  # what log P may gain between two points of the path; the points number 1 / sqrt of it
LEFT_OUT = 1e-5  # of each tail of each count, in a sum

BULGE = 3e-4  # in standard deviations: how far the path may stray above its level between two points
LEAST_Z = 0.01  # any order is valid, and at a smaller z that of the likelihood is lost in rounding

Ray = tuple[Staircase, float, float, float]
"""The staircase, the goal for log P, the rate that is held, and the direction in which the other moves."""
FIRST_RISES, SECOND_FALLS = 1.0, -1.0  # not booleans, for each of which numba would compile the search anew


@kernel
def log_goal(tail: float) -> float:
    """The log P at or under which a point of the path is rejected."""
    return math.log((1 - OUTSIDE) * tail) - BETWEEN


@kernel
def entry(stairs: Staircase, goal: float, firsts: Span, seconds: Span, guesses: Span) -> Span:
    """Where the path enters the rectangle: through the side of least first rate, or of least second.

    `guesses` holds a first rate for the latter side, and a second rate for the former.
    """
    rate1, rate2 = firsts[0], seconds[0]
    if shortfall(rate1, (stairs, goal, rate2, FIRST_RISES))[0] >= 0:
        return rate1, -first_rejected((stairs, goal, rate1, SECOND_FALLS), -seconds[1], -rate2, -guesses[1])
    return first_rejected((stairs, goal, rate2, FIRST_RISES), rate1, firsts[1], guesses[0]), rate2


@kernel
def first_rejected(ray: Ray, low: float, high: float, guess: float) -> float:
    """A place in `[low, high]` just past the last that the ray accepts; or `high`, if that is accepted."""
    place = min(max(guess, low), high)
    short, slope = shortfall(place, ray)
    if place == low and short >= 0:
        return place
    moving = ray[0].first if ray[3] == FIRST_RISES else ray[0].second
    unit = 1 / moving.size if moving.binomial else 1.0  # about one count
    scale = min(1 / slope if 0 < slope < math.inf else unit, math.sqrt(unit * (abs(place) + unit)))
    nudge = 1e-5 * scale + 1e-15 * abs(place)
    if low < place - short / slope < high:
        place -= short / slope
    place = min(newton(shortfall, ray, place, low, high, 100 * nudge) + nudge, high)
    # The guarantee rests on this check, and not on the solver.
    while place < high and shortfall(place, ray)[0] < 0:
        nudge *= 2
        place = min(place + nudge, high)
    return place


@kernel
def shortfall(place: float, ray: Ray) -> tuple[float, float]:
    """How far log P is under the goal, and the slope of that.

    `place` is the first rate or minus the second, so that the shortfall rises with it.
    """
    stairs, goal, held, direction = ray
    along_first = direction == FIRST_RISES
    rate1, rate2 = (place, held) if along_first else (held, -place)
    total, by_rate1, by_rate2 = probability(stairs, rate1, rate2)
    return goal - math.log(total), (-by_rate1 if along_first else by_rate2) / total
