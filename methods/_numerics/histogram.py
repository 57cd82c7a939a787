"""A sampler's draws as a distribution to plot."""

import math

import numpy as np

from intervalbench import Distribution, Floats


def histogram(draws: Floats, below: float = math.inf) -> Distribution:
    """Draws of 0 are its mass at zero. Those from `below` up count, but are not shown."""
    shown = draws[(draws > 0) & (draws < below)]
    counts, edges = np.histogram(shown, "rice", None if len(shown) > 1 else (0, shown.sum() or 1))
    density = counts / (len(draws) * np.diff(edges))
    return Distribution((edges[:-1] + edges[1:]) / 2, density, float(np.mean(draws == 0)))
