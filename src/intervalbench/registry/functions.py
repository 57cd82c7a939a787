"""A plain function as a method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..method import Data, IntervalMethod, Intervals, Query
from ..problem import Problem
from .lookup import get_problem


@dataclass(frozen=True)
class _FunctionMethod(IntervalMethod):
    function: Callable[..., tuple[float, float]]
    title: str
    problem: Problem | str  # looked up late: a plugin may wrap a function before its problem is registered
    target: str | None
    side: str

    @property
    def label(self) -> str:
        return self.title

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

        def solve(row: int) -> tuple[float, float]:
            lower, upper = self.function(*(column[row] for column in columns), query.level)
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
        It takes the problem's data in order and then the level, and returns `(lower, upper)`.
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
    return _FunctionMethod(function, title, problem, target, side)
