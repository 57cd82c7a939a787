"""Laws of counts: how to draw from one, and how to list its probabilities."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels import kernel
from .limits import MAX_COUNT
from .method import Floats

LEFT_OUT = 1e-13  # of the probability on each side of a window; three counts then leave out under 1e-12


def lasting(rng: np.random.Generator) -> np.random.RandomState:
    """The same bits through NumPy's frozen samplers. Those of `Generator` may change in any release."""
    return np.random.RandomState(rng.bit_generator)


class CountLaw(ABC):
    """The law of one count. Subclass it as a dataclass; its methods see one scenario's values."""

    mean: Any  # a field or a property

    @property
    def variance(self) -> Any:
        """Used only to judge the size of a job beforehand."""
        return self.mean

    def check(self, name: str) -> None:
        """Raise ValueError if the count `name` cannot have this law. Here each field may be an array."""
        if (largest := np.max(self.mean)) > MAX_COUNT:
            raise ValueError(f"The mean of {name} is {largest:g}; counts are limited to {MAX_COUNT:g}.")

    @abstractmethod
    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """`size` counts. A shorter sample from the same stream must be the start of a longer one."""

    @abstractmethod
    def window(self) -> tuple[int, Floats]:
        """The first count, and the probabilities from there on, leaving at most `LEFT_OUT` on each side."""


@dataclass(frozen=True)
class Poisson(CountLaw):
    mean: Any

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return lasting(rng).poisson(self.mean, size)

    def window(self) -> tuple[int, Floats]:
        return poisson_window(float(self.mean), LEFT_OUT)


@kernel
def poisson_window(mean: float, left_out: float) -> tuple[int, Floats]:
    """Ratios outwards from the mode, then normalized: no factorial, so no rounding at large means."""
    mode = int(mean)
    reach = int(9 * math.sqrt(mean)) + 30
    start = max(0, mode - reach)
    terms = np.empty(mode + reach + 1 - start)
    terms[mode - start] = 1.0
    for count in range(mode + 1, mode + reach + 1):
        terms[count - start] = terms[count - 1 - start] * (mean / count)
    for count in range(mode, start, -1):
        terms[count - 1 - start] = terms[count - start] * (count / mean)
    terms *= 1 / terms.sum()
    first, tail = 0, terms[0]
    while tail <= left_out:
        first += 1
        tail += terms[first]
    last, tail = len(terms) - 1, terms[-1]
    while tail <= left_out:
        last -= 1
        tail += terms[last]
    return start + first, terms[first : last + 1]
