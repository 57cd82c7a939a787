"""The tails of a difference of gammas from its Laplace transform, at a cost that does not grow with counts.

The probability above `t` is the integral of `M(s) exp(-s t) / (2 pi i s)` up a line to the right of 0, where
`M` is the moment generating function. Along a hyperbola through the saddle point, the midpoint rule needs a
few dozen nodes, and its error from the pole at 0 is known. One pass gives a *patch*: a Taylor series in `t`.
"""

import math
from typing import NamedTuple

import numpy as np

from intervalbench import Floats, inlined, kernel

from .gamma import Tails, log_quantile_guess
from .likelihood import best_means, poisson_deviance

LEAST_COUNT = 200  # below this y, the integrand grows again along the hyperbola before it has died out

# A patch is one row of an array. Within `radius` of `centre`, with d = t - centre, the probability above t is
# `pole_above + exp(height - saddle d) series(d)`, and that below is `pole_below` less the same term.
_CENTRE, _RADIUS, _SADDLE, _HEIGHT, _POLE_BELOW, _POLE_ABOVE, _SERIES = range(7)
_LOG_UNIT, _LOG_FLOOR = 5, 6  # in the last row, which is no patch: they follow the law's five fields
_TERMS = 20
_TAYLOR = np.array([1 / math.factorial(k) for k in range(_TERMS + 1)])
_KEPT_PATCHES = 7
PATCHES_SHAPE = (_KEPT_PATCHES + 1, _SERIES + _TERMS)

_NEGLIGIBLE_NODE = 1e-21  # a node's squared size against the sum so far, at which the path ends
_SERIES_ERROR = 3e-11  # the first term left out of a series, against the tail; it sets a patch's radius


class Difference(NamedTuple):
    """The law of `theta - lambda/m`.

    theta is Gamma(y) with probability `y_weight`, and otherwise Gamma(y + 1). Likewise lambda and w.
    """

    y: float
    w: float
    m: float
    y_weight: float
    w_weight: float


@kernel
def invert(law: Difference, patches: Floats, reach: float, from_zero: bool) -> None:
    """Start afresh. The last row of `patches` keeps the law, and the logs of a unit and of a floor.

    Probabilities come in that unit, and are 0 under the floor. The unit is 1, or with `from_zero` near the
    probability above 0, which underflows in a deep deficit.
    """
    for row in range(len(patches) - 1):
        patches[row, _RADIUS] = -1.0
    saddle, height = _saddle(law, 0.0) if from_zero else (0.0, 0.0)
    for column in range(len(law)):
        patches[-1, column] = law[column]
    patches[-1, _LOG_UNIT], patches[-1, _LOG_FLOOR] = height if saddle > 0 else 0.0, -reach * reach / 2


@kernel
def stored_law(patches: Floats) -> Difference:
    return Difference(patches[-1, 0], patches[-1, 1], patches[-1, 2], patches[-1, 3], patches[-1, 4])


@kernel
def _shapes(law: Difference) -> tuple[float, float]:
    """The means of theta and lambda. The inversion needs the second to be at least 1e-12."""
    return law.y + 1 - law.y_weight, law.w + 1 - law.w_weight


@kernel
def rough_quantile(law: Difference, below: float, above: float) -> float:
    """The two gammas' own quantiles, added in quadrature: close, however wide or skewed the second is."""
    _, w, m, _, w_weight = law
    on, off = _shapes(law)
    # Near 0, the law of lambda is a power.
    least = math.exp((math.log(above / w_weight) + math.lgamma(w + 1)) / w) if w < 5 else math.inf
    if not 0 < least < 0.3 * w:
        least = math.exp(log_quantile_guess(off, off + w_weight * (1 - w_weight), above, below))
    # How far each count's own quantile moves the difference from its mean.
    own, other = math.exp(log_quantile_guess(on, on, below, above)) - on, (off - least) / m
    guess = on - off / m + math.copysign(math.sqrt(own * own + other * other), own + other)
    alone = above / w_weight if w == 0 else 1.0  # the tail, in the cases where nothing is subtracted
    return max(guess, math.exp(log_quantile_guess(on, on, 1 - alone, alone))) if alone < 1 else guess


@kernel
def _saddle(law: Difference, t: float) -> tuple[float, float]:
    """The saddle point for `t`, and the log of the integrand there, without the weights' factors.

    Its equation is that of the most likely means for the signal `t`, so it needs no search.
    """
    y, w, m, _, _ = law
    on, off = _shapes(law)
    theta, b = best_means(on, off, m, t)
    s = off / b - m if m < 1 else max(1 - on / theta, -1e3)  # beyond that, any floor has been passed
    drops = y * poisson_deviance(1.0, 1 - s, -s) + w * poisson_deviance(1.0, (m + s) / m, s / m)
    return s, drops / 2 + s * (y - w / m - t)


@inlined
def _squared_modulus(x: complex) -> float:
    return x.real * x.real + x.imag * x.imag


@inlined
def _minus_log1p(x: complex) -> complex:
    """`x - log(1 + x)`."""
    if _squared_modulus(x) > 0.02:
        return x - complex(math.log(_squared_modulus(1 + x)) / 2, math.atan2(x.imag, 1 + x.real))
    v = x * (2 + x.conjugate()) * (1 / _squared_modulus(2 + x))  # log(1 + x) = 2 atanh(v)
    u = v * v
    return v * (x - u * (2 / 3 + u * (2 / 5 + u * (2 / 7 + u * (2 / 9)))))


@kernel
def _path(law: Difference, saddle: float, t: float) -> tuple[float, float, float, float, float]:
    """The hyperbola `saddle + scale (i sinh u - bend (cosh u - 1))`, and the step in `u`.

    Then the pole's distance in steps, and the deviation of the tilted law. The constants were found by trial,
    for a relative error of about 1e-9.
    """
    on, off = _shapes(law)
    right, left = 1 - saddle, law.m + saddle  # the distances to the transform's two singular points
    deviation = math.sqrt(on / right**2 + off / left**2)
    spacing = 2 * math.pi / (7 * deviation + 15 / min(left, right))
    scale = min(2 * left, 1e3 * spacing)
    # The path's slope to the left is half of that at which the integrand would grow: 45 degrees off the
    # vertical for a normal law, and 90 where the fall from subtracting the background outweighs it.
    bend, longest = (1.0, 0.19) if off / left > 8 * math.sqrt(on) / right else (0.4, 0.12)
    step = min(spacing / scale, longest)
    # The rule does not feel a pole that is far off.
    sine, steps = (saddle / scale + bend) / math.sqrt(1 + bend**2), math.copysign(math.inf, saddle)
    if abs(sine) < 1 and abs(on - off / law.m - t) * step * scale < 2 * math.pi:
        steps = (math.asin(sine) - math.atan(bend)) / step
    return scale, bend, step, steps, deviation


@kernel
def _expand(patches: Floats, t: float, row: int) -> None:
    """Make the patch around `t`."""
    law, log_unit, log_floor = stored_law(patches), patches[-1, _LOG_UNIT], patches[-1, _LOG_FLOOR]
    y, w, m, y_weight, w_weight = law
    saddle, height = _saddle(law, t)
    scale, bend, step, steps, deviation = _path(law, saddle, t)
    right, left = 1 - saddle, m + saddle
    for column in range(_SERIES + _TERMS):
        patches[row, column] = 0.0
    # What the pole at 0 adds to the midpoint rule, `steps` away from the path.
    for column, sign in ((_POLE_BELOW, -1.0), (_POLE_ABOVE, 1.0)):
        patches[row, column] = math.exp(min(-log_unit, 700.0)) / (1 + math.exp(sign * 2 * math.pi * steps))
    patches[row, _CENTRE], patches[row, _SADDLE], patches[row, _HEIGHT] = t, saddle, height - log_unit
    if height - log_unit < log_floor:
        return

    # The nodes are at u = step/2, 3 step/2, and so on. Those below the real axis are their conjugates.
    exp_u, exp_step = math.exp(step / 2), math.exp(step)
    drift = y / right - w / left - t
    size = total = remainder = 0.0
    while size >= _NEGLIGIBLE_NODE * total and exp_u < 1e9:
        sinh, cosh = (exp_u - 1 / exp_u) / 2, (exp_u + 1 / exp_u) / 2
        shift = scale * complex(-bend * sinh * sinh / (cosh + 1), sinh)  # s less the saddle point
        to_right, to_left = right - shift, left + shift
        # The integrand over its value at the saddle: the two gammas, their weights, ds/du, and the poles.
        power = y * _minus_log1p(shift * (-1 / right)) + w * _minus_log1p(shift * (1 / left)) + drift * shift
        term = math.exp(power.real) * complex(math.cos(power.imag), math.sin(power.imag))
        term *= (1 - y_weight + y_weight * to_right) * ((1 - w_weight) * m + w_weight * to_left)
        term *= complex(-bend * sinh, cosh)
        size = _squared_modulus(term) / _squared_modulus(to_right * to_left)
        divisor = to_right * to_left * (saddle + shift)
        term *= divisor.conjugate() * (1 / _squared_modulus(divisor))
        # The imaginary part of term (-shift)^k, by a real recurrence.
        current, following, norm = term.imag, -(term * shift).imag, _squared_modulus(shift)
        for k in range(_TERMS):
            patches[row, _SERIES + k] += current
            current, following = following, -2 * shift.real * following - norm * current
        remainder += math.sqrt(_squared_modulus(term)) * norm ** (_TERMS // 2)
        total, exp_u = total + size, exp_u * exp_step
    for k in range(_TERMS):
        patches[row, _SERIES + k] *= scale * step / math.pi * _TAYLOR[k]
    allowed = _SERIES_ERROR * math.sqrt(total) / (abs(saddle) + 1 / deviation)
    patches[row, _RADIUS] = min((allowed / (remainder * _TAYLOR[_TERMS])) ** (1 / _TERMS), deviation / 2)


@kernel
def inverted_tails(patches: Floats, t: float) -> Tails:
    """The derivatives are in `t`, not its log. A new patch replaces the nearest one, but never the first."""
    row, nearest = 0, math.inf
    for candidate in range(len(patches) - 1):
        distance = abs(t - patches[candidate, _CENTRE])
        if patches[candidate, _RADIUS] < 0 or distance <= patches[candidate, _RADIUS]:
            row = candidate
            break
        if distance < nearest and candidate > 0:
            row, nearest = candidate, distance
    if not abs(t - patches[row, _CENTRE]) <= patches[row, _RADIUS]:
        _expand(patches, t, row)
    offset, saddle = t - patches[row, _CENTRE], patches[row, _SADDLE]
    value = first = second = 0.0  # the series and its two derivatives, by Horner's rule
    for k in range(_TERMS - 1, -1, -1):
        value, first, second = (
            value * offset + patches[row, _SERIES + k],
            first * offset + value,
            second * offset + 2 * first,
        )
    scale = math.exp(patches[row, _HEIGHT] - saddle * offset)
    density, rise = scale * (saddle * value - first), scale * (saddle * (2 * first - saddle * value) - second)
    below, above = patches[row, _POLE_BELOW] - scale * value, patches[row, _POLE_ABOVE] + scale * value
    return below, above, density, rise
