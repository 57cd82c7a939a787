"""Laws of counts: how to draw from one, how to list its probabilities, and what a proof needs of it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .kernels import kernel
from .limits import MAX_COUNT
from .method import Floats
from .parameters import Number

LEFT_OUT = 1e-13  # of the probability on each side of a window; three counts then leave out under 1e-12
ROUNDING = 1e-12  # of a coverage: exact sums leave out up to this much


def lasting(rng: np.random.Generator) -> np.random.RandomState:
    """The same bits through NumPy's frozen samplers. Those of `Generator` may change in any release.

    Parameters
    ----------
    rng : numpy.random.Generator

    Returns
    -------
    numpy.random.RandomState

    Examples
    --------
    >>> lasting(np.random.default_rng(0)).gamma(9, size=3).shape
    (3,)
    """
    return np.random.RandomState(rng.bit_generator)


class CountLaw(ABC):
    """The law of one count, for simulations and exact sums. `SmoothLaw` adds proofs.

    Subclass it as a dataclass. Its methods see one scenario's values.

    Attributes
    ----------
    mean : float or array
        A field or a property.

    Examples
    --------
    >>> @dataclass(frozen=True)
    ... class Coin(CountLaw):
    ...     mean: float
    ...     def sample(self, size, rng):
    ...         return (rng.random(size) < self.mean).astype(int)
    ...     def window(self):
    ...         return 0, np.array([1 - self.mean, self.mean])
    >>> Coin(0.25).window()
    (0, array([0.75, 0.25]))
    """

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


class SmoothLaw(CountLaw):
    """A law whose probabilities have bounded derivatives in one field, so that a proof can range over it.

    Attributes
    ----------
    moving : str
        The name of that field. The others may not depend on a parameter that ranges.

    Examples
    --------
    >>> isinstance(Binomial(10, 0.3), SmoothLaw), Binomial.moving
    (True, 'p')
    """

    moving: ClassVar[str] = "mean"

    @abstractmethod
    def probabilities(self, counts: NDArray[np.int64]) -> Floats:
        """A row for each of some consecutive counts, and a column for each value in the moving field."""

    @abstractmethod
    def derivative_bounds(self, low: float, high: float, orders: NDArray[np.int64]) -> Floats:
        """For each of the orders 0, 1, 2, ..., a bound on the sum over all counts of |that derivative|.

        It must hold wherever the moving field is between `low` and `high`. A proof takes it on trust.
        """


@dataclass(frozen=True)
class Poisson(SmoothLaw):
    """The Poisson law.

    Parameters
    ----------
    mean : float or array
        At least 0.

    Examples
    --------
    >>> first, probabilities = Poisson(2.0).window()
    >>> first, probabilities[:3].round(4)
    (0, array([0.1353, 0.2707, 0.2707]))
    """

    mean: Any

    def check(self, name: str) -> None:
        super().check(name)
        if not (least := np.min(self.mean)) >= 0:
            raise ValueError(f"The mean of {name} must be at least 0, not {least:g}.")

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return lasting(rng).poisson(self.mean, size)

    def window(self) -> tuple[int, Floats]:
        return poisson_window(float(self.mean), LEFT_OUT)

    def probabilities(self, counts: NDArray[np.int64]) -> Floats:
        return _columns(np.array(self.mean, dtype=np.float64, ndmin=1), math.inf, counts[0], len(counts))

    def derivative_bounds(self, low: float, high: float, orders: NDArray[np.int64]) -> Floats:
        return _derivative_bounds(np.ones(len(orders) - 1), low)


@dataclass(frozen=True)
class Binomial(SmoothLaw):
    """The number of successes in independent trials.

    Parameters
    ----------
    n : int or array
        The number of trials.
    p : float or array
        The chance of success in each, from 0 to 1.

    Examples
    --------
    >>> Binomial(2, 0.5).window()
    (0, array([0.25, 0.5 , 0.25]))
    """

    moving = "p"
    n: Any
    p: Any

    @property
    def mean(self) -> Any:
        return self.n * self.p

    @property
    def variance(self) -> Any:
        return self.n * self.p * (1 - self.p)

    def check(self, name: str) -> None:
        Number(f"the trials behind {name}", low=0, high=MAX_COUNT, whole=True).check("n", self.n)
        Number(f"the chance of success for {name}", low=0, high=1).check("p", self.p)

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return lasting(rng).binomial(int(self.n), self.p, size)

    def window(self) -> tuple[int, Floats]:
        return _window(float(self.p), float(self.n), LEFT_OUT)

    def probabilities(self, counts: NDArray[np.int64]) -> Floats:
        return _columns(np.array(self.p, dtype=np.float64, ndmin=1), float(self.n), counts[0], len(counts))

    def derivative_bounds(self, low: float, high: float, orders: NDArray[np.int64]) -> Floats:
        trials_left = np.maximum(self.n - orders[:-1], 0.0)
        return _derivative_bounds(trials_left, min(low * (1 - low), high * (1 - high)))


def _derivative_bounds(factors: Floats, variance: float) -> Floats:
    """Derivative k is a k-th difference of probabilities, times the product of the first k `factors`.

    The difference at most doubles the sum at each order. Cauchy-Schwarz, with the norms of the Charlier or
    Krawtchouk polynomials, gives the other bound, from the least `variance` of one trial or unit of mean.
    """
    bounds, by_differences, by_norms = [1.0], 1.0, 1.0
    for order, factor in enumerate(factors.tolist(), 1):
        by_differences *= 2 * factor
        by_norms *= math.sqrt(order * factor / variance) if variance > 0 else math.inf
        bounds.append(min(by_differences, by_norms))
    return np.array(bounds)


@kernel
def poisson_window(mean: float, left_out: float) -> tuple[int, Floats]:
    """The Poisson probabilities that matter. Kernels can call it too.

    Parameters
    ----------
    mean : float
    left_out : float
        The most probability to leave out on each side.

    Returns
    -------
    first : int
        The first count.
    probabilities : array
        Those of the counts from `first` on.

    Examples
    --------
    >>> first, probabilities = poisson_window(100.0, 0.025)
    >>> first, first + len(probabilities) - 1
    (81, 120)
    """
    return _window(mean, math.inf, left_out)


@kernel
def _window(rate: float, trials: float, left_out: float) -> tuple[int, Floats]:
    """Binomial with the chance `rate` or, for infinitely many `trials`, Poisson with that mean.

    Ratios outwards from the mode, then normalized: no factorial, so no rounding at large means.
    """
    poisson = trials == math.inf
    mode = int(rate if poisson else min((trials + 1) * rate, trials))
    reach = int(9 * math.sqrt(rate if poisson else trials * rate * (1 - rate))) + 30
    start, stop = max(0, mode - reach), int(min(mode + reach, trials))
    odds = rate / (1 - rate)
    terms = np.empty(stop + 1 - start)
    terms[mode - start] = 1.0
    for count in range(mode + 1, stop + 1):
        growth = rate if poisson else odds * (trials - count + 1)
        terms[count - start] = terms[count - 1 - start] * (growth / count)
    for count in range(mode, start, -1):
        growth = rate if poisson else odds * (trials - count + 1)
        terms[count - 1 - start] = terms[count - start] * (count / growth)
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


@kernel
def _columns(rates: Floats, trials: float, first: int, size: int) -> Floats:
    """The probabilities of `size` counts from `first`, in a column for each rate."""
    columns = np.zeros((size, len(rates)))
    for column in range(len(rates)):
        start, terms = _window(rates[column], trials, 0.0)
        for count in range(max(start, first), min(start + len(terms), first + size)):
            columns[count - first, column] = terms[count - start]
    return columns
