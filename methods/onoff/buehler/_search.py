"""The largest `theta - b` at which a staircase is not rejected, bounded from above.

The staircase's probability P falls with theta and rises with b. So a path of rejected points that crosses the
rectangle of plausible means rejects every point with a larger theta or a smaller b. The path runs along
`theta - b = q`, and q is raised wherever a point of it is not yet rejected.

Between two points P is bounded too. `P exp(theta + m b)` is a power series with no negative coefficient, so
its log is convex in `(log theta, log b)`. On the straight line between two points in those coordinates,
log P therefore passes its larger end by at most the sum of the two means' gaps. A mean's gap is the most by
which its arithmetic interpolation exceeds its geometric one. From t to t + d it is under d and `d^2 / (8 t)`.
"""

import math

import numpy as np
from intervalbench.methods._numerics.roots import newton

from intervalbench import Floats, kernel

from ._one_count import garwood
from ._staircase import Staircase, approximate_limit, probability, staircase

# Three shares of the tail. Together they lengthen a 95% interval by about 0.2%.
_OUTSIDE = 0.004  # Berger and Boos's: the chance that the rectangle misses the true means
_BETWEEN = 0.003  # what log P may gain between two points of the path; the points number 1 / sqrt of it
_LEFT_OUT = 1e-5  # of each tail of each count, in a sum

_BULGE = 3e-4  # in standard deviations of y: how far the path may stray above its q between two points
_ROUNDING = 1e-12  # relative to the means: more than the error that a path's steps can gather
_LEAST_Z = 0.01  # any order is valid, and at a smaller z this one is lost in rounding

_Ray = tuple[Staircase, float, float, bool]
"""The staircase, the goal for log P, the mean that is held, and whether theta is the one that moves."""


@kernel
def lower_limits(ys: Floats, ws: Floats, ms: Floats, tail: float, z: float) -> Floats:
    """With the two counts exchanged, the difference of the means is `-m q`."""
    limits = np.empty(len(ys))
    for row in range(len(ys)):
        mirrored = _limit(ws[row], ys[row], 1 / ms[row], tail, z, -math.inf, 0.0)
        limits[row] = abs(mirrored) / ms[row]
    return limits


@kernel
def upper_limits(ys: Floats, ws: Floats, ms: Floats, floors: Floats, tail: float, z: float) -> Floats:
    limits = np.empty(len(ys))
    for row in range(len(ys)):
        limits[row] = _limit(ys[row], ws[row], ms[row], tail, z, floors[row], math.inf)
    return limits


@kernel
def _limit(y: float, w: float, m: float, tail: float, z: float, least: float, most: float) -> float:
    """The exact upper limit for `theta - b`, which may be negative, clipped to `[least, most]`."""
    theta, theta_high = garwood(y, _OUTSIDE * tail / 4)
    off_low, off_high = garwood(w, _OUTSIDE * tail / 4)
    b, b_high = off_low / m, off_high / m
    if theta_high - b <= least or theta - b_high >= most:
        return min(max(theta_high - b, least), most)
    z = max(z, _LEAST_Z)
    guess = approximate_limit(y, w, m, z)
    if math.isnan(guess):
        return guess
    thetas = (theta, theta_high + math.sqrt(theta_high))  # the last step may leave the rectangle
    stairs = staircase(guess, m, z, thetas, (b, b_high), _LEFT_OUT * tail)
    goal = math.log((1 - _OUTSIDE) * tail) - _BETWEEN

    # The path enters through the side of least theta, or through that of least b.
    if _shortfall(theta, (stairs, goal, b, True))[0] >= 0:
        b = -_first_rejected((stairs, goal, theta, False), -b_high, -b, guess - theta)
    else:
        theta = _first_rejected((stairs, goal, b, True), theta, theta_high, guess + b)

    # A line in logs passes a positive q by at most b's gap, and never passes a negative one.
    bulge = _BULGE * math.sqrt(y + 1) if most > 0 else 0.0
    if theta - b < least - bulge:  # nothing under it need be rejected
        b = max(theta - (least - bulge), off_low / m)
        theta = b + (least - bulge)

    while theta < theta_high and b < b_high and theta - b < most:
        step = min(_step(theta, b, m, bulge), b_high - b)
        b = min(b + step, b_high)
        # Raising theta here raises the step's first end as well, where P can only fall.
        theta = _first_rejected((stairs, goal, b, True), theta + step, theta_high + step, theta + step)
    return min(max(theta - b + bulge + _ROUNDING * (theta + b), least), most)


@kernel
def _step(theta: float, b: float, m: float, bulge: float) -> float:
    """How far both means may rise, with their gaps under `_BETWEEN` in all, and b's under any `bulge`."""
    step = max(_BETWEEN / (1 + m), math.sqrt(8 * _BETWEEN / (1 / theta + m / b)))
    return min(step, max(bulge, math.sqrt(8 * bulge * b))) if bulge > 0 else step


@kernel
def _first_rejected(ray: _Ray, low: float, high: float, guess: float) -> float:
    """A place in `[low, high]` just past the last that the ray accepts; or `high`, if that is accepted."""
    place = min(max(guess, low), high)
    shortfall, slope = _shortfall(place, ray)
    if place == low and shortfall >= 0:
        return place
    nudge = 1e-5 * min(1 / slope if slope > 0 else 1.0, math.sqrt(abs(place) + 1)) + 1e-15 * abs(place)
    if low < place - shortfall / slope < high:
        place -= shortfall / slope
    place = min(newton(_shortfall, ray, place, low, high, 100 * nudge) + nudge, high)
    # The guarantee rests on this check, and not on the solver.
    while place < high and _shortfall(place, ray)[0] < 0:
        nudge *= 2
        place = min(place + nudge, high)
    return place


@kernel
def _shortfall(place: float, ray: _Ray) -> tuple[float, float]:
    """How far log P is under the goal, and the slope of that, where `place` is theta or -b: so it rises."""
    stairs, goal, held, along_theta = ray
    theta, b = (place, held) if along_theta else (held, -place)
    total, by_theta, by_b = probability(stairs, theta, b)
    return goal - math.log(total), (-by_theta if along_theta else by_b) / total
