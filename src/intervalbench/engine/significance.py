"""Calls a method's optional hook `significance`, which tests the problem's null value."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..method import Data, IntervalMethod, Intervals, Query, as_names
from ..problem import Problem
from ..registry.lookup import MethodLike, get_method, methods_for
from .evaluate import evaluate_outcomes
from .plan import make_query


def has_test(method: IntervalMethod | None) -> bool:
    return callable(getattr(method, "significance", None))


def null_of(problem: Problem) -> tuple[str, float]:
    if problem.null is None:
        raise ValueError(f"The problem {problem.name} states no `null`, the value that means no signal.")
    return problem.null


@dataclass(frozen=True)
class SignificanceTest(IntervalMethod):
    """A method's test. Each sigma is given as an interval of one point, so rows fail as intervals do."""

    method: Any
    query: Query

    @classmethod
    def of(cls, given: MethodLike | None, problem: Problem, seed: int = 0) -> "SignificanceTest":
        """With no method, the problem's default test."""
        target, _ = null_of(problem)
        given = problem.default_test if given is None else given
        method = None if given is None else get_method(given, problem.name)
        if method is None or not has_test(method):
            tests = [name for name, entry in methods_for(problem.name).items() if has_test(entry.default)]
            lack = f"{method.label} has no test" if method else f"{problem.name} has no default test"
            raise ValueError(f"{lack}. Methods with a test: {', '.join(sorted(tests)) or 'none'}.")
        side = "lower" if "lower" in as_names(method.sides) else "two-sided"
        query = make_query(problem, getattr(method, "level", 0.95), target, side, seed)
        method.check_supports(query)
        return cls(method, query)

    @property
    def label(self) -> str:
        return str(self.method.label)

    def interval(self, data: Data, query: Query) -> Intervals:
        sigma = np.asarray(self.method.significance(data, query), dtype=np.float64)
        failed = np.flatnonzero(np.isnan(sigma)).tolist()
        return Intervals(sigma, sigma, errors=dict.fromkeys(failed, "The significance is NaN."))

    def __call__(self, data: Data) -> Intervals:
        """`lower` is each row's sigma, or NaN if the row failed."""
        return evaluate_outcomes(self, data, self.query)
