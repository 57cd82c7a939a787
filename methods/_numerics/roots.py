"""Root finding for kernels."""

import math
from collections.abc import Callable
from typing import Any

from intervalbench import inlined

_MOST_STEPS = 400  # then the root is NaN, and the row fails
_TRUSTED_STEPS = 30  # a search that takes more is not converging as Newton's method should


@inlined
def newton(
    function: Callable[[float, Any], tuple[float, float]],
    arguments: Any,
    start: float,
    low: float,
    high: float,
    tolerance: float,
) -> float:
    """The root in `[low, high]` of a rising `function(x, arguments) -> (value, slope)`.

    It ends with the first Newton step of at most `tolerance`, whose own error is about that step's square.
    A step that leaves the bracket gives way to bisection, or to doubling where the bracket is unbounded.
    So does every other step of a search that drags on, as one does in rounding noise or around a kink.
    """
    x, root = start, math.nan
    for attempt in range(_MOST_STEPS):
        value, slope = function(x, arguments)
        if value > 0:
            high = x
        else:
            low = x
        step = value / slope if value != 0 else 0.0
        if abs(step) <= tolerance and (value == 0 or 0 < slope < math.inf):
            root = min(max(x - step, low), high)
            break
        if low < x - step < high and (attempt < _TRUSTED_STEPS or attempt % 2):
            x -= step
        elif high == math.inf:
            x += max(abs(x), 1.0)
        elif low == -math.inf:
            x -= max(abs(x), 1.0)
        else:
            x = (low + high) / 2
            if x == low or x == high:  # noqa: SIM109
                root = x
                break
    return root


@inlined
def forward_difference(
    function: Callable[[float, Any], float], q: float, arguments: Any
) -> tuple[float, float]:
    """`function(q, arguments)` and its slope, for `newton`. The step suits a count of mean q."""
    step, value = 1e-4 * math.sqrt(q), function(q, arguments)
    return value, (function(q + step, arguments) - value) / step
