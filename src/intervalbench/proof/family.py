"""The methods that differ in one numeric option, and the values of it to try."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np

from ..limits import MAX_TUNED_VALUES
from ..messages import number_text, unknown
from ..method import IntervalMethod
from ..options import option_fields, option_types
from ..parameters import Number, Range, parse_values
from ..registry.functions import FunctionMethod
from ..registry.lookup import MethodLike, create, get_method, methods_for
from ..registry.specs import parse_spec

_GRID_STEPS = 40  # at most, over a range


class Family:
    """`values` is the first grid. Its `step` is None for a list, which is tried as it stands."""

    def __init__(self, method: MethodLike, problem: str, options: Mapping[str, Any]) -> None:
        if not isinstance(options, Mapping) or len(options) != 1:
            raise ValueError(
                "Give one option to tune, with its range, as in options={'pad': Range(0, 8)} or "
                "--option pad=0:8. Fix any others in the method itself."
            )
        ((self.option, given),) = options.items()
        self.name, annotations, self._make = _maker(method, problem, self.option)
        self.whole = _is_whole(annotations, self.option)
        self.step: Decimal | None = None
        given = parse_values(self.option, given) if isinstance(given, str) else given
        if isinstance(given, Range):
            self.step = self._allowed(_round_step(given))
            self.values = self._grid(given, self.step)
        else:
            self.values = self._listed(given)

    def at(self, value: float) -> IntervalMethod:
        return self._make(**{self.option: value})

    def text(self, value: float) -> str:
        return f"{self.option}={number_text(value)}"

    def finer(self, step: Decimal) -> Decimal:
        return self._allowed(step / 10)

    def between(self, low: float, high: float, step: Decimal) -> list[float]:
        """The multiples of `step`. They are short decimals, so a label gives them exactly."""
        multiples = range(math.ceil(_decimal(low) / step), math.floor(_decimal(high) / step) + 1)
        return [(int if self.whole else float)(multiple * step) for multiple in multiples]

    def _allowed(self, step: Decimal) -> Decimal:
        return max(step, Decimal(1)) if self.whole else step

    def _grid(self, span: Range, step: Decimal) -> list[float]:
        ends = [float(span.low), float(span.high)]
        if self.whole:
            ends = [math.ceil(span.low), math.floor(span.high)]
        if ends[0] > ends[1]:
            raise ValueError(f"The option {self.option} of {self.name} is a whole number; {span} has none.")
        return sorted({*ends, *self.between(ends[0], ends[1], step)})

    def _listed(self, given: Any) -> list[float]:
        if isinstance(given, tuple) and len(given) == 2:
            raise ValueError(
                f"{self.option} = {given} could be a range or a list. Write Range{given} or {list(given)}."
            )
        values = np.unique(Number(f"an option of {self.name}", whole=self.whole).check(self.option, given))
        if not 0 < len(values) <= MAX_TUNED_VALUES:
            raise ValueError(
                f"Give {self.option} from 1 to {MAX_TUNED_VALUES:,} values, not {len(values):,}."
            )
        return list(map(int if self.whole else float, values))


def _decimal(value: float) -> Decimal:
    return Decimal(str(value))


def _round_step(span: Range) -> Decimal:
    """The least of 1, 2 or 5 times a power of ten that crosses the range in few enough steps."""
    least = (_decimal(span.high) - _decimal(span.low)) / _GRID_STEPS or Decimal(1)
    return next(step for n in (1, 2, 5, 10) if (step := Decimal(n).scaleb(least.adjusted())) >= least)


class _Maker(NamedTuple):
    name: str
    annotations: Mapping[str, Any]  # of the options
    make: Callable[..., IntervalMethod]


def _maker(method: MethodLike, problem: str, option: str) -> _Maker:
    """The option need have no default, so a class or a name is not made into a method first."""
    if isinstance(method, type) and issubclass(method, IntervalMethod):
        return _of_class(method, method)
    if isinstance(method, str):
        name, arguments, options = parse_spec(method)
        entry = methods_for(problem).get(name)
        kind = entry.found if entry else None
        by_position = [field.name for field in option_fields(kind)][: len(arguments)]
        if isinstance(kind, type) and option not in by_position:
            return _of_class(kind, partial(create, name, problem, *arguments, **options))
    instance: Any = get_method(method, problem)
    if isinstance(instance, FunctionMethod):
        return _Maker(instance.title, instance.option_types, instance.with_options)
    return _of_class(type(instance), partial(replace, instance))


def _of_class(kind: type, make: Callable[..., IntervalMethod]) -> _Maker:
    annotations = {one.name: option_types(kind).get(one.name, one.type) for one in option_fields(kind)}
    return _Maker(getattr(kind, "name", kind.__name__), annotations, make)


def _is_whole(annotations: Mapping[str, Any], option: str) -> bool:
    """An option that cannot be a number is refused."""
    numeric = {}
    for name, annotation in annotations.items():
        types = annotation.split(" | ") if isinstance(annotation, str) else get_args(annotation)
        names = {getattr(one, "__name__", str(one)) for one in types or [annotation]}
        if names & {"int", "float", "Any", "object"}:
            numeric[name] = "int" in names and "float" not in names
    if not numeric:
        raise ValueError(
            f"There is no {option} to tune: this method has no numeric option. An option is a field of a "
            "dataclass, annotated float or int, or a function's parameter after the level."
        )
    if option not in numeric:
        raise unknown("numeric option", option, numeric)
    return numeric[option]
