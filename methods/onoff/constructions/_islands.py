"""With a known background, the upper limit is a sawtooth in b. Its peaks have a closed description.

For a deficit, q is accepted while `P(Y <= y) + P(Y >= k)` passes the error rate, k being the first high count
that is as extreme as y. As b grows, an island of accepted q is born for each k: at the mean where that sum
rises through the error rate, and at the b that makes k and y tie there.
"""

import math

from intervalbench.methods._numerics.likelihood import poisson_deviance
from intervalbench.methods._numerics.roots import newton

from intervalbench import kernel

from ._poisson import below, cumulative
from ._profile import LEFT_OUT

_ISLANDS = 3  # the peaks fall as b grows, so only the next ones can matter


@kernel
def _excess(theta: float, arguments: tuple[float, float, float]) -> tuple[float, float]:
    """`P(Y <= y) + P(Y >= k)` at the mean theta, less the error rate; and its slope."""
    y, k, error_rate = arguments
    law = cumulative(theta, error_rate * LEFT_OUT)
    low, high = below(law, y + 1), below(law, k)
    return low + (1 - high) - error_rate, high - below(law, k - 1) - (low - below(law, y))


@kernel
def _past_tie(q: float, arguments: tuple[float, float, float]) -> tuple[float, float]:
    """D(q) for the deficit y, at a fixed mean `theta = q + b`, less the D(q) of k; and its slope."""
    y, theta, tie = arguments
    return 2 * (q + y * math.log1p(-q / theta)) - tie, 2 * (1 - y / (theta - q))


@kernel
def highest_later_peak(y: float, b: float, theta: float, first_high: float, error_rate: float) -> float:
    """The largest upper limit at which an island is born for a background of at least b, or 0.

    `theta` is b plus the upper limit at b, and `first_high` is k there.
    """
    highest = 0.0
    for island in range(_ISLANDS):
        k = first_high + island
        if k < y + 2:
            continue
        valley = math.exp((math.lgamma(k) - math.lgamma(y + 1)) / (k - 1 - y))  # where the sum is least
        if _excess(valley, (y, k, error_rate))[0] >= 0:
            continue
        mean = newton(_excess, (y, k, error_rate), min(max(theta, valley), k), valley, k, 1e-6)
        tie = poisson_deviance(k, mean, mean - k)
        if mean > y and poisson_deviance(y, mean, mean - y) > tie:
            q = newton(_past_tie, (y, mean, tie), 0.0, 0.0, mean - y, 1e-6)
            if mean - q >= b:
                highest = max(highest, q)
    return highest
