"""Many one-dimensional integrals at once, each by Chebyshev panels that adapt to it alone.

An integral starts with one panel on a guessed window, in each piece between its known breaks. A panel whose
end is not negligible gains a neighbour there. A panel that is too rough is trimmed to the part that matters,
or halved. Integrands come as logarithms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.chebyshev import ChebyshevRule, times
from numpy.typing import NDArray

from intervalbench import Floats

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

FOR_SUMS = ChebyshevRule(56)
FOR_LOGARITHMS = ChebyshevRule(32)  # the logarithm of a bell is nearly a parabola

TOLERANCE = 1e-6  # on the last Chebyshev terms; a smooth integral's own error is far smaller
_SLIGHT = 5e-8  # on a rough panel's error, relative to the whole; many of them must add up to less
DEPTH = 16.0  # what lies this far below the top, in the logarithm, is negligible
LIMIT = 12.5  # stands for infinity
_SEARCH = 6.0  # how far out to look for any density at all
MAX_SPAN = 120.0  # of the logarithm over a panel that is to be interpolated
_MAX_PANELS, _MAX_PANELS_A_PIECE = 400, 20  # for one integral, and more for each of its pieces
_BARELY_TRIMMED = 0.7  # a rough panel that would keep more of its width than this is halved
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


class _Panels(NamedTuple):
    """Panels that wait to be evaluated. Each may grow neighbours as far as its `floor` and `ceiling`."""

    owner: Indices  # the integral that it belongs to
    low: Floats
    high: Floats
    floor: Floats
    ceiling: Floats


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
    log_tail = np.log(tail or 1.0)  # a far quantile makes less of the mass negligible
    total, doubt = np.full((2, n), -np.inf)
    spent, budget = np.zeros(n), _MAX_PANELS + _MAX_PANELS_A_PIECE * pieces.shape[2]
    panels = _first_panels(window, pieces)
    kept = [(panels.owner[:0], np.empty(0), np.empty(0), np.empty((0, len(rule.nodes))))]
    while len(panels.owner):
        owner, low, high, _, _ = panels
        width = high - low
        values = _evaluate(integrand, owner, low, width, rule.nodes)
        top, mean, roughness = _judge(values, rule)
        mass, error = top + np.log(width * mean), top + np.log(width * np.minimum(roughness, 1))
        doubt[owner[~(top < np.inf)]] = np.inf  # NaN too
        spent += np.bincount(owner, minlength=n)

        # A rough panel will do if its error is nothing beside the mass that smooth ones hold.
        smooth = roughness < TOLERANCE + noise[owner] + 1e-14 * np.abs(top)
        np.logaddexp.at(total, owner[smooth], mass[smooth])
        rough = ~smooth & np.isfinite(top)
        slight = rough & (error < total[owner] + log_tail + np.log(_SLIGHT))
        given_up = rough & ~slight & ((spent[owner] > budget) | (doubt[owner] == np.inf))
        np.logaddexp.at(total, owner[slight | given_up], mass[slight | given_up])
        np.logaddexp.at(doubt, owner[given_up], error[given_up])
        # Density at the limit of the range means that the integral may diverge.
        for end, at_limit in ((0, low <= -LIMIT), (-1, high >= LIMIT)):
            np.fmax.at(doubt, owner[at_limit], values[at_limit, end])
        if tail is not None:
            done = smooth | slight | given_up
            kept.append((owner[done], low[done], high[done], values[done]))

        matters = values >= (top - DEPTH + log_tail)[:, None]  # all of an empty panel: look further
        again = rough & ~slight & ~given_up
        parts = _refined(panels, again, matters, rule.nodes), *_neighbours(panels, matters, top == -np.inf)
        panels = _Panels._make(map(np.concatenate, zip(*parts, strict=True)))
    return Integrals(total, doubt, spent, *map(np.concatenate, zip(*kept, strict=True)))


def _first_panels(window: Floats, pieces: Floats) -> _Panels:
    """The window's part in each piece; for a piece outside it, the nearest quarter of a window."""
    owner, piece = np.nonzero(pieces[0] < pieces[1])
    floor, ceiling = pieces[:, owner, piece]
    quarter = (window[1] - window[0])[owner] / 4
    low = np.maximum(np.minimum(window[0, owner], ceiling - quarter), floor)
    high = np.minimum(np.maximum(window[1, owner], floor + quarter), ceiling)
    return _Panels(owner, low, high, floor, ceiling)


def _evaluate(
    integrand: Callable[[Indices, Floats], Floats], owner: Indices, low: Floats, width: Floats, nodes: Floats
) -> Floats:
    values = np.empty((len(owner), len(nodes)))
    for start in range(0, len(owner), _CHUNK):
        rows = slice(start, start + _CHUNK)
        values[rows] = integrand(owner[rows], low[rows, None] + width[rows, None] * nodes)
    return values


def _judge(values: Floats, rule: ChebyshevRule) -> tuple[Floats, Floats, Floats]:
    """Each panel's greatest logarithm, its mean relative to that, and its relative error."""
    top = values.max(axis=1)
    relative = values - top[:, None]
    terms = times(np.exp(relative), rule.to_mean_and_last_terms)
    mean = terms[:, 0]
    if rule is FOR_SUMS:
        return top, mean, np.abs(terms[:, 1:]).max(axis=1) / mean
    error = np.abs(times(relative, rule.to_mean_and_last_terms)[:, 1:]).max(axis=1)
    return top, mean, np.where(relative.min(axis=1) > -MAX_SPAN, error, np.inf)


def _refined(panels: _Panels, rough: Mask, matters: Mask, nodes: Floats) -> _Panels:
    """The rough panels, trimmed to the nodes that matter, and halved if that barely shortens them."""
    parent, matters = np.flatnonzero(rough), matters[rough]
    first = nodes[np.maximum(matters.argmax(axis=1) - 1, 0)]
    last = nodes[np.minimum(len(nodes) - matters[:, ::-1].argmax(axis=1), len(nodes) - 1)]
    halved = last - first > _BARELY_TRIMMED
    middle = np.where(halved, (first + last) / 2, last)
    parent = np.append(parent, parent[halved])
    low, width = panels.low[parent], (panels.high - panels.low)[parent]
    start = low + width * np.append(first, middle[halved])
    stop = low + width * np.append(middle, last[halved])
    return _Panels(panels.owner[parent], start, stop, floor=start, ceiling=stop)


def _neighbours(panels: _Panels, matters: Mask, empty: Mask) -> tuple[_Panels, _Panels]:
    """New panels beyond the left ends that matter, and beyond the right ones. Each grows only outwards."""
    owner, low, high, floor, ceiling = panels
    reach = np.where(empty, np.inf, np.clip(2 * (high - low), 1e-9, 1))
    floor = np.where(empty, np.maximum(floor, -_SEARCH), floor)
    ceiling = np.where(empty, np.minimum(ceiling, _SEARCH), ceiling)
    left, right = matters[:, 0] & (low > floor), matters[:, -1] & (high < ceiling)
    start, stop = np.maximum(low - reach, floor), np.minimum(high + reach, ceiling)
    return (
        _Panels(owner[left], start[left], low[left], floor[left], low[left]),
        _Panels(owner[right], high[right], stop[right], high[right], ceiling[right]),
    )
