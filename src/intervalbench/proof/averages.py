"""Coverage and length, averaged over a box by quadrature that integrates up to each jump exactly."""

from collections.abc import Iterator
from functools import cache, reduce

import numpy as np
from numpy.polynomial import legendre

from ..method import Floats
from ..progress import track
from .blocks import Block, corner_weights
from .box import Box
from .polynomials import NODES
from .search import Jumps, Table

# A bound at the worst point for the worst set of outcomes. Integrals come out far closer, to about 1e-9.
_ERROR = 1e-4
_LEFT_OUT = 1e-15
_NODES, _WEIGHTS = legendre.leggauss(NODES)
# Column n: the integral up to 1 of the polynomial that is 1 at node n and 0 at the others, over its weight.
_BEYOND = -legendre.legint(np.linalg.inv(legendre.legvander(_NODES, NODES - 1)), lbnd=1) / _WEIGHTS


@cache
def _rule(axes: int) -> tuple[Floats, Floats]:
    """Gauss and Legendre's, on the unit cube."""
    weights = np.prod(np.meshgrid(*[_WEIGHTS / 2] * axes), axis=0).ravel()
    return corner_weights((_NODES + 1) / 2, axes), weights


def _chances(box: Box, target: str) -> Iterator[tuple[Block, tuple[slice, ...], Iterator[Floats]]]:
    """Each block, its window, and at each node of its first axis the outcomes' share of the box's average."""
    for block in track(box.blocks(target, _ERROR), "averaging"):
        corners, weights = _rule(block.axes)
        window, terms = box.terms(block, corners, _LEFT_OUT)
        terms[0] = terms[0] * (weights * block.density_at(corners))
        by_node = (part.reshape(len(part), NODES, -1).swapaxes(0, 1) for part in terms)
        yield block, window, map(_summed, *by_node)


def _summed(first: Floats, second: Floats, third: Floats) -> Floats:
    leading = (first[:, None] * second).reshape(len(first) * len(second), -1)
    return (leading @ third.T).ravel()


def mean_chances(box: Box, target: str) -> Floats:
    """Each outcome's probability, averaged over the box."""
    total = np.zeros(box.shape)
    for _, window, chances in _chances(box, target):
        total[window] += reduce(np.add, chances).reshape(total[window].shape)
    return total


def box_averages(box: Box, table: Table, lengths: Floats, target: str) -> tuple[float, float]:
    """The mean coverage, and the mean of the `lengths` that are not NaN."""
    coverage, total = 0.0, np.zeros(box.shape)
    for block, window, chances in _chances(box, target):
        jumps = Jumps.of(table, window, block)
        shares = _BEYOND.T @ legendre.legvander(2 * block.places(jumps.truths) - 1, NODES).T
        shares *= np.where(jumps.leaves, -1.0, 1.0)
        in_block = np.zeros(jumps.covering.size)
        for chance, share in zip(chances, shares, strict=True):
            in_block += chance
            coverage += share @ chance[jumps.outcomes]
        coverage += float(in_block @ jumps.covering.ravel())
        total[window] += in_block.reshape(jumps.covering.shape)
    kept = ~np.isnan(lengths) & (total > 0)
    length = np.average(lengths[kept], weights=total[kept]) if kept.any() else np.nan
    return min(max(float(coverage), 0.0), 1.0), float(length)
