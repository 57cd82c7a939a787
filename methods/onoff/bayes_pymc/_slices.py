"""Parts of a prior's log-density along one free variable, with the others held still."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from intervalbench import Floats

from ._arrays import simplified, vectorized

_CHUNK = 8192  # points evaluated at once, which bounds the memory that a large mixture takes


class Slices:
    """Evaluates `graphs` along `value`, a scalar free variable of `prior`, which has no transforms."""

    def __init__(self, prior: Any, graphs: Sequence[Any], value: Any) -> None:
        import pytensor.tensor as pt
        from pymc.initial_point import make_initial_point_fn

        if {variable.name for variable in prior.free_RVs} == {"q", "b"}:
            start = {"q": 1.0, "b": 1.0}  # PyMC cannot start every prior that quadrature serves
        else:
            start = make_initial_point_fn(model=prior, return_transformed=False)(0)
        others = [variable for variable in prior.free_RVs if prior.rvs_to_values[variable] is not value]
        self._start = [np.asarray(start[variable.name]) for variable in others]
        inputs = {value: pt.vector()} | {prior.rvs_to_values[x]: x.type() for x in others}
        self._function = vectorized(simplified([graph.ravel() for graph in graphs], list(inputs)), inputs)

    def at(self, points: Floats, other: float | None = None) -> Floats:
        """A row for each element of the graphs. The others are at PyMC's initial point, or at `other`."""
        held = self._start if other is None else [np.asarray(other)]
        blocks = []
        for part in np.array_split(points, 1 + len(points) // _CHUNK):
            outputs = self._function(part, *held)
            blocks.append(np.hstack([np.broadcast_to(x, (len(part), x.shape[-1])) for x in outputs]))
        return np.vstack(blocks).T
