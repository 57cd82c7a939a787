"""The CLs upper limit."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks, rows_within
from intervalbench.methods._numerics.likelihood import bounded_deviance, deficit_slope, deviance
from intervalbench.methods._numerics.log_poisson import log_tail_ratio
from intervalbench.methods._numerics.refusals import refuse_beyond
from intervalbench.methods._numerics.roots import forward_difference, newton

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query, kernel
from intervalbench.limits import MAX_SUMMED_CLS_COUNT

from ._cls_sums import summed_limits
from ._counts import ALL_PROBLEMS, BOTH_PROBLEMS, as_onoff, background_is_known

_WORK_PER_CHUNK = 300  # rows times standard deviations of a count: about a tenth of a second


@dataclass(frozen=True)
class CLs(IntervalMethod):
    """The upper limit at which the CLs of the q-tilde statistic falls to 1 - level.

    CLs is the p-value under a signal q, divided by that under no signal. With a known background it is
    always exact: the ratio of two Poisson tails.

    Parameters
    ----------
    asymptotic : bool, default True
        For a measured background. If true, as in pyhf, the statistic's spread comes from the Asimov counts:
        the means of the best fit with no signal. If false, each p-value is a sum over both counts, at the
        most likely background under its own hypothesis, and the limit is the largest q accepted. That is the
        LHC's CLs with infinitely many toys.

    References
    ----------
    Read (2002), J. Phys. G 28, 2693. Cowan, Cranmer, Gross and Vitells (2011), Eur. Phys. J. C 71, 1554.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(CLs(), y=12, w=1, m=0.8, side="upper")
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.000 17.632
    >>> print(f"{ib.interval(CLs(asymptotic=False), y=0, w=0, m=0.8, side='upper').upper:.3f}")
    2.996
    """

    name = "cls"
    sides = ("upper",)
    asymptotic: bool = True

    @property
    def problems(self) -> tuple[str, ...]:
        return ALL_PROBLEMS if self.asymptotic else BOTH_PROBLEMS  # the sums need a whole w

    def interval(self, data: Data, query: Query) -> Intervals:
        data, log_tail = as_onoff(data, query), math.log(query.tail)
        known, limits = background_is_known(data), np.empty(len(data))
        if not known.all():
            y, w, m = data.y[~known], data.w[~known], data.m[~known]
            if self.asymptotic:
                limits[~known] = in_chunks(_limits, (y, w, m), query.z, log_tail)
            else:
                refuse_beyond(MAX_SUMMED_CLS_COUNT, self.label, self.name, y=y, w=w)
                rows = rows_within(_WORK_PER_CHUNK, y, w)
                limits[~known] = in_chunks(summed_limits, (y, w, m), log_tail, rows=rows)
        if known.any():
            y, b = data.y[known], data.w[known] / data.m[known]
            limits[known] = in_chunks(_known_limits, (y, b), query.z, log_tail)
        return Intervals(0, limits)


@kernel
def _known_limits(ys: Floats, bs: Floats, z: float, log_tail: float) -> Floats:
    limits = np.empty(len(ys))
    for row in range(len(ys)):
        y, b = ys[row], bs[row]
        start = max(y - b, 0.0) + z * math.sqrt(y) - log_tail
        limits[row] = newton(_known_residual, (y, b, log_tail), start, 0.0, math.inf, 1e-6)
    return limits


@kernel
def _known_residual(q: float, arguments: tuple[float, float, float]) -> tuple[float, float]:
    y, b, log_tail = arguments
    value, slope = log_tail_ratio(y, b, q)
    return log_tail - value, -slope


@kernel
def _limits(ys: Floats, ws: Floats, ms: Floats, z: float, log_tail: float) -> Floats:
    limits = np.empty(len(ys))
    for row in range(len(ys)):
        y, w, m = ys[row], ws[row], ms[row]
        estimate = max(y - w / m, 0.0)
        reach = z * math.sqrt(y + w / m / m) - log_tail  # a guess at the limit's distance from the estimate
        if y * m < w:
            reach = min(reach, -2 * log_tail / deficit_slope(y, w, m))
        arguments, tolerance = ((y, w, m), log_tail), 1e-7 * math.sqrt(y + 1)
        limits[row] = newton(_residual, arguments, estimate + reach, estimate, math.inf, tolerance)
    return limits


@kernel
def _residual(q: float, arguments: tuple[tuple[float, float, float], float]) -> tuple[float, float]:
    observation, log_tail = arguments
    value, slope = forward_difference(_log_cls, q, observation)
    return log_tail - value, -slope


@kernel
def _log_cls(q: float, observation: tuple[float, float, float]) -> float:
    y, w, m = observation
    pooled = (y + w) / (1 + m)
    observed, expected = bounded_deviance(y, w, m, q), deviance(pooled, m * pooled, m, q)
    separation = math.sqrt(expected)
    if observed <= expected:
        root = math.sqrt(observed)
        return math.log(math.erfc(root / math.sqrt(2)) / math.erfc((root - separation) / math.sqrt(2)))
    # In a deficit both p-values underflow; the ratio of their normal densities is exp(-observed / 2).
    deficit = (observed - expected) / (2 * separation)
    return math.log(_mills_ratio(deficit + separation) / _mills_ratio(deficit)) - observed / 2


@kernel
def _mills_ratio(x: float) -> float:
    """The normal tail beyond x, divided by the density at x."""
    if x < 25:
        return math.sqrt(math.pi / 2) * math.erfc(x / math.sqrt(2)) * math.exp(x * x / 2)
    # Further out erfc underflows, and Laplace's continued fraction is exact to rounding.
    return 1 / (x + 1 / (x + 2 / (x + 3 / (x + 4 / (x + 5 / x)))))
