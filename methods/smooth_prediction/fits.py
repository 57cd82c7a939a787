"""Prediction intervals from statsmodels' penalized B-splines."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from intervalbench.methods._numerics.libraries import Fitted
from intervalbench.methods._numerics.regression import require_convergence, standardized
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side

from intervalbench import Data, Floats, Intervals, Query, Refusal

from .problem import SmoothPrediction

LOG_SQUARE_BIAS = -np.euler_gamma - math.log(2)  # the mean of log Z^2 for a standard normal Z: -1.27
_VARIANCE_PENALTY = 0.1  # log squares are noisy: this leaves about four degrees of freedom at n = 1,000


@dataclass(frozen=True)
class GAM(Fitted):
    """A spline GAM with one variance for all x.

    The curve is a sum of `splines` cubic B-splines, with x scaled to [0, 1]. The fit minimizes the sum of
    squared residuals, plus `2 penalty` times the integral of the squared second derivative.

    Parameters
    ----------
    splines : int, default 20
        From 4 to 200, and fewer than the distinct values of x.
    penalty : float, default 1e-6
        At least 0. A larger one gives a straighter curve.

    References
    ----------
    Hastie and Tibshirani (1990), Generalized Additive Models.

    Examples
    --------
    >>> import intervalbench as ib
    >>> x = np.linspace(0, 10, 200)
    >>> y = x + 0.1 * x * np.sin(50 * x)
    >>> ends = ib.interval(GAM(splines=8), problem="smooth-prediction", x=x, y=y, at=5)
    >>> print(f"{ends.lower[0]:.1f} {ends.upper[0]:.1f}")
    4.2 5.8
    """

    name = "gam"
    problems = (SmoothPrediction.name,)
    targets = SmoothPrediction.targets
    sides = ALL_SIDES

    splines: int = 20
    penalty: float = 1e-6

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 4 <= self.splines <= 200:
            raise ValueError(f"{self.name} takes from 4 to 200 splines, not {self.splines}.")
        if not 0 <= self.penalty < math.inf:
            raise ValueError(f"The penalty of {self.name} must be finite and at least 0, not {self.penalty}.")

    def interval(self, data: Data, query: Query) -> Intervals:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):  # on matrices this small, threads cost several times the work
            return super().interval(data, query)

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.gam.smooth_basis import BSplines

        if (distinct := len(np.unique(one.x))) <= self.splines:
            raise Refusal(
                f"x has {distinct} distinct values, and {self.splines} splines need more than that."
            )
        x, at = ((values - one.x.min()) / np.ptp(one.x) for values in (one.x, one.at))
        y, unit = standardized(one.y)
        basis = BSplines(x, df=self.splines, degree=3, include_intercept=True)
        rows = basis.transform(at)
        curve, noise, covariance = self._fit(y, basis, rows)
        half = query.z * np.sqrt(noise + np.sum(rows @ covariance * rows, axis=1))
        centre = one.y.mean() + unit * (rows @ curve)
        return for_side(centre - unit * half, centre + unit * half, query, least=-math.inf)

    def _fit(self, y: Floats, basis: Any, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """The curve's coefficients, the noise variance at `rows`, and the coefficients' covariance."""
        fit = _smooth(y, basis, self.penalty)
        return fit.params, fit.scale, fit.cov_params()


@dataclass(frozen=True)
class FGLS(GAM):
    """The GAM refitted by feasible generalized least squares, with a variance that is smooth in x.

    A second GAM, on the log squared residuals, gives the variance. That logarithm is too low by 1.27 on
    average.

    Parameters
    ----------
    splines, penalty
        As for `GAM`.
    corrected : bool, default True
        False leaves that bias in, and with it intervals 0.53 times as long.

    References
    ----------
    Harvey (1976), Econometrica 44, 461.

    Examples
    --------
    >>> import intervalbench as ib
    >>> x = np.linspace(0, 10, 200)
    >>> y = x + 0.1 * x * np.sin(50 * x)
    >>> ends = ib.interval(FGLS(splines=8), problem="smooth-prediction", x=x, y=y, at=5)
    >>> print(f"{ends.lower[0]:.1f} {ends.upper[0]:.1f}")
    4.2 5.8
    """

    name = "fgls"

    corrected: bool = True

    def _fit(self, y: Floats, basis: Any, rows: Floats) -> tuple[Floats, Floats, Floats]:
        log_squares = np.log(_smooth(y, basis, self.penalty).resid_response ** 2)
        log_variance = _smooth(log_squares - LOG_SQUARE_BIAS * self.corrected, basis, _VARIANCE_PENALTY)
        weights = np.exp(-log_variance.fittedvalues)
        # Weights of mean 1, so that the penalty means the same in each fit.
        fit = _smooth(y, basis, self.penalty, weights / weights.mean())
        return fit.params, np.exp(rows @ log_variance.params), fit.normalized_cov_params / weights.mean()


def _smooth(y: Floats, basis: Any, penalty: float, weights: Floats | None = None) -> Any:
    from statsmodels.gam.generalized_additive_model import GLMGam

    fit = GLMGam(y, smoother=basis, alpha=penalty).fit(weights=weights)
    require_convergence(fit.converged)
    return fit
