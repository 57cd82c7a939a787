"""Identical draws, or the same exact sums, through every method."""

from collections.abc import Iterable
from typing import Any

from ..problem import Problem
from .comparison import Comparison
from .plan import Methods, make_request, plan_for


def compare(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    target: str | Iterable[str] | None = None,
    side: str = "two-sided",
    replicates: int | None = None,
    exact: bool = False,
    seed: int = 0,
    **parameters: Any,
) -> Comparison:
    """Coverage and length of each method, at every combination of the parameters, targets and levels.

    It draws `replicates` data sets a scenario (10,000 by default), or with `exact` sums over all outcomes.

    >>> result = compare(["im", "wald"], q=2, b=3, m=0.8, exact=True)
    >>> result.summary.coverage.round(4).tolist()
    [0.9604, 0.9488]
    """
    request = make_request(
        methods, problem=problem, level=level, target=target, side=side, exact=exact, seed=seed
    )
    return Comparison(plan_for(request, parameters, replicates))
