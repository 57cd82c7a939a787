"""Many one-dimensional integrals at once, each by Chebyshev panels that adapt to it alone.

An integral starts with one panel on a guessed window, in each piece between its known breaks. A panel whose
end is not negligible gains a neighbour there. A panel that is too rough is trimmed to the part that matters,
or halved. Integrands come as logarithms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from intervalbench import Floats, kernel

Indices = NDArray[np.intp]


class Rule:
    """Chebyshev points on [0, 1]. They include both ends, so that no step can hide beside one."""

    def __init__(self, order: int) -> None:
        self.nodes = (1 + chebyshev.chebpts2(order)) / 2
        self.to_terms = np.linalg.inv(chebyshev.chebvander(2 * self.nodes - 1, order - 1)).T
        means = [0 if degree % 2 else 1 / (1 - degree**2) for degree in range(order)]
        self.to_mean_and_last_terms = np.column_stack([self.to_terms @ means, self.to_terms[:, -3:]])


FOR_SUMS = Rule(56)
FOR_LOGARITHMS = Rule(32)  # the logarithm of a bell is nearly a parabola

TOLERANCE = 1e-6  # on the last Chebyshev terms; a smooth integral's own error is far smaller
_SLIGHT = 5e-8  # on a rough panel's error, relative to the whole; many of them must add up to less
DEPTH = 16.0  # what lies this far below the top, in the logarithm, is negligible
LIMIT = 12.5  # stands for infinity
_SEARCH = 6.0  # how far out to look for any density at all
MAX_SPAN = 120.0  # of the logarithm over a panel that is to be interpolated
_MAX_PANELS = 400  # for one integral, beside a few for each piece
_CHUNK = 512  # panels evaluated at once, to stay in the processor's cache


@dataclass
class Integrals:
    """The logarithms of each integral and of the part that did not settle; and any panels that were kept."""

    log_total: Floats
    log_doubt: Floats
    spent: Floats  # panels evaluated
    owner: Indices
    low: Floats
    high: Floats
    values: Floats


def integrate(
    integrand: Callable[[Indices, Floats], Floats],
    window: Floats,
    pieces: Floats,
    noise: Floats,
    tail: float | None = None,
) -> Integrals:
    """Integrate `exp(integrand(owners, points))`, where row i of `points` belongs to integral `owners[i]`.

    `window` is `(2, n)`: a guess at where each integral's mass lies. `pieces` is `(2, n, k)`: the ranges to
    integrate over, within `LIMIT`. `noise` is the rounding error in each integrand. With a `tail`, the panels
    are kept, and interpolate the logarithm well enough to give quantiles that far out.
    """
    n, rule = len(noise), FOR_SUMS if tail is None else FOR_LOGARITHMS
    owner: NDArray[Any]
    owner, piece = np.nonzero(pieces[0] < pieces[1])
    floor, ceiling = pieces[:, owner, piece]
    width = (window[1] - window[0])[owner]
    low = np.maximum(np.minimum(window[0, owner], ceiling - width / 4), floor)
    high = np.minimum(np.maximum(window[1, owner], floor + width / 4), ceiling)

    slack = np.log(tail or 1.0)
    total, doubt = np.full((2, n), -np.inf)
    spent, budget = np.zeros(n), _MAX_PANELS + 20 * pieces.shape[2]
    kept = [(owner[:0], low[:0], high[:0], np.empty((0, len(rule.nodes))))]
    while len(owner):
        width = high - low
        values = _evaluate(integrand, owner, low, width, rule.nodes)
        top, mean, roughness = _judge(values, rule)
        mass, error = top + np.log(width * mean), top + np.log(width * np.minimum(roughness, 1))
        doubt[owner[~(top < np.inf)]] = np.inf
        spent += np.bincount(owner, minlength=n)

        # A rough panel will do if its error is nothing beside the mass that smooth ones hold.
        smooth = roughness < TOLERANCE + noise[owner] + 1e-14 * np.abs(top)
        np.logaddexp.at(total, owner[smooth], mass[smooth])
        rough = ~smooth & np.isfinite(top)
        slight = rough & (error < total[owner] + slack + np.log(_SLIGHT))
        given_up = rough & ~slight & ((spent[owner] > budget) | (doubt[owner] == np.inf))
        np.logaddexp.at(total, owner[slight | given_up], mass[slight | given_up])
        np.logaddexp.at(doubt, owner[given_up], error[given_up])
        for end, at_limit in ((0, low <= -LIMIT), (-1, high >= LIMIT)):
            np.fmax.at(doubt, owner[at_limit], values[at_limit, end])
        if tail is not None:
            done = smooth | slight | given_up
            kept.append((owner[done], low[done], high[done], values[done]))

        matters = values >= (top - DEPTH + slack)[:, None]  # all of a panel without density: look further
        empty = top == -np.inf
        reach = np.where(empty, np.inf, np.clip(2 * width, 1e-9, 1))
        floor[empty], ceiling[empty] = np.maximum(floor[empty], -_SEARCH), np.minimum(ceiling[empty], _SEARCH)
        left, right = matters[:, 0] & (low > floor), matters[:, -1] & (high < ceiling)
        again = np.flatnonzero(rough & ~slight & ~given_up)
        parent, start, stop = _refine(again, low, width, matters[again], rule.nodes)
        owner, low, high, floor, ceiling = (
            np.concatenate(parts)
            for parts in (
                (owner[parent], owner[left], owner[right]),
                (start, np.maximum(low - reach, floor)[left], high[right]),
                (stop, low[left], np.minimum(high + reach, ceiling)[right]),
                (start, floor[left], high[right]),
                (stop, low[left], ceiling[right]),
            )
        )
    return Integrals(total, doubt, spent, *map(np.concatenate, zip(*kept, strict=True)))


def _evaluate(
    integrand: Callable[[Indices, Floats], Floats], owner: Indices, low: Floats, width: Floats, nodes: Floats
) -> Floats:
    values = np.empty((len(owner), len(nodes)))
    for start in range(0, len(owner), _CHUNK):
        rows = slice(start, start + _CHUNK)
        values[rows] = integrand(owner[rows], low[rows, None] + width[rows, None] * nodes)
    return values


def _judge(values: Floats, rule: Rule) -> tuple[Floats, Floats, Floats]:
    """Each panel's greatest logarithm, its mean relative to that, and its relative error."""
    top = values.max(axis=1)
    relative = values - top[:, None]
    terms = times(np.exp(relative), rule.to_mean_and_last_terms)
    mean = terms[:, 0]
    if rule is FOR_SUMS:
        return top, mean, np.abs(terms[:, 1:]).max(axis=1) / mean
    error = np.abs(times(relative, rule.to_mean_and_last_terms)[:, 1:]).max(axis=1)
    return top, mean, np.where(relative.min(axis=1) > -MAX_SPAN, error, np.inf)


def _refine(
    rough: Indices, low: Floats, width: Floats, matters: NDArray[np.bool_], nodes: Floats
) -> tuple[Indices, Floats, Floats]:
    """Trim the rough panels, and halve those that this barely shortens. Returns the parents and new ends."""
    first = nodes[np.maximum(matters.argmax(axis=1) - 1, 0)]
    last = nodes[np.minimum(len(nodes) - matters[:, ::-1].argmax(axis=1), len(nodes) - 1)]
    halved = last - first > 0.7
    middle = np.where(halved, (first + last) / 2, last)
    parent = np.append(rough, rough[halved])
    start, stop = low[parent] + width[parent] * [
        np.append(first, middle[halved]),
        np.append(middle, last[halved]),
    ]
    return parent, start, stop


@kernel
def times(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix`. BLAS would round a row differently according to the number of rows beside it."""
    product = np.empty((rows.shape[0], matrix.shape[1]))
    for i in range(rows.shape[0]):
        for k in range(matrix.shape[1]):
            product[i, k] = 0.0
        for j in range(rows.shape[1]):
            value = rows[i, j]
            for k in range(matrix.shape[1]):
                product[i, k] += value * matrix[j, k]
    return product
