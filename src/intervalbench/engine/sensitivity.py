"""What an experiment can expect before it runs: its upper limit, and the signal that it would discover."""

import warnings
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from ..parameters import Number
from ..problem import Problem
from ..progress import track
from ..registry.lookup import get_problem
from .expected import Expected
from .names import with_names
from .plan import Methods, make_plan, require_tabled
from .scenarios import make_scenarios
from .significance import SignificanceTest, has_test, null_of

_SIGMA = Number("the significance of a discovery", low=0, high=100)
_POWER = Number("the chance of a discovery", low=0.001, high=0.999)


def sensitivity(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float | Iterable[float] = 0.95,
    discovery_sigma: float = 5,
    discovery_power: float = 0.5,
    **parameters: Any,
) -> pd.DataFrame:
    """The upper limit to expect without a signal, and the signal needed for a discovery, by exact sums.

    Where a method fails on an outcome, the figures that need it are NaN, and a RuntimeWarning says why.

    Parameters
    ----------
    methods : str, IntervalMethod or a list of them, optional
        By default, what your own data would get: the problem's upper limit, and its default test.
    problem : str or Problem
    level : float or list of float
        Of the upper limit.
    discovery_sigma, discovery_power : float
        A discovery is a significance of at least `discovery_sigma`, with the chance `discovery_power`.
    **parameters
        For each of the problem's parameters but the signal: a value, a list, or a grid such as `"1:10:1"`.

    Returns
    -------
    pandas.DataFrame
        A row for each scenario, level and method. `minus_2`, `minus_1`, `median`, `plus_1` and `plus_2` are
        quantiles of the limit, and `mean` is its mean. `discovery` is the least signal that the method named
        in `test` discovers; it is NaN for a method without a test.

    Examples
    --------
    >>> expected = sensitivity("profile", b=[1, 10], m=10)
    >>> expected[["b", "minus_1", "median", "plus_1", "discovery"]].round(2)
          b  minus_1  median  plus_1  discovery
    0   1.0     1.35    2.59    4.43       9.94
    1  10.0     3.40    6.13   10.33      21.46
    """
    frame, failures = expectations(methods, problem, level, discovery_sigma, discovery_power, parameters)
    for message in filter(None, [frame.attrs["caveat"], *failures]):
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return frame


def expectations(
    methods: Methods,
    problem: Problem | str,
    level: float | Iterable[float],
    sigma: float,
    power: float,
    parameters: Mapping[str, Any],
) -> tuple[pd.DataFrame, list[str]]:
    """The table of `sensitivity`, and a message for each method that failed."""
    problem = get_problem(problem)
    signal, null = null_of(problem)
    if signal in parameters:
        raise ValueError(f"Expected limits are those at {signal} = {null:g}. Leave out {signal}.")
    sigma, power = _single(_SIGMA, "discovery_sigma", sigma), _single(_POWER, "discovery_power", power)
    plan = make_plan(methods, problem=problem, level=level, target=signal, side="upper", own_data=True)
    if methods is None and plan.randomized:
        raise ValueError(
            f"The default method of {problem.name}, {plan.randomized[0]}, is randomized, so it has no exact "
            "sums. Name a method that is not randomized."
        )
    for method in plan.methods:
        listable = require_tabled(problem, method, "sensitivity by exact sums")
    scenarios = make_scenarios(problem, {**parameters, signal: null})
    shown = {name: scenarios.columns[name] for name in scenarios.shown if name != signal}
    tests = {one.label: SignificanceTest.of(one, problem) for one in plan.methods if has_test(one)}
    if methods is None and problem.default_test:
        tests = dict.fromkeys(plan.labels, SignificanceTest.of(None, problem))
    expected, discoveries, parts = Expected(listable, scenarios), {}, []
    for query, method in track(list(product(plan.queries, plan.methods)), "methods"):
        limits, test = expected.limits(method, query), tests.get(method.label)
        label = test.label if test else None
        if test and label not in discoveries:
            discoveries[label] = expected.discovery(test, sigma, power, guess=limits["plus_2"])
        columns = {**shown, "level": query.level, "method": method.label, **limits}
        parts.append(pd.DataFrame({**columns, "discovery": discoveries.get(label, np.nan), "test": label}))
    frame = with_names(pd.concat(parts).sort_index(kind="stable", ignore_index=True), plan.names)
    frame.attrs = {
        "problem": problem.name,
        "signal": signal,
        "meanings": {name: problem.parameters[name].meaning for name in shown},
        "discovery_sigma": sigma,
        "discovery_power": power,
        "caveat": plan.caveat,
    }
    return frame, list(expected.failures.values())


def _single(number: Number, name: str, value: float) -> float:
    if np.ndim(value):
        raise ValueError(f"{name} ({number.meaning}) must be one number.")
    return float(number.check(name, value))
