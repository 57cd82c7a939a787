"""The largest `theta - b` at which a staircase is not rejected, bounded from above.

The staircase's probability P falls with theta and rises with b. A path of rejected points crosses the
rectangle of plausible means along `theta - b = q`, and q is raised wherever a point is not yet rejected.

Between two points P is bounded too. `P exp(theta + m b)` is a power series with no negative coefficient, so
its log is convex in `(log theta, log b)`. On the straight line between two points in those coordinates,
log P therefore passes its larger end by at most the sum of the two means' gaps. A mean's gap is the most by
which its arithmetic interpolation exceeds its geometric one. From t to t + d it is under d and `d^2 / (8 t)`.
"""

import math

import numpy as np
from intervalbench.methods._numerics.buehler import (
    BETWEEN,
    BULGE,
    FIRST_RISES,
    LEAST_Z,
    LEFT_OUT,
    OUTSIDE,
    entry,
    first_rejected,
    log_goal,
)

from intervalbench import Floats, kernel

from ._one_count import garwood
from ._staircase import approximate_limit, no_higher

_ROUNDING = 1e-12  # relative to the means: more than the error that a path's steps can gather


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
    theta, theta_high = garwood(y, OUTSIDE * tail / 4)
    off_low, off_high = garwood(w, OUTSIDE * tail / 4)
    b, b_high = off_low / m, off_high / m
    if theta_high - b <= least or theta - b_high >= most:
        return min(max(theta_high - b, least), most)
    z = max(z, LEAST_Z)
    guess = approximate_limit(y, w, m, z)
    if math.isnan(guess):
        return guess
    thetas = (theta, theta_high + math.sqrt(theta_high))  # the last step may leave the rectangle
    stairs = no_higher(guess, m, z, thetas, (b, b_high), LEFT_OUT * tail)
    goal = log_goal(tail)
    theta, b = entry(stairs, goal, (theta, theta_high), (b, b_high), (guess + b, theta - guess))

    # A line in logs passes a positive q by at most b's gap, and never passes a negative one.
    bulge = BULGE * math.sqrt(y + 1) if most > 0 else 0.0
    if theta - b < least - bulge:  # nothing under it need be rejected
        b = max(theta - (least - bulge), off_low / m)
        theta = b + (least - bulge)

    while theta < theta_high and b < b_high and theta - b < most:
        step = min(_step(theta, b, m, bulge), b_high - b)
        b = min(b + step, b_high)
        # Raising theta here raises the step's first end as well, where P can only fall.
        theta = first_rejected((stairs, goal, b, FIRST_RISES), theta + step, theta_high + step, theta + step)
    return min(max(theta - b + bulge + _ROUNDING * (theta + b), least), most)


@kernel
def _step(theta: float, b: float, m: float, bulge: float) -> float:
    """How far both means may rise, with their gaps under `BETWEEN` in all, and b's under any `bulge`."""
    step = max(BETWEEN / (1 + m), math.sqrt(8 * BETWEEN / (1 / theta + m / b)))
    return min(step, max(bulge, math.sqrt(8 * bulge * b))) if bulge > 0 else step
