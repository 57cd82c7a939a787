"""The score interval for a difference or a ratio.

The most likely chances under a constraint follow in closed form from its Lagrange multiplier, and the score
statistic rises with that multiplier. So each end is one root in the multiplier, with no fit inside it.
"""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.roots import newton
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from ._ends import mirrored
from .problem import TwoProportions

_TOLERANCE = 1e-12  # relative; it is this fine because the statistic has kinks where a chance leaves 0 or 1
_LEAST_Z = 1e-20  # a level that rounds to 0 would leave no root
_Row = tuple[float, float, float, float, float]  # x1, n1, x2, n2, and the critical value of chi-square


@dataclass(frozen=True)
class MiettinenNurminen(IntervalMethod):
    """The values within z standard errors of the estimate, each error taken at that value.

    The variance is that at the most likely chances with this difference or ratio, times `N / (N - 1)`, where
    N is `n1 + n2`.

    References
    ----------
    Miettinen and Nurminen (1985), Stat. Med. 4, 213.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(MiettinenNurminen(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0270 0.3453
    """

    name = "miettinen-nurminen"
    problems = (TwoProportions.name,)
    targets = TwoProportions.targets
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return mirrored(_lower_ratios if query.target == "ratio" else _lower_differences, data, query)


@kernel
def _critical(trials: float, z: float) -> float:
    return max(z, _LEAST_Z) ** 2 * trials / (trials - 1)


@kernel
def _lower_differences(x1s: Floats, n1s: Floats, x2s: Floats, n2s: Floats, z: float) -> Floats:
    ends = np.full(len(x1s), -1.0)
    for row in range(len(x1s)):
        x1, n1, x2, n2 = x1s[row], n1s[row], x2s[row], n2s[row]
        if x1 > 0 or x2 < n2:
            critical = _critical(n1 + n2, z)
            variance = (x1 + 1) * (n1 - x1 + 1) / (n1 + 2) ** 3 + (x2 + 1) * (n2 - x2 + 1) / (n2 + 2) ** 3
            start, counts = math.sqrt(critical / variance), (x1, n1, x2, n2, critical)
            multiplier = newton(_difference_residual, counts, start, 0.0, math.inf, _TOLERANCE * start)
            ends[row] = x1 / n1 - x2 / n2 - critical / multiplier
    return ends


@kernel
def _difference_residual(multiplier: float, row: _Row) -> tuple[float, float]:
    """Chi-square is the multiplier times the distance from the estimate."""
    x1, n1, x2, n2, critical = row
    first, first_slope = _fall(x1, n1, multiplier)
    second, second_slope = _fall(n2 - x2, n2, multiplier)
    return multiplier * (first + second) - critical, first + second + first_slope + second_slope


@kernel
def _fall(x: float, n: float, multiplier: float) -> tuple[float, float]:
    """`x/n - p`, where `x - n p = multiplier p (1 - p)`; and its slope in the multiplier's logarithm."""
    spread, linear = 2 * multiplier * x * (n - x) / (n * n), n - multiplier * ((2 * x - n) / n)
    root = math.sqrt(linear * linear + 2 * multiplier * spread)
    fall = spread / (root + linear) if linear > 0 else (root - linear) / (2 * multiplier)
    return fall, n * fall / root if fall > 0 else 0.0


@kernel
def _lower_ratios(x1s: Floats, n1s: Floats, x2s: Floats, n2s: Floats, z: float) -> Floats:
    """With the multiplier t, `p1 = (x1 - t) / (n1 - t)` and `p2 = (x2 + t) / (n2 + t)`."""
    ends = np.zeros(len(x1s))
    for row in range(len(x1s)):
        x1, n1, x2, n2 = x1s[row], n1s[row], x2s[row], n2s[row]
        if x1 == 0:
            continue
        critical = _critical(n1 + n2, z)
        unspent = critical - n1 * n1 * (n2 - x2) / (n2 * (x2 + n1))
        if x1 == n1 and unspent >= 0:  # p1 stays at 1 until the multiplier is n1, and there is free to fall
            multiplier, p1 = n1, n1 / (n1 + unspent)
        else:
            variance = (n1 - x1) / (n1 * x1) + (n2 - x2) / (n2 * (x2 + critical))
            start, counts = min(math.sqrt(critical / variance), x1 / 2), (x1, n1, x2, n2, critical)
            multiplier = newton(_ratio_residual, counts, start, 0.0, x1, _TOLERANCE * start)
            p1 = (x1 - multiplier) / (n1 - multiplier) if x1 < n1 else 1.0
        ends[row] = p1 * (n2 + multiplier) / (x2 + multiplier)
    return ends


@kernel
def _ratio_residual(multiplier: float, row: _Row) -> tuple[float, float]:
    """Chi-square is the multiplier squared, times the sum of each group's `(1 - p) / (n p)`."""
    x1, n1, x2, n2, critical = row
    left, gained = x1 - multiplier, x2 + multiplier
    first, second = (n1 - x1) / (n1 * left), (n2 - x2) / (n2 * gained)
    slope = multiplier * (first * (2 + multiplier / left) + second * (2 - multiplier / gained))
    return multiplier**2 * (first + second) - critical, slope
