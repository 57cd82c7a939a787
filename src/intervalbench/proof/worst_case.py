"""The lowest coverage over a box of parameter values, with a proof."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from ..engine.evaluate import evaluate_outcomes, failure_text
from ..engine.measures import Ends
from ..engine.plan import require_tabled
from ..engine.queries import make_query
from ..messages import describe
from ..method import IntervalMethod, Query
from ..problem import Problem
from ..progress import track
from ..registry.lookup import MethodLike, get_method, get_problem
from .averages import box_averages
from .box import Box, make_boxes
from .search import prove


def proof_gap(level: float) -> float:
    """How far a proved bound may lie under the lowest coverage found."""
    return min(1e-5, (1 - level) / 1000)


@dataclass(frozen=True, repr=False)
class WorstCase:
    """`coverage` is reached at `point`, whose values are attributes too, and none is below `bound`."""

    method: str
    query: Query
    coverage: float
    bound: float
    point: dict[str, Any]
    failure: str | None  # the first input on which the method failed, with its error
    _tables: tuple[tuple[Box, Ends], ...] = field(compare=False)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("point", ()):
            raise AttributeError(f"A worst case has no {name!r}.")
        return self.point[name]

    @property
    def mean_coverage(self) -> float:
        return self._averages[0]

    @property
    def mean_length(self) -> float:
        return self._averages[1]

    @cached_property
    def _averages(self) -> list[float]:
        each = [box_averages(box, ends, self.query.target) for box, ends in self._tables]
        return [fmean(values) for values in zip(*each, strict=True)]

    def __repr__(self) -> str:
        return (
            f"{self.method}: coverage {self.coverage:.10g} at {describe(self.point)}; proved at least "
            f"{self.bound:.10g}; mean coverage {self.mean_coverage:.6g}, mean length {self.mean_length:.6g}"
        )


def worst_case(
    method: MethodLike,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    **parameters: Any,
) -> WorstCase:
    """The lowest coverage over every value in each `Range` and each listed value of the other parameters.

    >>> from intervalbench import Range
    >>> worst = worst_case("im", q=Range(0, 10), b=Range(0, 10), m=0.8)
    >>> print(f"{worst.coverage:.4f} at q={worst.q:.4f}, b={worst.b}")
    0.9290 at q=2.6703, b=0.0
    """
    return worst_over(*prepare(method, problem, level, target, side, parameters))


def prepare(
    method: MethodLike,
    problem: Problem | str,
    level: float,
    target: str | None,
    side: str,
    values: dict[str, Any],
) -> tuple[IntervalMethod, Query, list[Box]]:
    problem = get_problem(problem)
    chosen = get_method(method, problem.name)
    query = make_query(problem, level, target, side)
    chosen.check_supports(query)
    return chosen, query, make_boxes(require_tabled(problem, chosen, "proved worst case"), values)


def worst_over(method: IntervalMethod, query: Query, boxes: Sequence[Box]) -> WorstCase:
    cases = [_worst_in(method, query, box) for box in track(boxes, method.label)]
    return replace(
        min(cases, key=lambda case: case.coverage),
        bound=min(case.bound for case in cases),
        failure=next((case.failure for case in cases if case.failure), None),
        _tables=tuple(table for case in cases for table in case._tables),
    )


def _worst_in(method: IntervalMethod, query: Query, box: Box) -> WorstCase:
    data = box.outcomes()
    intervals = evaluate_outcomes(method, data, query)
    ends = Ends.of(intervals, query)
    miss, bound, place = prove(box, ends, query.target, proof_gap(query.level))
    failure = failure_text(method, data, intervals) if intervals.errors else None
    point = {name: value for name, value in box.at(place).items() if name in box.shown}
    coverage = max(0.0, 1 - miss)
    return WorstCase(
        method.label, query, coverage, min(coverage, max(0.0, 1 - bound)), point, failure, ((box, ends),)
    )
