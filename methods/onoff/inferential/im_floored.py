"""The inferential model for an estimated background, with an upper end that never collapses."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from ..posterior.bayes import Bayes
from ..problem import EstimatedBackground
from .im_conservative import IMConservative


@dataclass(frozen=True)
class IMFloored(IntervalMethod):
    """`im-conservative`, with its upper end raised to the Bayesian limit that leaves the same tail.

    So no deficit excludes a signal too weak to see, and it covers at least as often as `im-conservative`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(IMFloored(), problem="estimated-background", y=0, b_estimate=10, b_error=1)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.000 3.689
    """

    name = "im-floored"
    problems = (EstimatedBackground.name,)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        lower, upper = IMConservative().interval(data, query)
        return Intervals(lower, np.maximum(upper, upper_floor(data, query)))


def upper_floor(data: Data, query: Query) -> Floats:
    """The Bayesian upper limit on the signal's mean count. It is never under that from no counts."""
    if query.side == "lower":
        return np.zeros(len(data))
    return Bayes("central").interval(data, query).upper
