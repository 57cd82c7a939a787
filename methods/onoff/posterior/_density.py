"""A marginal posterior density by quadrature, at a cost that does not grow with the counts.

Everything is measured from the joint mode, in logs. There the rates cancel, and the log-density is a sum of
three deviances, each of which keeps its digits at any size.
"""

import math
from typing import NamedTuple

from intervalbench.methods._numerics.gamma import gamma_tails, poisson_term
from intervalbench.methods._numerics.likelihood import poisson_deviance, positive_root

from intervalbench import kernel

from ._posterior import Posterior, joint_mode

_LOG_FLOOR = -1e4  # a log-density below this is too far out to matter, or to be summed without noise
_LEAST_TAIL = 1e-60  # an incomplete gamma function that is less at the mode would underflow beyond it
_NORMAL_WIDTH = 0.02  # a narrower integrand is so nearly normal that one pass has ten digits


class Centred(NamedTuple):
    """A `Posterior` seen from its joint mode, where q and b have these shares of theta."""

    y: float
    q_shape: float
    b_shape: float
    q_share: float
    b_share: float
    tilt: float  # theta times the gap between the rates
    of_sum: bool
    closed_form: bool  # the other parameter has the shape 1, and integrates to an incomplete gamma function
    pull: float  # the target at the mode, times the rate in the exponent of the closed form
    bound: float  # and times the rate in its incomplete gamma function


@kernel
def centre(posterior: Posterior) -> tuple[Centred, float, float]:
    """Also the target's value at the joint mode, and the deviation of its log."""
    y, q_shape, b_shape, q_rate, b_rate, gap, of_sum = posterior
    q, b, deviation = joint_mode(posterior)
    theta = q + b
    pull, bound = (q_rate * theta, gap * theta) if of_sum else (-gap * q, b_rate * q)
    closed_form = (
        (q_shape if of_sum else b_shape) == 1
        and min(pull, bound) > 0
        and _incomplete(y, b_shape, of_sum, bound) > _LEAST_TAIL
    )
    law = Centred(y, q_shape, b_shape, q / theta, b / theta, theta * gap, of_sum, closed_form, pull, bound)
    return law, theta if of_sum else q, deviation


@kernel
def _incomplete(y: float, b_shape: float, of_sum: bool, bound: float) -> float:
    """The regularized incomplete gamma function of the closed form: lower for the sum, and else upper."""
    shape = b_shape if of_sum else y + 1
    if not of_sum and bound < shape - 9 * math.sqrt(shape):
        return 1.0
    return gamma_tails(shape, bound, poisson_term(shape, bound))[0 if of_sum else 1]


@kernel
def cliff(law: Centred) -> tuple[float, float]:
    """Where the closed form's incomplete gamma function starts to fall, and the scale of that fall."""
    if not law.closed_form or law.of_sum:
        return math.inf, math.inf
    scale = 1 / math.sqrt(law.y + 1)
    return math.log((law.y + 1) / law.bound) - 6.5 * scale, scale


@kernel
def _growth(s: float) -> tuple[float, float]:
    """`exp(s) - 1`, and that less `s`."""
    if abs(s) > 0.01:
        growth = math.expm1(s)
        return growth, growth - s
    rest = s * s * (1 / 2 + s * (1 / 6 + s * (1 / 24 + s * (1 / 120 + s * (1 / 720 + s / 5040)))))
    return s + rest, rest


@kernel
def _log_joint(law: Centred, x: float, s: float) -> float:
    """The target's log is `x`. The other coordinate `s` is the log of b, or for the sum that of q / b."""
    y, q_shape, b_shape, q_share, b_share, _, of_sum = law[:7]
    log_q, log_b = x, s
    if of_sum and s < 0:
        log_b = x - math.log(b_share + q_share * math.exp(s))
        log_q = log_b + s
    elif of_sum:
        log_q = x - math.log(q_share + b_share * math.exp(-s))
        log_b = log_q - s
    (q_growth, q_drop), (b_growth, b_drop) = _growth(log_q), _growth(log_b)
    growth = q_share * q_growth + b_share * b_growth
    theta = 1 + growth if growth > -0.5 else q_share * math.exp(log_q) + b_share * math.exp(log_b)
    return -q_shape * q_drop - b_shape * b_drop - (y * poisson_deviance(1.0, theta, growth) / 2 if y else 0.0)


@kernel
def _ridge(law: Centred, x: float) -> tuple[float, float]:
    """The `s` at which `_log_joint` peaks, and the peak's width, at most 1."""
    y, q_shape, b_shape, q_share, b_share, tilt, of_sum = law[:7]
    if of_sum:
        odds = positive_root(b_shape, q_shape - b_shape + tilt * math.exp(x), q_shape)
        curvature = (q_shape + b_shape * odds * odds) / (1 + odds) ** 2
        return math.log(odds * b_share / q_share), 1 / math.sqrt(max(curvature, 1.0))
    q, pull = q_share * math.exp(x), b_shape + y * b_share
    b = positive_root(pull / b_share, b_shape + y - pull * q / b_share, b_shape * q)
    s, share = math.log(b / b_share), b / (q + b)
    curvature = max(b_shape + y * share * share, 1.0)
    # One Newton step, since a known background's peak is narrower than the rounding of b.
    slope = -b_shape * math.expm1(s) - y * share * (q_share * math.expm1(x) + b_share * math.expm1(s))
    return s + slope / curvature, 1 / math.sqrt(curvature)


@kernel
def log_marginal(law: Centred, x: float) -> float:
    """The log-density of the target's log, up to a constant."""
    if not law.closed_form:
        return _log_integral(law, x)
    power = law.y + 1 if law.of_sum else law.q_shape
    tail = _incomplete(law.y, law.b_shape, law.of_sum, law.bound * math.exp(x))
    return max((power - law.pull) * x - law.pull * _growth(x)[1] + math.log(tail), _LOG_FLOOR)


@kernel
def _log_integral(law: Centred, x: float) -> float:
    """The trapezoid rule, halved until it settles. A sinh map reaches the long tail of a small shape."""
    peak_at, width = _ridge(law, x)
    peak = _log_joint(law, x, peak_at)
    if not peak > _LOG_FLOOR:
        return _LOG_FLOOR
    stretch = min(2 / width, 8.0)  # the steps start to grow this many widths out: soon, if the peak is skewed
    normal = width < _NORMAL_WIDTH
    step = 0.75 if normal else 0.5 if width > 0.25 else 1.0
    total, previous = 1.0, math.nan
    # A tiny shape hides a cliff behind a plateau, so two passes must agree more closely.
    settled = 1e-6 if min(law.q_shape, law.b_shape) >= 0.5 else 3e-8
    for halvings in range(12):
        # A later pass adds the points between those so far. `grown` is the exponential inside the sinh.
        stride = math.exp((2 if halvings else 1) * step / stretch)
        for direction in (-1.0, 1.0):
            grown, term = math.exp(step / stretch), 1.0
            while term > 1e-12:
                s = peak_at + direction * width * stretch * (grown - 1 / grown) / 2
                height = _log_joint(law, x, s) - peak
                term = math.exp(height) * (grown + 1 / grown) / 2 if height > -200 else 0.0
                total += term
                grown *= stride
        if normal or abs(total * step - previous) < settled * previous:
            return peak + math.log(total * step * width)
        previous, step = total * step, step / 2
    return math.nan
