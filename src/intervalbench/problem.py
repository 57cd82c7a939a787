"""The problem contract: what is simulated, and what users' own data look like."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .messages import unknown
from .method import Data
from .parameters import Choice, Number

Scenario = Mapping[str, Any]


class Problem(ABC):
    """A family of experiments. A scenario, which gives each parameter one value, is one of them."""

    name: ClassVar[str]
    parameters: ClassVar[Mapping[str, Number | Choice]]
    observed: ClassVar[Mapping[str, Number]]  # the columns of the data
    targets: ClassVar[tuple[str, ...]]  # the first is the default
    default_methods: ClassVar[tuple[str, ...]] = ()  # empty: all that serve the problem
    block: ClassVar[int] = 100  # replicates drawn at a time; it fixes the random streams

    @abstractmethod
    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        """`size` replicates, and each target's true value: one for them all, or one for each."""

    def check(self, scenarios: Scenario) -> None:  # noqa: B027
        """Raise ValueError for a combination of values that does not exist. Each value is an array."""

    def coordinates(self, scenario: Scenario, target: str) -> Mapping[str, ArrayLike]:
        """For a target with `k` coordinates, such as the `x` of a prediction: their name and values."""
        return {}

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        """Users' own data as a batch, and the shape of the answer. By default, arrays are one data set."""
        columns = self.checked_columns(values)
        shapes = {name: column.shape for name, column in columns.items() if column.ndim}
        if len({shape[0] for shape in shapes.values()}) > 1:
            raise ValueError(f"The arrays of one data set must be equally long, not of shapes {shapes}.")
        return Data(**{name: column[None] for name, column in columns.items()}), ()

    def checked_columns(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Each of `observed`, checked, from `values` or else its default."""
        for name in values:
            if name not in self.observed:
                raise unknown(f"data for the problem {self.name}", name, self.observed)
        columns = {}
        for name, column in self.observed.items():
            value = values.get(name, column.default)
            if value is None:
                raise ValueError(self.missing(name))
            columns[name] = column.check(name, value)
        return columns

    def missing(self, name: str) -> str:
        """What to tell a user who left out this column or parameter."""
        meaning = {**self.parameters, **self.observed}[name].meaning
        return f"The problem {self.name} needs {name} ({meaning})."
