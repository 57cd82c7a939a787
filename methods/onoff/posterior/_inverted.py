"""The posterior of q under a prior of shape 1: a difference of two gammas, given that it is positive."""

import math

import numpy as np
from intervalbench.methods._numerics.gamma import Tails
from intervalbench.methods._numerics.inversion import (
    LEAST_COUNT,
    Difference,
    invert,
    inverted_tails,
    rough_quantile,
    stored_law,
)
from intervalbench.methods._numerics.mixture import TINY

from intervalbench import Floats, kernel

from ._posterior import Marginal, Posterior, Route

# The last row of the patches has room at its end. It keeps the difference's two tails and density at 0.
_NEGATIVE, _POSITIVE, _DENSITY = -3, -2, -1


@kernel
def is_truncated(posterior: Posterior) -> bool:
    """Whether it is such a posterior, and one for which the inversion is accurate."""
    y, q_shape, b_shape, _, _, gap, of_sum = posterior
    return not of_sum and q_shape == 1 and b_shape >= 0.5 and gap > 0 and y >= LEAST_COUNT


@kernel
def as_truncated(posterior: Posterior, outside: float, reach: float, patches: Floats) -> Marginal:
    y, _, b_shape, q_rate, _, gap, _ = posterior
    invert(Difference(y, b_shape, gap / q_rate, 0.0, 1.0), patches, reach, True)
    patches[-1, _NEGATIVE], patches[-1, _POSITIVE], patches[-1, _DENSITY], _ = inverted_tails(patches, 0.0)
    high = y + 12 * math.sqrt(y)
    # If the shortest interval starts at 0, the density there bounds that of the tail which it leaves.
    at_zero = patches[-1, _DENSITY] * high > outside * patches[-1, _POSITIVE]
    return Marginal(
        Route.INVERSION,
        patches,
        first=0,
        last=0,
        first_shape=np.nan,
        reach=reach,
        unit=1 / q_rate,
        low=math.log(TINY),
        high=math.log(high),
        mean=np.nan,
        variance=np.nan,
        detail=1 / math.sqrt(y),
        multimodal=False,
        at_zero=at_zero,
    )


@kernel
def truncated_tails(patches: Floats, t: float) -> Tails:
    negative, positive = patches[-1, _NEGATIVE], patches[-1, _POSITIVE]
    below, above, density, rise = inverted_tails(patches, t)
    below = below - negative if negative < positive else positive - above
    if below < 1e-5 * min(negative, positive):  # too few digits are left
        below = t * (density - t * rise / 2)
    return below / positive, above / positive, t * density / positive, t * (density + t * rise) / positive


@kernel
def truncated_guess(patches: Floats, below: float, above: float) -> float:
    """The log of a rough quantile. Near 0, and all through a deep deficit, the law is about exponential."""
    negative, positive, density = patches[-1, _NEGATIVE], patches[-1, _POSITIVE], patches[-1, _DENSITY]
    near = -(math.log1p(-below) if below < 0.5 else math.log(above)) * positive / density
    total = negative + positive
    far = rough_quantile(stored_law(patches), (negative + below * positive) / total, above * positive / total)
    is_near = below * positive < 0.3 * min(negative, positive) or not 0 < far < near
    return math.log(near if is_near and density > 0 else max(far, 1.0))
