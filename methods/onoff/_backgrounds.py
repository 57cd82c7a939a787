"""A background that is known or estimated, as the off count that stands for it."""

import numpy as np

from intervalbench import Data

# A power of two, so that w / m is b to the last bit; at this size the background's variance b / m is nil.
HUGE_RATIO = 2.0**100
# Beyond this m the background counts as known: its variance adds no digit, and the rounding of m b would.
_KNOWN_FROM = 1e10


def estimate_as_onoff(data: Data) -> Data:
    """The fractional off count with the estimate's mean and error (Cousins, Linnemann and Tucker 2008)."""
    variance = data.b_error**2
    uncertain = data.b_estimate < _KNOWN_FROM * variance
    m = np.divide(data.b_estimate, variance, out=np.full(len(data), HUGE_RATIO), where=uncertain)
    return Data(y=data.y, w=data.b_estimate * m, m=m)


def known_as_onoff(data: Data) -> Data:
    """The limit of a large m, with w = m b."""
    return Data(y=data.y, w=data.b * HUGE_RATIO, m=np.full(len(data), HUGE_RATIO))
