"""The randomized-weight inferential model, with the draws averaged out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Distribution, Floats, IntervalMethod, Intervals, Query

from .._counts import ALL_TARGETS, BOTH_PROBLEMS, as_onoff
from ._difference import Weights, difference_distribution, difference_ends
from ._significance import difference_significance


@dataclass(frozen=True)
class IM(IntervalMethod):
    """The randomized-weight inferential model, in closed form.

    Averaged over its weight, theta* is an equal mixture of Gamma(y) and Gamma(y + 1), Gamma(0) being the
    point 0, and lambda* likewise for w. The interval leaves equal tails of `q* = max(0, theta* - lambda*/m)`,
    of `b* = lambda*/m` or of theta*.

    Parameters
    ----------
    zeros : {"weighted", "unweighted"}, default "weighted"
        With "unweighted", a count of 0 gives Gamma(1) alone.

    References
    ----------
    Martin and Liu (2013), J. Am. Stat. Assoc. 108, 301, for inferential models.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(IM(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.443 18.961
    """

    name = "im"
    problems = BOTH_PROBLEMS
    targets = ALL_TARGETS
    sides = ALL_SIDES

    zeros: Literal["weighted", "unweighted"] = "weighted"

    def interval(self, data: Data, query: Query) -> Intervals:
        lower, upper = difference_ends(as_onoff(data, query), query, self._weights, query.side)
        # At a level near 0 the two ends meet, and rounding could cross them.
        return Intervals(np.minimum(lower, upper), upper)

    def significance(self, data: Data, query: Query) -> Floats:
        return difference_significance(as_onoff(data, query), self._weights)

    def distribution(self, data: Data, query: Query) -> Distribution:
        return difference_distribution(as_onoff(data, query), query, self._weights)

    @property
    def _weights(self) -> Weights:
        return Weights(0.5, 0.5, at_zero=self.zeros == "weighted")
