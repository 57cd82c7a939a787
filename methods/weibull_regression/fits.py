"""The accelerated failure time model: `shape (log time - intercept - coefficient x)` is a log-exponential."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from intervalbench.methods._numerics.libraries import Fitted, Sampled
from intervalbench.methods._numerics.regression import (
    design_matrix,
    require_convergence,
    require_finite_slope,
    slope_ends,
    standardized,
)
from intervalbench.methods._numerics.sampling import Fit, sample
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, Query

from .problem import WeibullRegression


@dataclass(frozen=True)
class WeibullWald(Fitted):
    """Weibull maximum likelihood, with Wald limits from the observed information.

    References
    ----------
    Kalbfleisch and Prentice (2002), The Statistical Analysis of Failure Time Data, chapter 3.

    Examples
    --------
    >>> import intervalbench as ib
    >>> lives = {"time": [2, 1, 5, 3, 9, 6, 12, 12], "event": [1, 1, 1, 1, 1, 1, 0, 0]}
    >>> ends = ib.interval(WeibullWald(), problem="weibull-regression", x=range(8), **lives)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.21 0.53
    """

    name = "wald"
    problems = (WeibullRegression.name,)
    targets = WeibullRegression.targets
    sides = ALL_SIDES

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.base.model import GenericLikelihoodModel

        require_finite_slope(one.x, one.event)
        (design, unit), (log_time, spread) = design_matrix(one.x), standardized(np.log(one.time))

        def residuals(values: Floats) -> Any:  # the values are the intercept, the slope and the log shape
            return np.exp(values[2]) * (log_time - design @ values[:2])

        def log_likelihood(values: Floats) -> Any:
            z = residuals(values)
            return one.event @ (z + values[2]) - np.exp(z).sum()

        def score(values: Floats) -> Floats:
            z = residuals(values)
            excess = np.exp(z) - one.event
            return np.append(np.exp(values[2]) * (excess @ design), one.event.sum() - excess @ z)

        model = GenericLikelihoodModel(
            log_time, design, log_likelihood, score, extra_params_names=["log shape"]
        )
        fit = model.fit(np.zeros(3), method="bfgs", disp=False)
        require_convergence(fit.mle_retvals["converged"])
        return slope_ends(fit, query, unit / spread)


@dataclass(frozen=True)
class WeibullPosterior(Sampled):
    """The credible interval of a PyMC Weibull model.

    With x and log time standardized, the priors are Normal(0, 5) on the intercept and the coefficient,
    and LogNormal(0, 1.5) on the shape.

    Parameters
    ----------
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails.
    draws : int
        NUTS's draws in each of four chains.

    Examples
    --------
    >>> print(WeibullPosterior(kind="central"))
    bayes-pymc(kind=central)
    """

    name = "bayes-pymc"
    problems = (WeibullRegression.name,)
    targets = ("coefficient",)

    def posterior(self, one: Data, rng: np.random.Generator) -> Fit:
        (x, unit), (log_time, spread) = standardized(one.x), standardized(np.log(one.time))
        data: dict[str, Any] = {"x": x, "log_time": log_time, "event": one.event, "unit": unit / spread}
        return sample(_model, (), data, rng, draws=self.draws)


def _model() -> Any:
    import pymc as pm

    with pm.Model() as model:
        x, log_time, event = (pm.Data(name, np.zeros(2)) for name in ("x", "log_time", "event"))
        rise, shape = pm.Normal("rise", 0, 5), pm.LogNormal("shape", 0, 1.5)
        pm.Deterministic("coefficient", rise / pm.Data("unit", 1.0))
        z = shape * (log_time - pm.Normal("intercept", 0, 5) - rise * x)
        # An event gives the hazard, and every time gives the chance of surviving until then.
        pm.Potential("lifetimes", event * (z + pm.math.log(shape)) - pm.math.exp(z))
    return model
