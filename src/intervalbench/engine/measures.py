"""Each measure, once: first as weighted sums, which add up over blocks, and then as figures."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..kernels import kernel
from ..method import Floats, Query
from .evaluate import FAILED, SOUND, Ends
from .outcomes import Indices, Weights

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
    "infinite",
)
Figures = dict[str, tuple[Floats, Floats]]  # each value, and its standard error in a simulation


class Sums(NamedTuple):
    """Weights, or weighted sums, in one scenario. `kept` is all that did not fail."""

    total: Any
    kept: Any
    coverage: Any
    miss_low: Any
    miss_high: Any
    excludes_zero: Any
    degenerate: Any
    failed: Any
    infinite: Any
    length: Any
    length_scatter: Any  # of squares about the mean
    score: Any
    score_scatter: Any


def sums_of(ends: Ends, truth: Floats, scaled_truth: Floats, weights: Weights, query: Query) -> Sums:
    """An array of each sum, by scenario."""
    # A lower limit is better the higher it is, so it counts against the score with the opposite sign.
    sign = -1.0 if query.side == "lower" else 1.0
    listed = weights.bounds, weights.rows, weights.values
    columns = ends.lower, ends.upper, ends.scaled_lower, ends.scaled_upper, ends.length
    flags = ends.state, ends.excludes_zero, ends.degenerate
    return Sums(*_sums(*listed, *columns, *flags, truth, scaled_truth, sign, 1 / query.tail).T)


def medians_of(ends: Ends, weights: Weights, kept: Floats) -> tuple[Floats, Floats]:
    """By scenario. The error is the distance between the quantiles one binomial deviation either side."""
    with np.errstate(all="ignore"):
        spread = np.minimum(0.5 / np.sqrt(kept), 0.499)
        below, median, above = _quantiles(
            weights.bounds, weights.rows, weights.values, ends.state, *ends.by_length, kept, spread
        ).T
        return median, (above - below) / 2


class RunningMedian:
    """The exact median of lengths that come in strips. Those that can no longer be it are merged."""

    def __init__(self) -> None:
        self._lengths, self._weights = np.empty(0), np.empty(0)
        self._low, self._high = -np.inf, np.inf
        self._unseen = 1 + 1e-9  # of the probability, with room for rounding

    def add(self, ends: Ends, weights: Floats) -> float:
        """The median so far, or NaN while most of the probability is unseen."""
        self._unseen -= weights.sum()
        kept = ends.state != FAILED
        lengths = np.append(self._lengths, ends.length[kept])
        weights = np.append(self._weights, weights[kept])
        self._lengths, self._weights = self._merged(lengths, weights)
        if self._weights.sum() <= self._unseen:
            return math.nan
        order = np.argsort(self._lengths)
        reached = np.cumsum(self._weights[order])
        wanted = (reached[-1] + np.array([-self._unseen, 0, self._unseen])) / 2
        self._low, median, self._high = self._lengths[order[np.searchsorted(reached, wanted)]]
        return float(median)

    def _merged(self, lengths: Floats, weights: Floats) -> tuple[Floats, Floats]:
        below, above = lengths < self._low, lengths > self._high
        between = ~(below | above)
        return (
            np.append(lengths[between], [self._low, self._high]),
            np.append(weights[between], [weights[below].sum(), weights[above].sum()]),
        )


def figures_of(sums: Sums) -> Figures:
    """All of `MEASURES` but the median."""
    with np.errstate(all="ignore"):
        shares = {name: getattr(sums, name) / sums.total for name in MEASURES if name in _SHARES}
        figures = {name: (share, np.sqrt(share * (1 - share) / sums.total)) for name, share in shares.items()}
    return figures | {
        "length": _mean(sums.kept, sums.length, sums.length_scatter),
        "interval_score": _mean(sums.kept, sums.score, sums.score_scatter),
    }


_SHARES = set(Sums._fields) - {"length"}


def paired_sums(one: Ends, other: Ends, truth: Floats, weights: Weights) -> dict[str, Floats]:
    """By scenario, for `one` less `other`. Lengths are over the rows on which neither failed."""
    one, other, starts = one[weights.rows], other[weights.rows], weights.bounds[:-1]
    truths = np.repeat(truth, np.diff(weights.bounds))
    both = (one.state != FAILED) & (other.state != FAILED)
    sums = {}
    with np.errstate(all="ignore"):
        for name, weight, gap in (
            ("coverage", weights.values, one.covers(truths).astype(np.float64) - other.covers(truths)),
            ("length", weights.values * both, np.where(both, one.length - other.length, 0.0)),
        ):
            sums[f"{name}_weight"] = np.add.reduceat(weight, starts)
            sums[name] = np.add.reduceat(weight * gap, starts)
            sums[f"{name}_squares"] = np.add.reduceat(weight * gap**2, starts)
    return sums


def paired_figures(sums: Mapping[str, Floats]) -> Figures:
    figures = {}
    for name in ("coverage", "length"):
        weight, total = sums[f"{name}_weight"], sums[name]
        with np.errstate(all="ignore"):
            figures[name] = _mean(weight, total, sums[f"{name}_squares"] - total**2 / weight)
    return figures


def _mean(weight: Floats, total: Floats, scatter: Floats) -> tuple[Floats, Floats]:
    with np.errstate(all="ignore"):
        error = np.sqrt(np.maximum(scatter, 0) / weight / (weight - 1))
        return total / weight, np.where(np.isinf(total), np.inf, error)


def binomial_bounds(shares: Any, replicates: int, tail: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's bounds on simulated shares. Each is wrong with probability `tail` at most."""
    from scipy.special import betainccinv, betaincinv

    hits = np.round(np.asarray(shares) * replicates)
    low = np.where(hits > 0, betaincinv(hits, replicates - hits + 1, tail), 0.0)
    high = np.where(hits < replicates, betainccinv(hits + 1, replicates - hits, tail), 1.0)
    return low, high


_WIDTH = len(Sums._fields)


@kernel
def _sums(
    bounds: Indices,
    rows: Indices,
    weights: Floats,
    lower: Floats,
    upper: Floats,
    scaled_lower: Floats,
    scaled_upper: Floats,
    length: Floats,
    state: Any,
    excludes_zero: Any,
    is_degenerate: Any,
    truths: Floats,
    scaled_truths: Floats,
    sign: float,
    penalty: float,
) -> Floats:
    sums = np.empty((len(truths), _WIDTH))
    for s, truth in enumerate(truths):
        total = kept = covered = low = high = excluding = degenerate = failed = infinite = 0.0
        lengths = length_squares = scores = score_squares = 0.0
        # Squares are summed about a typical length, or a constant length would get a spurious error.
        typical = length[rows[(bounds[s] + bounds[s + 1]) // 2]]
        typical = typical if abs(typical) < math.inf else 0.0
        for k in range(np.uint64(bounds[s]), np.uint64(bounds[s + 1])):
            row, weight = np.uint64(rows[k]), weights[k]
            total += weight
            if state[row] == FAILED:
                failed += weight
                continue
            kept += weight
            excess = length[row] - typical
            score = sign * excess
            sound = weight if state[row] == SOUND else 0.0
            if upper[row] < truth:
                low += sound
                score += penalty * (scaled_truths[s] - scaled_upper[row])
            elif lower[row] > truth:
                high += sound
                score += penalty * (scaled_lower[row] - scaled_truths[s])
            else:
                covered += sound
            excluding += weight if excludes_zero[row] else 0.0
            degenerate += weight if is_degenerate[row] else 0.0
            infinite += weight if abs(length[row]) == math.inf else 0.0
            lengths += weight * excess
            length_squares += weight * excess * excess
            scores += weight * score
            score_squares += weight * score * score
        own = Sums(
            total=total,
            kept=kept,
            coverage=covered,
            miss_low=low,
            miss_high=high,
            excludes_zero=excluding,
            degenerate=degenerate,
            failed=failed,
            infinite=infinite,
            length=typical * kept + lengths,
            length_scatter=length_squares - lengths * lengths / kept,
            score=sign * typical * kept + scores,
            score_scatter=score_squares - scores * scores / kept,
        )
        for column in range(_WIDTH):
            sums[s, column] = own[column]
    return sums


@kernel
def _quantiles(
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
