"""Guesses at where a posterior's mass lies, from the likelihood and the default prior.

They only save work: the integrals move away from a wrong guess. A guess is the mode of a logarithm, and the
two ends of a window relative to it, at which the log-density has fallen by `depth`. Near the mode the
variable is taken for a gamma, whose shape is the log-density's curvature: its `sharpness`.
"""

import math

import numpy as np
from intervalbench.methods._numerics.likelihood import positive_root

from intervalbench import Floats, kernel

from ..posterior._posterior import Posterior, joint_mode

Guesses = tuple[Floats, Floats]  # a mode for each row (y, w, m) of counts, and the windows, shaped (2, rows)


def marginal(target: str, counts: Floats, depth: float) -> Guesses:
    """For the logarithm of the target."""
    guesses = _marginal(target == "b", target == "theta", counts, depth)
    return guesses[0], guesses[1:]


def conditional(target: str, value: Floats, counts: Floats, depth: float) -> Guesses:
    """Given the target's `value`: for log b given q, log q given b, or log(b / q) given theta."""
    guesses = _conditional(target == "b", target == "theta", value, counts, depth)
    return guesses[0], guesses[1:]


@kernel
def _default_posterior(of_b: bool, of_sum: bool, counts: Floats) -> Posterior:
    y, b_shape, m = counts[0], counts[1] + 0.5, counts[2]
    if of_b:
        return Posterior(y, b_shape, 1.0, 1 + m, 1.0, -m, of_sum)
    return Posterior(y, 1.0, b_shape, 1.0, 1 + m, m, of_sum)


@kernel
def _marginal(of_b: bool, of_sum: bool, counts: Floats, depth: float) -> Floats:
    guesses = np.empty((3, len(counts)))
    for row in range(len(counts)):
        law = _default_posterior(of_b, of_sum, counts[row])
        q, b, deviation = joint_mode(law)
        mode, power = (q + b, law.y + law.q_shape + law.b_shape) if of_sum else (q, law.q_shape)
        guesses[0, row] = math.log(mode)
        guesses[1, row], guesses[2, row] = -_below(deviation**-2, power, depth), _above(deviation**-2, depth)
    return guesses


@kernel
def _conditional(of_b: bool, of_sum: bool, values: Floats, counts: Floats, depth: float) -> Floats:
    guesses = np.empty((3, len(counts)))
    for row in range(len(counts)):
        y, _, power, _, rate, gap, _ = _default_posterior(of_b, of_sum, counts[row])
        value = values[row]
        if of_sum:
            mode = positive_root(1.0, power - 1 - gap * value, power)
            sharpness = (power + mode**2) / (1 + mode) ** 2
            below = _odds_above(1 / mode, sharpness, power, depth)
            above = _odds_above(mode, sharpness, 1.0, depth)
        else:
            mode = positive_root(rate, y + power - rate * value, power * value)
            sharpness = power + y * (mode / (mode + value)) ** 2
            below, above = _below(sharpness, power, depth), _above(sharpness, depth)
        guesses[0, row], guesses[1, row], guesses[2, row] = math.log(mode), -below, above
    return guesses


@kernel
def _below(sharpness: float, power: float, depth: float) -> float:
    """How far below its mode log x falls by `depth`: x is normal at first, and goes as x^power near 0."""
    normal = -math.log(max(1 - math.sqrt(2 * depth / sharpness), math.exp(-2)))
    return normal + max(depth + 2 - sharpness / 2, 0) / power


@kernel
def _above(sharpness: float, depth: float) -> float:
    """How far above its mode log x falls by `depth`."""
    return math.log1p(math.sqrt(2 * depth / sharpness) + 0.9 * depth / sharpness)


@kernel
def _odds_above(odds: float, sharpness: float, power: float, depth: float) -> float:
    """The same for log odds: the share ends as a gamma does, or else its complement goes as a power."""
    share = odds / (1 + odds) * math.exp(_above(sharpness * (1 + odds) ** 2, depth))
    as_gamma = math.log(share / (1 - share) / odds) if share < 1 else math.inf
    return min(as_gamma, _below(sharpness, power, depth) + math.log1p(1 / odds))
