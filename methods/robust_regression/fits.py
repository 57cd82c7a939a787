"""Three estimates of a slope, each with the limits that statsmodels gives it."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.libraries import Fitted
from intervalbench.methods._numerics.regression import design_matrix, require_convergence, slope_ends
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, Query

from .problem import RobustRegression

_MAX_ITERATIONS = 5000
_SETTLED = 1e-6  # QuantReg's own tolerance on the last step; it does not say whether it was met


class _LineFit(Fitted):
    problems = (RobustRegression.name,)
    targets = RobustRegression.targets
    sides = ALL_SIDES


@dataclass(frozen=True)
class LeastSquares(_LineFit):
    """Ordinary least squares, with Student's t limits.

    Examples
    --------
    >>> import intervalbench as ib
    >>> y = [0.3, 0.8, 2.4, 2.7, 4.1, 5.5, 5.6, 19.0]
    >>> ends = ib.interval(LeastSquares(), problem="robust-regression", x=range(8), y=y)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.54 3.40
    """

    name = "least-squares"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.regression.linear_model import OLS

        design, unit = design_matrix(one.x)
        return slope_ends(OLS(one.y, design).fit(), query, unit)


@dataclass(frozen=True)
class Huber(_LineFit):
    """Huber's M-estimate, with its corner at 1.345 robust deviations, and normal limits.

    References
    ----------
    Huber (1964), Ann. Math. Stat. 35, 73.

    Examples
    --------
    >>> import intervalbench as ib
    >>> y = [0.3, 0.8, 2.4, 2.7, 4.1, 5.5, 5.6, 19.0]
    >>> ends = ib.interval(Huber(), problem="robust-regression", x=range(8), y=y)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.86 1.28
    """

    name = "huber"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.robust.robust_linear_model import RLM

        y, design, unit = _scaled(one)
        fit = RLM(y, design).fit(maxiter=_MAX_ITERATIONS, conv="coefs")
        require_convergence(fit.fit_history["iteration"] < _MAX_ITERATIONS and fit.scale > 0)
        return slope_ends(fit, query, unit)


@dataclass(frozen=True)
class LeastAbsolute(_LineFit):
    """Least absolute deviations, with errors from a kernel estimate of the residuals' density at 0.

    References
    ----------
    Koenker and Bassett (1978), Econometrica 46, 33.

    Examples
    --------
    >>> import intervalbench as ib
    >>> x = np.arange(41)
    >>> ends = ib.interval(LeastAbsolute(), problem="robust-regression", x=x, y=x + np.sin(x**2))
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    0.97 1.03
    """

    name = "least-absolute"

    def ends(self, one: Data, query: Query) -> tuple[Floats, Floats]:
        from statsmodels.regression.quantile_regression import QuantReg

        y, design, unit = _scaled(one)
        fit = QuantReg(y, design).fit(max_iter=_MAX_ITERATIONS)
        require_convergence(np.ptp(fit.history["params"][-2:], axis=0).max() <= _SETTLED)
        return slope_ends(fit, query, unit)


def _scaled(one: Data) -> tuple[Floats, Floats, float]:
    """statsmodels' tolerances are absolute, so y is put in a unit that outliers do not inflate."""
    design, unit = design_matrix(one.x)
    y = one.y - np.median(one.y)
    spread = float(np.median(abs(y)) or abs(y).max() or 1)
    return y / spread, design, unit / spread
