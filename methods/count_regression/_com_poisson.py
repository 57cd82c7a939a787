"""COM-Poisson by its mean, for NUTS. Imported only while a PyMC model is built or used.

The rate that gives a mean has no closed form, and PyTensor cannot loop until a sum converges at a
tolerable cost. So a kernel does both, and supplies the derivatives.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import grad_undefined
from pytensor.graph import Apply, Op
from pytensor.link.numba.dispatch import numba_funcify

from intervalbench import Floats, kernel, solve_com_poisson

_MOST_TERMS = 100_000  # a leap of the sampler to a law that needs more gets no probability


def log_density(y: Any, mean: Any, decay: Any) -> Any:
    """For vectors of counts and means, with probabilities proportional to `rate^k / k!^decay`."""
    return _Solve()(y, mean, decay)[0]


class _Solve(Op):  # type: ignore[misc]
    __props__ = ()

    def make_node(self, *inputs: Any) -> Any:
        return Apply(self, [pt.as_tensor(value) for value in inputs], [pt.dmatrix()])

    def perform(self, node: Any, inputs: list[Any], outputs: list[list[Any]]) -> None:
        outputs[0][0] = _solve_arrays(*inputs)

    def L_op(self, inputs: list[Any], outputs: list[Any], gradients: list[Any]) -> list[Any]:
        """Of the first row, the only one that a graph is given."""
        by_mean, by_decay = (gradients[0][0] * outputs[0][row] for row in (1, 2))
        return [grad_undefined(self, 0, inputs[0]), by_mean, by_decay.sum()]


@numba_funcify.register(_Solve)  # type: ignore[untyped-decorator]
def _for_numba(op: _Solve, **_: Any) -> Any:
    return _solve_arrays


@kernel
def _solve_arrays(counts: Floats, means: Floats, decay: Floats) -> Floats:
    largest = means.max()
    dispersion = min(max(1 / decay.item(), 1.0), 1 + largest)  # at most
    if not largest + 15 * np.sqrt(largest * dispersion) + 50 * dispersion < _MOST_TERMS:
        return np.full((5, len(means)), np.nan)
    return solve_com_poisson(counts.copy(), means.copy(), decay.item())
