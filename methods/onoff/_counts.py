"""How the methods read the data: each kind of background as an off count, and the count behind a target."""

import numpy as np
from numpy.typing import NDArray

from intervalbench import Data, Floats, Query

from .problem import EstimatedBackground, KnownBackground, OnOff

BOTH_PROBLEMS = (OnOff.name, KnownBackground.name)
ALL_PROBLEMS = (*BOTH_PROBLEMS, EstimatedBackground.name)  # for a method that takes a fractional w
ALL_TARGETS = ("q", "b", "theta")

# A power of two, so that w / m is b to the last bit; at this size the background's variance b / m is nil.
_HUGE_RATIO = 2.0**100
# Beyond this m the background counts as known: its variance adds no digit, and the rounding of m b would.
_KNOWN_FROM = 1e10


def estimate_as_onoff(data: Data) -> Data:
    """The fractional off count with the estimate's mean and error (Cousins, Linnemann and Tucker 2008)."""
    variance = data.b_error**2
    uncertain = data.b_estimate < _KNOWN_FROM * variance
    m = np.divide(data.b_estimate, variance, out=np.full(len(data), _HUGE_RATIO), where=uncertain)
    return Data(y=data.y, w=data.b_estimate * m, m=m)


def as_onoff(data: Data, query: Query) -> Data:
    """On/off data as they are; a known background as the limit of a large m, with w = m b."""
    if query.problem == EstimatedBackground.name:
        return estimate_as_onoff(data)
    if query.problem != KnownBackground.name:
        return data
    return Data(y=data.y, w=data.b * _HUGE_RATIO, m=np.full(len(data), _HUGE_RATIO))


def background_is_known(data: Data) -> NDArray[np.bool_]:
    """For each row that `as_onoff` gave."""
    return data.m >= _HUGE_RATIO


def without_background(data: Data) -> NDArray[np.bool_]:
    """The rows with a count where the background is known to be 0: only a signal explains them."""
    rows: NDArray[np.bool_] = background_is_known(data) & (data.w == 0) & (data.y > 0)
    return rows


def own_count(data: Data, query: Query) -> tuple[Floats, Floats]:
    """For the target b or theta: the one count that measures it, and that count's exposure."""
    return (data.w, data.m) if query.target == "b" else (data.y, np.ones(len(data)))


def score_limits(count: Floats, exposure: Floats | float, z: float) -> tuple[Floats, Floats]:
    """The rates at which one count lies z standard deviations from its mean."""
    upper = count + z * (z / 2 + np.sqrt(count + z * z / 4))
    return count * count / upper / exposure, upper / exposure


def standardized(excess: Floats, variance: Floats) -> Floats:
    """An excess in standard errors. No excess is 0 sigma, even with no variance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(excess == 0, 0.0, excess / np.sqrt(variance))
