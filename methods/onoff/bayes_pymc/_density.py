"""A model's posterior density over arrays of q and b."""

from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.quiet import quietly

from intervalbench import Floats

from ._arrays import log_density_of, numbers_in, simplified, vectorized
from ._landmarks import stated_bends, with_valleys
from ._model import DATA, Priors, onoff_model

_TINY = -200.0  # below this logarithm of q or b, a density is a power of it


class Density:
    """The unnormalized posterior of a model whose free variables are q and b.

    `landmarks` holds the values of q, and of b, at which the prior has an edge, step, kink, spike or valley.
    """

    def __init__(self, priors: Priors) -> None:
        import pytensor.tensor as pt

        model = onoff_model(priors)
        free = [variable.name for variable in model.free_RVs]
        if sorted(free) != ["b", "q"]:
            raise ValueError(
                f"Quadrature needs q and b as the only free variables, but this prior has {', '.join(free)}. "
                "Sample it: BayesPyMC(prior=..., inference='nuts')."
            )
        model.rvs_to_transforms.update(dict.fromkeys(model.free_RVs))
        batched = {model.rvs_to_values[model[name]]: pt.matrix() for name in "qb"}
        batched |= {model[name]: pt.col() for name in DATA}
        graph = simplified([log_density_of(model)], list(batched))
        self._function = vectorized(graph, batched)
        numbers = numbers_in([*graph, *model.free_RVs])
        self.landmarks = [self._landmarks(order, numbers, bool(priors.function)) for order in (1, -1)]

    def __call__(self, log_q: Floats, log_b: Floats, counts: Floats) -> Floats:
        """The log-density of (log q, log b), at matrices of them. `counts` has y, w and m for each row."""
        values = self._of_logs(log_q, log_b, counts)
        if min(log_q.min(), log_b.min()) < 3 * _TINY:
            # A prior such as gamma(0.001, 0.001) has half its mass below the least float: follow the power.
            far = np.nonzero(np.minimum(log_q, log_b) < 3 * _TINY)
            logs = np.array([log_q[far], log_b[far]])[..., None]
            beyond = np.minimum(logs - _TINY, 0)
            steps = beyond.min(axis=0) / _TINY
            q, b = logs - beyond + beyond / steps * [1, 2]
            near, next_ = self._of_logs(q, b, counts[far[0]]).T
            values[far] = np.where(next_ > -np.inf, next_ + (next_ - near) * (steps[:, 0] - 2), next_)
        return values

    def _of_logs(self, log_q: Floats, log_b: Floats, counts: Floats) -> Floats:
        values: Floats = self._function(np.exp(log_q), np.exp(log_b), *counts.T[..., None])[0]
        values += log_q
        values += log_b
        return values

    def _landmarks(self, order: int, numbers: Floats, scan: bool) -> Floats:
        def log_prior(here: Floats, other: Floats) -> Floats:
            no_counts = np.tile([0.0, 0.0, 1.0], (len(other), 1)).T[..., None]
            q, b = (here, other)[::order]
            values: Floats = self._function(q, b, *no_counts)[0]
            return values + (q + 2 * b)

        bends = stated_bends(log_prior, numbers)
        return with_valleys(log_prior, numbers, bends) if scan else bends


@lru_cache(maxsize=32)
@quietly()
def density_of(priors: Priors) -> Density:
    return Density(priors)
