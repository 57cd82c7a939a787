"""The likelihood-ratio ordering. At each w, the counts y that it finds extreme form two tails."""

import math

from intervalbench.methods._numerics.likelihood import deviance

from intervalbench import kernel


@kernel
def statistic(y: float, w: float, m: float, q: float) -> float:
    """D(q): twice the drop in log-likelihood from its maximum over `q, b >= 0` to `(q, b(q))`."""
    return deviance(y, w, m, q) - (deviance(y, w, m, 0.0) if y * m < w else 0.0)


@kernel
def tail_start(w: float, m: float, q: float, threshold: float, side: float, guess: float) -> float:
    """The innermost y with `D(q) >= threshold`, below the centre (`side` -1) or above it (1).

    An empty lower tail starts at -1. The search gallops from `guess`, then bisects.
    """
    inner, outer = math.ceil(side * (q + w / m)) - 1.0, math.inf  # in units of side * y
    trial, stride = max(side * guess, inner + 1), 1.0
    if side < 0:
        trial, outer = min(trial, 0.0), 1.0
    while outer - inner > 1:
        if statistic(abs(trial), w, m, q) >= threshold:
            outer = trial
            trial -= stride
        else:
            inner = trial
            trial += stride
        stride *= 2
        if not inner < trial < outer:
            trial = (inner + outer) // 2
    return side * outer
