"""The dual of the linear programme for a most powerful test, which the length bound integrates."""

import numpy as np

from ..method import Floats

_SHARPNESS = (8.0, 64.0, 512.0)  # of the smooth minimum under which prices are sought


def least_chance(weight: Floats, laws: Floats, error: float) -> float:
    """A bound on the `weight` that a test accepts, if it rejects each row of `laws` with at most `error`.

    It is the value of the dual at the best prices found, one for each row.
    """
    from scipy.optimize import minimize

    if not len(laws):
        return 0.0
    # In units of the best common price, at which the mean law spends the error rate.
    mean = laws.mean(axis=0)
    order = np.argsort(mean / weight)
    last = order[np.searchsorted(np.cumsum(mean[order]), error)]
    unit = weight[last] / mean[last] / len(laws)
    scale = error * unit

    def loss(prices: Floats, sharpness: float) -> tuple[float, Floats]:
        cost = unit * prices @ laws + 1e-300
        least = np.minimum(cost, weight)
        power = np.exp(sharpness * np.maximum(np.log(least / np.maximum(cost, weight)), -30 / sharpness))
        smooth = least * (1 + power) ** (-1 / sharpness)
        slope = smooth / cost * np.where(cost < weight, 1, power) / (1 + power)
        return prices.sum() - smooth.sum() / scale, 1 - laws @ slope / error

    prices: Floats = np.ones(len(laws))
    bounds = [(0, None)] * len(laws)
    for sharpness in _SHARPNESS:
        prices = minimize(
            loss, prices, (sharpness,), "L-BFGS-B", jac=True, bounds=bounds, options={"maxiter": 40}
        ).x
    return max(float(np.minimum(weight, unit * prices @ laws).sum() - scale * prices.sum()), 0.0)
