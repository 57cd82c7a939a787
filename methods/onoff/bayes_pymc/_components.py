"""Finds the components of a prior function, however narrow they are.

A narrow component is invisible in the prior's density until a point falls on it. But its own log-density,
which is a part of the graph, rises towards it from any distance. So does the nearness of the two sides of a
comparison, towards a step. Such parts are called *signposts* here, and their peaks are where to look.
"""

from typing import Any

import numpy as np

from intervalbench import Floats, Refusal
from intervalbench.limits import MAX_PRIOR_VALLEYS

from ._arrays import depends_on, is_infinite, log_density_of, opened, operation_of, unpacked
from ._slices import Slices

_GRID = np.exp(np.arange(-70, 23, 0.01))  # a signpost is smooth, so a coarse scan brackets its peaks
_ZOOM_POINTS, _ZOOMS = 9, 24  # each zoom keeps a quarter of a bracket, and the last is at rounding
_OTHER_VALUES = 10.0 ** np.arange(-3, 10)  # at which to hold one parameter, to see a peak along the other
_PEAKS_A_COMPONENT = 4  # its mode, two edges and the middle between them
# Chains seldom cross a valley, or enter a spike, that changes the log-density by more than this.
_BARRIER = 3.0
_DISTANCES = 3.0 ** np.arange(-40, 20)  # from a peak


def fixed_components(prior: Any) -> list[Floats]:
    """For quadrature: the places of the components in q, and in b. One that moves is refused."""
    q, b = (prior.rvs_to_values[prior[name]] for name in "qb")
    signposts, steps = _signposts(log_density_of(prior))

    def moves(part: Any) -> bool:
        return depends_on(part, [q]) and depends_on(part, [b])

    moving_steps = list(filter(moves, steps))
    if len(moving_steps) == 1 and not moving_steps[0].ndim:  # it takes two steps to enclose anything
        steps.remove(moving_steps[0])
    moving = list(filter(moves, signposts + steps))
    for slices in (Slices(prior, moving, value) for value in (q, b) if moving):
        if any(_summits(slices.at(_GRID, other)).any() for other in _OTHER_VALUES):
            raise Refusal(
                "The prior has a component that depends on both q and b, which quadrature could "
                "miss. State each parameter's components without the other, or use inference='nuts'."
            )
    places = []
    for value in (q, b):
        own = [part for part in signposts + steps if depends_on(part, [value]) and not moves(part)]
        places.append(_peaks(Slices(prior, own, value), 1) if own else np.empty(0))
    return places


def refuse_barriers(prior: Any) -> None:
    """For NUTS and ADVI, which can stay in one component of a prior with no diagnostic showing it."""
    from pymc import Mixture

    potentials = prior.replace_rvs_by_values(prior.potentials)
    for variable, own in zip(prior.free_RVs, prior.logp(prior.free_RVs, sum=False), strict=True):
        value = prior.rvs_to_values[variable]
        log_density = log_density_of(prior, [own, *potentials])
        signposts = [part for parts in _signposts(log_density) for part in parts if depends_on(part, [value])]
        if not signposts:
            continue
        if value.ndim:
            has_barrier = isinstance(variable.owner.op, Mixture.rv_type)  # no one line would show it
        else:
            slices = Slices(prior, signposts, value)
            peaks = np.concatenate([_peaks(slices, -1), [0.0], _peaks(slices, 1)])
            has_barrier = _has_barrier(Slices(prior, [log_density], value), peaks)
        if has_barrier:
            raise Refusal(
                f"The prior's {variable.name} has a narrow or separate component, which NUTS and ADVI can "
                "miss. inference='quadrature' serves it, if q and b are the only free variables and each "
                "one's components do not depend on the other."
            )


def _has_barrier(log_density: Slices, peaks: Floats) -> bool:
    """Whether there is a valley between two modes, or a spike on a plateau."""
    rays = peaks[:, None, None] + np.array([-_DISTANCES, _DISTANCES])
    heights = log_density.at(np.unique(np.concatenate([-_GRID, _GRID, rays.ravel()])))[0]
    lower_summit = np.minimum(np.fmax.accumulate(heights), np.fmax.accumulate(heights[::-1])[::-1])
    # Along a ray, a plateau is one level step after a fall over three. A power of the distance is neither.
    heights_out = log_density.at(rays.ravel()).reshape(rays.shape)
    fall = heights_out[..., :-4] - heights_out[..., 3:-1]
    level = np.abs(np.diff(heights_out)[..., 3:]) < _BARRIER / 6
    return bool((lower_summit - heights > _BARRIER).any() or (level & (fall > _BARRIER)).any())


def _signposts(log_density: Any) -> tuple[list[Any], list[Any]]:
    """Those that peak at a component, and those that peak at a step, whether hard or smooth."""
    from pytensor import scalar
    from pytensor.tensor.math import Max

    exponentials = scalar.Exp | scalar.Exp2 | scalar.Expm1 | scalar.Softplus
    smooth_steps = scalar.Sigmoid | scalar.Tanh | scalar.ArcTan | scalar.Erf | scalar.Erfc
    of_components, of_steps = [], []
    pending, seen = [(opened([log_density])[0], False)], set()
    while pending:
        part, in_component = entry = pending.pop()
        if entry in seen or not part.owner:
            continue
        seen.add(entry)
        operation, inputs = operation_of(part), part.owner.inputs
        is_comparison = isinstance(operation, scalar.LT | scalar.GT | scalar.LE | scalar.GE)
        if isinstance(operation, exponentials | scalar.Clip | type(scalar.maximum) | Max):
            of_components += inputs
            in_component = True
        elif is_comparison or isinstance(operation, smooth_steps):
            margin = 1.0 * inputs[0] - inputs[1] if is_comparison else inputs[0]
            of_components += [margin, -margin]  # as in abs(q - 3) < 0.001
            of_steps.append(-abs(margin))
        elif isinstance(operation, scalar.TrueDiv | scalar.Reciprocal):
            of_components.append(-inputs[-1])  # as in 1 / (1 + z^2)
        elif isinstance(operation, scalar.Pow) and hasattr(unpacked(inputs[0]), "data"):
            of_components += [inputs[1], -inputs[1]]  # as in 2 ** -z^2, and 0.5 ** z^2
        elif isinstance(operation, scalar.Pow) and np.all(getattr(unpacked(inputs[1]), "data", 0) < 0):
            of_components.append(-inputs[0])
        elif isinstance(operation, scalar.Switch) and not in_component and any(map(is_infinite, inputs[1:])):
            inputs = inputs[1:]  # the edge of the whole prior, beyond which nothing can hide
        pending += [(source, in_component) for source in inputs]
    return of_components, of_steps


def _summits(heights: Floats) -> Any:
    """Marks the local maxima in each row that stand out from rounding, less two columns at each end."""
    middle = heights[:, 2:-2]
    highest = (middle > heights[:, 1:-3]) & (middle >= heights[:, 3:-1])
    return highest & (middle - np.maximum(heights[:, :-4], heights[:, 4:]) > 1e-9 * np.abs(middle))


def _peaks(signposts: Slices, sign: int) -> Floats:
    """The signposts' local maxima on one side of 0, and the middle of any two that a scan could not part."""
    grid = sign * _GRID
    rows, columns = np.nonzero(_summits(signposts.at(grid)))
    if len(np.unique(columns)) > _PEAKS_A_COMPONENT * MAX_PRIOR_VALLEYS:
        raise Refusal(f"The prior has more than {MAX_PRIOR_VALLEYS} valleys. Smooth it.")
    each, start, stop = np.arange(len(rows)), grid[columns + 1], grid[columns + 3]
    if not len(rows):
        return np.empty(0)
    for _ in range(_ZOOMS):
        points = np.linspace(start, stop, _ZOOM_POINTS, axis=1)
        heights = signposts.at(points.ravel()).reshape(-1, *points.shape)[rows, each]
        best = np.nan_to_num(heights, nan=-np.inf).argmax(axis=1)
        start, stop = (points[each, np.clip(best + step, 0, _ZOOM_POINTS - 1)] for step in (-1, 1))
    peaks = np.unique(points[each, best])
    close = np.diff(peaks) < 0.01 * np.abs(peaks[1:])
    return np.union1d(peaks, (peaks[:-1] + peaks[1:])[close] / 2)
