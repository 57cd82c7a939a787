"""Every combination of the parameter values that a user gives."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..limits import MAX_SCENARIOS
from ..parameters import Number, Range, parse_values
from ..problem import Problem


@dataclass(frozen=True)
class Scenarios:
    """An array for each parameter. Results show those in `shown`: all but optional ones left out."""

    columns: dict[str, NDArray[Any]] = field(default_factory=dict)
    shown: tuple[str, ...] = ()
    size: int = 0

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (self[index] for index in range(self.size))

    def __getitem__(self, index: int) -> dict[str, Any]:
        """One scenario, as plain Python values. A whole-number parameter is an int."""
        return {name: column.item(index) for name, column in self.columns.items()}

    def take(self, numbers: NDArray[np.int64]) -> "Scenarios":
        columns = {name: column[numbers] for name, column in self.columns.items()}
        return Scenarios(columns, self.shown, len(numbers))

    @property
    def middle(self) -> int:
        """The number of the scenario that has each parameter's middle value."""
        sizes = [len(set(column.tolist())) for column in self.columns.values()]
        return int(np.ravel_multi_index([(size - 1) // 2 for size in sizes], sizes)) if sizes else 0


def make_scenarios(problem: Problem, values: Mapping[str, Any]) -> Scenarios:
    """The first parameter varies slowest. One that is left out takes its default."""
    for name in values:
        if name not in problem.parameters:
            raise problem.unknown("parameter of", name, problem.parameters)
    axes = {
        name: _points(problem, name, values.get(name, p.default)) for name, p in problem.parameters.items()
    }
    size = math.prod(map(len, axes.values()))
    if size > MAX_SCENARIOS:
        raise ValueError(f"That is {size:,} scenarios; the limit is {MAX_SCENARIOS:,}. Take coarser grids.")
    grids = np.meshgrid(*axes.values(), indexing="ij")
    columns = {name: grid.ravel() for name, grid in zip(axes, grids, strict=True)}
    problem.check(columns)
    shown = tuple(name for name, p in problem.parameters.items() if name in values or not p.optional)
    return Scenarios(columns, shown, size)


def read_values(problem: Problem, name: str, values: Any) -> Any:
    """Text such as `0:10:0.5` as the values that it stands for; anything else as it is."""
    if not isinstance(values, str):
        return values
    if isinstance(problem.parameters.get(name), Number):
        return parse_values(name, values)
    return [word.strip() for word in values.split(",")]


def _points(problem: Problem, name: str, values: Any) -> NDArray[Any]:
    parameter = problem.parameters[name]
    values = read_values(problem, name, values)
    if values is None:
        raise ValueError(problem.missing(name))
    if isinstance(values, Range):
        raise ValueError(
            f"{name} = {values} is every value between its ends, which only a worst case can use. "
            f"Give points: a list, or a grid such as {values}:{(values.high - values.low) / 10 or 1:g}."
        )
    checked = parameter.check(name, values).ravel()
    if not len(checked):
        raise ValueError(f"{name} has no values. Give at least one.")
    if len(checked) > MAX_SCENARIOS:
        raise ValueError(f"{name} has {len(checked):,} values; scenarios are limited to {MAX_SCENARIOS:,}.")
    if not isinstance(parameter, Number):
        return np.array(list(dict.fromkeys(checked)), dtype=object)
    distinct = list(dict.fromkeys(map(_as_typed, checked.tolist())))
    return np.array(distinct, dtype=np.int64 if parameter.whole else np.float64)


def _as_typed(value: float) -> float:
    """0.3 for the 0.30000000000000004 that arithmetic on a grid leaves. Other values keep every digit."""
    short = float(f"{value:.12g}")
    return (short if abs(short - value) <= 4 * math.ulp(value) else value) + 0.0
