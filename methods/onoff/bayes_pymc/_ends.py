"""The intervals of densities that are known on panels in v, where `log x = mode + sinh v`."""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.chebyshev import times
from intervalbench.methods._numerics.credible import SHORTEST, share_below, shortest_share

from intervalbench import Floats, Query, kernel

from ._panels import FOR_LOGARITHMS, MAX_SPAN, Integrals

# Each panel is cut into cells, so narrow that the log-density is a parabola through their three Gauss points.
_CELLS = 512
_GAUSS = math.sqrt(0.15)  # the outer points' distance from the middle of a cell of width 1
_POINTS, _WEIGHTS = np.array([0.5 - _GAUSS, 0.5, 0.5 + _GAUSS]), np.array([5, 8, 5]) / 18
_TO_POINTS = FOR_LOGARITHMS.to_values_at(((np.arange(_CELLS)[:, None] + _POINTS) / _CELLS).ravel())
_STEPS, _HALVINGS = 16, 26  # a finer share would change the length by less than its rounding
_OUTERMOST = 1e-7  # a share this near 0 or 1 puts an end where the panels stop


class _Cells(NamedTuple):
    """One posterior, and the probability that its interval leaves out."""

    low: Floats  # each panel's start
    width: Floats  # and the width of its cells
    logs: Floats  # the log-density at each cell's three points
    from_below: Floats  # the cells' masses, added up from each end
    from_above: Floats
    mode: float
    outside: float


def ends_of_panels(
    panels: Integrals, mode: Floats, sound: Floats, landmarks: Floats, query: Query, kind: str
) -> tuple[Floats, Floats]:
    """The interval for each `sound` integral, and NaN for the others."""
    order = np.lexsort((panels.low, panels.owner))
    firsts = np.searchsorted(panels.owner[order], np.arange(len(mode) + 1))
    low, width = panels.low[order], (panels.high - panels.low)[order] / _CELLS
    values = panels.values[order] - panels.log_total[panels.owner[order], None]
    # This changes only panels of no weight, where it keeps -inf out of the interpolation.
    values = np.maximum(values, values.max(axis=1, keepdims=True) - MAX_SPAN)

    lower, upper, shares = np.full((3, len(mode)), np.nan)
    for row in np.flatnonzero(sound):
        own = slice(firsts[row], firsts[row + 1])
        ceiling = values[own].max(axis=1, keepdims=True) + 1  # a rough panel's series can overshoot
        logs = np.minimum(times(values[own], _TO_POINTS), ceiling).reshape(-1, 3)
        mass = (times(np.exp(logs), _WEIGHTS[:, None]).reshape(-1, _CELLS) * width[own, None]).ravel()
        cells = _Cells(
            low[own], width[own], logs, mass.cumsum(), mass[::-1].cumsum(), mode[row], float(1 - query.level)
        )
        lower[row], upper[row], shares[row] = _ends(cells, share_below(query, kind))
    if query.side == "upper":
        return np.where(sound, 0.0, np.nan), upper
    if query.side == "lower":
        return lower, np.where(sound, np.inf, np.nan)
    # An interval that starts where the panels do starts at the edge of the prior, which they only approach.
    edges, length = np.append(0.0, landmarks), upper - lower
    return (
        np.where(shares < _OUTERMOST, _snapped(lower, edges, length), lower),
        np.where(shares > 1 - _OUTERMOST, _snapped(upper, edges, length), upper),
    )


def _snapped(end: Floats, edges: Floats, length: Floats) -> Floats:
    nearest = edges[np.abs(end[:, None] - edges).argmin(axis=1)]
    return np.where(np.abs(end - nearest) <= 1e-4 * length, nearest, end)


@kernel
def _ends(cells: _Cells, share: float) -> tuple[float, float, float]:
    """Also the share, which for the shortest interval is found here."""
    if share == SHORTEST:
        share = shortest_share(_ends_at, cells, _STEPS, _HALVINGS)[1]
    lower, upper = _ends_at(share, cells)
    return lower, upper, share


@kernel
def _ends_at(share: float, cells: _Cells) -> tuple[float, float]:
    return _quantile(cells, cells.outside * share, 1.0), _quantile(cells, cells.outside * (1 - share), -1.0)


@kernel
def _quantile(cells: _Cells, probability: float, inwards: float) -> float:
    """The value with `probability` below it (`inwards` = 1) or above it (-1)."""
    passed, logs = cells.from_below if inwards > 0 else cells.from_above, cells.logs
    wanted = probability * passed[-1]
    index, stop = 0, len(passed) - 1
    while index < stop:
        half = (index + stop) // 2
        index, stop = (half + 1, stop) if passed[half] <= wanted else (index, half)
    before = passed[index - 1] if index else 0.0
    cell = index if inwards > 0 else len(passed) - 1 - index
    panel, wanted = cell // _CELLS, wanted - before

    # The log-density at a distance t into the cell is level + t (slope + t bend). Newton's method finds t.
    bend = (logs[cell, 0] + logs[cell, 2] - 2 * logs[cell, 1]) / (2 * _GAUSS**2)
    slope = inwards * (logs[cell, 2] - logs[cell, 0]) / (2 * _GAUSS) - bend
    level = logs[cell, 1] - slope / 2 - bend / 4
    t = wanted / (passed[index] - before)
    for _ in range(8):
        mean = 0.0
        for k in range(3):
            mean += _WEIGHTS[k] * math.exp(level + t * _POINTS[k] * (slope + t * _POINTS[k] * bend))
        change = (t * mean - wanted / cells.width[panel]) / math.exp(level + t * (slope + t * bend))
        t = min(max(t - change, 0.0), 1.0)
        if abs(change) < 1e-7:
            break
    place = cell % _CELLS + (t if inwards > 0 else 1 - t)
    return math.exp(cells.mode + math.sinh(cells.low[panel] + cells.width[panel] * place))
