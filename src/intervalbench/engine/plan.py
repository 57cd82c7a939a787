"""Who is asked what, and where: checked in full before any work starts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..limits import MAX_REPLICATES, MAX_TABLE_ROWS
from ..messages import describe, unknown
from ..method import IntervalMethod, Query
from ..parameters import Number
from ..problem import Problem
from ..registry.discovery import Source
from ..registry.lookup import MethodLike, get_method, get_problem, methods_for
from .names import display_names
from .scales import scale_names
from .scenarios import Scenarios

DEFAULT_REPLICATES = 10_000
_REPLICATES = Number("how many data sets to draw", low=1, high=MAX_REPLICATES, whole=True)

Methods = MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike] | None


@dataclass(frozen=True)
class Plan:
    """A comparison, a proof and users' own data all start from one of these."""

    problem: Problem
    queries: tuple[Query, ...]  # one for each target and level
    labels: tuple[str, ...]
    randomized: tuple[str, ...]  # among the labels
    methods: tuple[IntervalMethod, ...] = ()  # none in a study that was loaded
    scenarios: Scenarios = field(default_factory=Scenarios)  # none for a box, or for users' own data
    replicates: int | None = None  # None for exact sums
    caveat: str = ""  # on a method for users' own data that they did not choose
    names: Mapping[str, str] = field(default_factory=dict)  # by label, for those with a display name

    @property
    def seed(self) -> int:
        return self.queries[0].seed[0]

    @property
    def tabled(self) -> list[str]:
        """The methods that are tables: one interval for each outcome that the problem can list."""
        listable = isinstance(self.problem, CountProblem)
        return [label for label in self.labels if listable and label not in self.randomized]

    @property
    def untabled(self) -> list[str]:
        """The methods that run on every replicate."""
        tabled = self.tabled
        return [label for label in self.labels if label not in tabled]

    @property
    def length_scales(self) -> dict[str, str]:
        return scale_names(self.problem, (query.target for query in self.queries))

    def over(self, scenarios: Scenarios, replicates: float | None = None, exact: bool = False) -> "Plan":
        """The same questions in these scenarios, simulated or summed exactly."""
        if exact and replicates is not None:
            raise ValueError(
                f"Exact sums draw nothing. Leave out either exact or replicates ({replicates:g})."
            )
        count = int(_REPLICATES.check("replicates", DEFAULT_REPLICATES if replicates is None else replicates))
        if self.untabled and count * len(scenarios) > MAX_TABLE_ROWS:
            raise ValueError(
                f"{self.untabled[0]} runs on every replicate, and {count * len(scenarios):,} is past "
                f"the limit of {MAX_TABLE_ROWS:,}. Take fewer replicates or scenarios."
            )
        for query in self.queries:
            require_truth(self.problem, scenarios, query.target)
        return replace(self, scenarios=scenarios, replicates=None if exact else count)


def make_plan(
    methods: Methods,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    exact: bool = False,
    seed: int = 0,
    plugins: Iterable[Source] = (),
    own_data: bool = False,
) -> Plan:
    """With no `methods`, those of the problem's default ones that can do the job, and those of `plugins`.

    For `own_data`, the method that the problem names for it stands in for the default ones.
    """
    problem = get_problem(problem)
    queries = make_queries(problem, level, target, side, seed)

    def checked(given: MethodLike) -> IntervalMethod:
        method = get_method(given, problem.name)
        for query in queries:
            method.check_supports(query)
        if exact:
            require_tabled(problem, method, "exact coverage")
        return method

    own = problem.own_data_method(side) if own_data and methods is None else None
    if methods is None:
        served = [name for name, entry in methods_for(problem.name).items() if entry.default]
        defaults, able = [own] if own else problem.default_methods or served, []
        for name in defaults:
            with suppress(ValueError):
                able.append(checked(name))
        added = [entry for source in plugins for entry in source.methods if entry.serves(problem.name)]
        methods = [*able, *(entry.default or entry.name for entry in added)]
        methods = methods or defaults  # when none is able, the first says why
    by_label: dict[str, IntervalMethod] = {}
    given = _as_list("method", methods.values() if isinstance(methods, Mapping) else methods)
    chosen = list(map(checked, given))
    for method in chosen:
        if by_label.setdefault(method.label, method) != method:
            raise ValueError(f"Two different methods are both labelled {method.label!r}. Rename one.")
    randomized = tuple(label for label, method in by_label.items() if method.randomized)
    caveat = problem.own_data_caveat if own else ""
    names = display_names(methods, [method.label for method in chosen])
    labels, distinct = tuple(by_label), tuple(by_label.values())
    return Plan(problem, queries, labels, randomized, distinct, caveat=caveat, names=names)


def require_tabled(problem: Problem, method: IntervalMethod, job: str) -> CountProblem:
    remedy = "Simulate it: run compare without exact, and set replicates."
    if not isinstance(problem, CountProblem):
        raise ValueError(f"The outcomes of {problem.name} cannot be listed, so there is no {job}. {remedy}")
    if method.randomized:
        raise ValueError(f"{method.label} is randomized, so it has no {job}. {remedy}")
    return problem


def require_truth(problem: Problem, scenarios: Scenarios, target: str) -> None:
    """Nothing covers or misses a ratio that is 0/0."""
    if isinstance(problem, CountProblem):
        truths = np.asarray(problem.truth(scenarios.columns)[target], dtype=np.float64)
        for number in np.flatnonzero(np.isnan(truths)).tolist():
            where = describe({name: scenarios[number][name] for name in scenarios.shown})
            raise ValueError(f"{target} has no value at {where}. Choose values that leave this point out.")


def make_queries(
    problem: Problem,
    levels: float | Iterable[float] = 0.95,
    targets: str | Iterable[str] | None = None,
    side: str = "two-sided",
    seed: int = 0,
) -> tuple[Query, ...]:
    asked = product(_as_list("target", targets), _as_list("level", levels))
    return tuple(dict.fromkeys(make_query(problem, level, target, side, seed) for target, level in asked))


def make_query(problem: Problem, level: float, target: str | None, side: str, seed: Any = 0) -> Query:
    target = problem.targets[0] if target is None else target
    if target not in problem.targets:
        raise unknown("target", target, problem.targets)
    if isinstance(seed, bool) or not isinstance(seed, (int, Integral)) or int(seed) < 0:
        raise ValueError(f"The seed must be a whole number of at least 0, not {seed!r}.")
    return Query(level, target, side, problem.name, (int(seed),))


def _as_list(kind: str, values: Any) -> list[Any]:
    items = [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not items:
        raise ValueError(f"Give at least one {kind}.")
    return items
