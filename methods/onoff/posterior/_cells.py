"""A marginal posterior as a table of cells, on each of which its log-density is a polynomial in `x = log t`.

From the mode outwards, each *piece* is as wide as one Chebyshev series can follow. It is then cut into cells,
narrow enough for Gauss's rule to give their mass.
"""

import math

import numpy as np
from intervalbench.methods._numerics.chebyshev import ChebyshevRule
from intervalbench.methods._numerics.gamma import Tails
from intervalbench.methods._numerics.mixture import BEYOND, UP_TO, WEIGHT, accumulate

from intervalbench import Floats, kernel

from ._density import Centred, centre, cliff, log_marginal
from ._posterior import Marginal, Posterior, Route, unavailable

# After the three columns of a mixture: the cell's ends, and its piece's domain, degree and coefficients.
_LEFT, _RIGHT, _MIDDLE, _HALF, _DEGREE, _SERIES = range(3, 9)
_RULE = ChebyshevRule(17)
_POINTS, _GAPS, _TO_SERIES = _RULE.nodes, np.diff(_RULE.nodes), _RULE.to_series.T.copy()
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)
CELLS_SHAPE = (2048, _SERIES + len(_POINTS))

_TOLERANCE = 1e-8  # on the last two terms of a piece's series
_NEGLIGIBLE_TERM = 1e-11
_CELL_RISE = 5  # of the log-density over a cell, at which Gauss's eight points still give ten digits
_FAR_CELL_RISE, _FAR = 15, 16  # and in the last `_FAR` of the depth, where fewer digits matter
_GROWTH = 1.5  # of one piece over the last, beyond what its error suggests
_LEAST_X = -650.0  # near the log of the least float


@kernel
def as_cells(posterior: Posterior, reach: float, table: Floats) -> Marginal:
    """Fill the table from its middle row: upwards with the cells left of the mode, then downwards."""
    law, unit, deviation = centre(posterior)
    detail = 1 / math.sqrt(1 + law.y + law.q_shape + (law.b_shape if law.of_sum else 0.0))
    depth = reach * reach / 2 - math.log(min(law.q_shape, law.b_shape, 1.0))  # below the peak, to stop at
    values, series = np.empty(len(_POINTS)), np.empty(len(_POINTS))
    first, last = len(table) // 2, len(table) // 2 - 1
    peak = at_mode = log_marginal(law, 0.0)
    brink, fall = cliff(law)
    for direction in (-1.0, 1.0):
        edge, width, growth = 0.0, direction * min((reach + 1) * deviation, 2.0), _GROWTH
        values[0] = at_mode
        while not values[0] < peak - depth:
            # Trial and error would take a dozen fits to find a cliff and to go down it.
            if edge < brink - fall and edge + width > brink + 3 * fall:
                width = brink - edge
            variation = _fit(law, edge, width, values, series)
            change = abs(values[-1] - values[0])
            error = max(abs(series[-1]) + abs(series[-2]), 1e-18) / _TOLERANCE
            factor = min(0.85 * error ** (-1 / 10), 2.5 * depth / change, 4.0)  # as an ODE solver's step
            if (error > 1 or change > 3 * depth) and abs(width) > detail / 8:
                width, growth = width * max(factor, 0.25), 0.5  # a cliff is ahead, so go on slowly
                continue

            is_far = not values.max() > peak - depth + _FAR
            cells = 1 + np.ceil(variation / (_FAR_CELL_RISE if is_far else _CELL_RISE))
            if not cells + 1 < min(first, len(table) - last):
                return unavailable(table)
            series[0] -= at_mode
            for cell in range(int(cells)):
                first, last = (first - 1, last) if direction < 0 else (first, last + 1)
                row = first if direction < 0 else last
                near, far = edge + width * (cell / cells), edge + width * ((cell + 1) / cells)
                _store(table, row, min(near, far), max(near, far), edge, width, series)
                peak = max(peak, at_mode + _log_density(table, row, far))

            edge, values[0] = edge + width, values[-1]
            width, growth = width * max(factor, 1.0) * growth, min(_GROWTH * growth, _GROWTH)
            if direction > 0 and -fall < edge - brink < 12 * fall:
                width = 3.4 * fall + 0.14 * (edge - brink)  # by trial, the widest that fits on the cliff
    _normalize(table, first, last)
    mean, variance = _moments(table, first, last)
    low = max(table[first, _LEFT], _LEAST_X)
    power_at_zero = law.y + law.q_shape + law.b_shape if law.of_sum else law.q_shape
    return Marginal(
        Route.CELLS,
        table,
        first,
        last,
        first_shape=np.nan,
        reach=reach,
        unit=unit,
        low=low,
        high=table[last, _RIGHT],
        mean=mean,
        variance=variance,
        detail=detail,
        multimodal=_rises_again(table, first, last),
        at_zero=power_at_zero <= 1 and low < -5,
    )


@kernel
def cell_tails(law: Marginal, x: float) -> Tails:
    """The tails at `t = exp(x)`."""
    table, row, last = law.table, law.first, law.last
    while row < last:
        middle = (row + last) // 2
        row, last = (middle + 1, last) if x > table[middle, _RIGHT] else (row, middle)
    left, right = table[row, _LEFT], table[row, _RIGHT]
    x = min(max(x, left), right)
    if table[row, UP_TO] < table[row, BEYOND]:
        below = (table[row - 1, UP_TO] if row > law.first else 0.0) + _mass(table, row, left, x)
        above = 1 - below
    else:
        above = table[row, BEYOND] + _mass(table, row, x, right)
        below = 1 - above
    step = 1e-4 * (right - left)
    rise = _log_density(table, row, x + step) - _log_density(table, row, x - step)
    density = math.exp(_log_density(table, row, x))
    return below, above, density, density * rise / (2 * step)


@kernel
def _fit(law: Centred, edge: float, width: float, values: Floats, series: Floats) -> float:
    """Interpolate from `edge` over the signed `width`. Returns the steepest slope, times that width."""
    variation = 0.0
    for point in range(1, len(_POINTS)):  # the value at the edge is known
        values[point] = log_marginal(law, edge + width * _POINTS[point])
        variation = max(variation, abs(values[point] - values[point - 1]) / _GAPS[point - 1])
    for k in range(len(_POINTS)):
        total = 0.0
        for point in range(len(_POINTS)):
            total += _TO_SERIES[k, point] * values[point]
        series[k] = total
    return variation


@kernel
def _store(
    table: Floats, row: int, left: float, right: float, edge: float, width: float, series: Floats
) -> None:
    """Write the cell from `left` to `right`, of the piece that starts at `edge`."""
    degree = len(series) - 1
    while degree > 1 and abs(series[degree]) < _NEGLIGIBLE_TERM:
        degree -= 1
    table[row, _LEFT], table[row, _RIGHT] = left, right
    table[row, _MIDDLE], table[row, _HALF], table[row, _DEGREE] = edge + width / 2, width / 2, degree
    for k in range(len(series)):
        table[row, _SERIES + k] = series[k]
    table[row, WEIGHT] = _mass(table, row, left, right)


@kernel
def _normalize(table: Floats, first: int, last: int) -> None:
    total = 0.0
    for row in range(first, last + 1):
        total += table[row, WEIGHT]
    accumulate(table, first, last, total)
    for row in range(first, last + 1):
        table[row, _SERIES] -= math.log(total)


@kernel
def _moments(table: Floats, first: int, last: int) -> tuple[float, float]:
    """Roughly, the mean and variance of t. The mode is at 1."""
    offset = square = 0.0
    for row in range(first, last + 1):
        distance = math.expm1((table[row, _LEFT] + table[row, _RIGHT]) / 2)
        offset += table[row, WEIGHT] * distance
        square += table[row, WEIGHT] * distance**2
    return 1 + offset, square - offset**2


@kernel
def _rises_again(table: Floats, first: int, last: int) -> bool:
    """Whether the density of t rises after it has fallen, by more than the series' error."""
    falling, before = False, -math.inf
    for row in range(first, last + 1):
        height = _log_density(table, row, table[row, _LEFT]) - table[row, _LEFT]
        if falling and height > before + 10 * _TOLERANCE:
            return True
        falling, before = falling or height < before - 10 * _TOLERANCE, height
    return False


@kernel
def _log_density(table: Floats, row: int, x: float) -> float:
    """The cell's series, by Clenshaw's recurrence."""
    u = (x - table[row, _MIDDLE]) / table[row, _HALF]
    current = previous = 0.0
    for k in range(int(table[row, _DEGREE]), 0, -1):
        current, previous = 2 * u * current + (table[row, _SERIES + k] - previous), current
    return float(table[row, _SERIES] + u * current - previous)


@kernel
def _mass(table: Floats, row: int, left: float, right: float) -> float:
    half, total = (right - left) / 2, 0.0
    for node in range(len(_NODES)):
        total += _NODE_WEIGHTS[node] * math.exp(_log_density(table, row, left + half * (1 + _NODES[node])))
    return total * half
