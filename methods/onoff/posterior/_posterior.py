"""The posterior under gamma-type priors, and the form in which every route gives a marginal of it."""

import math
from enum import IntEnum
from typing import NamedTuple

from intervalbench.methods._numerics.likelihood import positive_root

from intervalbench import Floats, kernel


class Posterior(NamedTuple):
    """The density `(q + b)^y q^(q_shape - 1) b^(b_shape - 1) exp(-q_rate q - b_rate b)`.

    The target is q, or `q + b` when `of_sum`. For the target b, the two parameters change places.
    """

    y: float
    q_shape: float
    b_shape: float
    q_rate: float
    b_rate: float
    gap: float  # b_rate - q_rate, without the rounding
    of_sum: bool


class Route(IntEnum):
    """How a marginal's tails are computed. Each route has a file, which lays out its table."""

    NONE = 0  # the route that was tried does not serve this posterior
    SUM = 1  # a short mixture of gammas: _summed.py
    INVERSION = 2  # a difference of two gammas, from its Laplace transform: _inverted.py
    CELLS = 3  # any posterior, by quadrature: _cells.py


class Marginal(NamedTuple):
    """The posterior of `t`, the target divided by `unit`."""

    route: Route
    table: Floats
    first: int  # the first and last rows in use, for a sum or for cells
    last: int
    first_shape: float  # for a sum, as in `Mixture`
    reach: float
    unit: float
    low: float  # the range of log t
    high: float
    mean: float  # of t, to guess quantiles from; the inversion has its own guess
    variance: float
    detail: float  # the scale of the finest feature, in log t
    multimodal: bool  # it may have more than one mode
    at_zero: bool  # its shortest interval may start at 0


@kernel
def unavailable(table: Floats) -> Marginal:
    return Marginal(Route.NONE, table, 0, 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, False, False)


@kernel
def joint_mode(posterior: Posterior) -> tuple[float, float, float]:
    """The q and b at which the density of `(log q, log b)` peaks, and the deviation of the target's log."""
    y, q_shape, b_shape, q_rate, b_rate, gap, of_sum = posterior
    # There each parameter is its shape over (its rate - y / theta). `spare` is the lesser of those divisors.
    slow_shape, slow_rate = (q_shape, q_rate) if gap >= 0 else (b_shape, b_rate)
    spare = positive_root(
        y + q_shape + b_shape,
        slow_rate * (q_shape + b_shape) - (y + slow_shape) * abs(gap),
        slow_rate * slow_shape * abs(gap),
    )
    q, b = q_shape / (spare + max(-gap, 0.0)), b_shape / (spare + max(gap, 0.0))
    # Laplace's approximation: the variance is a cofactor of the Hessian over its determinant.
    q_square, b_square = (q / (q + b)) ** 2, (b / (q + b)) ** 2
    cofactor = b_shape * q_square + q_shape * b_square if of_sum else b_shape + y * b_square
    determinant = q_shape * b_shape + y * (q_shape * b_square + b_shape * q_square)
    return q, b, math.sqrt(cofactor / determinant)
