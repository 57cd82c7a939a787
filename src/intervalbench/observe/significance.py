"""How significant the excess in users' own data is."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..engine.evaluate import failure_text
from ..engine.names import display_names, with_names
from ..engine.significance import SignificanceTest, null_of
from ..method import Floats
from ..problem import Problem
from ..registry.lookup import MethodLike, get_problem
from .answers import Answers, evaluate_each
from .notes import contradiction_text
from .rows import Observations, beside


@dataclass(frozen=True, eq=False)
class Significance:
    """What `significance` returns, in the shape of the data.

    Attributes
    ----------
    method : str
    sigma : float or ndarray
        The normal quantile of the one-sided p-value. NaN where the method failed.
    p_value : float or ndarray
        It underflows to 0 near 38 sigma.
    excess : float or ndarray
        The estimate of the signal. None if the problem states none.
    errors : dict
        A message for each failed observation, under its flat index.
    """

    method: str
    sigma: Floats
    excess: Floats | None
    errors: dict[int, str] = field(default_factory=dict, repr=False)

    @property
    def p_value(self) -> Floats:
        return _p_value(self.sigma)


def significance(
    method: MethodLike | None = None, /, *, problem: Problem | str = "onoff", seed: int = 0, **observed: Any
) -> Significance:
    """The significance of each observation: a test of no signal against a positive one.

    It is the level, in sigma, at which the method's own lower limit leaves 0. Bad input is a ValueError.
    Where the method fails, `sigma` is NaN and a RuntimeWarning says why.

    Parameters
    ----------
    method : str or IntervalMethod, optional
        One that has a test. By default the problem's own: for on/off, the exact test.
    problem : str or Problem
    seed : int
        Only randomized methods use it.
    **observed
        The problem's data. For counts, arrays are many observations, and broadcast.

    Returns
    -------
    Significance
        With `sigma`, `p_value` and `excess`, in the shape of the data.

    Examples
    --------
    >>> found = significance(y=50, w=55, m=2)
    >>> print(f"{found.excess:g} {found.sigma:.3f} {found.p_value:.5f}")
    22.5 2.933 0.00168
    >>> significance("profile", y=[50, 20], w=55, m=2).sigma.round(3)
    array([ 3.023, -1.248])
    """
    problem = get_problem(problem)
    test = SignificanceTest.of(method, problem, seed)
    data, shape = problem.observe(observed)
    found, excess = test(data), problem.excess(data)
    if method is None and problem.default_test_caveat:
        warnings.warn(problem.default_test_caveat, RuntimeWarning, stacklevel=2)
    if found.errors:
        warnings.warn(failure_text(test, data, found), RuntimeWarning, stacklevel=2)
    excess = None if excess is None else excess.reshape(shape)[()]
    return Significance(test.label, found.lower.reshape(shape)[()], excess, found.errors)


def significances(
    methods: Mapping[str, MethodLike] | None, problem: Problem, observations: Observations, seed: int = 0
) -> Answers:
    """A row for each observation and test, beside the observation's own columns."""
    named: Sequence[MethodLike | None] = list(methods.values()) if methods else [None]
    tests = [SignificanceTest.of(method, problem, seed) for method in named]
    data, shape = observations.observe(problem)
    excess, contradictions = problem.excess(data), problem.contradictions(data)
    parts, failures = [], observations.failures()
    for test in {test.label: test for test in tests}.values():
        found = test(data) if observations.rows is None else evaluate_each(test, data, test.query)
        sigma = observations.spread(found.lower, np.nan)
        columns: dict[str, Any] = {} if excess is None else {"excess": observations.spread(excess, np.nan)}
        columns |= {"method": test.label, "sigma": sigma, "p_value": _p_value(sigma)}
        columns["error"] = observations.errors(found.errors, len(data))
        columns["note"] = observations.messages(contradictions, len(data))
        parts.append(pd.DataFrame(columns))
        failures += [failure_text(test, data, found)] if found.errors else []
    results = pd.concat(parts).sort_index(kind="stable")
    results = results if any(results["error"]) else results.drop(columns="error")
    results = with_names(results, display_names(methods, [test.label for test in tests]))
    inputs = observations.inputs(data, shape)
    frame = beside(inputs, results, yielding=("excess", "note"))
    signal, null = null_of(problem)
    title = f"{problem.name}, {signal} = {null:g} against {signal} > {null:g}"
    remarks = ["" if methods else problem.default_test_caveat, contradiction_text(contradictions, data)]
    return Answers(
        frame, list(frame.columns[: inputs.shape[1]]), title, list(filter(None, remarks)), failures
    )


def _p_value(sigma: Floats) -> Floats:
    from scipy.special import ndtr

    return ndtr(-sigma)
