"""The slope's posterior under each of the four count laws."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from intervalbench.methods._numerics.libraries import Sampled
from intervalbench.methods._numerics.regression import standardized
from intervalbench.methods._numerics.sampling import Fit, sample

from intervalbench import Data, Refusal
from intervalbench.limits import MAX_COM_POISSON_COUNT

from .problem import CountRegression


@dataclass(frozen=True)
class CountPosterior(Sampled):
    """The credible interval of a PyMC log-linear model, under any of the four count laws.

    The priors are Normal(0, 5) on the slope for a standard deviation of x, and on the intercept about the
    log of the mean count. `shape` is LogNormal(0, 1.5): the dispersion less 1, or COM-Poisson's exponent.

    Parameters
    ----------
    likelihood : {"negative-binomial", "poisson", "generalized-poisson", "com-poisson"}
        The law of each count.
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails.
    draws : int
        NUTS's draws in each of four chains.

    Examples
    --------
    >>> print(CountPosterior("poisson", draws=2000))
    bayes-pymc(draws=2000, likelihood=poisson)
    """

    name = "bayes-pymc"
    problems = (CountRegression.name,)
    targets = ("slope",)

    likelihood: Literal["poisson", "negative-binomial", "generalized-poisson", "com-poisson"] = (
        "negative-binomial"
    )

    def posterior(self, one: Data, rng: np.random.Generator) -> Fit:
        if self.likelihood == "com-poisson" and one.y.max() > MAX_COM_POISSON_COUNT:
            raise Refusal(
                f"The com-poisson likelihood is limited to counts of {MAX_COM_POISSON_COUNT}, "
                f"not {one.y.max():g}. "
                "Use another likelihood."
            )
        x, unit = standardized(one.x)
        centre = math.log((one.y.sum() + 0.5) / len(x))
        data: dict[str, Any] = {"x": x, "y": one.y, "centre": centre}
        # Standardized, the posterior is nearly spherical: it needs little tuning, and allows long steps.
        fit = sample(_model, (self.likelihood,), data, rng, draws=self.draws, tune=300, target_accept=0.8)
        original = {"intercept": centre + fit.draws["offset"], "slope": fit.draws["rise"] / unit}
        return Fit({**fit.draws, **original}, fit.divergences)


def _model(likelihood: str) -> Any:
    import pymc as pm
    import pytensor.tensor as pt

    with pm.Model() as model:
        x, y = pm.Data("x", np.zeros(2)), pm.Data("y", np.ones(2))
        intercept = pm.Data("centre", 0.0) + pm.Normal("offset", 0, 5)
        mean = pm.math.exp(intercept + pm.Normal("rise", 0, 5) * x)
        shape = None if likelihood == "poisson" else pm.LogNormal("shape", 0, 1.5)
        # The factorials cancel, which spares every gradient a function of each count.
        pm.Potential("counts", _log_density(likelihood, y, mean, shape) + pt.gammaln(y + 1))
    return model


def _log_density(likelihood: str, y: Any, mean: Any, shape: Any) -> Any:
    """Each count's log probability, as a PyTensor graph."""
    import pymc as pm
    import pytensor.tensor as pt

    if likelihood == "poisson":
        return pm.logp(pm.Poisson.dist(mean), y)
    if likelihood == "negative-binomial":
        size = mean / shape  # written out, since PyMC's general form takes half as long again
        ways = pt.gammaln(y + size) - pt.gammaln(size) - pt.gammaln(y + 1)
        return ways - size * pt.log1p(shape) - y * pt.log1p(1 / shape)
    if likelihood == "generalized-poisson":
        root = pt.sqrt(1 + shape)
        rate = y + (mean - y) / root
        return pt.log(mean / root) + (y - 1) * pt.log(rate) - rate - pt.gammaln(y + 1)
    from . import _com_poisson

    return _com_poisson.log_density(y, mean, shape)
