"""Mean-field ADVI: the independent normals, on PyMC's transformed variables, that are nearest the posterior.

The evidence lower bound is averaged over fixed draws and maximized by L-BFGS (Burroni, Domke and Sheldon,
PMLR 244). So an interval shows the approximation's own error, without the noise of stochastic gradients.
"""

from functools import lru_cache

import numpy as np
from intervalbench.methods._numerics.quiet import quietly, stopping_the_run
from intervalbench.methods._numerics.sampling import thread_pools

from intervalbench import Floats

from ._arrays import simplified, vectorized
from ._model import Priors
from ._unconstrained import unconstrained

ADVI_DRAWS = 2**15
_FIT_DRAWS = 2**10  # the first of those, over which the bound is averaged
_RESTARTS = 12
_TOLERANCE = 0.01  # on the gradient, in units of each variable's deviation


class MeanField:
    """The approximation for one prior, to be fitted to each observation."""

    def __init__(self, priors: Priors) -> None:
        import pytensor.tensor as pt
        from scipy.stats import norm, qmc

        model = unconstrained(priors)
        free = list(model.start)
        inputs = {x: pt.tensor(shape=(None, *x.type.shape)) for x in free}
        inputs |= {x: pt.scalar() for x in model.data}
        slopes = [model.log_density, *pt.grad(model.log_density, free)]
        self._slopes = vectorized(simplified(slopes, list(inputs)), inputs)
        self._targets = {
            name: vectorized(simplified([graph], list(inputs)), inputs)
            for name, graph in model.targets.items()
        }
        self._shapes = [value.shape for value in model.start.values()]
        self._start = np.concatenate([value.ravel() for value in model.start.values()])
        self._normal = norm.ppf(qmc.Sobol(len(self._start), rng=0, bits=52).random(ADVI_DRAWS))
        few = self._normal[:_FIT_DRAWS]
        self._few = (few - few.mean(axis=0)) / few.std(axis=0)

    @quietly()
    def draws(self, counts: Floats, target: str) -> Floats:
        """Quasi-random draws of the target, from the approximation for one observation (y, w, m)."""
        with thread_pools().limit(limits=1):  # L-BFGS would wake every BLAS thread for a few numbers
            mean, deviation = self._fit(counts)
        return np.asarray(self._targets[target](*self._split(mean + deviation * self._normal), *counts)[0])

    def _fit(self, counts: Floats) -> tuple[Floats, Floats]:
        from scipy.optimize import minimize

        mean, deviation = self._start, np.full(len(self._start), 0.1)
        for _ in range(_RESTARTS):  # each in the units that the last one found
            found = minimize(
                self._loss,
                np.zeros(2 * len(mean)),
                (mean, deviation, counts),
                jac=True,
                method="L-BFGS-B",
                bounds=[(None, None)] * len(mean) + [(-3, 1)] * len(mean),
                options={"ftol": 0, "gtol": _TOLERANCE / 100, "maxfun": 200},
            )
            shift, log_ratio = np.split(found.x, 2)
            mean, deviation = mean + deviation * shift, deviation * np.exp(log_ratio)
            loss, gradient = self._loss(np.zeros_like(found.x), mean, deviation, counts)
            if np.isfinite(loss) and np.abs(gradient).max() < _TOLERANCE:
                return mean, deviation
        raise ArithmeticError("ADVI did not converge. It needs a smooth prior and a proper posterior.")

    def _loss(self, step: Floats, mean: Floats, deviation: Floats, counts: Floats) -> tuple[float, Floats]:
        """Minus the evidence lower bound and its gradient, after a step in the means and log deviations."""
        shift, log_ratio = np.split(step, 2)
        spread = deviation * np.exp(log_ratio) * self._few
        log_density, *parts = self._slopes(*self._split(mean + deviation * shift + spread), *counts)
        slopes = np.hstack([np.reshape(part, (_FIT_DRAWS, -1)) for part in parts])
        gradient = np.append(deviation * slopes.mean(axis=0), (slopes * spread).mean(axis=0) + 1)
        return -(log_density.mean() + log_ratio.sum()), -gradient

    def _split(self, points: Floats) -> list[Floats]:
        stops = np.cumsum([np.prod(shape, dtype=int) for shape in self._shapes])
        columns = np.split(points, stops[:-1], axis=1)
        return [part.reshape(-1, *shape) for part, shape in zip(columns, self._shapes, strict=True)]


@lru_cache(maxsize=32)
@quietly()
def mean_field_of(priors: Priors) -> MeanField:
    with stopping_the_run("Preparing the prior for ADVI raised"):
        return MeanField(priors)
