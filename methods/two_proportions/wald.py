"""The estimate, plus and minus z standard errors."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel

from ._ends import intervals, mirrored
from .problem import TwoProportions


@dataclass(frozen=True)
class TwoProportionsWald(IntervalMethod):
    """The estimate plus and minus z standard errors; for the ratio, on the log scale.

    A difference is cut to [-1, 1]. If either group has no success the ratio's interval is [0, inf], which is
    what the formula tends to.

    References
    ----------
    Katz, Baptista, Azen and Pike (1978), Biometrics 34, 469, for the ratio.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(TwoProportionsWald(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0292 0.3238
    """

    name = "wald"
    problems = (TwoProportions.name,)
    targets = TwoProportions.targets
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        if query.target == "ratio":
            return mirrored(_lower_ratio, data, query)
        return intervals(_differences(data.x1, data.n1, data.x2, data.n2, query.z, 0.0), query)


@dataclass(frozen=True)
class AgrestiCaffo(IntervalMethod):
    """Wald's interval for the difference, after one success and one failure are added to each group.

    References
    ----------
    Agresti and Caffo (2000), Am. Stat. 54, 280.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(AgrestiCaffo(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0116 0.3217
    """

    name = "agresti-caffo"
    problems = (TwoProportions.name,)
    targets = ("difference",)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return intervals(_differences(data.x1, data.n1, data.x2, data.n2, query.z, 1.0), query)


@kernel
def _differences(x1s: Floats, n1s: Floats, x2s: Floats, n2s: Floats, z: float, added: float) -> Floats:
    """Each group gains `added` successes, and as many failures."""
    ends = np.empty((2, len(x1s)))
    for row in range(len(x1s)):
        x1, n1, x2, n2 = x1s[row] + added, n1s[row] + 2 * added, x2s[row] + added, n2s[row] + 2 * added
        estimate = x1 / n1 - x2 / n2
        half = z * math.sqrt(x1 * (n1 - x1) / (n1 * n1 * n1) + x2 * (n2 - x2) / (n2 * n2 * n2))
        ends[0, row], ends[1, row] = max(estimate - half, -1.0), min(estimate + half, 1.0)
    return ends


def _lower_ratio(x1: Floats, n1: Floats, x2: Floats, n2: Floats, z: float) -> Floats:
    with np.errstate(all="ignore"):
        variance = (n1 - x1) / (n1 * x1) + (n2 - x2) / (n2 * x2)
        return np.where(np.isinf(variance), 0.0, x1 * n2 / (x2 * n1) * np.exp(-z * np.sqrt(variance)))
