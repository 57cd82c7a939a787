"""The method of variance estimates recovery."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, IntervalMethod, Intervals, Query

from ._counts import ALL_TARGETS, own_count, score_limits
from .problem import OnOff


@dataclass(frozen=True)
class Mover(IntervalMethod):
    """Each count's own score limits, with their distances from the estimates added in quadrature.

    References
    ----------
    Zou and Donner (2008), Stat. Med. 27, 1693.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Mover(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    2.980 19.786
    """

    name = "mover"
    problems = (OnOff.name,)
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        z = query.z
        if query.target != "q":
            return cut_at_zero(*score_limits(*own_count(data, query), z), query)
        on_lower, on_upper = score_limits(data.y, 1.0, z)
        off_lower, off_upper = score_limits(data.w, data.m, z)
        # A score limit lies z of its own standard errors from the estimate.
        estimate = data.y - data.w / data.m
        below, above = np.sqrt(on_lower + off_upper / data.m), np.sqrt(on_upper + off_lower / data.m)
        return cut_at_zero(estimate - z * below, estimate + z * above, query)
