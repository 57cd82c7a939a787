"""Draws that are divided by a calibration count's own, which can be 0."""

import numpy as np

from intervalbench import Distribution, Floats, Intervals

from .histogram import histogram

_TINY = 1e-200  # stands for a divisor of 0, since a quantile cannot be interpolated beside an infinite draw
_HUGE = 1e100  # a quotient above it is infinite


def quotient(draws: Floats, divisors: Floats) -> Floats:
    """Huge where only the divisor is 0, and 0 where both are."""
    return draws / np.maximum(divisors, _TINY)


def with_infinite_ends(ends: Intervals) -> Intervals:
    """The same intervals, with each huge end made infinite."""
    for end in (ends.lower, ends.upper):
        end[end > _HUGE] = np.inf
    return ends


def bulk_histogram(quotients: Floats) -> Distribution:
    """Small divisors give a tail too long to draw, so the grid stops short of it."""
    finite = quotients[(quotients > 0) & (quotients < _HUGE)]
    return histogram(quotients, 8 * np.median(finite) if len(finite) else 0.0)
