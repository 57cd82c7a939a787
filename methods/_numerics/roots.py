"""A root finder for kernels."""

import math
from collections.abc import Callable
from typing import Any

from intervalbench import inlined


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
    for attempt in range(400):
        value, slope = function(x, arguments)
        if value > 0:
            high = x
        else:
            low = x
        step = value / slope if value != 0 else 0.0
        if abs(step) <= tolerance and (value == 0 or 0 < slope < math.inf):
            root = min(max(x - step, low), high)
            break
        if low < x - step < high and (attempt < 30 or attempt % 2):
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
