"""A lower bound on the mean length of every valid method.

Mean length is the integral over t of the chance, averaged over the box, that the interval holds t (Pratt
1961). A valid method rejects t with probability at most `error` wherever t is true. So for any prices of at
least 0 on such scenarios, that chance is at least

    sum over outcomes of min(weight, sum of price * probability) - error * sum of prices

which is the dual of a linear programme. Poor prices, or outcomes left out, can only lower the bound.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from ..count_problem import CountProblem
from ..engine.plan import make_query
from ..limits import MAX_BOUND_TERMS
from ..method import Floats, Query
from ..problem import Problem
from ..progress import track
from ..registry.lookup import get_problem
from .averages import mean_chances
from .box import Box, make_boxes
from .dual import least_chance
from .patches import corners_of
from .tracing import ONE, Formula, trace

_NEGLIGIBLE = 1e-7  # of the weight, left out of the outcomes
_PANELS = 64
_FAR_NARROWER = 0.5  # the share of the nuisance's span under which the pivot takes its place
_MAX_STEPS = 150  # outwards from the box, each 1.3 times the last: to over 1e14
_MAX_ERROR = 0.05  # of the integral, relative; beyond it the figure could not be called a bound

Limits = tuple[float, float]


class LengthBound(float):
    """A float, whose `error` is how far the integral over t moves when its step is doubled."""

    error: float

    def __new__(cls, value: float, error: float = 0.0) -> Self:
        bound = super().__new__(cls, value)
        bound.error = error
        return bound


def length_bound(
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    **parameters: Any,
) -> LengthBound:
    """The mean length over the box that no method can beat, if it is valid for all values of the parameters.

    It binds randomized methods too, but not one that is valid only on the box. Listed values are averaged.

    Parameters
    ----------
    problem, level, **parameters
        As for `worst_case`. The problem may have two unknown parameters at most.
    target : str, optional
        One that is linear in them.
    side : {"two-sided", "upper", "lower"}
        For "upper", no valid limit has a lower mean. For "lower", none has a higher one. A limit under
        the target's least value counts as that value, so a target that has none is refused.

    Returns
    -------
    float
        With the error of its integral as `.error`. It is infinite where every valid method's mean length is,
        as for a ratio of two rates that may both be 0.

    Examples
    --------
    >>> from intervalbench import Range
    >>> print(f"{length_bound(q=Range(0, 10), b=Range(0, 10), m=0.8):.1f}")
    11.1
    """
    problem = get_problem(problem)
    query = make_query(problem, level, target, side)
    if not isinstance(problem, CountProblem):
        raise ValueError(f"A length bound needs a problem of counts, which {problem.name} is not.")
    if side != "two-sided" and problem.extent(query.target)[0] == -math.inf:
        raise ValueError(f"The mean of a limit on {query.target} has no bound, since it has no least value.")
    if scale := problem.length_scales.get(query.target):
        raise ValueError(f"There is no length bound for {query.target}, which is measured on {scale.name}.")
    boxes = make_boxes(problem, parameters)
    if ranging := sorted(boxes[0].spans.keys() - boxes[0].unknown):  # it would bind at one end only
        raise ValueError(f"A length bound needs one value of {ranging[0]}, or a list, not a range.")
    import_module("scipy.optimize")  # first, since the limit reaches only libraries that are loaded
    with threadpool_limits(1):  # the products are small, and threads stall on a busy machine
        each = [_bound(box, query) for box in boxes]
    return LengthBound(*np.mean(each, axis=0).tolist())


class _Truth(NamedTuple):
    """`offset + scale * pivot + slope * nuisance`, where the pivot and the nuisance are parameters."""

    pivot: str
    nuisance: str | None
    offset: float
    scale: float
    slope: float

    @classmethod
    def of(cls, box: Box, target: str) -> "_Truth":
        truth = Formula.of(trace(box.problem.truth, box.fixed, box.unknown)[target])
        if truth.denominator != ONE or {len(names) for names in truth.products} != {1}:
            raise ValueError(f"A length bound needs a target that is linear in {', '.join(box.unknown)}.")
        pivot = next(name for name in box.unknown if (name,) in truth.products)
        nuisances = [name for name in box.unknown if name != pivot]
        if len(nuisances) > 1:
            raise ValueError(f"A length bound allows one nuisance parameter, not {', '.join(nuisances)}.")
        nuisance = nuisances[0] if nuisances else None
        factors = (float(truth.numerator.get(names, 0)) for names in ((), (pivot,), (nuisance or "",)))
        return cls(pivot, nuisance, *factors)

    def swapped(self) -> "_Truth":
        """The same truth, solved for the nuisance. It must have a slope."""
        assert self.nuisance
        return _Truth(self.nuisance, self.pivot, self.offset, self.slope, self.scale)

    def scenarios(self, box: Box, truth: float, nuisances: Floats) -> list[dict[str, Any]]:
        """Those with this truth, at these values of the nuisance or the nearest that exist."""
        limits = np.array(box.unknown[self.pivot])
        if self.slope:
            nuisances = np.unique(
                nuisances.clip(*sorted((truth - self.offset - self.scale * limits) / self.slope))
            )
        pivots = ((truth - self.offset - self.slope * nuisances) / self.scale).clip(*limits)
        if self.nuisance is None:
            return [box.fixed | {self.pivot: float(pivots[0])}]
        pairs = zip(pivots.tolist(), nuisances.clip(*box.unknown[self.nuisance]).tolist(), strict=True)
        return [box.fixed | {self.pivot: pivot, self.nuisance: nuisance} for pivot, nuisance in pairs]


class _Outcomes:
    """The outcomes that matter in a box, with their probabilities averaged over it as `weight`."""

    def __init__(self, box: Box, target: str, truths_at_once: int) -> None:
        self.box = box
        # Three points to a standard deviation, which is 1/2 in the root of a count.
        roots = [math.sqrt(counts.stop) - math.sqrt(counts.start) for counts in box.counts.values()]
        self.points = int(4 * math.hypot(*roots)) + 1
        if (terms := truths_at_once * self.points * math.prod(box.shape)) > MAX_BOUND_TERMS:
            raise ValueError(
                f"A length bound on this box needs {terms:.2g} terms; the limit is {MAX_BOUND_TERMS:,}. "
                "Take a smaller box."
            )
        weight = mean_chances(box, target)
        self._kept = np.nonzero(weight > _NEGLIGIBLE / weight.size)
        self.weight: Floats = weight[self._kept]

    def probabilities(self, scenario: dict[str, Any]) -> Floats:
        for name, law in self.box.problem.laws(scenario).items():
            if law.mean - 10 * math.sqrt(law.variance) > self.box.counts[name].stop:
                return np.zeros(len(self.weight))  # far out, where listing the law would be slow
        margins = zip(self.box.margins(scenario), self._kept, strict=True)
        return reduce(np.multiply, (margin[counts] for margin, counts in margins))

    def values_of(self, name: str) -> Floats:
        """A nuisance's values that share outcomes with the box, by Bhattacharyya's measure."""
        centre, span = self.box.centre, self.box.spans.get(name)

        def overlaps(value: float) -> bool:
            return bool(np.sqrt(self.probabilities(centre | {name: value}) * self.weight).sum() > 0.01)

        start = (span.low, span.high) if span else (centre[name],) * 2
        return _grid(start, self.box.unknown[name], overlaps, self.points)


def _with_nuisances(truth: _Truth, outcomes: _Outcomes) -> tuple[_Truth, Floats]:
    """The values of the nuisance to try. If the pivot is held far more narrowly, the two change places.

    Otherwise the grid would step over the few scenarios that share outcomes with the box.
    """
    if truth.nuisance is None:
        return truth, np.zeros(1)
    nuisances = outcomes.values_of(truth.nuisance)
    if truth.slope:
        pivots = outcomes.values_of(truth.pivot)
        if np.ptp(truth.scale * pivots) < _FAR_NARROWER * np.ptp(truth.slope * nuisances):
            return truth.swapped(), pivots
    return truth, nuisances


def _deviations(box: Box, corners: list[dict[str, Any]]) -> float:
    """How many of its standard deviations a count's mean moves across the box, at most."""
    means = np.array([[law.mean for law in box.problem.laws(corner).values()] for corner in corners])
    deviations = np.sqrt([law.variance for law in box.problem.laws(box.centre).values()])
    return float(np.max(np.ptp(means, axis=0) / np.maximum(deviations, 1)))


def _grid(start: Limits, limits: Limits, matters: Callable[[float], bool], points: int) -> Floats:
    """Values over `start`, and beyond while they matter. They crowd near a limit, where laws are narrow."""
    ends = list(start)
    for side, sign in enumerate((-1, 1)):
        step = (ends[1] - ends[0]) / 16 or 1e-3
        for _ in range(_MAX_STEPS):
            if ends[side] == limits[side] or not matters(ends[side]):
                break
            ends[side] = float(np.clip(ends[side] + sign * step, *limits))
            step *= 1.3
    origin = limits[0] if math.isfinite(limits[0]) else ends[0]
    width = min(limits[1] - origin, 1e9 * (ends[1] - origin)) or 1.0
    first, last = (math.asin(math.sqrt((end - origin) / width)) for end in ends)
    angles = np.linspace(first, last, points)
    values: Floats = (origin + width * np.sin(angles) ** 2).clip(*ends)
    return values


def _is_blind(box: Box, truth: _Truth, side: str) -> bool:
    """Whether the truth has no end, and at a limit of the nuisance the counts say nothing about it.

    A valid interval then holds every truth with the level's probability, so some outcome's is infinite.
    That outcome can occur in the box too, if each of its counts varies there.
    """
    reach = [truth.scale * limit for limit in box.unknown[truth.pivot]]
    if truth.nuisance is None or not (math.inf in reach or (-math.inf in reach and side == "two-sided")):
        return False
    usual = box.problem.laws(box.centre)
    for limit in filter(math.isfinite, box.unknown[truth.nuisance]):
        scenario = box.centre | {truth.nuisance: limit}
        with suppress(ValueError):  # laws that cannot be followed are not known to be blind
            laws = trace(box.problem.laws, scenario, [truth.pivot])
            fields = [Formula.of(getattr(laws[name], law.moving)) for name, law in box.laws.items()]
            blind = box.problem.laws(scenario)
            possible = all(usual[name].variance > 0 or blind[name] == usual[name] for name in laws)
            if possible and all(field.known and not field.products for field in fields):
                return True
    return False


def _bound(box: Box, query: Query) -> tuple[float, float]:
    from scipy.integrate import simpson

    truth, error = _Truth.of(box, query.target), 1 - query.level
    low, high = box.edges(query.target)
    least = box.problem.extent(query.target)[0]
    if query.side != "two-sided":
        low, high = max(low, least), max(high, least)  # limits are cut there
    # A lower limit that is the greatest truth with chance `error`, and otherwise the least, is valid.
    if (high == math.inf and query.side == "lower") or _is_blind(box, truth, query.side):
        return math.inf, 0.0
    corners = [box.at([float(x) for x in corner.values()]) for corner in corners_of(box.spans)]
    own = np.clip([box.truth(corner, query.target) for corner in corners], low, high)
    # A limit that rejects t rejects all beyond it, so the box's own truths on that side bind it too.
    points = 0 if query.side == "two-sided" else 2 + int(2 * _deviations(box, corners))
    others = np.unique(_grid((own.min(), own.max()), (low, high), lambda _: False, points))
    outcomes = _Outcomes(box, query.target, 1 + len(others))
    truth, nuisances = _with_nuisances(truth, outcomes)

    def laws_at(value: float) -> Floats:
        laws = np.array([outcomes.probabilities(each) for each in truth.scenarios(box, value, nuisances)])
        # A scenario that gives the outcomes less than the error rate constrains nothing.
        binding: Floats = laws[laws.sum(axis=1) > error]
        return binding

    other_laws = {other: laws_at(other) for other in others.tolist()}

    def chance(value: float) -> float:
        beyond = [laws for other, laws in other_laws.items() if (other > value) == (query.side == "upper")]
        return least_chance(outcomes.weight, np.concatenate([laws_at(value), *beyond]), error)

    def matters(value: float) -> bool:
        # On a limit's open side the chance stays near the level, and a grid out there would blur the rest.
        is_open = {"upper": value < own.min(), "lower": value > own.max()}.get(query.side, False)
        return not is_open and chance(value) > 1e-5

    values = _grid((own.min(), own.max()), (low, high), matters, _PANELS + 1)
    chances = np.array([chance(value) for value in track(values, "length bound")])
    fine, coarse = (float(simpson(chances[::step], x=values[::step])) for step in (1, 2))
    if (doubt := abs(fine - coarse)) > _MAX_ERROR * fine:
        raise ValueError(
            f"The length bound does not settle here: {query.target} matters too far from the box."
        )
    integral = fine - doubt  # a valid method can come nearer to the true bound than the quadrature does
    # Outside those values, the box's own scenarios still keep the chance at the level on one side.
    if query.side == "upper":
        return least + integral + query.level * (values[0] - least), doubt
    if query.side == "lower":
        return values[-1] - integral + error * (high - values[-1]), doubt
    return integral, doubt
