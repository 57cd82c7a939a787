"""A plan's intervals, lined up with their truths and weights."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from ..count_problem import CountProblem
from ..method import Data, Floats, Intervals
from ..progress import track
from .evaluate import Ends
from .exact import exact_blocks
from .jobs import Evaluator, Job
from .outcomes import Indices, Table, Weights, distinct
from .plan import Plan
from .simulate import Replicates, simulated_table


class View(NamedTuple):
    """One query and coordinate in some scenarios. A row is a distinct outcome, or else a replicate."""

    query: int
    weights: Weights
    truth: Floats  # by scenario
    inputs: Data | Replicates  # by row
    intervals: dict[str, Intervals]  # by label
    ends: dict[str, Ends]  # which may hold more methods, for pairing
    whole: bool = True  # False if the scenarios go on in other views
    coordinate: int = 0
    coordinates: dict[str, Any] | None = None
    origin: Floats | None = None  # each replicate's own truth, from which ends are measured


class Views:
    """Every table of a result is made by a walk through these."""

    def __init__(self, plan: Plan, evaluator: Evaluator, left_out: float = 0) -> None:
        self.plan, self.evaluator = plan, evaluator
        self.problem = cast(CountProblem, plan.problem)  # it is one wherever a method is tabled
        self._left_out = left_out

    @cached_property
    def drawn(self) -> Table:
        """The outcomes of a simulation, with their tallies."""
        plan = self.plan
        return simulated_table(self.problem, plan.scenarios, plan.seed, plan.replicates or 0)

    @cached_property
    def blocks(self) -> Sequence[Callable[[], Table]]:
        if not self.plan.tabled:
            return []
        if self.plan.replicates:
            drawn = self.drawn  # a closure on `self` would be a cycle, and keep every interval in memory
            return [lambda: drawn]
        return exact_blocks(self.problem, self.plan.scenarios, left_out=self._left_out)

    def walk(self, paired: bool = False) -> Iterator[View]:
        """Every method in every scenario, once. With `paired`, every two methods meet in some view."""
        yield from self._of_outcomes(self.blocks)
        if self.plan.untabled:
            yield from self._of_replicates(range(len(self.plan.scenarios)), paired)

    def of_scenario(self, scenario: int) -> Iterator[View]:
        """Every method in this scenario, and perhaps in others."""
        if self.plan.replicates:
            yield from self._of_outcomes(self.blocks)
            yield from self._of_replicates([scenario], paired=False)
        else:
            chosen = np.array([scenario])
            yield from self._of_outcomes(
                exact_blocks(self.problem, self.plan.scenarios, chosen, self._left_out)
            )

    def of_draws(self) -> Iterator[View]:
        """Every method on every replicate."""
        return self._of_replicates(range(len(self.plan.scenarios)), paired=True, measured=self.plan.labels)

    def replicates(self, scenario: int) -> Replicates:
        plan = self.plan
        if not plan.replicates:
            raise ValueError("Exact sums have no draws. Simulate: leave out exact, and set replicates.")
        return Replicates(plan.problem, plan.scenarios[scenario], plan.seed, plan.replicates)

    def _evaluate(self, labels: list[str], rows: Sequence[Data | Replicates]) -> list[dict[str, Intervals]]:
        """For each of `rows` and each query. They are asked for at once, so that workers can share them."""
        cases = list(product(rows, self.plan.queries))
        found = iter(self.evaluator([Job(label, query, own) for own, query in cases for label in labels]))
        return [{label: next(found) for label in labels} for _ in cases]

    def _of_outcomes(self, blocks: Sequence[Callable[[], Table]]) -> Iterator[View]:
        for block in track(blocks, "blocks"):
            yield from self._of_table(block())
            if len(blocks) > 1:
                self.evaluator.forget()

    def _of_table(self, table: Table) -> Iterator[View]:
        plan, truths = self.plan, self.problem.truth(self.plan.scenarios.columns)
        shared = []
        for query, intervals in zip(plan.queries, self._evaluate(plan.tabled, [table.data]), strict=True):
            truth = np.full(len(plan.scenarios), truths[query.target], dtype=np.float64)
            ends = {label: Ends.of(own, plan.problem, query) for label, own in intervals.items()}
            shared.append((truth, intervals, ends))
        for weights in table.weights():
            for number, (truth, intervals, ends) in enumerate(shared):
                yield View(
                    number, weights, truth[weights.scenarios], table.data, intervals, ends, table.whole
                )

    def _of_replicates(
        self, scenarios: Sequence[int], paired: bool, measured: Sequence[str] = ()
    ) -> Iterator[View]:
        plan, each = self.plan, [self.replicates(scenario) for scenario in scenarios]
        untabled = iter(self._evaluate(plan.untabled, each))
        tabled = self._evaluate(plan.tabled, [self.drawn.data]) if paired and plan.tabled else []
        for scenario, replicates in zip(scenarios, each, strict=True):
            count, rows = len(replicates), self._rows_in_table(scenario) if tabled else slice(None)
            weights = Weights(np.array([scenario]), np.array([0, count]), np.arange(count), np.ones(count))
            for number, query in enumerate(plan.queries):
                found = next(untabled)
                if tabled:
                    found |= {label: intervals[rows] for label, intervals in tabled[number].items()}
                truth = replicates.truth(query.target)
                _check_shapes(found, truth)
                own = {label: found[label] for label in measured or plan.untabled}
                coordinates = plan.problem.coordinates(replicates.scenario, query.target)
                for column, origin in enumerate(truth.T):
                    place = {name: np.asarray(values)[column] for name, values in coordinates.items()}
                    ends = {
                        label: Ends.of(one, plan.problem, query, column, origin)
                        for label, one in found.items()
                    }
                    yield View(
                        number, weights, np.zeros(1), replicates, own, ends, True, column, place, origin
                    )

    def _rows_in_table(self, scenario: int) -> Indices:
        """Each replicate's row in `drawn`, whose weights list a scenario's distinct outcomes in order."""
        (weights,) = self.drawn.weights()
        replicates = self.replicates(scenario)
        data = vars(replicates[:])
        _, places = distinct([data[name] for name in self.problem.laws(replicates.scenario)])
        return weights.rows[weights.bounds[scenario] :][places]


def _check_shapes(found: dict[str, Intervals], truth: Floats) -> None:
    for label, intervals in found.items():
        if intervals.lower.size != truth.size and len(intervals.errors) < len(truth):
            shapes = f"of shape {intervals.lower.shape} for true values of shape {truth.shape}"
            raise ValueError(f"{label} returned ends {shapes}.")
