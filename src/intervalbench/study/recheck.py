"""No key sees everything, such as a data file that a method reads. So some stored rows are run again."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest

import numpy as np

from ..engine.jobs import Job, Piece
from ..engine.simulate import Replicates
from ..method import Intervals
from .workers import Done

PIECES = 16  # stored batches that rows are taken from
LIKELY = 32  # outcomes that are drawn, so that those which weigh most are checked most
_ROUNDS = (1, 3, 12, 32)  # rows; the first round pays for imports and compiling, and so is not timed
_SECONDS = 1.0  # no round starts that would take the total past this
_PROOF_SECONDS = 5.0  # for a method's whole batches

_Row = tuple[Job, Intervals]


def still_agree(stored: list[tuple[Job, Piece]], run: Callable[[list[Job]], Done]) -> bool:
    """Whether one method gives again what is stored, on rows from each piece in turn."""
    turns = zip_longest(*(_rows(job, piece) for job, piece in stored))
    rows = filter(None, chain.from_iterable(turns))
    spent = pace = 0.0
    for size in _ROUNDS:
        if spent + pace * size > _SECONDS or not (taken := list(islice(rows, size))):
            break
        done = run([job for job, _ in taken])
        if not all(agree(new, old) for new, (_, old) in zip(done.intervals, taken, strict=True)):
            return False
        if size > 1:
            spent, pace = spent + done.seconds, done.seconds / size
    return True


def all_agree(stored: Iterable[tuple[Job, Piece]], run: Callable[[list[Job]], Done]) -> bool:
    """Whether whole pieces of a table come out again, while time lasts. One outcome can break a proof."""
    spent = 0.0
    for job, piece in stored:
        done = run([replace(job, rows=piece.inputs or job.rows)])
        if not agree(done.intervals[0], piece.intervals):
            return False
        if (spent := spent + done.seconds) > _PROOF_SECONDS:
            break
    return True


def _rows(job: Job, piece: Piece) -> Iterator[_Row]:
    """One row's job at a time, with its stored answer: a failed row first, and then others for each run."""
    size = len(piece.intervals.lower)
    chosen = np.random.default_rng().choice(size, min(size, sum(_ROUNDS)), replace=False).tolist()
    if isinstance(job.rows, Replicates):
        whole = replace(job, rows=replace(job.rows, count=piece.first + size), first=piece.first)
    else:
        whole = replace(job, rows=piece.inputs or job.rows)
    for row in dict.fromkeys([*islice(piece.intervals.errors, 1), *chosen]):
        yield whole.part(row, row + 1), piece.intervals[row : row + 1]


def agree(one: Intervals, other: Intervals, tolerance: float = 1e-9) -> bool:
    """To rounding, which may differ between processors. A failed row's message may hold anything."""
    if one.errors or other.errors:
        return one.errors.keys() == other.errors.keys()
    pairs = zip((one.lower, one.upper, one.empty), (other.lower, other.upper, other.empty), strict=True)
    return one.lower.shape == other.lower.shape and all(
        np.allclose(new, old, rtol=tolerance, atol=0, equal_nan=True) for new, old in pairs
    )
