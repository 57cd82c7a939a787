"""The likelihood-ratio ordering. At each w, the counts y that it finds extreme form two tails."""

import math

from intervalbench.methods._numerics.likelihood import bounded_deviance

from intervalbench import kernel


@kernel
def tail_start(w: float, m: float, q: float, threshold: float, side: float, guess: float) -> float:
    """The innermost y with `D(q) >= threshold`, below the mean `q + w/m` (`side` -1) or above it (1).

    An empty lower tail starts at -1. The search doubles its stride from `guess`, then bisects.
    """
    # It runs on side * y, which rises outwards on both sides. `outer` is in the tail, and `inner` is not.
    inner, outer = math.ceil(side * (q + w / m)) - 1.0, math.inf
    trial, stride = max(side * guess, inner + 1), 1.0
    if side < 0:
        trial, outer = min(trial, 0.0), 1.0
    while outer - inner > 1:
        if bounded_deviance(abs(trial), w, m, q) >= threshold:
            outer = trial
            trial -= stride
        else:
            inner = trial
            trial += stride
        stride *= 2
        if not inner < trial < outer:
            trial = (inner + outer) // 2
    return side * outer
