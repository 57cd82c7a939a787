"""The plugin contract, as named checks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..engine.evaluate import describe_row, evaluate, evaluate_outcomes, failure_text
from ..engine.queries import make_query
from ..engine.scenarios import make_scenarios
from ..engine.simulate import Replicates
from ..method import Data, IntervalMethod, Intervals, Query, Refusal, as_names
from ..problem import Problem
from ..registry.lookup import MethodLike, get_method, get_problem

FIVE_SIGMA = 0.9999994266968563
_Row = tuple[float, float, float]  # y, w, m


@dataclass(frozen=True)
class _Trial:
    """One method, asked one query."""

    method: IntervalMethod
    problem: Problem
    query: Query

    def ends(self, data: Data, **changes: Any) -> Intervals:
        run = evaluate_outcomes if isinstance(self.problem, CountProblem) else evaluate
        ends = run(self.method, data, replace(self.query, **changes))
        if ends.errors:
            raise AssertionError(failure_text(self.method, data, ends))
        return ends

    def counts(self, *rows: _Row) -> Data:
        y, w, m = np.array(rows, dtype=np.float64).T
        return Data(y=y, w=w, m=m) if self.problem.name == "onoff" else Data(y=y, b=w / m)

    def uppers(self, *rows: _Row, **changes: Any) -> list[float]:
        """Up to the first row that is past a limit which the method states, by refusing."""
        uppers = []
        with suppress(Refusal):
            for row in rows:
                uppers.append(float(self.ends(self.counts(row), **changes).upper[0]))
        return uppers

    def ordinary(self) -> Data:
        if self.problem.name in ("onoff", "known-background"):
            return self.counts((5, 2, 0.8), (0, 1, 0.8), (12, 1, 5), (5, 2, 0.8), (30, 9, 0.8), (2, 7, 5))
        return next(Replicates(self.problem, make_scenarios(self.problem, {})[0], 0, 4).blocks(0, 4))[1]

    def serves(self, level: float) -> bool:
        try:
            self.method.check_supports(replace(self.query, level=level))
        except ValueError:
            return False
        return True


def zero_counts(trial: _Trial) -> None:
    trial.ends(trial.counts((0, 0, 0.8), (0, 3, 0.8), (3, 0, 0.8), (1, 0, 5), (0, 1, 5)))


def deficits(trial: _Trial) -> None:
    for y, w, m in ((4, 30, 0.8), (13, 150, 1), (3, 10_000, 1)):
        uppers = trial.uppers((y, w, m), (round(w / m), w, m))
        if trial.query.target == "q" and len(uppers) == 2 and uppers[0] > uppers[1]:
            raise AssertionError(
                f"At w={w}, m={m} the upper end is higher in a deficit (y={y}) than without: {uppers}."
            )


def large_counts(trial: _Trial) -> None:
    trial.uppers((200, 0, 0.8), (900, 700, 1), (17_509, 125_799, 7.353))
    rows = [(2 * size, size, 2) for size in (50, 400, 20_000, 400_000)]
    uppers = trial.uppers(*rows)
    if np.any(np.diff(uppers) <= 0):
        raise AssertionError(f"The upper end stops rising with the counts: {uppers} at (y, w, m) = {rows}.")


def extreme_m(trial: _Trial) -> None:
    for row in ((5, 0, 0.001), (5, 1, 0.001), (0, 0, 1e-6), (91, 0, 1000), (5, 3, 1e6)):
        trial.uppers(row)
    uppers = trial.uppers((5, 0, 1e5), (5, 0, 1e6))
    if trial.query.target != "b" and len(uppers) == 2 and not np.isclose(uppers[0], uppers[1], rtol=0.25):
        raise AssertionError(
            f"At y=5, w=0 the upper end should settle as m grows, but is {uppers} at 1e5 and 1e6."
        )


def five_sigma(trial: _Trial) -> None:
    for row in ((0, 0, 0.8), (5, 2, 0.8), (40, 3, 2)) if trial.serves(FIVE_SIGMA) else ():
        for upper in trial.uppers(row, level=FIVE_SIGMA):
            if upper < (usual := trial.uppers(row)[0]):
                raise AssertionError(
                    f"At (y, w, m) = {row} the upper end is {upper} at five sigma but {usual} below it."
                )


def level_is_used(trial: _Trial) -> None:
    if trial.serves(0.68) and trial.serves(0.9):  # a calibrated method refuses other levels
        narrow, wide = (trial.ends(trial.ordinary(), level=level) for level in (0.68, 0.9))
        growth = np.nan_to_num(wide.upper - narrow.upper)
        if trial.query.side != "upper":
            growth += np.nan_to_num(narrow.lower - wide.lower)
        if not growth.sum() > 0:
            raise AssertionError("The intervals at level 0.9 are no longer than at 0.68.")


def independent_of_batch(trial: _Trial) -> None:
    data = trial.ordinary()
    alone = [trial.ends(data[row : row + 1], first_row=row) for row in range(len(data))]
    _require_same(data, trial.ends(data), Intervals.concatenate(alone), "when it is alone")


def independent_of_order(trial: _Trial) -> None:
    if not trial.method.randomized:  # a randomized method's stream goes with the row's place
        data = trial.ordinary()
        _require_same(data, trial.ends(data), trial.ends(data[::-1])[::-1], "when the batch is reversed")


def reproducible(trial: _Trial) -> None:
    data = trial.ordinary()
    first = trial.ends(data)
    _require_same(data, first, trial.ends(data), "a second time; take random numbers from query.rng(i)")
    if not trial.method.randomized:
        _require_same(data, first, trial.ends(data, seed=(1,)), "under another seed; set randomized = True")


def input_unchanged(trial: _Trial) -> None:
    data = trial.ordinary()
    before = {name: column.copy() for name, column in vars(data).items()}
    trial.ends(data)
    if changed := [name for name, column in before.items() if not np.array_equal(column, vars(data)[name])]:
        raise AssertionError(f"The method changed its input: {', '.join(changed)}.")


_OF_COUNTS = (zero_counts, deficits, large_counts, extreme_m, five_sigma)
_OF_ANY = (level_is_used, independent_of_batch, independent_of_order, reproducible, input_unchanged)


@dataclass(frozen=True)
class Check:
    """Call it with a method. It raises AssertionError unless every target and side passes."""

    test: Callable[[_Trial], None]
    problem: Problem

    def __str__(self) -> str:
        return self.test.__name__

    def __call__(self, method: IntervalMethod) -> None:
        __tracebackhide__ = True
        for query in _queries(method, self.problem):
            try:
                self.test(_Trial(method, self.problem, query))
            except (AssertionError, ValueError) as error:
                raise AssertionError(f"{error} (target {query.target}, {query.side})") from None


def checks_for(method: IntervalMethod, problem: Problem | str) -> list[Check]:
    problem = get_problem(problem)
    next(_queries(method, problem))
    tests = _OF_COUNTS + _OF_ANY if problem.name in ("onoff", "known-background") else _OF_ANY
    return [Check(test, problem) for test in tests]


def parametrize_with_checks(
    methods: MethodLike | Iterable[MethodLike], problem: Problem | str = "onoff"
) -> Any:
    """A decorator that makes one named test of each method and check.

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
