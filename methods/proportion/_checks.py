"""Conformance checks on the counts at which other packages go wrong."""

from contextlib import suppress
from typing import Any

import numpy as np

from intervalbench import Data, Refusal
from intervalbench.testing import Trial

FIVE_SIGMA = 0.9999994266968563


def _ends(trial: Trial, x: int, n: int, **changes: Any) -> tuple[float, float]:
    """The open end of a one-sided limit stands at its edge."""
    lower, upper = trial.ends(Data(x=[x], n=[n]), **changes)
    side = trial.query.side
    return 0.0 if side == "upper" else float(lower[0]), 1.0 if side == "lower" else float(upper[0])


def edges_are_reached(trial: Trial) -> None:
    """An end that misses its edge, if only by rounding, never covers a chance of 0 or 1."""
    for n in (1, 7, 10, 50):
        lower, upper = _ends(trial, 0, n)[0], _ends(trial, n, n)[1]
        if lower > 0 or upper < 1:
            raise AssertionError(
                f"At n={n} the lower end for x=0 is {lower}, and the upper end for x=n is {upper}."
            )


def ends_are_chances(trial: Trial) -> None:
    for x, n in ((0, 1), (1, 1), (0, 50), (1, 50), (49, 50), (50, 50)):
        lower, upper = _ends(trial, x, n)
        if lower < 0 or upper > 1:
            raise AssertionError(f"At x={x}, n={n} the interval [{lower}, {upper}] leaves [0, 1].")


def large_counts(trial: Trial) -> None:
    """The ends close in on the estimate, as far as the method's own limit."""
    with suppress(Refusal):
        for n in (100, 30_000, 1_000_000, 1_000_000_000):
            for x in (1, n // 5, n - 1):
                lower, upper = _ends(trial, x, n)
                ends = {"upper": [upper], "lower": [lower]}.get(trial.query.side, [lower, upper])
                reach = (2 + trial.query.z) ** 2 * np.sqrt(min(x, n - x)) / n
                if not np.allclose(ends, x / n, rtol=0, atol=reach):
                    raise AssertionError(f"At x={x}, n={n} the interval [{lower}, {upper}] is far from x/n.")


def five_sigma(trial: Trial) -> None:
    with suppress(Refusal):
        for x, n in ((0, 1), (0, 50), (7, 34), (50, 50)) if trial.serves(FIVE_SIGMA) else ():
            usual, wide = _ends(trial, x, n), _ends(trial, x, n, level=FIVE_SIGMA)
            if wide[0] > usual[0] or wide[1] < usual[1]:
                raise AssertionError(
                    f"At x={x}, n={n} the ends are {wide} at five sigma but {usual} below it."
                )


CHECKS = (edges_are_reached, ends_are_chances, large_counts, five_sigma)
