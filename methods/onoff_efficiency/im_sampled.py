"""The randomized-weight inferential model when the efficiency is measured."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.quotients import bulk_histogram, quotient, with_infinite_ends
from intervalbench.methods._numerics.weighted import draw_means
from intervalbench.methods.onoff.inferential.im_sampled import IMSampled

from intervalbench import Data, Distribution, Floats, Intervals, Query

from .problem import OnOffEfficiency


@dataclass(frozen=True)
class EfficiencyIMSampled(IMSampled):
    """The randomized-weight inferential model, with a third equation for the calibration count.

    Its root is `k e*`, and then `q* = max(0, theta* - lambda*/m) / e*`. A calibration count of 0 allows an
    efficiency of 0, and so sets no upper end.

    Parameters
    ----------
    draws : int, default 10,000
        For each observation. A level whose tail is under `1 / (draws + 1)` is refused.
    zeros : {"weighted", "unweighted"}, default "weighted"
        With "unweighted", the weight is 0 at a count of 0.

    References
    ----------
    Martin and Liu (2013), J. Am. Stat. Assoc. 108, 301, for inferential models.

    Examples
    --------
    >>> import intervalbench as ib
    >>> counts = {"y": 10, "w": 3, "m": 2.5, "z": 25, "k": 25}
    >>> ends = ib.interval(EfficiencyIMSampled(draws=100_000), problem="onoff-efficiency", **counts)
    >>> print(f"{ends.lower:.0f} {ends.upper:.0f}")
    3 19
    """

    name = "im-sampled"
    problems = (OnOffEfficiency.name,)
    targets = OnOffEfficiency.targets

    def interval(self, data: Data, query: Query) -> Intervals:
        ends = super().interval(data, query)
        # In a deficit nearly every draw is 0, even where e* is.
        ends.upper[data.z == 0] = np.inf
        return with_infinite_ends(ends)

    def distribution(self, data: Data, query: Query) -> Distribution:
        return bulk_histogram(self._sample(data, query, 0))

    def _sample(self, data: Data, query: Query, row: int) -> Floats:
        rng, at_zero = query.rng(row), self.zeros == "weighted"
        on, off, calibration = (
            draw_means(count[row], rng, self.draws, at_zero=at_zero) for count in (data.y, data.w, data.z)
        )
        return quotient(np.maximum(on - off / data.m[row], 0.0), calibration / data.k[row])
