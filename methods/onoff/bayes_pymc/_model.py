"""The on/off problem as a PyMC model."""

import hashlib
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from intervalbench.methods._numerics.quiet import quietly, stopping_the_run
from intervalbench.methods.priors import Gamma, HierarchicalGamma, Histogram, JointJeffreys, Prior

from intervalbench import Refusal

from ._arrays import operation_of

DATA = ("on_count", "off_count", "exposure_ratio")  # y, w and m, by names that leave those to a user's prior


@dataclass(frozen=True)
class Priors:
    """All that decides a model, and so the key to its compiled forms.

    A function counts by the model that it makes: it may read a global that has changed since its last call,
    and it is a new object each time that it reaches a worker.
    """

    q: Prior
    b: Prior
    joint: Prior | None = None
    function: Callable[[], object] | None = field(default=None, compare=False)
    digest: bytes = field(default=b"", init=False)

    def __post_init__(self) -> None:
        if self.function:
            with stopping_the_run("Building the model raised"):
                object.__setattr__(self, "digest", _digest(onoff_model(self)))


@quietly()
def onoff_model(priors: Priors) -> Any:
    import pymc as pm

    with _prior_model(priors) as model:
        y, w, m = (pm.Data(name, 1.0) for name in DATA)
        pm.Poisson("on_region", model["q"] + model["b"], observed=y)
        pm.Poisson("off_region", m * model["b"], observed=w)
    return model


def untransformed_prior(priors: Priors) -> Any:
    """The model without its two counts, in the variables that it was stated with."""
    return without_transforms(_prior_model(priors))


def without_transforms(model: Any) -> Any:
    for variable in model.free_RVs:
        model.create_value_var(variable, transform=None, default_transform=None)
    return model


def _prior_model(priors: Priors) -> Any:
    import pymc as pm
    import pytensor

    # By default a small whole number gets eight bits, which overflow in PyMC 5's triangular density.
    with pytensor.config.change_flags(cast_policy="numpy+floatX"), pm.Model() as model:
        if priors.function:
            with stopping_the_run("The prior function raised"):
                priors.function()
            _check_names(model)
        if isinstance(priors.joint, JointJeffreys):
            q, b = pm.HalfFlat("q"), pm.HalfFlat("b")
            pm.Potential("joint_prior", -0.5 * pm.math.log(q + b) - 0.5 * pm.math.log(b))
        for name, prior in (("q", priors.q), ("b", priors.b)):
            if name not in model.named_vars:
                _add_variable(name, prior)
    return model


def _add_variable(name: str, prior: Prior) -> None:
    import pymc as pm
    import pytensor.tensor as pt

    if isinstance(prior, Gamma) and prior.rate > 0:
        pm.Gamma(name, alpha=np.float64(prior.shape), beta=np.float64(prior.rate))
        return
    if isinstance(prior, Gamma):
        x = pm.HalfFlat(name)
        log_density = (prior.shape - 1) * pt.log(x)
    elif isinstance(prior, HierarchicalGamma):
        x = pm.HalfFlat(name)  # the rate integrates out, and leaves a beta prime density
        power = prior.shape + prior.rate.shape
        log_density = (prior.shape - 1) * pt.log(x) - power * pt.log1p(x / prior.rate.rate)
    else:
        assert isinstance(prior, Histogram)
        edges = np.array(prior.edges)
        x = pm.Uniform(name, edges[0], edges[-1])
        in_bin = (x >= edges[:-1]) & (x <= edges[1:])
        log_density = pt.max(pt.switch(in_bin, np.log(prior.weights / np.diff(edges)), -np.inf))
    pm.Potential(f"{name}_prior", log_density)


def _check_names(model: Any) -> None:
    named = [model[name] for name in "qb" if name in model.named_vars]
    if not named:
        raise Refusal(
            "A prior function must make a PyMC variable named 'q' or 'b', such as pm.HalfNormal('q', 10). "
            f"This one makes: {', '.join(model.named_vars) or 'none'}."
        )
    for variable in named:
        if variable.ndim:
            raise Refusal(f"The prior's {variable.name} must be a single number, without shape or dims.")
    if discrete := [variable.name for variable in model.free_RVs if "float" not in variable.dtype]:
        raise Refusal(f"The prior's {discrete[0]} must be continuous. Sum it out, as pm.Mixture does.")


@quietly()
def _digest(model: Any) -> bytes:
    """The same for two models only if they are the same. One that cannot be read equals no other."""
    import pytensor
    from pymc.distributions.dist_math import SplineWrapper
    from pytensor.compile.ops import FromFunctionOp
    from pytensor.graph import ancestors

    graph = [model.logp(), *model.unobserved_RVs]
    text = re.sub(r"(Generator\(\w+\)|Spline object) at 0x\w+", r"\1", pytensor.dprint(graph, file="str"))
    digest = hashlib.sha256(text.encode())
    for part in ancestors(graph):  # the text abridges arrays, and leaves out pm.Data and splines
        value = part.get_value() if hasattr(part, "get_value") else getattr(part, "data", None)
        if isinstance(value, np.ndarray):
            digest.update(value.tobytes())
        if operation := operation_of(part):
            operation = getattr(operation, "core_op", operation)
            library = type(operation).__module__.partition(".")[0]
            if isinstance(operation, SplineWrapper):
                digest.update(
                    np.append(operation.spline.get_knots(), operation.spline.get_coeffs()).tobytes()
                )
            elif isinstance(operation, FromFunctionOp) or library not in ("pytensor", "pymc"):
                return uuid.uuid4().bytes
    return digest.digest()
