"""The randomized-weight inferential model when m is measured."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from intervalbench.methods._numerics.quotients import bulk_histogram, quotient, with_infinite_ends
from intervalbench.methods._numerics.weighted import draw_means
from intervalbench.methods.onoff.inferential.im_sampled import IMSampled

from intervalbench import Data, Distribution, Floats, Intervals, Query

from .problem import OnOffCalibrated


@dataclass(frozen=True)
class MeasuredIMSampled(IMSampled):
    """The randomized-weight inferential model, with a third equation for the calibration count.

    Its root is `k m*`, and then `b* = lambda*/m*` and `q* = max(0, theta* - b*)`. Where m* is 0, b* is
    infinite, unless lambda* is 0 too.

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
    >>> counts = {"y": 50, "w": 12, "z": 20, "k": 25}
    >>> ends = ib.interval(MeasuredIMSampled(), problem="onoff-calibrated", **counts, target="m")
    >>> print(f"{ends.lower:.1f} {ends.upper:.1f}")
    0.5 1.2
    """

    name = "im-sampled"
    problems = (OnOffCalibrated.name,)
    targets = OnOffCalibrated.targets

    def interval(self, data: Data, query: Query) -> Intervals:
        return with_infinite_ends(super().interval(data, query))

    def distribution(self, data: Data, query: Query) -> Distribution:
        if query.target != "b":
            return super().distribution(data, query)
        return bulk_histogram(self._sample(data, query, 0))

    def _sample(self, data: Data, query: Query, row: int) -> Floats:
        roots = partial(draw_means, rng=query.rng(row), draws=self.draws, at_zero=self.zeros == "weighted")
        m: Floats = roots(data.z[row]) / data.k[row]
        if query.target == "m":
            return m
        b = quotient(roots(data.w[row]), m)
        return b if query.target == "b" else np.maximum(roots(data.y[row]) - b, 0.0)
