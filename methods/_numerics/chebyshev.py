"""Interpolation and integration at Chebyshev points, for the quadratures of the posteriors."""

import numpy as np
from numpy.polynomial import chebyshev

from intervalbench import Floats, kernel


class ChebyshevRule:
    """`size` points on [0, 1]. They include both ends, so that no step can hide beside one.

    A row of values at the `nodes`, times `to_series`, is the Chebyshev series through them. Times
    `to_mean_and_last_terms`, it is the series' mean and its last three terms, which measure its error.
    """

    def __init__(self, size: int) -> None:
        points = chebyshev.chebpts2(size)
        self.nodes = (1 + points) / 2
        self.to_series = np.linalg.inv(chebyshev.chebvander(points, size - 1)).T.copy()  # in C order
        means = [0 if degree % 2 else 1 / (1 - degree**2) for degree in range(size)]
        self.to_mean_and_last_terms = np.column_stack([self.to_series @ means, self.to_series[:, -3:]])

    def to_values_at(self, places: Floats) -> Floats:
        """The matrix that takes values at the nodes to the interpolant's values at `places` in [0, 1]."""
        return np.asarray(chebyshev.chebval(2 * places - 1, self.to_series.T))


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
