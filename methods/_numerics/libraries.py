"""Bases for methods that hand each data set to a library: statsmodels to fit it, or PyMC to sample."""

import math
import warnings
from abc import abstractmethod
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from intervalbench import Data, IntervalMethod, Intervals, Query

from .sampling import DRAWS, Fit, check_draws, check_resolves
from .sides import ALL_SIDES


class Fitted(IntervalMethod):
    """A method that fits each data set with statsmodels."""

    @abstractmethod
    def ends(self, one: Data, query: Query) -> tuple[ArrayLike, ArrayLike]:
        """The interval for one data set."""

    def interval(self, data: Data, query: Query) -> Intervals:
        # This import turns statsmodels' warnings on, so it must come before they are turned off.
        import_module("statsmodels.tools.sm_exceptions")
        with warnings.catch_warnings(action="ignore"):
            return Intervals.from_rows(lambda row: self.ends(data_set(data, row), query), len(data))

    def check_supports(self, query: Query) -> None:
        super().check_supports(query)
        if not find_spec("statsmodels"):
            raise ValueError(
                f'{self.label} needs statsmodels. In a clone of intervalbench: pip install ".[regression]"'
            )


@dataclass(frozen=True, kw_only=True)
class Sampled(IntervalMethod):
    """A method that samples each data set's posterior with NUTS. `draws` is for each of four chains."""

    sides = ALL_SIDES
    randomized = True
    floor: ClassVar[float] = -math.inf  # the least value that a target can take

    kind: Literal["shortest", "central"] = "shortest"
    draws: int = DRAWS

    def __post_init__(self) -> None:
        super().__post_init__()
        check_draws(self.name, self.draws)

    @abstractmethod
    def posterior(self, one: Data, rng: np.random.Generator) -> Fit:
        """The draws for one data set, with a variable named after each target."""

    def interval(self, data: Data, query: Query) -> Intervals:
        def solve(row: int) -> Intervals:
            fit = self.posterior(data_set(data, row), query.rng(row))
            return fit.interval(query.target, query, self.kind, self.floor)

        return Intervals.from_rows(solve, len(data))

    def check_supports(self, query: Query) -> None:
        super().check_supports(query)
        check_resolves(query, self.draws)


def data_set(data: Data, row: int) -> Data:
    return Data(**{name: column[row] for name, column in vars(data).items()})
