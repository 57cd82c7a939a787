"""The posterior when m is measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from intervalbench.methods._numerics.libraries import Sampled
from intervalbench.methods._numerics.sampling import Fit, sample

from intervalbench import Data

from .problem import OnOffCalibrated


@dataclass(frozen=True)
class MeasuredPosterior(Sampled):
    """The credible interval of a PyMC model, with a flat prior on q and Jeffreys' priors on b and m.

    Parameters
    ----------
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails.
    draws : int
        NUTS's draws in each of four chains.

    Examples
    --------
    >>> print(MeasuredPosterior(kind="central", draws=2000))
    bayes-pymc(kind=central, draws=2000)
    """

    name = "bayes-pymc"
    problems = (OnOffCalibrated.name,)
    targets = OnOffCalibrated.targets
    floor = 0.0

    def posterior(self, one: Data, rng: np.random.Generator) -> Fit:
        data = {name: column.item() for name, column in vars(one).items()}
        return sample(_model, (), data, rng, draws=self.draws)


def _model() -> Any:
    import pymc as pm

    with pm.Model() as model:
        y, w, z, k = (pm.Data(name, 1.0) for name in "ywzk")
        # Sampled as three quantities that the counts measure almost independently: theta, the background's
        # share of it, and the sum of the other two means. In q, b and m the posterior is a curved ridge.
        theta, share, total = pm.HalfFlat("theta"), pm.Uniform("share"), pm.HalfFlat("total")
        b = pm.Deterministic("b", theta * share)
        m = pm.Deterministic("m", total / (b + k))
        pm.Deterministic("q", theta - b)
        pm.Potential("prior", -0.5 * pm.math.log(b * m))
        pm.Potential("jacobian", pm.math.log(theta / (b + k)))
        for name, mean, count in (("on", theta, y), ("off", m * b, w), ("calibration", k * m, z)):
            pm.Poisson(name, mean, observed=count)
    return model
