"""Interpolation at Chebyshev nodes on the unit cube, and the largest value of the interpolant.

A polynomial is a flat array of `NODES` numbers for each axis, with the first axis varying slowest.
"""

import math

import numpy as np
from numpy.polynomial import chebyshev

from ..kernels import inlined, kernel, vectorized
from ..method import Floats

NODES = 12  # a side: enough for an error of 1e-7 across two standard deviations
CHEBYSHEV_NODES = (chebyshev.chebpts1(NODES) + 1) / 2
LEBESGUE = 1 + 2 / math.pi * math.log(NODES)  # interpolation magnifies an error by at most this
MAX_DEPTH = 128  # halvings of one cell; three axes reach rounding in about 80
_PATIENCE = 2**25  # coefficients halved in one search, a fraction of a second, before it settles for less


def _chebyshev_to_bernstein() -> Floats:
    degree = NODES - 1
    matrix = np.zeros((NODES, NODES))
    for row, order in np.ndindex(NODES, NODES):
        terms = (
            (-1) ** (order - k) * math.comb(2 * order, 2 * k) * math.comb(degree - order, row - k)
            for k in range(min(row, order) + 1)
        )
        matrix[row, order] = sum(terms) / math.comb(degree, row)
    return matrix


# Two steps, since the large entries of the second then meet only small coefficients, and lose no digits.
_TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(2 * CHEBYSHEV_NODES - 1, NODES - 1)).astype(np.float64)
_TO_BERNSTEIN = _chebyshev_to_bernstein()

# The state of a search, which kernels update in place.
HIGHEST, TOLERANCE, PLACE = 0, 1, 2


@inlined
def exceeds(values: Floats, start: float, stop: float, record: bool, state: Floats, cells: Floats) -> bool:
    """Whether the interpolant passes `state[HIGHEST]` where its first coordinate is from `start` to `stop`.

    If not, it is nowhere more than `state[TOLERANCE]` above it. With `record`, the state is raised until that
    is so, and takes the place of the new highest value. `cells` is room for `MAX_DEPTH` polynomials.

    Bernstein coefficients bound a polynomial, and those at the corners are its values there. So a cell is
    halved until its coefficients are low enough, or a corner is too high.
    """
    size = len(values)
    axes = round(math.log(size) / math.log(NODES))
    _to_bernstein(values, axes, cells[1], cells[0])
    _divide(cells[1], cells[0], size // NODES, stop)
    _divide(cells[0], cells[1], size // NODES, start / stop if stop > 0 else 0.0)
    if not record and _largest(cells[0]) <= state[HIGHEST] + state[TOLERANCE]:
        return False
    spans = np.empty((MAX_DEPTH, axes, 2))
    for axis in range(axes):
        spans[0, axis, 0], spans[0, axis, 1] = (0.0, 1.0) if axis else (start, stop)
    top, work, raised = 0, 0, False
    while top >= 0:
        cell = cells[top]
        for corner in range(2**axes):
            index = 0
            for axis in range(axes):
                index = index * NODES + (corner >> axis & 1) * (NODES - 1)
            if not record and cell[index] > state[HIGHEST] + state[TOLERANCE]:
                return True
            if record and cell[index] > state[HIGHEST]:
                state[HIGHEST], raised = cell[index], True
                for axis in range(axes):
                    state[PLACE + axis] = spans[top, axis, corner >> axis & 1]
        if _largest(cell) <= state[HIGHEST] + state[TOLERANCE]:
            top -= 1
        elif work > _PATIENCE or top == MAX_DEPTH - 1:  # a ridge of equal heights, too long to follow
            state[TOLERANCE], work = 4 * state[TOLERANCE], 0
        else:
            bent = _most_bent(cell, axes)
            _divide(cell, cells[top + 1], size // NODES ** (bent + 1), 0.5)
            for axis in range(axes):
                spans[top + 1, axis, 0], spans[top + 1, axis, 1] = spans[top, axis, 0], spans[top, axis, 1]
            spans[top, bent, 0] = spans[top + 1, bent, 1] = (spans[top, bent, 0] + spans[top, bent, 1]) / 2
            top, work = top + 1, work + size
    return raised


@inlined
def _to_bernstein(values: Floats, axes: int, coefficients: Floats, spare: Floats) -> None:
    for axis in range(axes):
        _transform(_TO_CHEBYSHEV, coefficients if axis else values, spare)
        _transform(_TO_BERNSTEIN, spare, coefficients)
        # The next axis comes to the front. After the last, all are back in order.
        rest = len(values) // NODES
        for index in range(len(values)):
            spare[index] = coefficients[index]
        for node in range(NODES):
            for other in range(rest):
                coefficients[other * NODES + node] = spare[node * rest + other]


@vectorized
def _transform(matrix: Floats, source: Floats, target: Floats) -> None:
    """Multiply by `matrix` along the first axis."""
    rest = len(source) // NODES
    rows = source.reshape(NODES, rest)
    for row in range(NODES):
        line = target[row * rest :]
        for other in range(rest):
            total = 0.0
            for node in range(NODES):
                total += matrix[row, node] * rows[node, other]
            line[other] = total


@kernel
def _divide(cell: Floats, before: Floats, stride: int, share: float) -> None:
    """De Casteljau's rule along the axis with this stride. `cell` keeps the part after `share`."""
    for offset in range(0, len(cell), NODES * stride):
        here, beyond = cell[offset:], cell[offset + stride :]
        for step in range(NODES):
            kept = before[offset + step * stride :]
            for index in range(stride):
                kept[index] = here[index]
            for index in range((NODES - 1 - step) * stride):
                here[index] += share * (beyond[index] - here[index])


@kernel
def _largest(cell: Floats) -> float:
    largest = cell[0]
    for index in range(len(cell)):
        largest = max(largest, cell[index])
    return float(largest)


@inlined
def _most_bent(cell: Floats, axes: int) -> int:
    """The axis with the largest second difference, along which halving tightens the bound most."""
    chosen, most = 0, 0.0
    for axis in range(axes):
        stride = len(cell) // NODES ** (axis + 1)
        for offset in range(0, len(cell), NODES * stride):
            for index in range(offset, offset + (NODES - 2) * stride):
                bend = abs(cell[index] - 2 * cell[index + stride] + cell[index + 2 * stride])
                if bend > most:
                    chosen, most = axis, bend
    return chosen
