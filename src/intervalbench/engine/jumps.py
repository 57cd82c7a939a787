"""Exact coverage between a study's scenarios. It jumps wherever the truth passes the end of an interval."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..laws import ROUNDING
from ..method import Floats, Query
from .brackets import Budget, TooDear
from .evaluate import SOUND, Ends
from .exact import exact_blocks
from .jobs import Job
from .measures import sums_of
from .outcomes import Table, outcomes_within
from .scenarios import Scenarios
from .views import Views

JUMPING = ("coverage", "miss_low", "miss_high")
_NODES = 100  # of each of two kinds, which follow the curve between its jumps
_FINE = 100  # places for each node, among which a jump is looked up
_SMALLEST = 2e-3  # of 1 - level: a smaller jump is under a pixel. It counts, and gets no corner of its own
_LEFT_OUT = 1e-5  # of 1 - level, on each side of each count
# Past either limit on one curve, only its largest jumps get corners.
_MOST_JUMPS = 5000
_MOST_TERMS = 5_000_000  # outcomes times places


@dataclass
class Tracer:
    """Curves of one of `JUMPING` along a parameter. Methods that it has to call get a few seconds each."""

    views: Views
    along: str
    measure: str

    def __post_init__(self) -> None:
        self._budgets: dict[str, Budget] = defaultdict(lambda: Budget(self.views.evaluator, 0))

    def curve(self, row: Mapping[str, Any], values: Floats) -> tuple[Floats, Floats] | None:
        """Through a row of the summary, over the span of `values`, with both sides of each jump.

        None if the truth stays where it is. Raises TooDear or ValueError if the intervals cannot be had.
        """
        plan, problem = self.views.plan, self.views.problem
        query = next(one for one in plan.queries if (one.target, one.level) == (row["target"], row["level"]))
        if self.along in problem.known:
            return None
        nodes = _nodes(values)
        truth = self._truth(row, nodes)
        nodes, truth = nodes[np.isfinite(truth)], truth[np.isfinite(truth)]
        if len(nodes) < 2 or not (np.all(np.diff(truth) > 0) or np.all(np.diff(truth) < 0)):
            return None
        order = np.argsort(truth)
        nodes, truth = nodes[order], truth[order]
        room = int(_MOST_TERMS / outcomes_within(problem, self._scenarios(row, nodes), deviations=5).mean())
        if room < len(nodes):
            raise TooDear
        tables = list(self._tables(row, nodes, query))
        jumps, sizes = _jumps(tables, truth)
        visible = np.count_nonzero(sizes >= _SMALLEST * (1 - query.level))
        jumps = np.sort(jumps[np.argsort(-sizes)[: min(visible, room, _MOST_JUMPS)]])
        places, truths, heights = [nodes], [truth], [self._heights(tables, truth, query)]
        if len(jumps):
            fine = _cuts(nodes, _FINE * len(nodes))  # the truth need not be linear in the parameter
            at = np.interp(jumps, self._truth(row, fine), fine)
            tables = list(self._tables(row, at, query))
            for way in (-np.inf, np.inf):
                beside = np.nextafter(jumps, way)
                places.append(at)
                truths.append(beside)
                heights.append(self._heights(tables, beside, query))
        every = np.concatenate(truths)
        order = np.argsort(every)
        order = order[(every[order] >= truth[0]) & (every[order] <= truth[-1])]
        return np.concatenate(places)[order], np.concatenate(heights)[order]

    def _truth(self, row: Mapping[str, Any], places: Floats) -> Floats:
        with np.errstate(all="ignore"):
            truths = self.views.problem.truth(self._scenarios(row, places).columns)
        return np.full(len(places), truths[row["target"]], dtype=np.float64)

    def _scenarios(self, row: Mapping[str, Any], places: Floats) -> Scenarios:
        study = self.views.plan.scenarios
        columns = {
            name: np.full(len(places), row[name] if name in study.shown else column[0], dtype=column.dtype)
            for name, column in study.columns.items()
        }
        return Scenarios(columns | {self.along: places}, study.shown, len(places))

    def _tables(self, row: Mapping[str, Any], places: Floats, query: Query) -> Iterator[tuple[Table, Ends]]:
        problem, left_out = self.views.problem, _LEFT_OUT * (1 - query.level)
        for block in exact_blocks(
            problem, self._scenarios(row, places), None, left_out * (left_out > ROUNDING)
        ):
            table = block()
            job = Job(row["method"], query, table.data)
            self._budgets[job.label].spend(job)
            yield table, Ends.of(self.views.evaluator([job])[0], problem, query)

    def _heights(self, tables: list[tuple[Table, Ends]], truth: Floats, query: Query) -> Floats:
        part, total = np.zeros((2, len(truth)))
        for table, ends in tables:
            for weights in table.weights():
                own = truth[weights.scenarios]
                sums = sums_of(ends, own, own, weights, query)  # no length is read, so none is scaled
                part[weights.scenarios] += getattr(sums, self.measure)
                total[weights.scenarios] += sums.total
        return np.asarray(part / total)


def _nodes(values: Floats) -> Floats:
    """Chebyshev's, which crowd where a count's law changes fastest, and even cuts of the study's steps."""
    crowded = values[0] + np.ptp(values) * np.sin(np.linspace(0, np.pi / 2, _NODES)[1:-1]) ** 2
    added = np.union1d(crowded, _cuts(values, _NODES))
    distinct = ~np.isclose(added[:, None], values, rtol=1e-9, atol=0).any(axis=1)
    return np.union1d(values, added[distinct & (np.diff(added, prepend=-np.inf) > 1e-9 * abs(added))])


def _cuts(values: Floats, count: int) -> Floats:
    """As many places in each step between `values` as in any other."""
    return np.interp(np.linspace(0, len(values) - 1, count), np.arange(len(values)), values)


def _jumps(tables: list[tuple[Table, Ends]], truth: Floats) -> tuple[Floats, Floats]:
    """The ends within the rising `truth` of the nodes, and their probabilities at the two nodes beside."""
    found, sizes = [], []
    for table, ends in tables:
        both = np.stack([ends.lower, ends.upper])
        inside = (ends.state == SOUND) & (both >= truth[0]) & (both <= truth[-1])
        after, size = np.searchsorted(truth, both).clip(1), np.zeros(both.shape)
        for weights in table.weights():
            for node, start, stop in zip(weights.scenarios, weights.bounds, weights.bounds[1:], strict=False):
                rows = weights.rows[start:stop]
                beside = (after[:, rows] == node) | (after[:, rows] == node + 1)
                size[:, rows] += beside * weights.values[start:stop] / 2
        found.append(both[inside])
        sizes.append(size[inside])
    jumps, which = np.unique(np.concatenate(found), return_inverse=True)
    return jumps, np.asarray(np.bincount(which, np.concatenate(sizes)), dtype=np.float64)
