"""The places at which a prior's integral must be cut, so that each piece is smooth and has one mode."""

from collections.abc import Callable

import numpy as np

from intervalbench import Floats, Refusal
from intervalbench.limits import MAX_PRIOR_VALLEYS

LogDensity = Callable[[Floats, Floats], Floats]  # at matrices of the parameter in question, and of the other

# Each step and distance here is relative to its place.
_BEND_STEP = 1e-5
_SHARP = 100  # a curvature in log x; that of a peak whose deviation is a tenth of its place
_SCAN_STEP = 2e-4
_CONVEX = 4  # a curvature in log x; less makes too shallow a valley to hide a mode
_SAME_PLACE = 1e-9
_SPIKE_WIDTHS = np.array([1e-4, 1e-5, 1e-6, 1e-7, 1e-8])  # between the scan's step and rounding


def stated_bends(log_density: LogDensity, numbers: Floats) -> Floats:
    """Of the numbers that the model is stated with, those at which its log-density bends sharply."""
    return _bends(log_density, numbers, _between(numbers))


def function_landmarks(log_density: LogDensity, numbers: Floats, components: Floats) -> Floats:
    """For a prior function: also its sharp components, the feet of its spikes, and its valleys."""
    others = _between(numbers)
    here, other = np.meshgrid(others, others)
    likely = other.flat[np.nan_to_num(log_density(here, other), nan=-np.inf).argmax()]

    def along(x: Floats) -> Floats:
        return log_density(x.reshape(1, -1), np.full((1, x.size), likely)).reshape(x.shape)

    known = stated_bends(log_density, numbers)
    if len(components):
        found = _bends(log_density, components, others)
        distinct = np.diff(np.log(found), prepend=-np.inf) > _SAME_PLACE
        known = _joined(known, found[distinct], _SAME_PLACE)
    valleys = _valleys(along, likely)
    if len(valleys) > MAX_PRIOR_VALLEYS + len(known):
        raise Refusal(
            f"The prior has {len(valleys):,} valleys, and quadrature takes {MAX_PRIOR_VALLEYS}. Smooth it."
        )
    return np.union1d(_joined(known, valleys, _SCAN_STEP), _feet(along, known) if len(known) else known)


def _bends(log_density: LogDensity, places: Floats, others: Floats) -> Floats:
    here, other = np.meshgrid(places, others)
    left, middle, right = (log_density(here + here * step, other) for step in (-_BEND_STEP, 0, _BEND_STEP))
    rounding = 1e-14 * (np.abs(middle) + here + other)
    smooth = np.abs(left + right - 2 * middle) < _SHARP * _BEND_STEP**2 + rounding
    inside = np.isfinite(left) | np.isfinite(middle) | np.isfinite(right)
    return np.compress((inside & ~smooth).any(axis=0), places)


def _feet(along: Callable[[Floats], Floats], places: Floats) -> Floats:
    """Cuts on both sides of each spike. In one piece with it, the density around it would seem negligible."""

    def fall(distance: Floats | float) -> Floats:
        x = places[:, None]
        top = np.where(np.isfinite(along(x)), along(x), np.nan)
        return top - np.maximum(along(x * (1 - distance)), along(x * (1 + distance)))

    if (is_point := fall(_SPIKE_WIDTHS[-1] / 10)[:, 0] > 1e-3).any():
        raise Refusal(
            f"The prior's peak at {places[is_point][0]:.6g} is too narrow to tell from a point mass. "
            "Widen it to a millionth of its place."
        )
    place, width = np.nonzero(fall(_SPIKE_WIDTHS) > 1)
    return np.append(places[place] * (1 - _SPIKE_WIDTHS[width]), places[place] * (1 + _SPIKE_WIDTHS[width]))


def _valleys(along: Callable[[Floats], Floats], other: float) -> Floats:
    """Where the logarithm is convex, as it is between two components of a mixture."""
    x = np.exp(np.arange(-70, 23, _SCAN_STEP))
    values = np.concatenate([along(part) for part in np.array_split(x, 64)])  # in parts, to bound the memory
    # A normal law is concave in x, a lognormal one in log x, and a change of component in neither.
    second, first = np.diff(values, 2), (values[2:] - values[:-2]) / 2
    curvature = (second - np.maximum(first, 0) * _SCAN_STEP) / _SCAN_STEP**2
    rounding = 1e-13 * (np.abs(values) + x + other)[1:-1] / _SCAN_STEP**2
    convex = np.isfinite(curvature) & (curvature > _CONVEX + rounding)
    runs = np.flatnonzero(np.diff(convex, prepend=False, append=False)).reshape(-1, 2)
    return np.array([x[1 + start + curvature[start:stop].argmax()] for start, stop in runs])


def _joined(known: Floats, found: Floats, distance: float) -> Floats:
    """`known`, and those of `found` that lie apart from them."""
    return np.union1d(known, found[(np.abs(np.log(found[:, None] / known)) > distance).all(axis=1)])


def _between(numbers: Floats) -> Floats:
    """Up to 200 values between the stated numbers, so that some lie inside the prior's support."""
    between: Floats = (np.append(0, numbers) + np.append(numbers, 2 * numbers[-1])) / 2
    return between[:: 1 + len(between) // 200]
