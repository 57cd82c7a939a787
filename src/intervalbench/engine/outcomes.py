"""Distinct outcomes, and the weight that each scenario gives them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ..count_problem import CountProblem
from ..method import Data, Floats
from ..problem import Scenario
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
    whole: bool = True  # False for a strip of scenarios that are too large for one table


def distinct(columns: Sequence[NDArray[Any]]) -> tuple[list[NDArray[Any]], Indices]:
    """The distinct rows of some columns, in order, and each given row's place among them."""
    order = np.lexsort(columns[::-1])
    ordered = [column[order] for column in columns]
    starts = np.ones(len(order), dtype=bool)
    starts[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in ordered])
    places = np.empty(len(order), dtype=np.int64)
    places[order] = np.cumsum(starts) - 1
    return [column[starts] for column in ordered], places


def places(wanted: Data, tables: Sequence[Data]) -> Indices:
    """Where each wanted outcome first stands among the rows of `tables`, or -1."""
    kinds = np.zeros(len(wanted) + sum(map(len, tables)), dtype=np.int64)
    for name, column in vars(wanted).items():
        codes, values = pd.factorize(np.concatenate([*(vars(table)[name] for table in tables), column]))
        if len(values) > 1:  # hashing is the cost, and a known value is often the same in every row
            kinds = pd.factorize(kinds * len(values) + codes)[0] if kinds.any() else codes
    among, own = np.split(kinds, [len(kinds) - len(wanted)])
    place_of_kind = np.full(len(kinds), -1)
    place_of_kind[among[::-1]] = np.arange(len(among))[::-1]
    return place_of_kind[own]


def as_data(problem: CountProblem, known: Scenario, counts: Mapping[str, ArrayLike]) -> Data:
    """Outcomes as a method gets them: the counts, beside the values that it is told."""
    rows = np.size(next(iter(counts.values())))
    columns = {name: np.full(rows, known[name]) for name in problem.known} | dict(counts)
    return Data(**{name: columns[name] for name in problem.observed})


def listed(problem: CountProblem, known: Scenario, axes: Mapping[str, ArrayLike]) -> Data:
    """Every combination of these values of the counts. The last count varies fastest."""
    grids = np.meshgrid(*axes.values(), indexing="ij")
    return as_data(problem, known, {name: grid.ravel() for name, grid in zip(axes, grids, strict=True)})


def outcomes_within(problem: CountProblem, scenarios: Scenarios, deviations: float) -> Floats:
    """About how many outcomes of each scenario lie this close to its means, for refusing early."""
    outcomes = np.ones(len(scenarios))
    for law in problem.laws(scenarios.columns).values():
        outcomes *= 2 * deviations * np.sqrt(law.variance) + 1
    return outcomes
