"""The largest chance of missing the truth, in one pass over the intervals' ends. See docs/proofs.md."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kernels import kernel
from ..method import Floats
from ..progress import track
from .blocks import Block, corner_weights
from .box import Box
from .polynomials import CHEBYSHEV_NODES, HIGHEST, MAX_DEPTH, PLACE, TOLERANCE, exceeds

# Shares of the gap: for interpolation, for pieces dismissed, and for each far tail of each count.
_ERROR, _TOLERANCE, _LEFT_OUT = 1 / 8, 1 / 64, 1 / 1000
_INSET = 1e-12  # how far inside a piece a point is taken, relative to the truth
_TERMS_A_CALL = 2**22  # nodes times pieces: under a second, so that Ctrl-C works

Indices = NDArray[np.int64]


class Table(NamedTuple):
    """Each outcome's closed interval, in the shape of its box. NaN ends hold nothing."""

    lower: Floats
    upper: Floats

    def covers(self, truth: float) -> NDArray[np.bool_]:
        return (self.lower <= truth) & (truth <= self.upper)


class Proof(NamedTuple):
    miss: float  # the chance of missing the truth at `scenario`
    bound: float  # nowhere in the box is it larger
    scenario: dict[str, Any]


class Jumps(NamedTuple):
    """How the outcomes that cover change, as the truth rises through a block."""

    covering: NDArray[np.bool_]  # just after its start
    truths: Floats  # of each end strictly inside it
    outcomes: Indices  # as flat indices of `covering`
    leaves: NDArray[np.bool_]  # whether the outcome stops covering there, or starts

    @classmethod
    def of(cls, table: Table, window: tuple[slice, ...], block: Block) -> "Jumps":
        (low, high), lower, upper = block.truths, table.lower[window].ravel(), table.upper[window].ravel()
        shape = table.lower[window].shape
        covering = (lower <= low) & (upper > low if low < high else upper >= low)
        starts, stops = (np.flatnonzero((low < end) & (end < high)) for end in (lower, upper))
        truths, outcomes = np.concatenate([lower[starts], upper[stops]]), np.concatenate([starts, stops])
        return cls(covering.reshape(shape), truths, outcomes, np.arange(len(truths)) >= len(starts))


class _Peak(NamedTuple):
    miss: float  # as interpolated
    block: Block
    place: list[float]  # in the block's cube
    piece: list[float]  # its first coordinate at the two ends around it


def proof_blocks(box: Box, target: str, gap: float) -> list[Block]:
    return box.blocks(target, gap * _ERROR)


def prove(box: Box, blocks: list[Block], table: Table, target: str, gap: float) -> Proof:
    """A point whose miss is within `gap` of a bound for the whole box."""
    peak, bound = _search(box, table, blocks, gap, narrowest=0.0)
    miss, scenario = _real_point(box, table, target, peak, gap)
    if miss < peak.miss - gap * 3 / 4:  # no float lies in the dip, so show the worst point outside it
        peak, _ = _search(box, table, blocks, gap, narrowest=_INSET)
        other = _real_point(box, table, target, peak, gap)
        miss, scenario = other if other[0] > miss else (miss, scenario)
    return Proof(miss, min(max(bound, miss), 1.0), scenario)


def chance_of(outcomes: NDArray[np.bool_], terms: Sequence[Floats]) -> Floats:
    """The probability of a set of outcomes, for each column of the three counts' probabilities."""
    first, second, third = terms
    total: Floats = np.zeros(first.shape[1:])
    for plane, leading in zip(outcomes, first, strict=True):
        total += leading * (second * (plane.astype(np.float64) @ third)).sum(axis=0)
    return total


@cache
def _node_weights(axes: int) -> Floats:
    return corner_weights(CHEBYSHEV_NODES, axes)


def _search(box: Box, table: Table, blocks: list[Block], gap: float, narrowest: float) -> tuple[_Peak, float]:
    """The highest miss, and a bound on it. Pieces of a relative width under `narrowest` are passed over."""
    axes = blocks[0].axes
    weights = _node_weights(axes)
    state, cells = np.zeros(PLACE + axes), np.empty((MAX_DEPTH, len(weights)))
    state[HIGHEST], state[TOLERANCE] = -math.inf, gap * _TOLERANCE
    peak = _Peak(0.0, blocks[0], [0.5] * axes, [0.0, 1.0])
    for block in track(blocks, "proving"):
        window, terms = box.terms(block, weights, gap * _LEFT_OUT)
        jumps = Jumps.of(table, window, block)
        miss = 1 - chance_of(jumps.covering, terms)  # so outcomes outside the window count as missing
        if not np.isfinite(miss).all():
            raise ValueError(f"The laws of {box.problem.name} gave probabilities that are not numbers.")
        order = np.argsort(jumps.truths)
        outcomes, leaves, truths = jumps.outcomes[order], jumps.leaves[order], jumps.truths[order]
        # Tied ends move together: a piece runs from one distinct end to the next.
        firsts = np.flatnonzero(truths > np.concatenate([[-math.inf], truths[:-1]]))
        cuts = np.concatenate([block.truths[:1], truths[firsts], block.truths[1:]])
        places = np.maximum.accumulate(np.concatenate([[0.0], block.places(cuts[1:-1]), [1.0]]))
        passed = np.concatenate([firsts, [len(truths)] * 2])
        wide = np.ones(len(cuts) - 1, dtype=bool)
        if narrowest:
            wide = np.diff(cuts) >= narrowest * np.minimum(np.abs(cuts[:-1]), np.abs(cuts[1:]))
        step = _TERMS_A_CALL // len(weights)
        for start in range(0, len(wide), step):
            part = slice(start, start + step + 1)
            pieces = places[part], passed[part], wide[part]
            if (found := _walk(miss, tuple(terms), outcomes, leaves, *pieces, state, cells)) >= 0:
                piece = places[part][found : found + 2].tolist()
                peak = _Peak(state[HIGHEST], block, state[PLACE:].tolist(), piece)
        if state[HIGHEST] >= 1 - state[TOLERANCE]:  # no chance is above 1
            break
    return peak, float(state[HIGHEST] + state[TOLERANCE]) + max(sum(block.errors) for block in blocks)


@kernel
def _walk(
    miss: Floats,
    terms: tuple[Floats, ...],
    outcomes: Indices,
    leaves: NDArray[np.bool_],
    places: Floats,
    passed: Indices,
    wide: NDArray[np.bool_],
    state: Floats,
    cells: Floats,
) -> int:
    """Bound each piece in turn, keeping `miss` up to date. Return the last that raised the state, or -1.

    Piece `i` runs from `places[i]` to the next place, and has the first `passed[i]` ends behind it. A run of
    pieces is dismissed at once if it stays low with every outcome that misses anywhere in it.
    """
    pieces = len(places) - 1
    found, piece, run = -1, 0, 1
    widest = np.empty(len(miss))
    while piece < pieces:
        last = min(piece + run, pieces) - 1
        for node in range(len(miss)):
            widest[node] = miss[node]
        for end in range(passed[piece], passed[last]):
            if leaves[end]:
                _add(widest, terms, outcomes[end], 1.0)
        alone = last == piece
        if (wide[piece] or not alone) and exceeds(
            widest, places[piece], places[last + 1], alone, state, cells
        ):
            if not alone:
                run = (last - piece + 1) // 2
                continue
            found = piece
        else:
            run += run // 4 + 1  # slowly, since a run that fails is summed again
        for node in range(len(miss)):
            miss[node] = widest[node]
        for end in range(passed[piece], passed[last + 1]):
            if not leaves[end] or end >= passed[last]:
                _add(miss, terms, outcomes[end], 1.0 if leaves[end] else -1.0)
        piece = last + 1
    return found


@kernel
def _add(miss: Floats, terms: tuple[Floats, ...], outcome: int, sign: float) -> None:
    first, second, third = terms
    line, k = divmod(outcome, len(third))
    i, j = divmod(line, len(second))
    for node in range(len(miss)):
        miss[node] += sign * first[i, node] * second[j, node] * third[k, node]


def _real_point(box: Box, table: Table, target: str, peak: _Peak, gap: float) -> tuple[float, dict[str, Any]]:
    """The exact miss at the first point near the peak that matches it, or else at the best of them."""
    best = -math.inf, box.fixed
    for place in _places_near(peak):
        scenario = box.at(peak.block.parameters_at(place))
        if not math.isnan(truth := float(box.truth(scenario, target))):
            miss = min(max(1 - float(chance_of(table.covers(truth), box.margins(scenario))), 0.0), 1.0)
            best = (miss, scenario) if miss > best[0] else best
            if miss >= peak.miss - gap * _TOLERANCE:
                break
    return best


def _places_near(peak: _Peak) -> Iterator[list[float]]:
    """Intervals are closed, so a dip starts just beside an end. And a ratio has no value at its origin."""
    yield peak.place
    along, *across = peak.place
    middle = sum(peak.piece) / 2
    low, high = peak.block.truths
    scale = max(abs(low), abs(high)) / (high - low) if 0 < high - low < math.inf else 1.0
    for inset in (_INSET * scale / 100, _INSET * scale, 1e-9, 1.0):
        inside = along + min(max(middle - along, -inset), inset)
        yield [inside, *across]
        yield [inside, *(min(max(share, _INSET), 1 - _INSET) for share in across)]
