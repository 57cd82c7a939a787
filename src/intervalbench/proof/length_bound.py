"""A lower bound on the mean length of every valid method.

Mean length is the integral over t of the chance, averaged over the box, that the interval holds t (Pratt
1961). A valid method rejects t with probability at most `error` wherever t is true. So for any prices of at
least 0 on such scenarios, that chance is at least

    sum over outcomes of min(weight, sum of price * probability) - error * sum of prices

which is the dual of a linear programme. Poor prices, or outcomes left out, can only lower the bound.
"""

from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module
from itertools import product
from typing import Any, Self

import numpy as np
from threadpoolctl import threadpool_limits

from ..count_problem import CountProblem
from ..engine.queries import make_query
from ..limits import MAX_BOUND_TERMS
from ..method import Floats
from ..parameters import Number
from ..problem import Problem
from ..progress import track
from ..registry.lookup import get_problem
from .box import Box, make_boxes

_NEGLIGIBLE = 1e-7  # of the weight, left out of the outcomes
_PANELS = 64
_SHARPNESS = (8.0, 64.0, 512.0)  # of the smooth minimum under which prices are sought


class LengthBound(float):
    """A float, whose `error` is how far the integral over t moves when its step is doubled."""

    error: float

    def __new__(cls, value: float, error: float = 0.0) -> Self:
        bound = super().__new__(cls, value)
        bound.error = error
        return bound


def length_bound(
    *, problem: Problem | str = "onoff", level: float = 0.95, target: str | None = None, **parameters: Any
) -> LengthBound:
    """The mean length over the box that no method can beat, if it is valid for all values of the parameters.

    It binds randomized methods too, but not one that is valid only on the box. Listed values are averaged.

    >>> from intervalbench import Range
    >>> print(f"{length_bound(q=Range(0, 10), b=Range(0, 10), m=0.8):.1f}")
    11.1
    """
    problem = get_problem(problem)
    target = make_query(problem, level, target, "two-sided").target
    if not isinstance(problem, CountProblem):
        raise ValueError(f"A length bound needs a problem of counts, which {problem.name} is not.")
    unknown = [name for name, p in problem.parameters.items() if name not in problem.known and not p.optional]
    if target not in unknown:
        raise ValueError(
            f"A length bound needs a target that is a parameter: {', '.join(unknown)}; not {target}."
        )
    nuisances = [name for name in unknown if name != target]
    if len(nuisances) > 1:
        raise ValueError(f"A length bound allows one nuisance parameter, not {', '.join(nuisances)}.")
    boxes = make_boxes(problem, parameters)
    import_module("scipy.optimize")  # first, since the limit reaches only libraries that are loaded
    with threadpool_limits(1):  # the products are small, and threads stall on a busy machine
        each = [_integral(_Outcomes(box), target, nuisances, 1 - level) for box in boxes]
    return LengthBound(*np.mean(each, axis=0).tolist())


class _Outcomes:
    """The outcomes that matter in a box, with their probabilities averaged over it as `weight`."""

    def __init__(self, box: Box) -> None:
        self.box = box
        self.centre = box.at([0.5, 0.5])
        # Three points to a standard deviation, which is 1/2 in the root of a count.
        self.points = int(4 * np.linalg.norm(np.sqrt(box.first + box.shape) - np.sqrt(box.first))) + 1
        if (terms := self.points * box.shape.prod(dtype=float)) > MAX_BOUND_TERMS:
            raise ValueError(
                f"A length bound on this box needs {terms:.2g} terms; the limit is {MAX_BOUND_TERMS:,}. "
                "Take a smaller box."
            )
        nodes, shares = np.polynomial.legendre.leggauss(self.points // 2)
        weight = np.zeros(box.shape.tolist())
        for rule in product(zip((nodes + 1) / 2, shares / 2, strict=True), repeat=len(box.ranges)):
            margins = self._margins(box.at([node for node, _ in rule]))
            weight += reduce(np.multiply.outer, margins, np.prod([share for _, share in rule]))
        self._kept = np.nonzero(weight > _NEGLIGIBLE / weight.size)
        self.weight: Floats = weight[self._kept]

    def probabilities(self, scenario: dict[str, Any]) -> Floats:
        margins = zip(self._margins(scenario), self._kept, strict=True)
        return reduce(np.multiply, (margin[counts] for margin, counts in margins))

    def overlaps(self, name: str, value: float) -> bool:
        """Whether the box shares outcomes with its centre moved to this value, by Bhattacharyya's measure."""
        return bool(np.sqrt(self.probabilities(self.centre | {name: value}) * self.weight).sum() > 0.01)

    def _margins(self, scenario: dict[str, Any]) -> list[Floats]:
        windows = [law.window() for law in self.box.problem.laws(scenario).values()]
        windows = [(0, np.ones(1))] * (len(self.box.shape) - len(windows)) + windows
        margins = []
        for (start, terms), first, size in zip(windows, self.box.first, self.box.shape, strict=True):
            margin = np.zeros(size)
            shared = terms[max(first - start, 0) : max(first + size - start, 0)]
            margin[max(start - first, 0) :][: len(shared)] = shared
            margins.append(margin)
        return margins

    def axis(self, name: str, matters: Callable[[float], bool], points: int) -> Floats:
        """A parameter's values, even in their root, over the box and beyond it while they matter."""
        parameter, span = self.box.problem.parameters[name], self.box.ranges.get(name)
        assert isinstance(parameter, Number)
        ends = [span.low, span.high] if span else [self.centre[name]] * 2
        for side, sign, limit in ((0, -1, parameter.low), (1, 1, parameter.high)):
            step = (ends[1] - ends[0]) / 16 or 1e-3
            while ends[side] != limit and matters(ends[side]):
                ends[side] = float(np.clip(ends[side] + sign * step, parameter.low, parameter.high))
                step *= 1.3
        origin = parameter.low if np.isfinite(parameter.low) else ends[0]
        values: Floats = (
            origin + np.linspace(np.sqrt(ends[0] - origin), np.sqrt(ends[1] - origin), points) ** 2
        )
        return values


def _integral(outcomes: _Outcomes, target: str, nuisances: list[str], error: float) -> tuple[float, float]:
    from scipy.integrate import simpson

    scenarios = [outcomes.centre]
    for name in nuisances:
        values = outcomes.axis(name, partial(outcomes.overlaps, name), outcomes.points)
        scenarios = [outcomes.centre | {name: value} for value in values]

    def chance(truth: float) -> float:
        laws = np.array([outcomes.probabilities(scenario | {target: truth}) for scenario in scenarios])
        # A scenario that gives the outcomes less than the error rate constrains nothing.
        return _dual(outcomes.weight, laws[laws.sum(axis=1) > error], error)

    truths = outcomes.axis(target, lambda truth: chance(truth) > 1e-5, _PANELS + 1)
    chances = np.array([chance(truth) for truth in track(truths, "length bound")])
    fine, coarse = (float(simpson(chances[::step], x=truths[::step])) for step in (1, 2))
    return fine, abs(fine - coarse)


def _dual(weight: Floats, laws: Floats, error: float) -> float:
    """The bound at the best prices found, one for each row of `laws`."""
    from scipy.optimize import minimize

    if not len(laws):
        return 0.0
    # In units of the best common price, at which the mean law spends the error rate.
    mean = laws.mean(axis=0)
    order = np.argsort(mean / weight)
    last = order[np.searchsorted(np.cumsum(mean[order]), error)]
    unit = weight[last] / mean[last] / len(laws)
    scale = error * unit

    def loss(prices: Floats, sharpness: float) -> tuple[float, Floats]:
        cost = unit * prices @ laws + 1e-300
        least = np.minimum(cost, weight)
        power = np.exp(sharpness * np.maximum(np.log(least / np.maximum(cost, weight)), -30 / sharpness))
        smooth = least * (1 + power) ** (-1 / sharpness)
        slope = smooth / cost * np.where(cost < weight, 1, power) / (1 + power)
        return prices.sum() - smooth.sum() / scale, 1 - laws @ slope / error

    prices: Floats = np.ones(len(laws))
    bounds = [(0, None)] * len(laws)
    for sharpness in _SHARPNESS:
        prices = minimize(
            loss, prices, (sharpness,), "L-BFGS-B", jac=True, bounds=bounds, options={"maxiter": 40}
        ).x
    return max(float(np.minimum(weight, unit * prices @ laws).sum() - scale * prices.sum()), 0.0)
