"""The posterior when the efficiency is measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from intervalbench.methods._numerics.libraries import Sampled
from intervalbench.methods._numerics.sampling import Fit, sample

from intervalbench import Data, Intervals, Query

from .problem import OnOffEfficiency


@dataclass(frozen=True)
class EfficiencyPosterior(Sampled):
    """The credible interval of a PyMC model, with a flat prior on q and Jeffreys' priors on b and e.

    A calibration count of 0 makes the posterior improper, and then the interval is every value from 0 up.

    Parameters
    ----------
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails.
    draws : int
        NUTS's draws in each of four chains.

    Examples
    --------
    >>> print(EfficiencyPosterior(kind="central", draws=2000))
    bayes-pymc(kind=central, draws=2000)
    """

    name = "bayes-pymc"
    problems = (OnOffEfficiency.name,)
    floor = 0.0

    def posterior(self, one: Data, rng: np.random.Generator) -> Fit:
        data = {name: column.item() for name, column in vars(one).items()}
        return sample(_model, (), data, rng, draws=self.draws)

    def row_interval(self, one: Data, query: Query, rng: np.random.Generator) -> Intervals:
        return super().row_interval(one, query, rng) if one.z.item() else Intervals(0, np.inf)


def _model() -> Any:
    import pymc as pm

    with pm.Model() as model:
        y, w, m, z, k = (pm.Data(name, 1.0) for name in "ywmzk")
        # Sampled as theta, the background's share of it, and the calibration count's mean, which is
        # independent of both. In q, b and e the posterior is a curved ridge.
        theta, share, measured = pm.HalfFlat("theta"), pm.Uniform("share"), pm.HalfFlat("measured")
        b, e = theta * share, measured / k
        pm.Deterministic("q", theta * (1 - share) / e)
        pm.Potential("prior", -0.5 * pm.math.log(b * e))
        pm.Potential("jacobian", pm.math.log(theta / e))
        for name, mean, count in (("on", theta, y), ("off", m * b, w), ("calibration", measured, z)):
            pm.Poisson(name, mean, observed=count)
    return model
