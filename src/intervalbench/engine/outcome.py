"""The intervals that a plan produced, lined up with their truths and weights."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ..count_problem import CountProblem
from ..method import Data, Floats, Intervals
from .exact import exact_table
from .jobs import Job, Runner
from .measures import Ends
from .plan import Plan
from .simulate import Replicates, simulated_table
from .table import Indices, Table, Weights, distinct


class View(NamedTuple):
    """One query and coordinate, for some scenarios. `intervals` and `ends` are by the method's number."""

    query: int
    coordinate: int
    coordinates: dict[str, Any]
    weights: Weights
    truth: Floats  # by scenario
    origin: Floats | None  # by row, where each replicate has a truth of its own and `truth` is 0
    intervals: dict[int, Intervals]
    ends: dict[int, Ends]


class Outcome:
    def __init__(self, plan: Plan, runner: Runner) -> None:
        self.plan = plan
        self.tabled = [number for number, method in enumerate(plan.methods) if plan.is_tabled(method)]
        self.untabled = [number for number in range(len(plan.methods)) if number not in self.tabled]
        self.table: Table | None = None
        jobs: dict[tuple[int, int, int | None], Job] = {}
        if self.tabled:
            assert isinstance(plan.problem, CountProblem)
            self.table = (
                simulated_table(plan.problem, plan.scenarios, plan.seed, plan.replicates)
                if plan.replicates
                else exact_table(plan.problem, plan.scenarios)
            )
            for method, (number, query) in product(self.tabled, enumerate(plan.queries)):
                jobs[method, number, None] = Job(plan.methods[method], query, self.table.data)
        for scenario in range(len(plan.scenarios) if self.untabled else 0):
            replicates = self.replicates(scenario)
            for method, (number, query) in product(self.untabled, enumerate(plan.queries)):
                jobs[method, number, scenario] = Job(plan.methods[method], query, replicates)
        self._intervals = dict(zip(jobs, runner(list(jobs.values())), strict=True))

    @property
    def has_diagnostics(self) -> bool:
        return any(intervals.diagnostics for intervals in self._intervals.values())

    def intervals(self, method: int, query: int, scenario: int) -> Intervals:
        """By the table's row for a tabled method, and by replicate for any other."""
        return self._intervals[method, query, None if method in self.tabled else scenario]

    def replicates(self, scenario: int) -> Replicates:
        if not self.plan.replicates:
            raise ValueError("Exact sums have no draws. Simulate: leave out exact, and set replicates.")
        return Replicates(
            self.plan.problem, self.plan.scenarios[scenario], self.plan.seed, self.plan.replicates
        )

    def views(self) -> Iterator[View]:
        """Every method in every scenario, once."""
        yield from self.table_views()
        for scenario in range(len(self.plan.scenarios) if self.untabled else 0):
            yield from self.replicate_views(scenario, self.untabled)

    def table_views(self) -> Iterator[View]:
        """The tabled methods: a row is a distinct outcome."""
        plan = self.plan
        if self.table is None:
            return
        assert isinstance(plan.problem, CountProblem)
        truths = plan.problem.truth(plan.scenarios.columns)
        shared = []
        for number, query in enumerate(plan.queries):
            intervals = {method: self._intervals[method, number, None] for method in self.tabled}
            ends = {method: Ends.of(intervals[method], query) for method in self.tabled}
            truth = np.full(len(plan.scenarios), truths[query.target], dtype=np.float64)
            shared.append((truth, intervals, ends))
        for weights in self.table.weights():
            for number, (truth, intervals, ends) in enumerate(shared):
                yield View(number, 0, {}, weights, truth[weights.scenarios], None, intervals, ends)

    def replicate_views(self, scenario: int, methods: Sequence[int]) -> Iterator[View]:
        """Any methods in one scenario: a row is a replicate."""
        plan, replicates = self.plan, self.replicates(scenario)
        count = len(replicates)
        weights = Weights(np.array([scenario]), np.array([0, count]), np.arange(count), np.ones(count))
        rows = self._table_rows(scenario) if set(methods) & set(self.tabled) else slice(None)
        for number, query in enumerate(plan.queries):
            truth = replicates.truth(query.target)
            coordinates = plan.problem.coordinates(replicates.scenario, query.target)
            intervals = {method: self.intervals(method, number, scenario) for method in methods}
            intervals |= {method: intervals[method][rows] for method in methods if method in self.tabled}
            for method, found in intervals.items():
                if found.lower.size != truth.size and len(found.errors) < count:
                    shapes = f"of shape {found.lower.shape} for true values of shape {truth.shape}"
                    raise ValueError(f"{plan.methods[method].label} returned ends {shapes}.")
            for column, origin in enumerate(truth.T):
                place = {name: np.asarray(values)[column] for name, values in coordinates.items()}
                ends = {method: Ends.of(intervals[method], query, column, origin) for method in methods}
                yield View(number, column, place, weights, np.zeros(1), origin, intervals, ends)

    def input_of(self, method: int, scenario: int, row: int) -> Data:
        """The data behind one row of a view from `views`."""
        if self.table and method in self.tabled:
            return self.table.data[row : row + 1]
        return next(self.replicates(scenario).blocks(row, row + 1))[1]

    def drawn(self, scenario: int) -> dict[str, Floats]:
        """The data columns that hold one number for each replicate, other than the scenario's own values."""
        replicates = self.replicates(scenario)
        blocks = [
            {name: column for name, column in vars(data).items() if column.ndim == 1}
            for _, data in replicates.blocks(0, len(replicates))
        ]
        names = [name for name in blocks[0] if name not in replicates.scenario]
        return {name: np.concatenate([block[name] for block in blocks]) for name in names}

    def _table_rows(self, scenario: int) -> Indices:
        """Each replicate's row in the table. A scenario's weights list its distinct outcomes in order."""
        assert self.table is not None
        (weights,) = self.table.weights()
        _, places = distinct(list(self.drawn(scenario).values()))
        return weights.rows[weights.bounds[scenario] :][places]
