"""A marginal posterior as a table of cells, on each of which its log-density is a polynomial in `log t`."""

import math

import numpy as np
from intervalbench.methods._numerics.gamma import Tails
from intervalbench.methods._numerics.mixture import BEYOND, UP_TO, WEIGHT, Mixture, accumulate

from intervalbench import Floats, kernel

from ._marginal import Centred, centre, cliff, log_marginal
from ._posterior import CELLS, Marginal, Posterior, unavailable

# After the three columns of a mixture: the cell's ends, its polynomial's domain, degree and coefficients.
_LEFT, _RIGHT, _MIDDLE, _HALF, _DEGREE, _SERIES = range(3, 9)
_POINTS = np.polynomial.chebyshev.chebpts2(17)
_GAPS = np.diff(_POINTS) / 2
_TO_SERIES = np.linalg.inv(np.polynomial.chebyshev.chebvander(_POINTS, len(_POINTS) - 1))
_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)
TABLE_SHAPE = (2048, _SERIES + len(_POINTS))


@kernel
def _log_density(table: Floats, row: int, x: float) -> float:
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


@kernel
def _fit(law: Centred, edge: float, width: float, values: Floats, series: Floats) -> float:
    """Interpolate from `edge` over the signed `width`. Returns the steepest slope, times that width."""
    variation = 0.0
    for point in range(1, len(_POINTS)):  # the value at the edge is known
        values[point] = log_marginal(law, edge + width * (1 + _POINTS[point]) / 2)
        variation = max(variation, abs(values[point] - values[point - 1]) / _GAPS[point - 1])
    for k in range(len(_POINTS)):
        total = 0.0
        for point in range(len(_POINTS)):
            total += _TO_SERIES[k, point] * values[point]
        series[k] = total
    return variation


@kernel
def as_cells(posterior: Posterior, reach: float, table: Floats) -> Marginal:
    """March out from the mode, in pieces as wide as the polynomials allow."""
    law, unit, deviation = centre(posterior)
    detail = 1 / math.sqrt(1 + law.y + law.r + (law.j if law.of_sum else 0.0))
    depth = reach * reach / 2 - math.log(min(law.r, law.j, 1.0))
    values, series = np.empty(len(_POINTS)), np.empty(len(_POINTS))
    first, last = len(table) // 2, len(table) // 2 - 1
    peak = at_mode = log_marginal(law, 0.0)
    brink, fall = cliff(law)
    total = offset = square = 0.0
    for direction in (-1.0, 1.0):
        edge, width, values[0] = 0.0, direction * min((reach + 1) * deviation, 2.0), at_mode
        growth = 1.5
        while not values[0] < peak - depth:
            # Trial and error would take a dozen fits to find a cliff and to go down it.
            if edge < brink - fall and edge + width > brink + 3 * fall:
                width = brink - edge
            variation = _fit(law, edge, width, values, series)
            change = abs(values[-1] - values[0])
            error = max(abs(series[-1]) + abs(series[-2]), 1e-18) / 1e-8
            factor = min(0.85 * error ** (-1 / 10), 2.5 * depth / change, 4.0)
            if (error > 1 or change > 3 * depth) and abs(width) > detail / 8:
                width, growth = width * max(factor, 0.25), 0.5  # a cliff is ahead, so go on slowly
                continue
            # Far down a tail, fewer digits matter.
            cells = 1 + np.ceil(variation / (5 if values.max() > peak - depth + 16 else 15))
            degree = len(series) - 1
            while degree > 1 and abs(series[degree]) < 1e-11:
                degree -= 1
            if not cells + 1 < min(first, len(table) - last):
                return unavailable(table)
            for cell in range(int(cells)):
                first, last = (first - 1, last) if direction < 0 else (first, last + 1)
                row = first if direction < 0 else last
                near, far = edge + width * (cell / cells), edge + width * ((cell + 1) / cells)
                table[row, _LEFT], table[row, _RIGHT] = min(near, far), max(near, far)
                table[row, _MIDDLE], table[row, _HALF], table[row, _DEGREE] = (
                    edge + width / 2,
                    width / 2,
                    degree,
                )
                for k in range(len(series)):
                    table[row, _SERIES + k] = series[k]
                table[row, _SERIES] -= at_mode
                table[row, WEIGHT] = mass = _mass(table, row, min(near, far), max(near, far))
                distance = math.expm1((near + far) / 2)
                total, offset, square = total + mass, offset + mass * distance, square + mass * distance**2
                peak = max(peak, at_mode + _log_density(table, row, far))
            edge, values[0] = edge + width, values[-1]
            width, growth = width * max(factor, 1.0) * growth, min(1.5 * growth, 1.5)
            if direction > 0 and -fall < edge - brink < 12 * fall:
                width = 3.4 * fall + 0.14 * (edge - brink)
    accumulate(table, first, last, total)
    falling, bumpy, before = False, False, -math.inf
    for row in range(first, last + 1):
        table[row, _SERIES] -= math.log(total)
        height = _log_density(table, row, table[row, _LEFT]) - table[row, _LEFT]
        bumpy |= falling and height > before + 1e-7
        falling, before = falling or height < before - 1e-7, height
    mean, variance = 1 + offset / total, square / total - (offset / total) ** 2
    low, high = max(table[first, _LEFT], -650.0), table[last, _RIGHT]
    at_zero = (law.y + law.r + law.j if law.of_sum else law.r) <= 1 and low < -5
    cells_in_table = Mixture(table, first, last, CELLS, reach)
    return Marginal(cells_in_table, unit, low, high, mean, variance, detail, bumpy, at_zero)


@kernel
def cell_tails(cells: Mixture, x: float) -> Tails:
    """The tails at `t = exp(x)`."""
    table, row, last, _, _ = cells
    while row < last:
        middle = (row + last) // 2
        row, last = (middle + 1, last) if x > table[middle, _RIGHT] else (row, middle)
    left, right = table[row, _LEFT], table[row, _RIGHT]
    x = min(max(x, left), right)
    if table[row, UP_TO] < table[row, BEYOND]:
        below = (table[row - 1, UP_TO] if row > cells.first else 0.0) + _mass(table, row, left, x)
        above = 1 - below
    else:
        above = table[row, BEYOND] + _mass(table, row, x, right)
        below = 1 - above
    step = 1e-4 * (right - left)
    rise = _log_density(table, row, x + step) - _log_density(table, row, x - step)
    density = math.exp(_log_density(table, row, x))
    return below, above, density, density * rise / (2 * step)
