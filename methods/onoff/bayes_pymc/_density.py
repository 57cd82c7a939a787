"""A model's posterior density over arrays of q and b."""

from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.quiet import quietly, stopping_the_run

from intervalbench import Floats, Refusal

from ._arrays import log_density_of, numbers_in, simplified, vectorized
from ._components import fixed_components
from ._landmarks import LogDensity, function_landmarks, stated_bends
from ._model import DATA, Priors, onoff_model, untransformed_prior, without_transforms
from ._point_masses import refuse_point_masses

_TINY = -200.0  # below this logarithm of q or b, a density is a power of it
_UNDERFLOW = 3 * _TINY  # and below this, q or b is near the least float


class Density:
    """The unnormalized posterior of a model whose free variables are q and b.

    `landmarks` holds the values of q, and of b, at which the prior has an edge, step, kink, spike or valley.
    """

    def __init__(self, priors: Priors) -> None:
        import pytensor.tensor as pt

        model = without_transforms(onoff_model(priors))
        free = [variable.name for variable in model.free_RVs]
        if sorted(free) != ["b", "q"]:
            raise Refusal(
                f"Quadrature needs q and b as the only free variables, but this prior has {', '.join(free)}. "
                "Sample it: BayesPyMC(prior=..., inference='nuts')."
            )
        if priors.function:
            refuse_point_masses(untransformed_prior(priors))
        batched = {model.rvs_to_values[model[name]]: pt.matrix() for name in "qb"}
        batched |= {model[name]: pt.col() for name in DATA}
        graph = simplified([log_density_of(model)], list(batched))
        self._function = vectorized(graph, batched)
        numbers = numbers_in([*graph, *model.free_RVs])
        of_q, of_b = self._log_prior, lambda b, q: self._log_prior(q, b)
        self.landmarks = _landmarks(priors, [of_q, of_b], numbers)

    def __call__(self, log_q: Floats, log_b: Floats, counts: Floats) -> Floats:
        """The log-density of (log q, log b), at matrices of them. `counts` has y, w and m for each row."""
        values = self._of_logs(log_q, log_b, counts)
        if min(log_q.min(), log_b.min()) < _UNDERFLOW:
            far = np.nonzero(np.minimum(log_q, log_b) < _UNDERFLOW)
            values[far] = self._extrapolated(np.array([log_q[far], log_b[far]])[..., None], counts[far[0]])
        return values

    def _extrapolated(self, logs: Floats, counts: Floats) -> Floats:
        """A prior such as gamma(0.001, 0.001) has half its mass below the least float: follow the power.

        The logarithms are brought up to `_TINY`. From there the log-density is a line, through two steps back
        towards where they were.
        """
        beyond = np.minimum(logs - _TINY, 0)
        steps = beyond.min(axis=0) / _TINY
        log_q, log_b = logs - beyond + beyond / steps * [1, 2]
        first, second = self._of_logs(log_q, log_b, counts).T
        line: Floats = second + (second - first) * (steps[:, 0] - 2)
        return np.asarray(np.where(second > -np.inf, line, second))

    def _of_logs(self, log_q: Floats, log_b: Floats, counts: Floats) -> Floats:
        values: Floats = self._function(np.exp(log_q), np.exp(log_b), *counts.T[..., None])[0]
        values += log_q
        values += log_b
        return values

    def _log_prior(self, q: Floats, b: Floats) -> Floats:
        """With no counts and m = 1, the log-likelihood is `-(q + 2 b)`."""
        no_counts = np.tile([0.0, 0.0, 1.0], (len(q), 1)).T[..., None]
        values: Floats = self._function(q, b, *no_counts)[0]
        return values + (q + 2 * b)


def _landmarks(priors: Priors, log_priors: list[LogDensity], numbers: Floats) -> list[Floats]:
    if not priors.function:
        return [stated_bends(log_prior, numbers) for log_prior in log_priors]
    components = fixed_components(untransformed_prior(priors))
    return [function_landmarks(f, numbers, places) for f, places in zip(log_priors, components, strict=True)]


@lru_cache(maxsize=32)
@quietly()
def density_of(priors: Priors) -> Density:
    with stopping_the_run("Preparing the prior for quadrature raised"):
        return Density(priors)
