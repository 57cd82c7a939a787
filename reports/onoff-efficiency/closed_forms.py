"""What `bayes-pymc` and `im-sampled` tend to with many draws, so that their coverage can be summed.

In both, `e q` is a mixture of Gamma(n) over whole n, and `k e` an independent gamma. So `q / k` is a mixture
of beta primes. The ends are interpolated on a grid of q that suits this study.
"""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods.onoff.inferential.im_floored import upper_floor
from scipy.special import betainc
from scipy.stats import nbinom

import intervalbench as ib

GRID = np.append(0, np.geomspace(0.01, 3000, 300))
SHARES = np.linspace(0, 1, 11)  # of the error rate below the interval, among which the shortest is sought


class _ClosedForm(ib.IntervalMethod):
    problems = ("onoff-efficiency",)
    sides = ("two-sided", "upper", "lower")

    def interval(self, data, query):
        shares = {"two-sided": self.shares, "upper": [0.0], "lower": [1.0]}[query.side]
        ends, shapes = np.empty((len(data), 2)), np.arange(1, data.y.max() + 2)
        regions, region = np.unique(np.c_[data.y, data.w, data.m], axis=0, return_inverse=True)
        weights = self.weights(*regions.T[:, :, None], shapes)
        for z, k in np.unique(np.c_[data.z, data.k], axis=0):
            rows = np.flatnonzero((data.z == z) & (data.k == k))
            beyond = np.mean([_beyond(shapes, shape, k) for shape in self.calibration_shapes(z)], axis=0)
            ends[rows] = _shortest(1 - weights[region[rows]] @ beyond, np.array(shares), 1 - query.level)
        ends[(data.z == 0) | (query.side == "lower"), 1] = np.inf
        return ib.Intervals(*ends.T)


@dataclass(frozen=True)
class Posterior(_ClosedForm):
    """`bayes-pymc` with infinitely many draws."""

    name = "bayes-closed"
    shares = tuple(SHARES[:-1])

    def weights(self, y, w, m, shapes):
        weights = nbinom.pmf(y + 1 - shapes, w + 0.5, m / (1 + m))
        return weights / weights.sum(axis=1, keepdims=True)

    def calibration_shapes(self, z):
        return [z - 0.5]

    def interval(self, data, query):
        ends = super().interval(data, query)
        ends.lower[data.z == 0] = 0
        return ends


@dataclass(frozen=True)
class InferentialModel(_ClosedForm):
    """`im-sampled` with infinitely many draws. What the weights leave out is its mass at 0."""

    name = "im-closed"
    shares = (0.5,)

    def weights(self, y, w, m, shapes):
        pairs = [(y + i, np.maximum(w + j, 1e-300)) for i in (0, 1) for j in (0, 1)]
        return np.mean([nbinom.pmf(on - shapes, off, m / (1 + m)) for on, off in pairs], axis=0)

    def calibration_shapes(self, z):
        return [z, z + 1]


@dataclass(frozen=True)
class Floored(InferentialModel):
    """`im-floored` with infinitely many draws."""

    name = "floored-closed"

    def interval(self, data, query):
        lower, upper = super().interval(data, query)
        regions, region = np.unique(np.c_[data.y, data.w, data.m], axis=0, return_inverse=True)
        floor = upper_floor(ib.Data(**dict(zip("ywm", regions.T, strict=True))), query)[region]
        return ib.Intervals(lower, np.maximum(upper, floor * data.k / np.maximum(data.z, 1)))


def _beyond(shapes, calibration_shape, k):
    """The probability that k Gamma(shape) / Gamma(calibration_shape) is above each point of the grid."""
    if calibration_shape <= 0:
        return np.ones((len(shapes), len(GRID)))
    return betainc(calibration_shape, shapes[:, None], k / (GRID + k))


@ib.kernel
def _shortest(below, shares, outside):
    ends = np.empty((len(below), 2))
    for row in range(len(below)):
        for share in shares:
            lower = _quantile(below[row], share * outside) if share else 0.0
            upper = _quantile(below[row], 1 - (1 - share) * outside)
            if share == shares[0] or upper - lower < ends[row, 1] - ends[row, 0]:
                ends[row, 0], ends[row, 1] = lower, upper
    return ends


@ib.kernel
def _quantile(below, probability):
    after = np.searchsorted(below, probability)
    if after == 0 or after == len(GRID):
        return 0.0 if after == 0 else GRID[-1]
    step = (probability - below[after - 1]) / (below[after] - below[after - 1])
    return GRID[after - 1] + step * (GRID[after] - GRID[after - 1])
