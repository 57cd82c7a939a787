"""The plugin contract, as named checks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from statistics import NormalDist
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..engine.evaluate import beyond, describe_row, evaluate, evaluate_outcomes, failure_text
from ..engine.plan import make_query
from ..engine.scenarios import make_scenarios
from ..engine.significance import SignificanceTest, has_test, null_of
from ..engine.simulate import Replicates
from ..method import Data, IntervalMethod, Intervals, Query, as_names
from ..problem import Problem
from ..registry.lookup import MethodLike, get_method, get_problem

_SIGMA_STEP = 1e-3  # how closely a significance must agree with the lower limit
_SIGMA_RANGE = (0.01, 5.9)  # the levels that a query allows


@dataclass(frozen=True)
class Trial:
    """One method, asked one query: what a problem's own conformance check is given.

    Parameters
    ----------
    method : IntervalMethod
    problem : Problem
    query : Query

    Examples
    --------
    >>> trial = Trial(get_method("wald", "onoff"), get_problem("onoff"), Query())
    >>> len(trial.ends(trial.ordinary()).upper)
    6
    """

    method: IntervalMethod
    problem: Problem
    query: Query

    def ends(self, data: Data, **changes: Any) -> Intervals:
        """The intervals, under the query with these `changes`. A row that fails is an AssertionError."""
        run = evaluate_outcomes if isinstance(self.problem, CountProblem) else evaluate
        ends = run(self.method, data, replace(self.query, **changes))
        if ends.errors:
            raise AssertionError(failure_text(self.method, data, ends))
        return ends

    def ordinary(self) -> Data:
        """A few rows that any method should answer: the problem's own, or else draws at its defaults."""
        return (
            self.problem.ordinary_data()
            or Replicates(self.problem, make_scenarios(self.problem, {})[0], 0, 4)[:]
        )

    def serves(self, level: float) -> bool:
        """A calibrated method, for one, refuses other levels than its own."""
        try:
            self.method.check_supports(replace(self.query, level=level))
        except ValueError:
            return False
        return True


def level_is_used(trial: Trial) -> None:
    if trial.serves(0.68) and trial.serves(0.9):
        narrow, wide = (trial.ends(trial.ordinary(), level=level) for level in (0.68, 0.9))
        growth = np.zeros(wide.upper.shape)
        if trial.query.side != "lower":
            growth += np.nan_to_num(beyond(wide.upper, narrow.upper))
        if trial.query.side != "upper":
            growth += np.nan_to_num(beyond(narrow.lower, wide.lower))
        if not growth.sum() > 0:
            raise AssertionError("The intervals at level 0.9 are no longer than at 0.68.")


def independent_of_batch(trial: Trial) -> None:
    data = trial.ordinary()
    alone = [trial.ends(data[row : row + 1], first_row=row) for row in range(len(data))]
    _require_same(data, trial.ends(data), Intervals.concatenate(alone), "when it is alone")


def independent_of_order(trial: Trial) -> None:
    if not trial.method.randomized:  # a randomized method's stream goes with the row's place
        data = trial.ordinary()
        _require_same(data, trial.ends(data), trial.ends(data[::-1])[::-1], "when the batch is reversed")


def reproducible(trial: Trial) -> None:
    data = trial.ordinary()
    first = trial.ends(data)
    _require_same(data, first, trial.ends(data), "a second time; take random numbers from query.rng(i)")
    if not trial.method.randomized:
        _require_same(data, first, trial.ends(data, seed=(1,)), "under another seed; set randomized = True")


def input_unchanged(trial: Trial) -> None:
    data = trial.ordinary()
    before = {name: column.copy() for name, column in vars(data).items()}
    trial.ends(data)
    if changed := [name for name, column in before.items() if not np.array_equal(column, vars(data)[name])]:
        raise AssertionError(f"The method changed its input: {', '.join(changed)}.")


def significance_matches_lower_limit(trial: Trial) -> None:
    """The limit must be above the null value just under each row's sigma, and not just over it."""
    test = SignificanceTest.of(trial.method, trial.problem)
    if (trial.query.target, trial.query.side) != (test.query.target, test.query.side):
        return
    _, null = null_of(trial.problem)
    data, tails = trial.ordinary(), 2 if test.query.side == "two-sided" else 1
    found = test(data)
    if found.errors:
        raise AssertionError(failure_text(test, data, found))
    for row, sigma in enumerate(found.lower):
        for z in (trial.query.z, *np.clip([sigma - _SIGMA_STEP, sigma + _SIGMA_STEP], *_SIGMA_RANGE)):
            level = 1 - tails * NormalDist().cdf(-z)
            if abs(sigma - z) > _SIGMA_STEP / 2 and trial.serves(level):
                lower = trial.ends(data[row : row + 1], level=level, first_row=row).lower[0]
                if (lower > null) != (sigma > z):
                    raise AssertionError(
                        f"{describe_row(data, row)} has a significance of {sigma:.4f} sigma, "
                        f"but its lower limit at {z:.4f} sigma is {lower:.4g}."
                    )


_OF_ANY = (level_is_used, independent_of_batch, independent_of_order, reproducible, input_unchanged)


@dataclass(frozen=True)
class Check:
    """Call it with a method. It raises AssertionError unless every target and side passes."""

    test: Callable[[Trial], None]
    problem: Problem

    def __str__(self) -> str:
        return self.test.__name__

    def __call__(self, method: IntervalMethod) -> None:
        __tracebackhide__ = True
        for query in _queries(method, self.problem):
            try:
                self.test(Trial(method, self.problem, query))
            except (AssertionError, ValueError) as error:
                raise AssertionError(f"{error} (target {query.target}, {query.side})") from None


def checks_for(method: IntervalMethod, problem: Problem | str) -> list[Check]:
    problem = get_problem(problem)
    next(_queries(method, problem))
    hooks = [significance_matches_lower_limit] if has_test(method) and problem.null else []
    return [Check(test, problem) for test in (*problem.conformance_checks(), *_OF_ANY, *hooks)]


def parametrize_with_checks(
    methods: MethodLike | Iterable[MethodLike], problem: Problem | str = "onoff"
) -> Any:
    """A decorator that makes one named test of each method and check.

    Parameters
    ----------
    methods : str, IntervalMethod or a list of them
    problem : str or Problem

    Returns
    -------
    pytest.MarkDecorator
        For a test with the arguments `method` and `check`.

    Examples
    --------
    >>> @parametrize_with_checks(["wald"])
    ... def test_contract(method, check):
    ...     check(method)
    """
    import pytest

    given = [methods] if isinstance(methods, str | IntervalMethod | type) else methods
    cases = [
        pytest.param(method, check, id=f"{method.label}-{check}", marks=pytest.mark.conformance)
        for method in (get_method(one, get_problem(problem).name) for one in given)
        for check in checks_for(method, problem)
    ]
    return pytest.mark.parametrize(("method", "check"), cases)


def _queries(method: IntervalMethod, problem: Problem) -> Iterator[Query]:
    targets = [target for target in as_names(method.targets) if target in problem.targets]
    for target, side in product(targets or problem.targets, as_names(method.sides)):
        query = make_query(problem, getattr(method, "level", 0.95), target, side)
        method.check_supports(query)
        yield query


def _require_same(data: Data, one: Intervals, other: Intervals, when: str) -> None:
    for row in range(len(data)):
        ends = [np.array([found.lower[row], found.upper[row]]) for found in (one, other)]
        if not np.allclose(ends[0], ends[1], rtol=1e-9, atol=0, equal_nan=True):
            raise AssertionError(f"{describe_row(data, row)} gets {ends[0]}, but {ends[1]} {when}.")
