"""How significant the excess in users' own data is."""

import warnings
from dataclasses import dataclass, field
from typing import Any

from ..engine.evaluate import failure_text
from ..engine.significance import SignificanceTest
from ..method import Floats
from ..problem import Problem
from ..registry.lookup import MethodLike, get_problem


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
        from scipy.special import ndtr

        return ndtr(-self.sigma)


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
    array([ 3.023, -1.244])
    """
    problem = get_problem(problem)
    test = SignificanceTest.of(method, problem, seed)
    data, shape = problem.observe(observed)
    found, excess = test(data), problem.excess(data)
    if found.errors:
        warnings.warn(failure_text(test, data, found), RuntimeWarning, stacklevel=2)
    excess = None if excess is None else excess.reshape(shape)[()]
    return Significance(test.label, found.lower.reshape(shape)[()], excess, found.errors)
