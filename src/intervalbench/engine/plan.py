"""A comparison, checked in full before any work starts."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

from ..count_problem import CountProblem
from ..limits import MAX_REPLICATES, MAX_TABLE_ROWS
from ..method import IntervalMethod, Query
from ..parameters import Number
from ..problem import Problem
from ..registry.lookup import MethodLike, get_method, get_problem, methods_for
from .queries import make_query
from .scenarios import Scenarios, make_scenarios

DEFAULT_REPLICATES = 10_000
_REPLICATES = Number("how many data sets to draw", low=1, high=MAX_REPLICATES, whole=True)

Methods = MethodLike | Iterable[MethodLike] | None


@dataclass(frozen=True)
class Request:
    """Who is asked what."""

    problem: Problem
    methods: tuple[IntervalMethod, ...]
    queries: tuple[Query, ...]  # one for each target and level
    seed: int
    exact: bool


@dataclass(frozen=True)
class Plan(Request):
    """And where."""

    scenarios: Scenarios
    replicates: int | None  # None for exact sums

    def is_tabled(self, method: IntervalMethod) -> bool:
        return is_tabled(self.problem, method)


def is_tabled(problem: Problem, method: IntervalMethod) -> bool:
    """Whether the method is a table: one interval for each outcome that the problem can list."""
    return isinstance(problem, CountProblem) and not method.randomized


def require_tabled(problem: Problem, method: IntervalMethod, job: str) -> CountProblem:
    remedy = "Simulate it: run compare without exact, and set replicates."
    if not isinstance(problem, CountProblem):
        raise ValueError(f"The outcomes of {problem.name} cannot be listed, so there is no {job}. {remedy}")
    if method.randomized:
        raise ValueError(f"{method.label} is randomized, so it has no {job}. {remedy}")
    return problem


def make_queries(
    problem: Problem,
    levels: float | Iterable[float] = 0.95,
    targets: str | Iterable[str] | None = None,
    side: str = "two-sided",
    seed: int = 0,
) -> tuple[Query, ...]:
    asked = product(_listed("target", targets), _listed("level", levels))
    return tuple(dict.fromkeys(make_query(problem, level, target, side, seed) for target, level in asked))


def make_request(
    methods: Methods,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    exact: bool = False,
    seed: int = 0,
    beside_defaults: Iterable[MethodLike] = (),
) -> Request:
    """With no `methods`, those of the problem's default ones that can do the job."""
    problem = get_problem(problem)
    queries = make_queries(problem, level, target, side, seed)

    def checked(given: MethodLike) -> IntervalMethod:
        method = get_method(given, problem.name)
        for query in queries:
            method.check_supports(query)
        if exact:
            require_tabled(problem, method, "exact coverage")
        return method

    if methods is None:
        served = [name for name, entry in methods_for(problem.name).items() if entry.default]
        defaults, able = problem.default_methods or served, []
        for name in defaults:
            with suppress(ValueError):
                able.append(checked(name))
        methods = [*able, *beside_defaults] or defaults  # when none is able, the first says why
    by_label: dict[str, IntervalMethod] = {}
    for method in map(checked, _listed("method", methods)):
        if by_label.setdefault(method.label, method) != method:
            raise ValueError(f"Two different methods are both labelled {method.label!r}. Rename one.")
    return Request(problem, tuple(by_label.values()), queries, int(seed), exact)


def plan_for(request: Request, values: Mapping[str, Any], replicates: float | None = None) -> Plan:
    scenarios = make_scenarios(request.problem, values)
    if request.exact and replicates is not None:
        raise ValueError(f"Exact sums draw nothing. Leave out either exact or replicates ({replicates:g}).")
    count = int(_REPLICATES.check("replicates", DEFAULT_REPLICATES if replicates is None else replicates))
    for method in request.methods:
        if not is_tabled(request.problem, method) and count * len(scenarios) > MAX_TABLE_ROWS:
            raise ValueError(
                f"{method.label} runs on every replicate, and {count * len(scenarios):,} is past "
                f"the limit of {MAX_TABLE_ROWS:,}. Take fewer replicates or scenarios."
            )
    return Plan(**vars(request), scenarios=scenarios, replicates=None if request.exact else count)


def _listed(kind: str, values: Any) -> list[Any]:
    items = [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)
    if not items:
        raise ValueError(f"Give at least one {kind}.")
    return items
