"""What the regression problems share: checks of a data set, standard units, and the verdict on a fit."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from intervalbench import Data, Floats, Number, Problem, Query

from .sides import for_side

SIZE = Number("the number of observations", 50, 4, 100_000, whole=True)
COVARIATE = Number("the covariate", low=-1e100, high=1e100)
RESPONSE = Number("the response", low=-1e100, high=1e100)


class Regression(Problem):
    """The arrays that a user gives are one data set, with a covariate `x`."""

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        data, shape = super().observe(values)
        for name, column in vars(data).items():
            if column.ndim != 2:
                raise ValueError(f"{name} must be a flat array of values, not of shape {column.shape[1:]}.")
        self.parameters["n"].check("n", data.x.size)
        if np.ptp(data.x) == 0:
            raise ValueError(f"x must vary, but every value is {data.x[0, 0]:g}.")
        return data, shape


def standardized(values: Floats) -> tuple[Floats, float]:
    """Centred, in units of their deviation, and that unit: tolerances and priors then suit any data."""
    centred = values - values.sum() / len(values)  # mean() and std() would add a tenth to the quickest fit
    unit = math.sqrt(centred @ centred / len(values)) or 1.0
    return centred / unit, unit


def design_matrix(x: Floats) -> tuple[Floats, float]:
    """An intercept and the standardized `x`, and the unit that divides a slope to undo that."""
    design = np.empty((len(x), 2))
    design[:, 0] = 1
    design[:, 1], unit = standardized(x)
    return design, unit


def slope_ends(fit: Any, query: Query, unit: float) -> tuple[Floats, Floats]:
    """As the fit's `conf_int`, without its costly calls to scipy.stats."""
    slope, error = fit.params[1], fit.bse[1]
    if fit.use_t:
        from scipy.special import stdtrit

        error *= -stdtrit(fit.df_resid, query.tail)
    else:
        error *= query.z
    return for_side((slope - error) / unit, (slope + error) / unit, query, least=-math.inf)


def require_convergence(converged: object) -> None:
    if not converged:
        raise RuntimeError("The fit did not converge.")


def require_finite_slope(x: Floats, events: Floats) -> None:
    """An optimizer would stop anywhere on its way to an infinite slope, and report convergence."""
    seen = x[events > 0]
    if not (seen > x.min()).any() or not (seen < x.max()).any():
        raise RuntimeError("The likelihood has no maximum: there are no events, or all at one end of x.")
