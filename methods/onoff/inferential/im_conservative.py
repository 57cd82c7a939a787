"""The inferential model without weights."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from .._counts import ALL_PROBLEMS, ALL_TARGETS, as_onoff
from ._difference import Weights, difference_ends
from ._significance import difference_significance

_LOWER, _UPPER = Weights(added=1.0, subtracted=0.0), Weights(added=0.0, subtracted=1.0)


@dataclass(frozen=True)
class IMConservative(IntervalMethod):
    """The inferential model without weights: each end takes the counts' least favourable bounds.

    The lower end is a quantile of `Gamma(y) - Gamma(w + 1)/m`, and the upper end one of
    `Gamma(y + 1) - Gamma(w)/m`, both cut at 0. For b and theta that is Garwood's interval from one count.

    References
    ----------
    Martin and Liu (2013), J. Am. Stat. Assoc. 108, 301, for inferential models.
    Garwood (1936), Biometrika 28, 437.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(IMConservative(), y=12, w=1, m=0.8, side="lower")
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.491 inf
    """

    name = "im-conservative"
    problems = ALL_PROBLEMS
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        data = as_onoff(data, query)
        lower, upper = np.zeros(len(data)), np.full(len(data), np.inf)
        if query.side != "upper":
            lower, _ = difference_ends(data, query, _LOWER, "lower")
        if query.side != "lower":
            _, upper = difference_ends(data, query, _UPPER, "upper")
        return Intervals(lower, upper)

    def significance(self, data: Data, query: Query) -> Floats:
        """The exact test, Z_Bi: `P(Binomial(y + w, 1 / (1 + m)) >= y)`, or the Poisson tail if b is known."""
        return difference_significance(as_onoff(data, query), _LOWER)
