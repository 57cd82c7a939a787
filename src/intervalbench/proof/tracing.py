"""A problem's own formulas, found by running its code on symbols in place of numbers.

Sampling a function cannot show that it has no bump between the samples. Its formula can.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..messages import error_text
from ..problem import Scenario

Polynomial = dict[tuple[str, ...], Fraction]  # each product of parameters, with its coefficient
Result = TypeVar("Result")
ONE: Polynomial = {(): Fraction(1)}


def value_at(polynomial: Polynomial, point: Mapping[str, Fraction]) -> Fraction:
    terms = (math.prod((point[name] for name in names), start=factor) for names, factor in polynomial.items())
    return sum(terms, Fraction(0))


def _collected(terms: Iterable[tuple[tuple[str, ...], Fraction]]) -> Polynomial:
    total: Polynomial = defaultdict(Fraction)
    for names, factor in terms:
        total[tuple(sorted(names))] += factor
    return {names: factor for names, factor in total.items() if factor}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    pairs = product(left.items(), right.items())
    return _collected((names + others, factor * other) for (names, factor), (others, other) in pairs)


class Formula(NDArrayOperatorsMixin):
    """A quotient of polynomials, exactly. Any step but plain arithmetic gives one that is not `known`.

    That is no error yet, since the step may belong to a target that nobody asked about.
    """

    def __init__(self, numerator: Polynomial, denominator: Polynomial = ONE) -> None:
        if set(denominator) == {()} and denominator != ONE:
            numerator, denominator = _times(numerator, {(): 1 / denominator[()]}), ONE
        self.numerator, self.denominator = numerator, denominator

    @classmethod
    def of(cls, value: Any) -> "Formula":
        value = value.item() if isinstance(value, np.ndarray | np.generic) else value
        if isinstance(value, Formula):
            return value
        if math.isinf(value):
            return cls({(): Fraction(1 if value > 0 else -1)}, {})
        return _UNKNOWN if math.isnan(value) else cls(_collected([((), Fraction(value))]))

    @property
    def known(self) -> bool:
        """A quotient by 0 is infinite, unless it is 0/0."""
        return bool(self.numerator or self.denominator)

    @property
    def products(self) -> list[tuple[str, ...]]:
        """Every product of parameters that it holds."""
        return [names for names in (*self.numerator, *self.denominator) if names]

    def __bool__(self) -> bool:
        raise TypeError("a branch depends on a parameter that ranges")

    def __array_ufunc__(self, operation: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(output is not self for output in options.pop("out", ())):
            raise TypeError("a parameter that ranges is written into an array")
        if method != "__call__" or options:
            return _UNKNOWN
        left, right = Formula.of(inputs[0]), Formula.of(inputs[-1])
        if not (left.known and right.known):
            return _UNKNOWN
        if operation is np.negative:
            return left * -1
        if operation is np.subtract:
            return left + right * -1
        if operation is np.divide:
            return left * Formula(right.denominator, right.numerator)
        denominator = _times(left.denominator, right.denominator)
        if operation is np.multiply:
            return Formula(_times(left.numerator, right.numerator), denominator)
        if operation is np.add:
            parts = _times(left.numerator, right.denominator), _times(right.numerator, left.denominator)
            return Formula(_collected(term for part in parts for term in part.items()), denominator)
        return _UNKNOWN


_UNKNOWN = Formula({}, {})


def trace(function: Callable[[Scenario], Result], scenario: Scenario, names: Iterable[str]) -> Result:
    """What one of a problem's functions returns when these parameters are symbols."""
    symbols = {name: Formula({(name,): Fraction(1)}) for name in names}
    try:
        return function({**scenario, **symbols})
    except (TypeError, ValueError, AttributeError, IndexError) as error:
        raise ValueError(
            f"The proof cannot follow {function.__qualname__} ({error_text(error)}). "
            f"It needs plain arithmetic on {', '.join(symbols)}: + - * / and no branches."
        ) from error
