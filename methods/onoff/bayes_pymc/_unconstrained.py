"""The on/off model on the whole real line, where NUTS and ADVI work."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from intervalbench.methods._numerics.quiet import quietly, stopping_the_run

from intervalbench import Floats

from ._arrays import log_density_of
from ._components import refuse_barriers
from ._model import DATA, Priors, onoff_model, untransformed_prior
from ._point_masses import refuse_point_masses


@dataclass(frozen=True)
class Unconstrained:
    """Graphs of the log-density and the targets, in terms of the keys of `start` and of `data`."""

    start: dict[Any, Floats]  # each free variable, as PyMC transforms it, and its first value
    data: list[Any]
    log_density: Any
    targets: dict[str, Any]
    logs: list[Any]  # log q and log b, if both are among the free variables


@lru_cache(maxsize=32)
@quietly()
def check_gradients_suffice(priors: Priors) -> None:
    """Refuse a prior function with mass that NUTS and ADVI, which follow gradients, would not find."""
    if priors.function:
        with stopping_the_run("Checking the prior raised"):
            refuse_point_masses(untransformed_prior(priors))
            refuse_barriers(untransformed_prior(priors))


def unconstrained(priors: Priors) -> Unconstrained:
    import pymc as pm
    from pymc.logprob.transforms import LogTransform

    check_gradients_suffice(priors)
    model = onoff_model(priors)
    q, b = model["q"], model["b"]
    # Whatever the prior says, q and b are not negative.
    for variable in (q, b):
        if variable in model.free_RVs and model.rvs_to_transforms[variable] is None:
            model.rvs_to_transforms[variable] = LogTransform()
            model.set_initval(variable, 1.0)
    logged = [x for x in (q, b) if isinstance(model.rvs_to_transforms.get(x), LogTransform)]
    if len(logged) < 2:
        with model:
            pm.Potential("not_negative", pm.math.switch((q >= 0) & (b >= 0), 0.0, -float("inf")))
    point = pm.initial_point.make_initial_point_fn(model=model, return_transformed=True)(0)
    return Unconstrained(
        start=dict(zip(model.value_vars, point.values(), strict=True)),
        data=[model[name] for name in DATA],
        log_density=log_density_of(model),
        targets=dict(zip(("q", "b", "theta"), model.replace_rvs_by_values([q, b, q + b]), strict=True)),
        logs=[model.rvs_to_values[x] for x in logged] if len(logged) == 2 else [],
    )
