"""The lowest coverage over a box of parameter values, with a proof."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..engine.evaluate import FAILED, SOUND, Ends, evaluate_outcomes, failure_text
from ..engine.plan import Plan, make_plan, require_tabled
from ..laws import ROUNDING
from ..limits import MIN_ERROR_RATE
from ..messages import describe, number_text, unknown
from ..method import Floats, IntervalMethod, Query
from ..parameters import Number
from ..problem import Problem
from ..progress import track
from ..registry.lookup import MethodLike
from .averages import box_averages
from .box import Box, make_boxes
from .search import Proof, Table, chance_of, proof_blocks, prove

MEASURES = ("coverage", "miss_low", "miss_high")
_END_ROUNDING = 1e-13  # an end this near an edge, and not on it, is taken for a rounding error


def proof_gap(level: float) -> float:
    """How far a proved bound may lie under the lowest coverage found."""
    return min(1e-5, (1 - level) / 1000)


_GAP = Number("how far a bound may lie under the lowest coverage", low=MIN_ERROR_RATE / 1000, high=0.01)


class _Tabled(NamedTuple):
    """What the averages need of one box."""

    box: Box
    table: Table
    lengths: Floats  # NaN where the method failed


@dataclass(frozen=True, repr=False)
class WorstCase:
    """What `worst_case` returns. The values in `point` are attributes too.

    Attributes
    ----------
    coverage, bound : float
        The lowest coverage found, and a figure that no point of the box is under.
    miss, miss_bound : float
        One minus each. They are the figures to read for a tail, or for a false-alarm rate.
    point : dict
        Where `coverage` is reached.
    mean_coverage, mean_length : float
        Averages over the box. For a one-sided limit, the length is the limit. It is on the problem's length
        scale for the target, if there is one.
    failure : str or None
        The first input on which the method failed, with its error.
    remark : str or None
        Set when the lowest coverage comes from rounding alone.

    Examples
    --------
    >>> worst = worst_case("mover")
    >>> round(worst.coverage, 4), worst.reaches(0.95), worst.reaches(0.96)
    (0.9534, True, False)
    """

    method: str
    query: Query
    measure: str
    coverage: float
    bound: float
    gap: float
    point: dict[str, Any]
    failure: str | None
    remark: str | None
    _tables: tuple[_Tabled, ...] = field(compare=False)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("point", ()):
            raise AttributeError(f"A worst case has no {name!r}.")
        return self.point[name]

    def reaches(self, figure: float) -> bool:
        """Whether coverage is proved to be at least `figure`.

        Parameters
        ----------
        figure : float

        Returns
        -------
        bool
            False if the point found is under it by more than rounding. Otherwise, whether the bound is
            within the proof's gap of it: exact limits touch their level, so no bound can clear it.
        """
        return self.coverage >= figure - ROUNDING and self.bound >= figure - self.gap

    @property
    def miss(self) -> float:
        return 1 - self.coverage

    @property
    def miss_bound(self) -> float:
        return 1 - self.bound

    @property
    def mean_coverage(self) -> float:
        return self._averages[0]

    @property
    def mean_length(self) -> float:
        return self._averages[1]

    @cached_property
    def _averages(self) -> list[float]:
        with one_thread():
            each = [box_averages(*tabled, self.query.target) for tabled in self._tables]
        return [fmean(values) for values in zip(*each, strict=True)]

    def __repr__(self) -> str:
        where = describe(self.point)
        if self.measure == "coverage":
            text = (
                f"coverage {self.coverage:.10g} at {where}; proved at least {self.bound:.10g}; "
                f"mean coverage {self.mean_coverage:.6g}, mean length {self.mean_length:.6g}"
            )
            if scale := self._tables[0].box.problem.length_scales.get(self.query.target):
                text += f" on {scale.name}"
        else:
            text = f"{self.measure} {self.miss:.7g} at {where}; proved at most {self.miss_bound:.7g}"
        return "\n".join(filter(None, [f"{self.method}: {text}", self.remark]))


def worst_case(
    method: MethodLike,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    measure: str = "coverage",
    **parameters: Any,
) -> WorstCase:
    """The lowest coverage over a box of parameter values, with a proved bound.

    Parameters
    ----------
    method : str or IntervalMethod
        One that is not randomized.
    problem : str or Problem
        One of counts whose laws are smooth, as `Poisson` and `Binomial` are.
    level : float
    target : str, optional
        By default the problem's first.
    side : {"two-sided", "upper", "lower"}
    measure : {"coverage", "miss_low", "miss_high"}
        With a tail, only an interval that is too low, or too high, is a miss. Failed and empty ones count in
        both tails.
    **parameters
        For each of the problem's parameters a `Range`, one value or a list. Up to three may range. One that
        is left out takes its range from the problem's default box, or else its default value.

    Returns
    -------
    WorstCase
        The worst over every value in each range, and each listed value.

    Examples
    --------
    >>> from intervalbench import Range
    >>> worst = worst_case("im", q=Range(0, 10), b=Range(0, 10), m=0.8)
    >>> print(f"{worst.coverage:.4f} at q={worst.q:.4f}, b={worst.b}")
    0.9290 at q=2.6703, b=0.0
    """
    return worst_over(*prepare(method, problem, level, target, side, parameters), measure=measure)


def prepare(
    method: MethodLike,
    problem: Problem | str,
    level: float,
    target: str | None,
    side: str,
    values: dict[str, Any],
) -> tuple[IntervalMethod, Query, list[Box]]:
    """One method and one query, checked, with their boxes."""
    plan = make_plan([method], problem=problem, level=[level], target=target and [target], side=side)
    return plan.methods[0], plan.queries[0], boxes_for(plan, values)


def boxes_for(plan: Plan, values: Mapping[str, Any]) -> list[Box]:
    for method in plan.methods:
        problem = require_tabled(plan.problem, method, "proved worst case")
    return make_boxes(problem, values)


def worst_over(
    method: IntervalMethod,
    query: Query,
    boxes: Sequence[Box],
    gap: float | None = None,
    measure: str = "coverage",
) -> WorstCase:
    """The worst case of several boxes. The `gap` is by default that of the query's level."""
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    gap = proof_gap(query.level) if gap is None else float(_GAP.check("gap", gap))
    cases = [_worst_in(method, query, box, gap, measure) for box in track(boxes, method.label)]
    return replace(
        min(cases, key=lambda case: case.coverage),
        bound=min(case.bound for case in cases),
        failure=next((case.failure for case in cases if case.failure), None),
        _tables=tuple(table for case in cases for table in case._tables),
    )


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """For matrix products that are small: threads would only stall them on a busy machine."""
    limit: AbstractContextManager[Any] = _libraries().limit(limits=1)
    return limit


def _worst_in(method: IntervalMethod, query: Query, box: Box, gap: float, measure: str) -> WorstCase:
    blocks = proof_blocks(box, query.target, gap)  # first, so that a refusal comes before the work
    tabled, failure = _tabulate(method, query, box, measure)
    with one_thread():
        proof = prove(box, blocks, tabled.table, query.target, gap)
    return WorstCase(
        method=method.label,
        query=query,
        measure=measure,
        coverage=1 - proof.miss,
        bound=1 - proof.bound,
        gap=gap,
        point={name: value for name, value in proof.scenario.items() if name in box.shown},
        failure=failure,
        remark=_rounding_remark(method, query, tabled, proof),
        _tables=(tabled,),
    )


def _tabulate(method: IntervalMethod, query: Query, box: Box, measure: str) -> tuple[_Tabled, str | None]:
    data = box.outcomes()
    intervals = evaluate_outcomes(method, data, query)
    failure = failure_text(method, data, intervals) if intervals.errors else None
    del data  # a fifth of the memory
    ends = Ends.of(intervals, box.problem, query)
    del intervals
    sound = ends.state == SOUND
    lower = np.where(sound, -np.inf if measure == "miss_low" else ends.lower, np.nan)
    upper = np.where(sound, np.inf if measure == "miss_high" else ends.upper, np.nan)
    lengths = np.where(ends.state == FAILED, np.nan, ends.length)
    table = Table(lower.reshape(box.shape), upper.reshape(box.shape))
    return _Tabled(box, table, lengths.reshape(box.shape)), failure


def _rounding_remark(method: IntervalMethod, query: Query, tabled: _Tabled, proof: Proof) -> str | None:
    """Set if most of a shortfall is from ends that stop a rounding error short of the truth's own limit."""
    box, table, _ = tabled
    truth = float(box.truth(proof.scenario, query.target))
    for edge, ends, inwards in zip(box.edges(query.target), table, (1, -1), strict=True):
        slack = _END_ROUNDING * max(1, abs(edge))
        if np.isfinite(edge) and abs(truth - edge) <= slack and proof.miss > 1 - query.level:
            short = (inwards * (ends - truth) > 0) & (inwards * (ends - edge) <= slack)
            if chance_of(short, box.margins(proof.scenario)) > proof.miss / 2:
                return (
                    f"The lowest coverage of {method.label} comes from rounding alone: an end is "
                    f"{number_text(ends[short][0])} where {query.target} can be {number_text(edge)}. "
                    f"Make that end exact, or keep the box away from {number_text(edge)}."
                )
    return None
