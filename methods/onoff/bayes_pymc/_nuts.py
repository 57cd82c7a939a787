"""NUTS on the on/off model, in coordinates that keep its posterior from being a thin ridge."""

from typing import Any

import numpy as np
from intervalbench.methods._numerics.sampling import Fit, sample

from intervalbench import Floats

from . import _windows as windows
from ._model import DATA, Priors
from ._unconstrained import unconstrained


def nuts_fit(priors: Priors, counts: Floats, target: str, draws: int, rng: np.random.Generator) -> Fit:
    """Chains for one observation (y, w, m).

    The better-measured of b and theta should be a coordinate. That is theta when m < 1, unless the prior pins
    b down; so chains that fail get a second run in the other coordinates.
    """
    for by_theta in (counts[2] < 1, counts[2] >= 1):
        data = {**dict(zip(DATA, counts, strict=True)), "frame": _frame(counts, by_theta)}
        fit = sample(_model, (priors,), data, rng, draws=draws)
        if not fit.complaint(target):
            break
    return fit


def _frame(counts: Floats, by_theta: bool) -> Floats:
    """The choice of coordinates, then a centre and a scale for each, so that chains start near the mass."""

    def centre_and_scale(target: str) -> tuple[float, float]:
        mode, window = windows.marginal(target, counts[None], depth=0.5)  # one deviation out
        return mode[0], window[1, 0]

    q, b, theta = map(centre_and_scale, ("q", "b", "theta"))
    first, second = ((q[0] - b[0], q[1] + b[1]), theta) if by_theta else (q, b)
    return np.array([by_theta, *first, *second], dtype=float)


def _model(priors: Priors) -> Any:
    import pymc as pm
    import pytensor.tensor as pt
    from pytensor.graph import graph_replace

    stated = unconstrained(priors)
    with pm.Model() as model:
        free = {}
        for index, (variable, value) in enumerate(stated.start.items()):
            start = np.zeros_like(value) if variable in stated.logs else value  # the frame centres the logs
            free[variable] = pm.Flat(f"free_{index}", shape=value.shape, initval=start)
        frame = pm.Data("frame", np.zeros(5))
        # As a deterministic, so that even a model that ignores the frame takes one.
        by_theta = pm.Deterministic("by_theta", frame[0])
        if stated.logs:  # sample log(q / b) and log theta, or log q and log b: a shear, whose Jacobian is 1
            first = frame[1] + frame[2] * free[stated.logs[0]]
            second = frame[3] + frame[4] * free[stated.logs[1]]
            log_b = second - by_theta * pt.softplus(first)
            free |= zip(stated.logs, (first + by_theta * log_b, log_b), strict=True)
        log_density, *targets = graph_replace([stated.log_density, *stated.targets.values()], free)
        pm.Potential("log_density", log_density)
        for name, value in zip(stated.targets, targets, strict=True):
            pm.Deterministic(name, value)
    return model
