"""Wald limits for the slope, from statsmodels' fits."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from intervalbench.methods._numerics.libraries import Fitted
from intervalbench.methods._numerics.regression import (
    design_matrix,
    require_convergence,
    require_finite_slope,
    slope_ends,
)
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, Query

from .problem import CountRegression

_LEAST_EXCESS = 1e-3  # below it the Hessian is lost to rounding, and Poisson errors are within 0.05%


class _CountFit(Fitted):
    problems = (CountRegression.name,)
    targets = CountRegression.targets
    sides = ALL_SIDES


@dataclass(frozen=True)
class PoissonGLM(_CountFit):
    """The Poisson GLM, with errors that take the variance to equal the mean.

    References
    ----------
    Nelder and Wedderburn (1972), J. R. Stat. Soc. A 135, 370.

    Examples
    --------
    >>> import intervalbench as ib
    >>> y = [1, 0, 7, 2, 15, 4, 9, 30]
    >>> ends = ib.interval(PoissonGLM(), problem="count-regression", x=range(8), y=y)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.28 0.55
    """

    name = "poisson"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        fit, unit = _poisson_fit(one, "nonrobust")
        return slope_ends(fit, query, unit)


@dataclass(frozen=True)
class SandwichGLM(_CountFit):
    """The Poisson GLM, with sandwich (HC0) errors, which take the variance from the residuals.

    References
    ----------
    White (1982), Econometrica 50, 1.

    Examples
    --------
    >>> import intervalbench as ib
    >>> y = [1, 0, 7, 2, 15, 4, 9, 30]
    >>> ends = ib.interval(SandwichGLM(), problem="count-regression", x=range(8), y=y)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.21 0.62
    """

    name = "sandwich"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        fit, unit = _poisson_fit(one, "HC0")
        return slope_ends(fit, query, unit)


@dataclass(frozen=True)
class NegativeBinomialFit(_CountFit):
    """Negative binomial maximum likelihood, with a variance proportional to the mean (NB1).

    Where the counts vary no more than Poisson counts, the maximum is the Poisson fit, and so is the interval.

    References
    ----------
    Cameron and Trivedi (1986), J. Appl. Econom. 1, 29.

    Examples
    --------
    >>> import intervalbench as ib
    >>> y = [1, 0, 7, 2, 15, 4, 9, 30]
    >>> ends = ib.interval(NegativeBinomialFit(), problem="count-regression", x=range(8), y=y)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.17 0.65
    """

    name = "negative-binomial"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.discrete.discrete_model import NegativeBinomial

        fit, unit = _poisson_fit(one, "nonrobust")
        # The moment estimate of dispersion - 1, which has the sign of the likelihood's slope at the Poisson.
        excess = np.mean(((one.y - fit.mu) ** 2 - one.y) / fit.mu)
        if excess > _LEAST_EXCESS:
            model = NegativeBinomial(one.y, fit.model.exog, loglike_method="nb1")
            fit = model.fit([*fit.params, excess], maxiter=200, disp=False)
            # Judged by the squared distance to the maximum, in standard errors. The optimizer's own test
            # is on the gradient, which rounding keeps large at large counts.
            score = model.score(fit.params)
            require_convergence(0 <= score @ fit.cov_params() @ score < 1e-3)
        return slope_ends(fit, query, unit)


def _poisson_fit(one: Data, errors: str) -> tuple[Any, float]:
    from statsmodels.genmod.families import Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    require_finite_slope(one.x, one.y)
    design, unit = design_matrix(one.x)
    fit = GLM(one.y, design, Poisson()).fit(cov_type=errors, tol_criterion="params")
    require_convergence(fit.converged)
    return fit, unit
