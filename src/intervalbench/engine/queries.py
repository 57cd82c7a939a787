"""Checks what a user asks for, before any work."""

from numbers import Integral
from typing import Any

from ..messages import unknown
from ..method import Query
from ..problem import Problem


def make_query(problem: Problem, level: float, target: str | None, side: str, seed: Any = 0) -> Query:
    target = problem.targets[0] if target is None else target
    if target not in problem.targets:
        raise unknown("target", target, problem.targets)
    if not isinstance(seed, (int, Integral)) or int(seed) < 0:
        raise ValueError(f"The seed must be a whole number of at least 0, not {seed!r}.")
    return Query(level, target, side, problem.name, (int(seed),))
