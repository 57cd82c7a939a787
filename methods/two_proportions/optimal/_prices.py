"""The ordering of least mean length over the unit square, from the dual of a linear programme.

On the whole square all outcomes are equally probable, so rejecting any of them gains as much. Each position
has a *price*, the Lagrange multiplier of its coverage, and an outcome's *cost* is its probability at each
position, times that price, summed. The programme's solution rejects the outcomes that cost less than 1.
"""

import numpy as np
from intervalbench.methods._numerics.acceptance import sum_over_points

from intervalbench import Floats

from ._grid import whole_spans

_LEAST_PRICE = 1e-4  # a slack constraint's price stops here, so that it can soon rise again
_SQUARINGS = 3  # the share of an outcome that is rejected is 1 / (1 + cost^8)
_MOST_COST = 1e3  # that share is nothing by here, and the power must not overflow
_MOST_EXCESS = 4.0  # of rejection over the error rate, or the reverse; a price moves by its fourth root


class Prices:
    """Found by dual ascent. Neighbouring cells have nearly the same prices, so one step a cell keeps up."""

    def __init__(self, positions: int, error_rate: float) -> None:
        self.error_rate, self.price = error_rate, np.full(positions, 1 / error_rate)

    def costs(self, first: Floats, second: Floats) -> Floats:
        """At `[x2, x1]`, given each group's probabilities at `[count, position]`. It takes one step too."""
        costs = _product(second * self.price, first.T)
        # A share of each outcome is rejected: with all or none, the prices of a small table never settle.
        power = np.minimum(costs, _MOST_COST)
        for _ in range(_SQUARINGS):
            power *= power
        rejected = (second * _product(1 / (1 + power), first)).sum(axis=0)
        step = np.sqrt(np.sqrt(np.clip(rejected / self.error_rate, 1 / _MOST_EXCESS, _MOST_EXCESS)))
        self.price = np.maximum(self.price * step, _LEAST_PRICE)
        return costs


def _product(left: Floats, right: Floats) -> Floats:
    return sum_over_points(left, whole_spans(left), np.ascontiguousarray(right))
