"""Each measure, once, as a function of intervals, truth and weights."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from ..method import Floats, Intervals, Query
from .table import Indices, Weights

MEASURES = (
    "coverage",
    "miss_low",
    "miss_high",
    "length",
    "median_length",
    "interval_score",
    "excludes_zero",
    "degenerate",
    "failed",
)
SOUND, EMPTY, FAILED = 0, 1, 2


@dataclass(frozen=True)
class Ends:
    """Intervals as the measures see them. One that is empty or failed stands as the point 0."""

    lower: Floats
    upper: Floats
    length: Floats
    state: NDArray[np.int8]
    excludes_zero: NDArray[np.bool_]

    @classmethod
    def of(
        cls, intervals: Intervals, query: Query, coordinate: int = 0, origin: Floats | float = 0
    ) -> "Ends":
        """Ends are measured from `origin`, so that rows with different truths can all have the truth 0."""
        rows = len(intervals.lower)
        state = at_coordinate(intervals.empty, coordinate).astype(np.int8)
        state[list(intervals.errors)] = FAILED
        lower = np.where(state == SOUND, at_coordinate(intervals.lower, coordinate), 0.0)
        upper = np.where(state == SOUND, at_coordinate(intervals.upper, coordinate), 0.0)
        if query.side == "upper":
            lower, length = np.full(rows, -np.inf), np.maximum(upper, 0.0)
        elif query.side == "lower":
            upper, length = np.full(rows, np.inf), np.maximum(lower, 0.0)
        else:
            length = np.subtract(upper, lower, out=np.zeros(rows), where=upper > lower)
        return cls(lower - origin, upper - origin, length, state, (lower > 0) | (upper < 0))

    def __getitem__(self, rows: Indices) -> "Ends":
        return Ends(*(getattr(self, field.name)[rows] for field in fields(self)))

    def covers(self, truth: Floats | float) -> NDArray[np.bool_]:
        inside: NDArray[np.bool_] = (self.lower <= truth) & (truth <= self.upper)
        return inside & np.equal(self.state, SOUND, dtype=bool)

    @cached_property
    def by_length(self) -> tuple[Indices, Floats]:
        """Each row's rank among the distinct lengths, and those lengths."""
        lengths, ranks = np.unique(self.length, return_inverse=True)
        return ranks, lengths


def at_coordinate(values: NDArray[Any], coordinate: int) -> NDArray[Any]:
    return values[:, coordinate] if values.ndim > 1 else values


def measure(
    ends: Ends, truth: Floats, weights: Weights, query: Query, replicates: int | None
) -> tuple[Floats, Floats, Indices]:
    """By scenario: `MEASURES`, their standard errors (0 in an exact sum), and the first failed row or -1."""
    sums = _sums(
        *weights[1:],
        ends.lower,
        ends.upper,
        ends.length,
        ends.state,
        ends.excludes_zero,
        truth,
        1 / query.tail,
    )
    total, covered, low, high, excludes_zero, degenerate, failed, kept, first_failed = sums[:, :9].T
    with np.errstate(all="ignore"):
        # The median's error is the distance between the quantiles one binomial deviation either side of it.
        spread = np.minimum(0.5 / np.sqrt(kept), 0.499) if replicates else np.zeros(len(kept))
        below, median, above = _middle(*weights[1:], ends.state, *ends.by_length, kept, spread).T
        pairs = [
            *(_share(part, total) for part in (covered, low, high)),
            _mean(kept, *sums[:, 9:12].T),
            (median, (above - below) / 2),
            _mean(kept, *sums[:, 12:15].T),
            *(_share(part, total) for part in (excludes_zero, degenerate, failed)),
        ]
    return *_columns(pairs, replicates), first_failed.astype(np.int64)


def paired(
    one: Ends, other: Ends, truth: Floats, weights: Weights, replicates: int | None
) -> tuple[Floats, Floats]:
    """By scenario: `one` less `other` in coverage and in length, and the standard errors of those."""
    one, other, starts = one[weights.rows], other[weights.rows], weights.bounds[:-1]
    truths = np.repeat(truth, np.diff(weights.bounds))
    both = (one.state != FAILED) & (other.state != FAILED)
    pairs = []
    with np.errstate(all="ignore"):
        for weight, gap in (
            (weights.values, one.covers(truths).astype(np.float64) - other.covers(truths)),
            (weights.values * both, np.where(both, one.length - other.length, 0.0)),
        ):
            count, first, second = (
                np.add.reduceat(v, starts) for v in (weight, weight * gap, weight * gap**2)
            )
            pairs.append(_mean(count, 0, first, second))
    return _columns(pairs, replicates)


def _share(part: Floats, total: Floats) -> tuple[Floats, Floats]:
    share = part / total
    return share, np.sqrt(share * (1 - share) / total)


def _mean(count: Floats, shift: Floats | float, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """From the first two sums of powers of `value - shift`."""
    mean = first / count
    variance = np.maximum(second / count - mean**2, 0) / (count - 1)
    return shift + mean, np.where(np.isinf(mean), np.inf, np.sqrt(variance))


def _columns(pairs: list[tuple[Floats, Floats]], replicates: int | None) -> tuple[Floats, Floats]:
    values, errors = np.array(pairs).transpose(1, 2, 0)
    return values, errors if replicates else np.zeros_like(errors)


@kernel
def _sums(
    bounds: Indices,
    rows: Indices,
    weights: Floats,
    lower: Floats,
    upper: Floats,
    length: Floats,
    state: Any,
    excludes_zero: Any,
    truths: Floats,
    penalty: float,
) -> Floats:
    sums = np.empty((len(truths), 15))
    for s, truth in enumerate(truths):
        total = covered = low = high = excluding = degenerate = failed = kept = 0.0
        length1 = length2 = score1 = score2 = 0.0
        first_failed = -1.0
        # Powers are summed about a typical length, or a constant length would get a spurious error.
        shift = length[rows[(bounds[s] + bounds[s + 1]) // 2]]
        shift = shift if shift < math.inf else 0.0
        for k in range(np.uint64(bounds[s]), np.uint64(bounds[s + 1])):
            row, weight = np.uint64(rows[k]), weights[k]
            total += weight
            if state[row] == FAILED:
                failed += weight
                first_failed = float(row) if first_failed < 0 else first_failed
                continue
            kept += weight
            excess = score = length[row] - shift
            sound = weight if state[row] == SOUND else 0.0
            if upper[row] < truth:
                low += sound
                score += penalty * (truth - upper[row])
            elif lower[row] > truth:
                high += sound
                score += penalty * (lower[row] - truth)
            else:
                covered += sound
            excluding += weight if excludes_zero[row] else 0.0
            degenerate += weight if length[row] == 0 else 0.0
            length1 += weight * excess
            length2 += weight * excess * excess
            score1 += weight * score
            score2 += weight * score * score
        shares = (total, covered, low, high, excluding, degenerate, failed, kept, first_failed)
        for column, value in enumerate(shares + (shift, length1, length2, shift, score1, score2)):  # noqa: RUF005
            sums[s, column] = value
    return sums


@kernel
def _middle(
    bounds: Indices,
    rows: Indices,
    weights: Floats,
    state: Any,
    ranks: Indices,
    lengths: Floats,
    kept: Floats,
    spread: Floats,
) -> Floats:
    """The weighted quantiles of length at a half and `spread` either side, without sorting each scenario."""
    quantiles = np.full((len(kept), 3), np.nan)
    by_rank = np.zeros(len(lengths))
    for s in range(len(kept)):
        least, most = len(lengths), -1
        for k in range(np.uint64(bounds[s]), np.uint64(bounds[s + 1])):
            row = np.uint64(rows[k])
            if state[row] != FAILED:
                by_rank[np.uint64(ranks[row])] += weights[k]
                least, most = min(least, ranks[row]), max(most, ranks[row])
        rank, reached = least - 1, 0.0
        for column in range(3 if kept[s] > 0 else 0):
            wanted = kept[s] * (0.5 + (column - 1) * spread[s])
            while reached < wanted and rank < most:
                rank += 1
                reached += by_rank[np.uint64(rank)]
            following = rank
            if reached == wanted:  # as the median of an even number of values: halfway to the next
                following += 1
                while following < most and by_rank[following] == 0:
                    following += 1
            quantiles[s, column] = (lengths[rank] + lengths[min(following, most)]) / 2
        for k in range(np.uint64(bounds[s]), np.uint64(bounds[s + 1])):
            by_rank[np.uint64(ranks[np.uint64(rows[k])])] = 0.0
    return quantiles
