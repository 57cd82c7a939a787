"""Turns a model's graph for one point into a NumPy function of many, which takes no time to compile."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np


def log_density_of(model: Any) -> Any:
    """The graph of the model's log-density. An invalid parameter makes it -inf, as it does in sampling."""
    from pymc.logprob.utils import local_check_parameter_to_ninf_switch
    from pytensor.graph import rewrite_graph
    from pytensor.graph.rewriting.basic import in2out

    total = reduce(lambda a, b: a + b, [term.sum() if term.ndim else term for term in model.logp(sum=False)])
    return rewrite_graph(total, include=(), custom_rewrite=in2out(local_check_parameter_to_ninf_switch))


def simplified(outputs: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
    """The graphs in canonical form, with any `pm.Data` that is not among `inputs` as a constant."""
    import pytensor.tensor as pt
    from pytensor.compile.builders import OpFromGraph
    from pytensor.graph import graph_inputs, graph_replace, node_rewriter, rewrite_graph
    from pytensor.graph.rewriting.basic import in2out

    fixed = {
        leaf: pt.constant(leaf.get_value())
        for leaf in graph_inputs(outputs)
        if hasattr(leaf, "get_value") and leaf not in inputs
    }
    # Outside a full compilation, the excluded rewrite can repeat for ever.
    frozen = graph_replace(list(outputs), fixed)
    canonical = rewrite_graph(frozen, include=("canonicalize",), exclude=("local_zero_div",))
    # As PyMC states it, a mixture's density underflows far from its components.
    stable = rewrite_graph(canonical, include=("stabilize",))
    return list(
        rewrite_graph(stable, include=(), custom_rewrite=in2out(node_rewriter([OpFromGraph])(_opened)))
    )


def _opened(_: Any, node: Any) -> Any:
    """The inside of a packaged graph, such as a mixture's log-sum-exp, which would run point by point."""
    return node.op.build_inner_graph(*node.inputs) if hasattr(node.op, "build_inner_graph") else None


def vectorized(outputs: Sequence[Any], batched: dict[Any, Any]) -> Callable[..., Any]:
    """A function of the values of `batched`, which maps each input to one with more leading axes."""
    import pytensor
    from pytensor.compile.mode import Mode
    from pytensor.graph import node_rewriter, vectorize_graph
    from pytensor.graph.rewriting.basic import in2out
    from pytensor.tensor.blockwise import Blockwise
    from pytensor.tensor.elemwise import Elemwise
    from pytensor.tensor.rewriting.basic import constant_folding

    return pytensor.function(  # type: ignore[no-any-return]
        list(batched.values()),
        vectorize_graph(list(outputs), batched),
        mode=Mode("py", in2out(constant_folding, node_rewriter([Elemwise, Blockwise])(_on_arrays))),
        on_unused_input="ignore",
    )


def _on_arrays(_: Any, node: Any) -> list[Any] | None:
    """Restate an operation that PyTensor would run as a loop in Python."""
    import pytensor.tensor as pt
    from pymc.distributions.dist_math import SplineWrapper
    from pytensor import scalar

    operation, inputs = getattr(node.op, "scalar_op", None) or node.op.core_op, node.inputs
    if isinstance(operation, scalar.Add | scalar.Mul) and len(inputs) > 2:
        restated = reduce(node.op, inputs)
    elif isinstance(operation, scalar.Second):
        restated = pt.switch(inputs[0], inputs[1], inputs[1])
    elif isinstance(operation, SplineWrapper):
        restated = operation(inputs[0])
    else:
        return None
    return [restated] if restated.dtype == node.outputs[0].dtype else None


def numbers_in(graphs: Sequence[Any]) -> Any:
    """The sizes of the graphs' finite constants, sorted and without 0."""
    from pytensor.graph import graph_inputs

    leaves = [getattr(leaf, "data", None) for leaf in graph_inputs(graphs)]
    sizes = np.abs(np.concatenate([leaf.ravel() for leaf in leaves if isinstance(leaf, np.ndarray)]))
    return np.unique(sizes[np.isfinite(sizes) & (sizes > 0)]).astype(float)
