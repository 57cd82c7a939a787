"""CLs with a measured background, by sums over both counts.

The pairs whose q-tilde is at least the observation's lie under a staircase, which moves with q. So CLs jumps,
and the accepted values of q have gaps. The search comes down from infinity, and passes a cell of q only where
a bound rejects all of it. The bound rests on two facts.

- A pair crosses the staircase at most once. Its q-tilde and the observation's both start at 0, with the slope
  `2 s`, where `q = y / (1 - s) - w / (m + s)`; two such curves meet at no more than one s.
- The probability under a fixed staircase falls as q rises, since `q + b(q)` rises and `b(q)` falls.
"""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.count_laws import window
from intervalbench.methods._numerics.likelihood import best_background, bounded_deviance
from intervalbench.methods._numerics.log_poisson import log_at_most, log_term

from intervalbench import Floats, kernel

from .constructions._ratio import tail_start

_LEFT_OUT = 1e-13  # terms this small, against the largest, are not summed
_TOLERANCE = 1e-9  # the narrowest cell, against its distance from the estimate

_Observation = tuple[float, float, float]  # y, w, m


class _Law(NamedTuple):
    """The means of the two counts, and the log of a factor on every probability."""

    on: float
    off: float
    log_factor: float


@kernel
def summed_limits(ys: Floats, ws: Floats, ms: Floats, log_tail: float) -> Floats:
    limits = np.full(len(ys), -log_tail)  # at y = 0 the staircase is flat at 0, and CLs is exp(-q)
    for row in range(len(ys)):
        if ys[row] > 0:
            limits[row] = _largest_accepted((ys[row], ws[row], ms[row]), log_tail)
    return limits


@kernel
def _largest_accepted(observation: _Observation, log_tail: float) -> float:
    y, w, m = observation
    estimate = max(y - w / m, 0.0)  # up to here q-tilde is 0, and CLs is 1
    lows = [estimate, estimate + math.sqrt(y) - log_tail]  # where the cells that are left begin
    while _may_accept(observation, log_tail, lows[-1], math.inf):
        lows.append(2 * lows[-1] - estimate)
    end = lows.pop()  # everything from here on is rejected
    while True:
        low = lows[-1]
        if low > estimate and not _may_accept(observation, log_tail, low, end):
            end = lows.pop()
        elif end - low > _TOLERANCE * (end - estimate + 1):
            lows.append((low + end) / 2)
        else:
            return end


@kernel
def _may_accept(observation: _Observation, log_tail: float, low: float, high: float) -> bool:
    """False if no q from `low` to `high` has `P(q) - tail P(0) > 0`, with P taken under its staircase."""
    signal, null = _law(observation, low, 0.0), _law(observation, 0.0, log_tail)
    # In a deficit the terms that matter are far out in both laws, so a coarse pass looks for them first.
    blocks, largest, steps = [], -math.inf, (observation[0], observation[0])
    start = float(window(signal.off, _LEFT_OUT)[0])
    while start <= null.off or log_term(start, null.off) > largest + math.log(_LEFT_OUT):
        last = start + int(start**0.25)
        steps = _steps(observation, low, high, last, steps)
        largest = max(largest, _log_under(null, last, min(steps)))
        blocks.append((start, last, steps))
        start = last + 1

    surplus, least = 0.0, largest + math.log(_LEFT_OUT)
    for start, last, steps in blocks:
        if max(_log_peak(signal, start, last, max(steps)), _log_peak(null, start, last, min(steps))) > least:
            inner = steps
            for off in np.arange(last, start - 1, -1):
                inner = _steps(observation, low, high, off, inner)
                surplus += _most_surplus(signal, null, off, inner, largest)
    return surplus > 0


@kernel
def _law(observation: _Observation, q: float, log_factor: float) -> _Law:
    y, w, m = observation
    b = best_background(y, w, m, q)
    return _Law(q + b, m * b, log_factor)


@kernel
def _steps(
    observation: _Observation, low: float, high: float, off: float, guesses: tuple[float, float]
) -> tuple[float, float]:
    """The staircases of a cell's two ends, at one off count."""
    return _step(observation, low, off, guesses[0]), _step(observation, high, off, guesses[1])


@kernel
def _step(observation: _Observation, q: float, off: float, guess: float) -> float:
    """The largest on count whose q-tilde is at least the observation's. At 0 it is 2 q, the most of all."""
    y, w, m = observation
    if q == math.inf:  # the on count alone orders the pairs, and the off count breaks its ties
        return y if off >= w else y - 1
    return max(tail_start(off, m, q, bounded_deviance(y, w, m, q), -1.0, guess), 0.0)


@kernel
def _log_under(law: _Law, off: float, step: float) -> float:
    return law.log_factor + log_term(off, law.off) + log_at_most(step, law.on)


@kernel
def _log_peak(law: _Law, start: float, last: float, step: float) -> float:
    """A bound on the terms of a block, given its last step: a staircase rises with the off count."""
    return _log_under(law, min(max(np.floor(law.off), start), last), step)


@kernel
def _most_surplus(signal: _Law, null: _Law, off: float, steps: tuple[float, float], log_unit: float) -> float:
    """The most that one off count adds. The likelihood ratio rises with y, so that is at one of the steps."""
    most = _surplus(signal, null, off, steps[0], log_unit)
    return most if steps[0] == steps[1] else max(most, _surplus(signal, null, off, steps[1], log_unit))


@kernel
def _surplus(signal: _Law, null: _Law, off: float, step: float, log_unit: float) -> float:
    gain, loss = _log_under(signal, off, step) - log_unit, _log_under(null, off, step) - log_unit
    # Either may overflow, and inf - inf has no sign.
    return math.copysign(math.exp(max(gain, loss)) * math.expm1(-abs(gain - loss)), gain - loss)
