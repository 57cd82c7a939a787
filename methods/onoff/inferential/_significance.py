"""An inferential model's test of q = 0: the p-value is the mass that its law of the signal puts at 0."""

import math

import numpy as np
from intervalbench.methods._numerics.beta import log_tails
from intervalbench.methods._numerics.chunks import in_chunks

from intervalbench import Data, Floats, kernel

from .._counts import without_background
from ._difference import Weights, difference_law

_ROWS = 2**12  # about half a second, where huge counts show no excess


def difference_significance(data: Data, weights: Weights) -> Floats:
    from scipy.special import ndtri_exp

    at_zero, above = in_chunks(_log_masses, (data.y, data.w, data.m), weights, rows=_ROWS)
    # The smaller of the two has the digits.
    sigma = np.copysign(ndtri_exp(np.minimum(at_zero, above)), above - at_zero)
    return np.where(without_background(data), np.inf, sigma)


@kernel
def _log_masses(ys: Floats, ws: Floats, ms: Floats, weights: Weights) -> Floats:
    """Two rows: the logs of the mass at 0 and of that above it, summed over the pairs of gamma shapes."""
    masses = np.full((2, len(ys)), -math.inf)
    for row in range(len(ys)):
        y, w, m, y_weight, w_weight = difference_law(ys[row], ws[row], ms[row], weights)
        for on, on_weight in ((y, y_weight), (y + 1, 1 - y_weight)):
            for off, off_weight in ((w, w_weight), (w + 1, 1 - w_weight)):
                weight = on_weight * off_weight
                if weight > 0:
                    for side, tail in enumerate(log_tails(on, off, m)):
                        masses[side, row] = np.logaddexp(masses[side, row], math.log(weight) + tail)
    return masses
