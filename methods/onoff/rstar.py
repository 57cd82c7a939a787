"""The modified likelihood root."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.likelihood import best_means, deviance_at
from intervalbench.methods._numerics.roots import forward_difference, newton
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from .problem import OnOff

_NEAR = 0.01  # standard errors from the estimate, inside which r* is interpolated


@dataclass(frozen=True)
class RStar(IntervalMethod):
    """The values at which the modified likelihood root r* = r + log(u / r) / r lies within +-z.

    At a zero count u is 0, and r stands in for r*. At the estimate both r and u vanish, so within a hundredth
    of a standard error of it r* is interpolated linearly.

    References
    ----------
    Davison and Sartori (2008), Stat. Sci. 23, 354.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(RStar(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.702 19.327
    """

    name = "rstar"
    problems = (OnOff.name,)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        lower, upper = in_chunks(_ends, (data.y, data.w, data.m), query.z)
        return cut_at_zero(lower, upper, query)

    def significance(self, data: Data, query: Query) -> Floats:
        return in_chunks(_null_roots, (data.y, data.w, data.m))


@kernel
def _null_roots(ys: Floats, ws: Floats, ms: Floats) -> Floats:
    roots = np.zeros(len(ys))
    for row in range(len(ys)):
        roots[row] -= _smoothed(0.0, (ys[row], ws[row], ms[row]))
    return roots


@kernel
def _ends(ys: Floats, ws: Floats, ms: Floats, z: float) -> Floats:
    ends = np.zeros((2, len(ys)))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        at_zero = _smoothed(0.0, (y, w, m))
        for side, signed in enumerate((-z, z)):
            if at_zero < signed:
                start = max(y - w / m + signed * math.sqrt(y + w / m / m), 0.0) + 0.5
                tolerance = 1e-8 * math.sqrt(y + 1)
                ends[side, row] = newton(_residual, ((y, w, m), signed), start, 0.0, math.inf, tolerance)
    return ends


@kernel
def _residual(q: float, arguments: tuple[tuple[float, float, float], float]) -> tuple[float, float]:
    observation, z = arguments
    value, slope = forward_difference(_smoothed, q, observation)
    return value - z, slope


@kernel
def _smoothed(q: float, observation: tuple[float, float, float]) -> float:
    y, w, m = observation
    estimate, near = y - w / m, _NEAR * math.sqrt(y + w / m / m)
    if abs(q - estimate) >= near or y * w == 0:
        return _modified_root(y, w, m, q)
    below, above = _modified_root(y, w, m, estimate - near), _modified_root(y, w, m, estimate + near)
    return below + (above - below) * (q - estimate + near) / (2 * near)


@kernel
def _modified_root(y: float, w: float, m: float, q: float) -> float:
    """Signed so that it rises with q."""
    theta, b = best_means(y, w, m, q)
    r = math.copysign(math.sqrt(deviance_at(y, w, m, theta, b)), q - (y - w / m))
    if y * w == 0:
        return r
    departure = theta * math.log(theta / y) - b * math.log(m * b / w)
    u = departure / math.sqrt(b * b / w + theta * theta / y)
    return r + math.log(u / r) / r
