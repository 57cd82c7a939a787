"""Garwood's exact limits from one Poisson count."""

import math

import numpy as np
from intervalbench.methods._numerics.gamma import (
    log_quantile_guess,
    quantile_residual,
    weighted_tails,
)
from intervalbench.methods._numerics.roots import newton

from intervalbench import Floats, kernel

_OUTWARDS = 1 - 1e-8  # of a tail: more than the solver's error, so that no end falls short by rounding


@kernel
def garwood(count: float, tail: float) -> tuple[float, float]:
    """The means at which a count as high, and one as low, has the probability `tail`."""
    tail *= _OUTWARDS
    lower = _gamma_quantile(count, tail, 1 - tail) if count > 0 else 0.0
    return lower, _gamma_quantile(count + 1, 1 - tail, tail)


@kernel
def garwood_ends(counts: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(counts)))
    for row in range(len(counts)):
        ends[0, row], ends[1, row] = garwood(counts[row], tail)
    return ends


@kernel
def _gamma_quantile(shape: float, below: float, above: float) -> float:
    start, high = log_quantile_guess(shape, shape, below, above), math.log(2 * shape + 100)
    tolerance = 1e-6 / math.sqrt(shape)
    return math.exp(newton(_gamma_residual, (shape, below, above), start, -60.0, high, tolerance))


@kernel
def _gamma_residual(log_mean: float, goal: tuple[float, float, float]) -> tuple[float, float]:
    shape, below, above = goal
    return quantile_residual(weighted_tails(shape - 1, 0.0, math.exp(log_mean)), below, above)
