"""Exact bounds on a simulated coverage, narrowed until they settle whether it reaches the level.

Coverage is at least the probability of the listed outcomes that cover, and at most 1 less that of those
that miss. The list grows outwards from the most probable outcomes, which the simulation has mostly met.
"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from statistics import NormalDist
from time import perf_counter

import numpy as np
import pandas as pd

from ..laws import ROUNDING
from ..method import Floats, Query, Refusal
from .evaluate import Ends
from .exact import AXES, BLOCK, exact_blocks
from .jobs import Evaluator, Job
from .measures import sums_of
from .outcomes import Indices, outcomes_within
from .scales import on_length_scale
from .views import Views

_LEFT_OUT = (1e-2, 1e-3, 1e-4, 1e-5, 1e-7, 1e-10, 0)  # of each count's probability on each side, step by step
_MOST_TERMS = 30_000_000  # outcomes times scenarios in one step
SPARE_SECONDS = 3.0  # for a method and level, once it has had as many intervals again as it was simulated on
_GROWTH = 16  # from one timed call to the next, at most
_SHARPNESS = 1e-3  # the lowest coverage that falls short is narrowed to this share of 1 - level


class TooDear(Exception):
    """The next step would pass the budget."""


def brackets_of(views: Views, rows: int) -> pd.DataFrame:
    """`floor` and `ceiling` for each of the summary's `rows`: 0 and 1 where nothing is known."""
    plan = views.plan
    bounds = np.tile([0.0, 1.0], (rows, 1))
    if plan.tabled and len(views.problem.laws(plan.scenarios[0])) <= AXES:
        by_place = bounds.reshape(len(plan.scenarios), len(plan.queries), len(plan.labels), 2)
        for (number, query), label in product(enumerate(plan.queries), plan.tabled):
            floor, ceiling = by_place[:, number, plan.labels.index(label)].T
            with suppress(TooDear, Refusal):  # a method may refuse counts that were never drawn
                _narrow(floor, ceiling, views, label, query)
    return pd.DataFrame(bounds, columns=["floor", "ceiling"])


def _narrow(floor: Floats, ceiling: Floats, views: Views, label: str, query: Query) -> None:
    problem, scenarios = views.problem, views.plan.scenarios
    truth = np.full(len(scenarios), problem.truth(scenarios.columns)[query.target], dtype=np.float64)
    budget = Budget(views.evaluator, len(views.drawn.data))
    for left_out in _LEFT_OUT:
        short = ceiling < query.level - ROUNDING
        blurred = (floor <= ceiling.min()) & (ceiling - floor > _SHARPNESS * (1 - query.level))
        wanted = np.flatnonzero(np.where(short, blurred, floor < query.level - ROUNDING))
        if not len(chosen := _within_reach(views, wanted, left_out)):
            return
        listed, covered = np.zeros((2, len(scenarios)))
        try:
            blocks = exact_blocks(problem, scenarios, chosen, left_out)
        except ValueError:  # past the limits of exact sums
            return
        for block in blocks:
            table = block()
            job = Job(label, query, table.data)
            budget.spend(job)
            ends = Ends.of(views.evaluator([job])[0], problem, query)
            for weights in table.weights():
                own = truth[weights.scenarios]
                sums = sums_of(ends, own, on_length_scale(problem, query.target, own), weights, query)
                listed[weights.scenarios] += sums.total
                covered[weights.scenarios] += sums.coverage
        if left_out:
            floor[chosen], ceiling[chosen] = covered[chosen], (covered + (1 - listed))[chosen]
        else:  # the whole sum, as exact=True gives it
            floor[chosen] = ceiling[chosen] = covered[chosen] / listed[chosen]


def _within_reach(views: Views, wanted: Indices, left_out: float) -> Indices:
    """Those of the scenarios, the smallest first, whose outcomes can be listed in a moment."""
    deviations = -NormalDist().inv_cdf(left_out or 1e-13)
    sizes = outcomes_within(views.problem, views.plan.scenarios.take(wanted), deviations)
    order = np.argsort(sizes, kind="stable")
    return np.sort(wanted[order[(sizes[order] <= BLOCK) & (np.cumsum(sizes[order]) <= _MOST_TERMS)]])


@dataclass
class Budget:
    """As many intervals again as the simulation needed, and beyond those what a few seconds allow."""

    evaluator: Evaluator
    simulated: int
    rows: int = 0
    seconds: float = 0.0
    size: int = 4  # rows in the next timed call

    def spend(self, job: Job) -> None:
        for new in self.evaluator.lacking(job):
            # The second condition keeps each new run of a stored study from going one step further.
            if self.rows + len(new) <= self.simulated and len(job) <= 2 * self.simulated:
                self.evaluator([new])
                self.rows += len(new)
                return
            done = 0
            while done < len(new):
                if self.size < 1:
                    raise TooDear
                began, part = perf_counter(), new.part(done, done + self.size)
                self.evaluator.compute([part])
                took = perf_counter() - began
                done, self.seconds = done + len(part), self.seconds + took
                # As many as would fit in the time left. A call's fixed cost only makes that too few.
                self.size = min(_GROWTH * self.size, int((SPARE_SECONDS - self.seconds) / took * len(part)))
