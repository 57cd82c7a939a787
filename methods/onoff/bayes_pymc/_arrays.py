"""Turns a model's graph for one point into a NumPy function of many, which takes no time to compile."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np


def log_density_of(model: Any, terms: Sequence[Any] | None = None) -> Any:
    """The sum of `terms`, by default the model's own. An invalid parameter makes it -inf, as in sampling."""
    from pymc.logprob.utils import local_check_parameter_to_ninf_switch
    from pytensor.graph import rewrite_graph
    from pytensor.graph.rewriting.basic import in2out

    total = reduce(add, [term.sum() if term.ndim else term for term in terms or model.logp(sum=False)])
    return rewrite_graph(total, include=(), custom_rewrite=in2out(local_check_parameter_to_ninf_switch))


def simplified(outputs: Sequence[Any], inputs: Sequence[Any]) -> list[Any]:
    """The graphs in canonical form, with any `pm.Data` that is not among `inputs` as a constant."""
    import pytensor.tensor as pt
    from pytensor.graph import graph_inputs, graph_replace, rewrite_graph

    fixed = {
        leaf: pt.constant(leaf.get_value())
        for leaf in graph_inputs(outputs)
        if hasattr(leaf, "get_value") and leaf not in inputs
    }
    # Outside a full compilation, the excluded rewrite can repeat for ever.
    frozen = graph_replace(list(outputs), fixed, strict=False)
    canonical = rewrite_graph(frozen, include=("canonicalize",), exclude=("local_zero_div",))
    # As PyMC states it, a mixture's density underflows far from its components.
    return opened(rewrite_graph(canonical, include=("stabilize",)))


def opened(graphs: Sequence[Any]) -> list[Any]:
    """With the inside of each packaged graph, such as a log-sum-exp, which would run point by point."""
    from pytensor.compile.builders import OpFromGraph
    from pytensor.graph import node_rewriter, rewrite_graph
    from pytensor.graph.rewriting.basic import in2out

    def inside(_: Any, node: Any) -> Any:
        return node.op.build_inner_graph(*node.inputs) if hasattr(node.op, "build_inner_graph") else None

    rewrite = in2out(node_rewriter([OpFromGraph])(inside))
    return list(rewrite_graph(list(graphs), include=(), custom_rewrite=rewrite))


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


def operation_of(part: Any) -> Any:
    """What computes a part of a graph, or each of its elements. An input has None."""
    return getattr(part.owner.op, "scalar_op", part.owner.op) if part.owner else None


def unpacked(part: Any) -> Any:
    """What a part of a graph holds, less any axes that were added to broadcast it."""
    from pytensor.tensor.elemwise import DimShuffle

    return unpacked(part.owner.inputs[0]) if isinstance(operation_of(part), DimShuffle) else part


def is_infinite(part: Any) -> bool:
    return bool(np.isinf(getattr(unpacked(part), "data", 0)).all())


def depends_on(part: Any, values: Sequence[Any]) -> bool:
    from pytensor.graph import ancestors

    return not set(values).isdisjoint(ancestors([part]))


def numbers_in(graphs: Sequence[Any]) -> Any:
    """The sizes of the graphs' finite constants, sorted and without 0."""
    from pytensor.graph import graph_inputs

    leaves = [getattr(leaf, "data", None) for leaf in graph_inputs(graphs)]
    sizes = np.abs(np.concatenate([leaf.ravel() for leaf in leaves if isinstance(leaf, np.ndarray)]))
    return np.unique(sizes[np.isfinite(sizes) & (sizes > 0)]).astype(float)
