"""Refuses a prior that gives a single value a probability, which no integral or sampler of a density sees.

PyMC returns such a probability from `logp` as if it were a density, so it is recognized in that graph.
"""

from typing import Any

import numpy as np

from intervalbench import Refusal

from ._arrays import depends_on, is_infinite, operation_of, unpacked
from ._slices import Slices


def refuse_point_masses(prior: Any) -> None:
    """`prior` is a model without transforms. Its observed variables may have point masses, as counts do."""
    for variable, term in zip(prior.free_RVs, prior.logp(prior.free_RVs, sum=False), strict=True):
        value = prior.rvs_to_values[variable]
        if _singles_out(term, [value]) or _rounds(term, value) or _is_hurdle(prior, term, value):
            raise _refusal(variable.name)
    for potential, term in zip(prior.potentials, prior.replace_rvs_by_values(prior.potentials), strict=True):
        if _singles_out(term, prior.value_vars):
            raise _refusal(potential.name)


def _singles_out(log_density: Any, values: list[Any]) -> bool:
    """Whether it has a case of its own for one finite value, as censored, hurdle and Dirac laws do."""
    from pytensor import scalar
    from pytensor.graph import ancestors

    for part in ancestors([log_density]):
        if isinstance(operation_of(part), scalar.Switch):
            test, _, otherwise = map(unpacked, part.owner.inputs)
            if isinstance(operation_of(test), scalar.EQ | scalar.NEQ) and depends_on(test, values):
                sides = [unpacked(side) for side in test.owner.inputs]
                if not (any(map(is_infinite, sides)) or _is_log_power(otherwise, sides[0])):
                    return True
    return False


def _is_log_power(part: Any, base: Any) -> bool:
    """Whether it is `power * log(base)`. Its case for a base of 0 is only its limit there."""
    from pytensor import scalar

    factors = map(unpacked, part.owner.inputs) if isinstance(operation_of(part), scalar.Mul) else ()
    return any(isinstance(operation_of(x), scalar.Log) and x.owner.inputs[0] is base for x in factors)


def _rounds(log_density: Any, value: Any) -> bool:
    """Whether it is the law of a rounded variable, which is discrete whatever its type."""
    from pytensor import scalar
    from pytensor.graph import ancestors

    roundings = scalar.RoundHalfToEven | scalar.RoundHalfAwayFromZero | scalar.Floor | scalar.Ceil
    return any(
        isinstance(operation_of(part), roundings) and depends_on(part, [value])
        for part in ancestors([log_density])
    )


def _is_hurdle(prior: Any, log_density: Any, value: Any) -> bool:
    """Whether it was written as `switch(x > 0, ..., log(probability of 0))`: constant for all `x <= 0`."""
    if value.ndim:
        return False
    far_below, at_zero, above = Slices(prior, [log_density], value).at(np.array([-1e30, 0.0, 1.0]))[0]
    return bool(np.isfinite(at_zero) and far_below == at_zero != above)


def _refusal(name: str) -> Refusal:
    return Refusal(
        f"The prior's {name} has a point mass, which bayes-pymc would leave out. To cut a density off, use "
        "pm.Truncated. For a mass at 0, sample a variable that may be negative: with inference='nuts', "
        "pm.Deterministic('q', pm.math.maximum(x, 0))."
    )
