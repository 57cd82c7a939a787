"""The randomized-weight inferential model, by sampling."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from intervalbench.methods._numerics.histogram import histogram
from intervalbench.methods._numerics.sides import ALL_SIDES, for_side
from intervalbench.methods._numerics.weighted import draw_means

from intervalbench import Data, Distribution, Floats, IntervalMethod, Intervals, Query, Refusal
from intervalbench.limits import MAX_IM_DRAWS

from .._counts import ALL_TARGETS
from ..problem import OnOff


@dataclass(frozen=True)
class IMSampled(IntervalMethod):
    """The randomized-weight inferential model, with its two equations solved for every draw.

    For a uniform weight and a uniform u, theta* solves `weight F(y - 1; t) + (1 - weight) F(y; t) = u`, with
    F the Poisson distribution function, and is 0 where there is no root. lambda* comes likewise from w. The
    interval leaves equal tails of the draws of `q* = max(0, theta* - lambda*/m)`, of `b* = lambda*/m` or of
    theta*.

    Parameters
    ----------
    draws : int, default 10,000
        For each observation. A level whose tail is under `1 / (draws + 1)` is refused.
    zeros : {"weighted", "unweighted"}, default "weighted"
        With "unweighted", the weight is 0 at a count of 0.

    References
    ----------
    Martin and Liu (2013), J. Am. Stat. Assoc. 108, 301, for inferential models.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(IMSampled(draws=100_000), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.0f} {ends.upper:.0f}")
    3 19
    """

    name = "im-sampled"
    problems = (OnOff.name,)
    targets = ALL_TARGETS
    sides = ALL_SIDES
    randomized = True

    draws: int = 10_000
    zeros: Literal["weighted", "unweighted"] = "weighted"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= self.draws <= MAX_IM_DRAWS:
            raise ValueError(
                f"The draws of {self.name} must be from 2 to {MAX_IM_DRAWS:,}, not {self.draws}."
            )

    def interval(self, data: Data, query: Query) -> Intervals:
        if (needed := math.ceil(1 / query.tail - 1e-6) - 1) > self.draws:
            advice = " Use im, which is the same method with infinitely many."
            raise Refusal(
                f"{self.label} cannot reach the level {query.level} with {self.draws:,} draws: "
                f"that takes at least {needed:,}.{advice if query.problem == OnOff.name else ''}"
            )

        def solve(row: int) -> tuple[Floats, Floats]:
            # The k-th of n draws has k / (n + 1) below it on average, so each tail is right for any n.
            tails = query.tail, 1 - query.tail
            lower, upper = np.quantile(self._sample(data, query, row), tails, method="weibull")
            return for_side(lower, upper, query)

        return Intervals.from_rows(solve, len(data))

    def distribution(self, data: Data, query: Query) -> Distribution:
        return histogram(self._sample(data, query, 0))

    def _sample(self, data: Data, query: Query, row: int) -> Floats:
        rng, at_zero = query.rng(row), self.zeros == "weighted"
        if query.target == "theta":
            return draw_means(data.y[row], rng, self.draws, at_zero=at_zero)
        b: Floats = draw_means(data.w[row], rng, self.draws, at_zero=at_zero) / data.m[row]
        if query.target == "b":
            return b
        return np.maximum(draw_means(data.y[row], rng, self.draws, at_zero=at_zero) - b, 0.0)
