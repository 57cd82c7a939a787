"""Exact coverage between a study's scenarios. It jumps wherever the truth passes the end of an interval."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..laws import ROUNDING
from ..method import Floats, Query
from .brackets import Budget, TooDear
from .evaluate import SOUND, Ends
from .exact import exact_blocks
from .jobs import Evaluator, Job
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
Curve = tuple[Floats, Floats]  # places along the parameter, and the measure there
# A report draws each figure at two widths.
_TRACED: WeakKeyDictionary[Views, dict[Hashable, Curve | None]] = WeakKeyDictionary()


class _Budgeted(Evaluator):
    """Takes each interval once from another evaluator. A method that must be called gets a few seconds."""

    def __init__(self, source: Evaluator) -> None:
        super().__init__()
        self._source = source
        self._budgets: dict[str, Budget] = defaultdict(lambda: Budget(source, 0))

    def compute(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._budgets[job.label].spend(job)
            self.pieces(job).append(job.piece(self._source([job])[0]))


class Tracer:
    """Curves of one of `JUMPING` along a parameter."""

    def __init__(self, views: Views, along: str, measure: str) -> None:
        self.views, self.along, self.measure = views, along, measure
        self._evaluator = _Budgeted(views.evaluator)
        self._node_tables: dict[Hashable, list[Table]] = {}  # which the methods share

    def curve(self, row: Mapping[str, Any], values: Floats) -> Curve | None:
        """Through a row of the summary, over the span of `values`, with both sides of each jump.

        None if the truth stays where it is. Raises TooDear or ValueError if the intervals cannot be had.
        """
        path = (
            self.along,
            *values,
            *(row[name] for name in ("target", "level", *self.views.plan.scenarios.shown)),
        )
        traced, key = _TRACED.setdefault(self.views, {}), (self.measure, row["method"], path)
        if key not in traced:
            traced[key] = self._trace(row, values, path)
        return traced[key]

    def _trace(self, row: Mapping[str, Any], values: Floats, path: Hashable) -> Curve | None:
        plan, problem = self.views.plan, self.views.problem
        query = next(one for one in plan.queries if (one.target, one.level) == (row["target"], row["level"]))
        nodes = _nodes(values)
        nodes = nodes[np.isfinite(self._truth(row, nodes))]
        steps = np.diff(self._truth(row, nodes))
        if self.along in problem.known or len(nodes) < 2 or not (np.all(steps > 0) or np.all(steps < 0)):
            return None
        nodes = nodes if steps[0] > 0 else nodes[::-1]
        truth = self._truth(row, nodes)
        room = int(_MOST_TERMS / outcomes_within(problem, self._scenarios(row, nodes), deviations=5).mean())
        if room < len(nodes):
            raise TooDear
        if path not in self._node_tables:
            self._node_tables = {path: self._tables(row, nodes)}
        tables = self._with_ends(self._node_tables[path], row["method"], query)
        jumps, sizes = _jumps(tables, truth)
        visible = np.count_nonzero(sizes >= _SMALLEST * (1 - query.level))
        jumps = jumps[np.argsort(-sizes)[: min(visible, room, _MOST_JUMPS)]]
        points = [(nodes, truth, self._heights(tables, truth, query))]
        if len(jumps):
            fine = _cuts(nodes, _FINE * len(nodes))  # the truth need not be linear in the parameter
            at = np.interp(jumps, self._truth(row, fine), fine)
            tables = self._with_ends(self._tables(row, at), row["method"], query)
            for beside in (np.nextafter(jumps, -np.inf), np.nextafter(jumps, np.inf)):
                points.append((at, beside, self._heights(tables, beside, query)))
        places, truths, heights = np.hstack(points)
        order = np.argsort(truths)
        order = order[(truths[order] >= truth[0]) & (truths[order] <= truth[-1])]
        return places[order], heights[order]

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

    def _tables(self, row: Mapping[str, Any], places: Floats) -> list[Table]:
        left_out = _LEFT_OUT * (1 - row["level"])
        left_out = left_out if left_out > ROUNDING else 0
        return [
            block()
            for block in exact_blocks(self.views.problem, self._scenarios(row, places), None, left_out)
        ]

    def _with_ends(self, tables: list[Table], label: str, query: Query) -> list[tuple[Table, Ends]]:
        found = [self._evaluator([Job(label, query, table.data)])[0] for table in tables]
        return list(zip(tables, (Ends.of(own, self.views.problem, query) for own in found), strict=True))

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
            node = np.repeat(weights.scenarios, np.diff(weights.bounds))
            for end in range(2):
                gap = after[end][weights.rows] - node
                beside = (gap == 0) | (gap == 1)
                size[end] += np.bincount(weights.rows[beside], weights.values[beside] / 2, len(table.data))
        found.append(both[inside])
        sizes.append(size[inside])
    jumps, which = np.unique(np.concatenate(found), return_inverse=True)
    return jumps, np.asarray(np.bincount(which, np.concatenate(sizes)), dtype=np.float64)
