"""The inferential model for a measured efficiency, with an upper end that never collapses."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods.onoff.inferential.im_floored import upper_floor

from intervalbench import Data, Intervals, Query

from .im_sampled import EfficiencyIMSampled


@dataclass(frozen=True)
class EfficiencyIMFloored(EfficiencyIMSampled):
    """`im-sampled`, with its upper end raised to the on/off Bayesian limit over the measured efficiency.

    That limit leaves the same tail. So no deficit excludes a signal too weak to see, and it covers at least
    as often as `im-sampled`.

    Parameters
    ----------
    draws, zeros
        As for `im-sampled`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(EfficiencyIMFloored(), problem="onoff-efficiency", y=0, w=100, m=10, z=25, k=25)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.000 3.689
    """

    name = "im-floored"

    def interval(self, data: Data, query: Query) -> Intervals:
        ends = super().interval(data, query)
        ends.upper = np.maximum(ends.upper, upper_floor(data, query) * data.k / np.maximum(data.z, 1))
        return ends
