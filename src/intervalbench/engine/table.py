"""Distinct outcomes, and the weight that each scenario gives them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..count_problem import CountProblem
from ..method import Data, Floats
from .scenarios import Scenarios

Indices = NDArray[np.int64]


class Weights(NamedTuple):
    """Scenario `scenarios[i]` gives `values[k]` to row `rows[k]`, for `bounds[i] <= k < bounds[i + 1]`."""

    scenarios: Indices
    bounds: Indices
    rows: Indices
    values: Floats


@dataclass(frozen=True)
class Table:
    """Weights are tallies in a simulation and probabilities in an exact sum. They come in pieces."""

    data: Data
    weights: Callable[[], Iterable[Weights]]


def distinct(columns: Sequence[NDArray[Any]]) -> tuple[list[NDArray[Any]], Indices]:
    """The distinct rows of some columns, in order, and each given row's place among them."""
    order = np.lexsort(columns[::-1])
    ordered = [column[order] for column in columns]
    starts = np.ones(len(order), dtype=bool)
    starts[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in ordered])
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.cumsum(starts) - 1
    return [column[starts] for column in ordered], places


def tally(counts: Sequence[Indices], weights: Floats | None = None) -> tuple[list[Indices], Floats]:
    """The distinct rows of some columns of counts, in order, and how often each occurs."""
    lows = [int(column.min()) for column in counts]
    shape = [int(column.max()) - low + 1 for column, low in zip(counts, lows, strict=True)]
    if math.prod(shape) > 16 * len(counts[0]):
        rows, places = distinct(counts)
        return rows, np.bincount(places, weights).astype(np.float64)
    # Small counts are binned: sorting them would cost more than drawing them did.
    keys = counts[0] - lows[0]
    for column, low, size in zip(counts[1:], lows[1:], shape[1:], strict=True):
        keys *= size
        keys += column
        keys -= low
    bins = np.bincount(keys, weights)
    seen = np.flatnonzero(bins)
    rows = [column + low for column, low in zip(np.unravel_index(seen, shape), lows, strict=True)]
    return rows, bins[seen].astype(np.float64)


def outcomes_within(problem: CountProblem, scenarios: Scenarios, deviations: float) -> Floats:
    """About how many outcomes of each scenario lie this close to its means, for refusing early."""
    outcomes = np.ones(len(scenarios))
    for law in problem.laws(scenarios.columns).values():
        outcomes *= 2 * deviations * np.sqrt(law.variance) + 1
    return outcomes
