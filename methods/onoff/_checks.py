"""Conformance checks on the counts at which other packages go wrong."""

from contextlib import suppress
from typing import Any

import numpy as np

from intervalbench import Data, Refusal
from intervalbench.testing import Trial

FIVE_SIGMA = 0.9999994266968563
_Row = tuple[float, float, float]  # y, w, m


def counts(observed: Any, *rows: _Row) -> Data:
    """For a known background, that is `w / m`. An estimated one has the error `sqrt(w) / m`."""
    y, w, m = np.array(rows, dtype=np.float64).T
    if "b_error" in observed:
        return Data(y=y, b_estimate=w / m, b_error=np.sqrt(w) / m)
    return Data(y=y, w=w, m=m) if "w" in observed else Data(y=y, b=w / m)


def _ends(trial: Trial, *rows: _Row, **changes: Any) -> list[float]:
    """The upper ends, or the lower limits, up to the first row that the method refuses as past its limit."""
    found = []
    with suppress(Refusal):
        for row in rows:
            lower, upper = trial.ends(counts(trial.problem.observed, row), **changes)
            found.append(float((lower if trial.query.side == "lower" else upper)[0]))
    return found


def zero_counts(trial: Trial) -> None:
    trial.ends(counts(trial.problem.observed, (0, 0, 0.8), (0, 3, 0.8), (3, 0, 0.8), (1, 0, 5), (0, 1, 5)))


def deficits(trial: Trial) -> None:
    for y, w, m in ((4, 30, 0.8), (13, 150, 1), (3, 10_000, 1)):
        ends = _ends(trial, (y, w, m), (round(w / m), w, m))
        if trial.query.target == "q" and len(ends) == 2 and ends[0] > ends[1]:
            raise AssertionError(
                f"At w={w}, m={m} the end is higher in a deficit (y={y}) than without: {ends}."
            )


def large_counts(trial: Trial) -> None:
    _ends(trial, (200, 0, 0.8), (900, 700, 1), (17_509, 125_799, 7.353))
    rows = [(2 * size, size, 2) for size in (50, 400, 20_000, 400_000)]
    ends = _ends(trial, *rows)
    if np.any(np.diff(ends) <= 0):
        raise AssertionError(f"The end stops rising with the counts: {ends} at (y, w, m) = {rows}.")


def extreme_m(trial: Trial) -> None:
    for row in ((5, 0, 0.001), (5, 1, 0.001), (0, 0, 1e-6), (91, 0, 1000), (5, 3, 1e6)):
        _ends(trial, row)
    ends = _ends(trial, (5, 0, 1e5), (5, 0, 1e6))
    if trial.query.target != "b" and len(ends) == 2 and not np.isclose(ends[0], ends[1], rtol=0.25):
        raise AssertionError(f"At y=5, w=0 the end should settle as m grows, but is {ends} at 1e5 and 1e6.")


def five_sigma(trial: Trial) -> None:
    outwards = -1 if trial.query.side == "lower" else 1
    for row in ((0, 0, 0.8), (5, 2, 0.8), (40, 3, 2)) if trial.serves(FIVE_SIGMA) else ():
        for end in _ends(trial, row, level=FIVE_SIGMA):
            if outwards * end < outwards * (usual := _ends(trial, row)[0]):
                raise AssertionError(
                    f"At (y, w, m) = {row} the end is {end} at five sigma but {usual} below it."
                )


CHECKS = (zero_counts, deficits, large_counts, extreme_m, five_sigma)
ORDINARY = ((5, 2, 0.8), (0, 1, 0.8), (12, 1, 5), (5, 2, 0.8), (30, 9, 0.8), (2, 7, 5))
