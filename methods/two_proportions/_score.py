"""The most likely chances for a given difference p1 - p2, and the score statistic that rests on them.

The likelihood equation is a cubic, whose closed form loses half its digits near an edge of the square and
for very unequal groups. So it is solved by iteration, for whichever chance is nearest to its edge.
"""

import math

from intervalbench import kernel

_SETTLED = 1 - 1e-9  # Newton's error after so small a relative step is about its square


@kernel
def score_statistic(x1: float, n1: float, x2: float, n2: float, difference: float) -> float:
    """The estimate less `difference`, in standard errors taken there. It falls as `difference` rises.

    It is 0 at the estimate, and otherwise infinite at -1 and 1. It lacks Miettinen and Nurminen's factor
    `N / (N - 1)`, which changes no ordering of outcomes.
    """
    distance = (x1 * n2 - x2 * n1) / (n1 * n2) - difference
    if distance == 0:
        return 0.0
    p1, q1, p2, q2 = restricted_chances(x1, n1, x2, n2, difference)
    return distance / math.sqrt(p1 * q1 / n1 + p2 * q2 / n2)


@kernel
def restricted_chances(
    x1: float, n1: float, x2: float, n2: float, difference: float
) -> tuple[float, float, float, float]:
    """The most likely `(p1, 1 - p1, p2, 1 - p2)` with `p1 - p2 = difference`, which is from -1 to 1."""
    if difference == 0:
        p, q = (x1 + x2) / (n1 + n2), (n1 - x1 + n2 - x2) / (n1 + n2)
        return p, q, p, q
    if difference > 0:
        p2, q1 = _margins(x1, n1 - x1, x2, n2 - x2, difference)
        return p2 + difference, q1, p2, q1 + difference
    p1, q2 = _margins(x2, n2 - x2, x1, n1 - x1, -difference)
    return p1, q2 - difference, p1 - difference, q2


@kernel
def _margins(x1: float, f1: float, x2: float, f2: float, gap: float) -> tuple[float, float]:
    """`p2` and `1 - p1`, where p1 is `gap` above p2. The groups have `x` successes and `f` failures."""
    room = 1 - gap
    if room <= 0:
        return 0.0, 0.0
    if (x1 - f2) * room <= (f1 - x2) * (1 + gap):  # the likelihood falls where the margins are equal
        p2 = _smaller_margin(x1, f1, x2, f2, gap)
        return p2, room - p2
    q1 = _smaller_margin(f2, x2, f1, x1, gap)
    return room - q1, q1


@kernel
def _smaller_margin(x1: float, f1: float, x2: float, f2: float, gap: float) -> float:
    """p2, given that it is at most `1 - p1`.

    The log likelihood's slope times -p2 is convex, so Newton's steps from above fall straight to its root.
    Each is written as one quotient, which keeps the digits of a root far below the start.
    """
    room = 1 - gap
    if x2 == 0 and x1 / gap <= f1 / room + f2:
        return 0.0
    p2 = min(room / 2, (x1 + x2) / (x1 + f1 + x2 + f2))
    while True:
        by_p1, by_q1, by_q2 = 1 / (gap + p2), 1 / (room - p2), 1 / (1 - p2)
        first, second = f1 * by_q1**2, f2 * by_q2**2
        slope = first * room + second - x1 * (gap * by_p1) * by_p1
        closer = (x2 + p2**2 * (first + second) + x1 * (p2 * by_p1) ** 2) / slope
        if not 0 < closer < p2:  # rounding has the last word
            return p2
        if closer > _SETTLED * p2:
            return closer
        p2 = closer
