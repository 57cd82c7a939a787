"""Conformance checks on the counts at which other packages go wrong."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, product
from typing import Any

import numpy as np

from intervalbench import Data, Floats, Refusal
from intervalbench.testing import Trial

FIVE_SIGMA = 0.9999994266968563
_OPPOSITE = {"two-sided": "two-sided", "upper": "lower", "lower": "upper"}
_SYMMETRY = 1e-6  # of the interval's length: room for a solver's tolerance
_Row = tuple[float, float, float, float]  # x1, n1, x2, n2


def counts(*rows: _Row) -> Data:
    x1, n1, x2, n2 = np.array(rows, dtype=np.float64).T
    return Data(x1=x1, n1=n1, x2=x2, n2=n2)


def _ends(trial: Trial, row: _Row, **changes: Any) -> Floats:
    """Cut to what the target can be, with the open end of a limit at the edge of that."""
    lower, upper = trial.ends(counts(row), **changes)
    side = changes.get("side", trial.query.side)
    ends = np.array([-np.inf if side == "upper" else lower[0], np.inf if side == "lower" else upper[0]])
    return ends.clip(*trial.problem.extent(trial.query.target))


def _served(trial: Trial, *rows: _Row) -> Iterator[tuple[_Row, Floats]]:
    """The rows that are within the method's limits, with their ends."""
    for row in rows:
        with suppress(Refusal):
            yield row, _ends(trial, row)


def every_outcome(trial: Trial) -> None:
    trial.ends(counts(*product(range(11), [10], range(11), [10])))


def edges_are_reached(trial: Trial) -> None:
    """With no success in one group and no failure in the other, the truth may be at its very edge."""
    least, most = trial.problem.extent(trial.query.target)
    for row, (lower, upper) in _served(trial, (0, 10, 10, 10), (10, 10, 0, 10), (0, 7, 3, 3), (7, 7, 0, 3)):
        end, edge = (upper, most) if row[0] else (lower, least)
        if end != edge and np.isclose(end, edge, rtol=0, atol=1e-9):
            raise AssertionError(
                f"At (x1, n1, x2, n2) = {row} an end is {end}, a rounding error from {edge}."
            )


def swapping_groups(trial: Trial) -> None:
    """A difference changes sign, and a ratio is inverted."""
    side = _OPPOSITE[trial.query.side]
    if trial.method.randomized or side not in trial.method.sides:
        return
    for row, ends in _served(trial, *ORDINARY, (0, 2, 9, 30), (1, 1, 3, 40), (2, 3, 400_000, 10**6)):
        swapped = _ends(trial, (*row[2:], *row[:2]), side=side)
        one, other = ends, swapped
        if trial.query.target == "ratio":  # (r - 1) / (r + 1) changes sign as a difference does
            one, other = 1 - 2 / (1 + ends), 1 - 2 / (1 + swapped)
        if np.abs(one + other[::-1]).max() > _SYMMETRY * (one[1] - one[0]) + 1e-12:
            raise AssertionError(
                f"(x1, n1, x2, n2) = {row} gets {ends}, but {swapped} when the groups are swapped."
            )


def large_counts(trial: Trial) -> None:
    """At the same proportions, more trials must bring the ends nearer to the estimate."""
    estimate = 2 if trial.query.target == "ratio" else 0.3
    open_end = {"upper": [0], "lower": [1]}.get(trial.query.side, [])
    served = dict(_served(trial, *((6 * k, 10 * k, 3 * k, 10 * k) for k in (1, 10**3, 10**6, 10**8))))
    reaches = [float(np.delete(np.abs(ends - estimate), open_end).max()) for ends in served.values()]
    if any(later >= earlier for earlier, later in pairwise(reaches)):
        raise AssertionError(f"The ends lie {reaches} from the estimate at (x1, n1, x2, n2) = {[*served]}.")


def five_sigma(trial: Trial) -> None:
    if trial.serves(FIVE_SIGMA):
        for row, usual in _served(trial, (0, 10, 0, 10), (9, 10, 3, 10), (10, 10, 0, 10)):
            with suppress(Refusal):
                wide = _ends(trial, row, level=FIVE_SIGMA)
                if wide[0] > usual[0] or wide[1] < usual[1]:
                    raise AssertionError(
                        f"(x1, n1, x2, n2) = {row} gets {wide} at five sigma but {usual} below it."
                    )


CHECKS = (every_outcome, edges_are_reached, swapping_groups, large_counts, five_sigma)
ORDINARY = ((9, 10, 3, 10), (0, 9, 4, 6), (6, 7, 2, 7), (9, 10, 3, 10), (1, 12, 8, 15), (5, 10, 5, 10))
