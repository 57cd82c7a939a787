"""How the methods read the data: a known background as a limit, and the one count that measures a target."""

import numpy as np
from numpy.typing import NDArray

from intervalbench import Data, Floats, Query

from .problem import KnownBackground, OnOff

BOTH_PROBLEMS = (OnOff.name, KnownBackground.name)
ALL_TARGETS = ("q", "b", "theta")

# A power of two, so that w / m is b to the last bit; at this size the background's variance b / m is nil.
_HUGE_RATIO = 2.0**100


def as_onoff(data: Data, query: Query) -> Data:
    """On/off data as they are; a known background as the limit of a large m, with w = m b."""
    if query.problem != KnownBackground.name:
        return data
    return Data(y=data.y, w=data.b * _HUGE_RATIO, m=np.full(len(data), _HUGE_RATIO))


def is_known(data: Data) -> NDArray[np.bool_]:
    """The rows from `as_onoff` that stand for a known background."""
    return np.greater_equal(data.m, _HUGE_RATIO)


def own_count(data: Data, query: Query) -> tuple[Floats, Floats]:
    """For the target b or theta: the one count that measures it, and that count's exposure."""
    return (data.w, data.m) if query.target == "b" else (data.y, np.ones(len(data)))


def score_limits(count: Floats, exposure: Floats | float, z: float) -> tuple[Floats, Floats]:
    """The rates at which one count lies z standard deviations from its mean."""
    upper = count + z * (z / 2 + np.sqrt(count + z * z / 4))
    return count * count / upper / exposure, upper / exposure
