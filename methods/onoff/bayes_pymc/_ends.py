"""Quantiles and shortest intervals of densities that are known on panels in v: log x = mode + sinh v."""

import math

import numpy as np
from numpy.polynomial import chebyshev

from intervalbench import Floats, Query, kernel

from ._panels import FOR_LOGARITHMS, MAX_SPAN, Integrals, times

# Each panel is cut into cells, so narrow that the log-density is a parabola through their Gauss points.
_CELLS = 512
_GAUSS = math.sqrt(0.15)
_POINTS = ((np.arange(_CELLS)[:, None] + [0.5 - _GAUSS, 0.5, 0.5 + _GAUSS]) / _CELLS).ravel()
_TO_POINTS = chebyshev.chebval(2 * _POINTS - 1, FOR_LOGARITHMS.to_terms.T)
_WEIGHTS = np.array([[5], [8], [5]]) / 18
_SCAN = 48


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

    share = 0.0 if query.side == "upper" else 0.5 if kind == "central" else math.nan
    found = np.full((3, len(mode)), np.nan)
    for row in np.flatnonzero(sound):
        own = slice(firsts[row], firsts[row + 1])
        logs = np.minimum(times(values[own], _TO_POINTS), values[own].max(axis=1, keepdims=True) + 1)
        mass = (times(np.exp(logs).reshape(-1, 3), _WEIGHTS).reshape(-1, _CELLS) * width[own, None]).ravel()
        cells = (low[own], width[own], logs.reshape(-1, 3), mass.cumsum(), mass[::-1].cumsum(), mode[row])
        found[:, row] = _ends(cells, 1 - query.level, share)
    lower, upper, shares = found
    if query.side == "upper":
        return np.where(sound, 0.0, np.nan), upper
    # An interval that starts where the panels do starts at the edge of the prior, which they only approach.
    edges, scale = np.append(0.0, landmarks), upper - lower
    return _snap(lower, shares < 1e-7, edges, scale), _snap(upper, shares > 1 - 1e-7, edges, scale)


def _snap(end: Floats, outermost: Floats, edges: Floats, scale: Floats) -> Floats:
    nearest = edges[np.abs(end[:, None] - edges).argmin(axis=1)]
    return np.where(outermost & (np.abs(end - nearest) <= 1e-4 * scale), nearest, end)


Cells = tuple[Floats, Floats, Floats, Floats, Floats, float]


@kernel
def _ends(cells: Cells, outside: float, share: float) -> tuple[float, float, float]:
    """The ends that leave out `outside`, with `share` of it below. A NaN share asks for the shortest.

    It scans the shares, densely near 0 and 1, and then closes in on the best in ever smaller steps.
    """
    best = (0.0, math.inf, 0.0)
    search = math.isnan(share)
    step, centre = math.pi / (2 * _SCAN), 0.0
    for trial in range(_SCAN + 1 + 44 if search else 1):
        if trial <= _SCAN:
            angle = trial * step
        elif (trial - _SCAN) % 2:
            step, centre = step / 2, best[2]
            angle = centre - step
        else:
            angle = centre + step
        part = math.sin(angle) ** 2 if search else share
        lower, upper = _quantile(cells, outside * part, 1.0), _quantile(cells, outside * (1 - part), -1.0)
        if upper - lower < best[1] - best[0]:
            best = (lower, upper, angle)
    return best[0], best[1], math.sin(best[2]) ** 2 if search else share


@kernel
def _quantile(cells: Cells, probability: float, inwards: float) -> float:
    """The value with `probability` below it (`inwards` = 1) or above it (-1)."""
    low, width, logs, below, above, mode = cells
    passed = below if inwards > 0 else above
    wanted = probability * passed[-1]
    index, stop = 0, len(passed) - 1
    while index < stop:
        half = (index + stop) // 2
        if passed[half] <= wanted:
            index = half + 1
        else:
            stop = half
    before = passed[index - 1] if index else 0.0
    cell = index if inwards > 0 else len(passed) - 1 - index
    panel, wanted = cell // _CELLS, wanted - before

    # The log-density at a distance t into the cell is level + t (slope + t bend).
    bend = (logs[cell, 0] + logs[cell, 2] - 2 * logs[cell, 1]) / (2 * _GAUSS**2)
    slope = inwards * (logs[cell, 2] - logs[cell, 0]) / (2 * _GAUSS) - bend
    level = logs[cell, 1] - slope / 2 - bend / 4
    t = wanted / (passed[index] - before)
    for _ in range(8):
        mass = 0.0
        for point, weight in ((0.5 - _GAUSS, 5 / 18), (0.5, 8 / 18), (0.5 + _GAUSS, 5 / 18)):
            mass += weight * math.exp(level + t * point * (slope + t * point * bend))
        change = (t * mass - wanted / width[panel]) / math.exp(level + t * (slope + t * bend))
        t = min(max(t - change, 0.0), 1.0)
        if abs(change) < 1e-7:
            break
    place = cell % _CELLS + (t if inwards > 0 else 1 - t)
    return math.exp(mode + math.sinh(low[panel] + width[panel] * place))
