"""The posterior of `bayes-pymc`, drawn directly: hundreds of times as fast as by NUTS."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.sampling import CHAINS, DRAWS, ends_of_draws
from scipy.special import gammaln, softmax

import intervalbench as ib


@dataclass(frozen=True)
class DirectPosterior(ib.IntervalMethod):
    """Given that n of the on counts are signal, `e q` is Gamma(n + 1). `k e` is Gamma(z - 1/2)."""

    name = "bayes-direct"
    problems = ("onoff-efficiency",)
    sides = ("two-sided", "upper", "lower")
    randomized = True

    def interval(self, data, query):
        def solve(row):
            y, w, m, z, k = (getattr(data, name)[row] for name in "ywmzk")
            if z == 0:
                return 0, np.inf
            rest, rng = np.arange(y + 1), query.rng(row)  # the on counts that are background
            shares = softmax(gammaln(rest + w + 0.5) - gammaln(rest + 1) - rest * np.log1p(m))
            signal = rng.gamma(np.repeat(y - rest + 1, rng.multinomial(CHAINS * DRAWS, shares)))
            return ends_of_draws(k * signal / rng.gamma(z - 0.5, size=len(signal)), query, "shortest", 0)

        return ib.Intervals.from_rows(solve, len(data))
