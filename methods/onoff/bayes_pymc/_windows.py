"""Guesses at where a posterior's mass lies, from the likelihood and the default prior.

They only save work: the integrals move away from a wrong guess. Each function returns the mode of a
logarithm, and the window's two ends relative to it. The default prior gives the off count half a count more.
"""

import numpy as np

from intervalbench import Floats

Guess = tuple[Floats, Floats]


def marginal(target: str, counts: Floats, depth: float) -> Guess:
    """For the logarithm of the target, from the mode and curvature in (log q, log b)."""
    y, w, m = counts.T
    a = w + 0.5
    q = 1 / _root(y + 1 + a, 1 + a - (y + 1) * m, m)
    b = a / (m + 1 / q)
    of_q, of_b = (q / (q + b)) ** 2, (b / (q + b)) ** 2
    determinant = a + y * (of_b + a * of_q)
    mode, cofactor, power = {
        "q": (q, a + y * of_b, 1.0),
        "b": (b, 1 + y * of_q, a),
        "theta": (q + b, a * of_q + of_b, y + a + 1),
    }[target]
    sharpness = determinant / cofactor
    return np.log(mode), np.array([-_below(sharpness, power, depth), _above(sharpness, depth)])


def conditional(target: str, value: Floats, counts: Floats, depth: float) -> Guess:
    """For log b given q, log q given b, or log(b / q) given theta."""
    y, w, m = counts.T
    a = w + 0.5
    if target == "theta":
        odds = _root(1.0, a - 1 - m * value, a)
        sharpness = (a + odds**2) / (1 + odds) ** 2
        below, above = _odds_above(1 / odds, sharpness, a, depth), _odds_above(odds, sharpness, 1.0, depth)
        return np.log(odds), np.array([-below, above])
    power, rate = (a, 1 + m) if target == "q" else (1.0, 1.0)
    mode = _root(rate, y + power - rate * value, power * value)
    sharpness = power + y * (mode / (mode + value)) ** 2
    return np.log(mode), np.array([-_below(sharpness, power, depth), _above(sharpness, depth)])


def _below(sharpness: Floats, power: Floats | float, depth: float) -> Floats:
    """How far below its mode log x falls by `depth`: x is normal at first, and goes as x^power near 0."""
    normal = -np.log(np.maximum(1 - np.sqrt(2 * depth / sharpness), np.exp(-2)))
    return normal + np.maximum(depth + 2 - sharpness / 2, 0) / power  # type: ignore[no-any-return]


def _above(sharpness: Floats, depth: float) -> Floats:
    """How far above its mode log x falls by `depth`, if x is gamma with the shape `sharpness`."""
    return np.log1p(np.sqrt(2 * depth / sharpness) + 0.9 * depth / sharpness)


def _odds_above(odds: Floats, sharpness: Floats, power: Floats | float, depth: float) -> Floats:
    """The same for log odds: the share ends as a gamma does, or else its complement goes as a power."""
    share = odds / (1 + odds) * np.exp(_above(sharpness * (1 + odds) ** 2, depth))
    return np.fmin(np.log(share / (1 - share) / odds), _below(sharpness, power, depth) + np.log1p(1 / odds))


def _root(a: Floats | float, b: Floats, c: Floats) -> Floats:
    """The positive root of `a x^2 - b x - c`."""
    radical = np.sqrt(b * b + 4 * a * c)
    return np.where(b >= 0, (b + radical) / (2 * a), 2 * c / (radical - b))
