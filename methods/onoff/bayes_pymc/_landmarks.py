"""The places at which a prior's integral must be cut, so that each piece is smooth and has one mode."""

from collections.abc import Callable

import numpy as np

from intervalbench import Floats
from intervalbench.limits import MAX_PRIOR_VALLEYS

LogDensity = Callable[[Floats, Floats], Floats]  # at matrices of the parameter in question, and of the other

_STEP = 1e-5  # over which a bend is measured, relative to the place
_SCAN_STEP = 2e-4


def stated_bends(log_density: LogDensity, numbers: Floats) -> Floats:
    """Of the numbers that the model is stated with, those at which its log-density bends sharply."""
    here, other = np.meshgrid(numbers, _between(numbers))
    left, middle, right = (log_density(here + here * step, other) for step in (-_STEP, 0, _STEP))
    smooth = np.abs(left + right - 2 * middle) < 100 * _STEP**2 + 1e-14 * (np.abs(middle) + here + other)
    inside = np.isfinite(left) | np.isfinite(middle) | np.isfinite(right)
    return np.compress((inside & ~smooth).any(axis=0), numbers)


def with_valleys(log_density: LogDensity, numbers: Floats, known: Floats) -> Floats:
    """`known`, and where the logarithm is convex, as it is between two components of a mixture."""
    here, other = np.meshgrid(_between(numbers), _between(numbers))
    likely = other.flat[np.nan_to_num(log_density(here, other), nan=-np.inf).argmax()]
    x = np.exp(np.arange(-70, 23, _SCAN_STEP))
    parts = np.array_split(x[None], 64, axis=1)  # bounds the memory that a large mixture takes
    values = np.hstack([log_density(part, np.full(part.shape, likely)) for part in parts])[0]
    # A normal law is concave in x, a lognormal one in log x, and a change of component in neither.
    second, first = np.diff(values, 2), (values[2:] - values[:-2]) / 2
    curvature = (second - np.maximum(first, 0) * _SCAN_STEP) / _SCAN_STEP**2
    rounding = 1e-13 * (np.abs(values) + x + likely)[1:-1] / _SCAN_STEP**2
    convex = np.isfinite(curvature) & (curvature > 4 + rounding)
    runs = np.flatnonzero(np.diff(convex, prepend=False, append=False)).reshape(-1, 2)
    found = x[[1 + start + curvature[start:stop].argmax() for start, stop in runs]]
    if len(found) > MAX_PRIOR_VALLEYS + len(known):
        raise ValueError(
            f"The prior has {len(found):,} valleys, and quadrature takes {MAX_PRIOR_VALLEYS}. Smooth it."
        )
    new = (np.abs(np.log(found[:, None] / known)) > _SCAN_STEP).all(axis=1)
    return np.union1d(known, found[new])


def _between(numbers: Floats) -> Floats:
    between: Floats = (np.append(0, numbers) + np.append(numbers, 2 * numbers[-1])) / 2
    return between[:: 1 + len(between) // 200]
