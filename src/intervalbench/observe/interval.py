"""One method on users' own data."""

import warnings
from typing import Any

import numpy as np

from ..engine.evaluate import evaluate, failure_text
from ..engine.plan import make_query
from ..method import Intervals
from ..problem import Problem
from ..registry.lookup import MethodLike, get_method, get_problem, methods_for
from .notes import contradiction_text, flaw_text, flaws


def interval(
    method: MethodLike | None = None,
    /,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    seed: int = 0,
    **observed: Any,
) -> Intervals:
    """The method's interval for each observation. The target defaults to the problem's first, `q` for on/off.

    Bad input is a ValueError. Where the method fails, its message is in `errors`, under the observation's
    flat index, and a RuntimeWarning gives the first. Only randomized methods use `seed`.

    Parameters
    ----------
    method : str or IntervalMethod, optional
        A name, a name with options, or an instance. By default, the problem's method for users' own data,
        with a warning if that has a caveat, if the data contradict the model, or if an interval collapses.
    problem : str or Problem
    level : float
    target : str, optional
    side : {"two-sided", "upper", "lower"}
    seed : int
    **observed
        The problem's data. For counts, arrays are many observations, and broadcast. Series must have
        the same index.

    Returns
    -------
    Intervals
        With `lower` and `upper` in the shape of the data.

    Examples
    --------
    >>> ends = interval("im", y=5, w=2, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.000 8.798
    """
    problem = get_problem(problem)
    query = make_query(problem, level, target, side, seed)
    chosen = get_method(_own_data_method(problem, side) if method is None else method, problem.name)
    chosen.check_supports(query)
    data, shape = problem.observe(observed)
    ends = evaluate(chosen, data, query)
    if method is None:
        remarks = [problem.own_data_caveat, contradiction_text(problem.contradictions(data), data)]
        for what, found in flaws(problem, data, query, ends).items():
            if rows := len(np.unique(np.nonzero(found)[0])):
                remarks.append(flaw_text(chosen.label, what, rows, data))
        for remark in filter(None, remarks):
            warnings.warn(remark, RuntimeWarning, stacklevel=2)
    if ends.errors:
        warnings.warn(failure_text(chosen, data, ends), RuntimeWarning, stacklevel=2)
    full = shape + ends.lower.shape[1:]
    ends.lower, ends.upper = ends.lower.reshape(full)[()], ends.upper.reshape(full)[()]
    ends.empty = ends.empty.reshape(full)[()]
    ends.diagnostics = {name: values.reshape(shape)[()] for name, values in ends.diagnostics.items()}
    return ends


def _own_data_method(problem: Problem, side: str) -> str:
    if name := problem.own_data_method(side):
        return name
    raise ValueError(
        f"Name a method for the problem {problem.name}: {', '.join(sorted(methods_for(problem.name)))}."
    )
