"""The inferential model without weights."""

from dataclasses import dataclass

from intervalbench.methods._numerics.counts import ALL_TARGETS, BOTH_PROBLEMS, BOTH_SIDES, as_onoff

from intervalbench import Data, IntervalMethod, Intervals, Query

from ._difference import Weights, difference_ends


@dataclass(frozen=True)
class IMConservative(IntervalMethod):
    """The inferential model without weights: each end takes the counts' least favourable bounds.

    The lower end is a quantile of `Gamma(y) - Gamma(w + 1)/m`, and the upper end one of
    `Gamma(y + 1) - Gamma(w)/m`, both cut at 0. For b and theta that is Garwood's interval from one count.
    """

    name = "im-conservative"
    problems = BOTH_PROBLEMS
    targets = ALL_TARGETS
    sides = BOTH_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        data = as_onoff(data, query)
        lower, upper = difference_ends(data, query, Weights(0.0, 1.0), lower=False, upper=True)
        if query.side != "upper":
            lower = difference_ends(data, query, Weights(1.0, 0.0), lower=True, upper=False)[0]
        return Intervals(lower, upper)
