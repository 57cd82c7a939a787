"""How the methods read the data: each kind of background as an off count, and the count behind a target."""

import numpy as np
from numpy.typing import NDArray

from intervalbench import Data, Floats, Query

from ._backgrounds import HUGE_RATIO, estimate_as_onoff, known_as_onoff
from .problem import EstimatedBackground, KnownBackground, OnOff

BOTH_PROBLEMS = (OnOff.name, KnownBackground.name)
ALL_PROBLEMS = (*BOTH_PROBLEMS, EstimatedBackground.name)  # for a method that takes a fractional w
ALL_TARGETS: tuple[str, ...] = ("q", "b", "theta")


def as_onoff(data: Data, query: Query) -> Data:
    """On/off data as they are; any other background as the off count that stands for it."""
    if query.problem == EstimatedBackground.name:
        return estimate_as_onoff(data)
    return known_as_onoff(data) if query.problem == KnownBackground.name else data


def background_is_known(data: Data) -> NDArray[np.bool_]:
    """For each row that `as_onoff` gave."""
    return data.m >= HUGE_RATIO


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
