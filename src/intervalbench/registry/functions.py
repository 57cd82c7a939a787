"""A plain function as a method."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..messages import unknown
from ..method import Data, IntervalMethod, Intervals, Query
from ..options import checked, value_text
from ..problem import Problem
from .lookup import get_problem


@dataclass(frozen=True)
class FunctionMethod(IntervalMethod):
    function: Callable[..., tuple[float, float]]
    title: str
    problem: Problem | str  # looked up late: a plugin may wrap a function before its problem is registered
    target: str | None
    side: str
    keywords: tuple[tuple[str, Any], ...] = ()

    @property
    def label(self) -> str:
        given = ", ".join(f"{name}={value_text(value)}" for name, value in self.keywords)
        return f"{self.title}({given})" if given else self.title

    @property
    def option_types(self) -> dict[str, Any]:
        """The annotations of the function's parameters after the level."""
        parameters = list(inspect.signature(self.function).parameters.values())
        after_level = parameters[len(get_problem(self.problem).observed) + 1 :]
        return {
            one.name: Any if one.annotation is one.empty else one.annotation
            for one in parameters
            if one.kind is one.KEYWORD_ONLY or (one.kind is one.POSITIONAL_OR_KEYWORD and one in after_level)
        }

    def with_options(self, /, **options: Any) -> "FunctionMethod":
        types, keywords = self.option_types, dict(self.keywords)
        for name, value in options.items():
            if name not in types:
                raise unknown(f"option of {self.title}", name, types)
            keywords[name] = checked(self.title, name, types[name], value)
        return replace(self, keywords=tuple(sorted(keywords.items())))

    @property
    def problems(self) -> tuple[str, ...]:
        return (self.problem if isinstance(self.problem, str) else self.problem.name,)

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target or get_problem(self.problem).targets[0],)

    @property
    def sides(self) -> tuple[str, ...]:
        return (self.side,)

    def interval(self, data: Data, query: Query) -> Intervals:
        columns: list[Any] = []
        for name, kind in get_problem(self.problem).observed.items():
            column = getattr(data, name).astype(np.int64 if kind.whole else np.float64)
            columns.append(column.tolist() if column.ndim == 1 else column)
        keywords = dict(self.keywords)

        def solve(row: int) -> tuple[float, float]:
            lower, upper = self.function(*(column[row] for column in columns), query.level, **keywords)
            return np.asarray(lower).item(), np.asarray(upper).item()

        return Intervals.from_rows(solve, len(data))


def from_function(
    function: Callable[..., tuple[float, float]],
    name: str | None = None,
    *,
    problem: Problem | str = "onoff",
    target: str | None = None,
    side: str = "two-sided",
) -> IntervalMethod:
    """Make a method of a function, which is called once for each observation.

    Parameters
    ----------
    function : callable
        It takes the problem's data in order and then the level, and returns `(lower, upper)`. Any further
        parameters are its options, which `tune` can search.
    name : str, optional
        By default the function's own.
    problem : str or Problem
    target : str, optional
        By default the problem's first.
    side : {"two-sided", "upper", "lower"}

    Returns
    -------
    IntervalMethod

    Examples
    --------
    >>> import intervalbench as ib
    >>> plain = from_function(lambda y, w, m, level: (0, y - w / m + 5), "plain")
    >>> print(ib.interval(plain, y=5, w=2, m=1).upper)
    8.0
    """
    title = name or getattr(function, "__name__", "function").strip("<>")
    return FunctionMethod(function, title, problem, target, side)
