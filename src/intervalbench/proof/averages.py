"""Coverage and length, averaged over a box by quadrature that integrates each jump exactly."""

from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

from ..engine.measures import FAILED, SOUND, Ends
from ..method import Floats
from ..progress import track
from .box import Box, blend
from .search import poisson_terms

_NODES, _WEIGHTS = legendre.leggauss(12)
# Column n: the integral from -1 of the polynomial that is 1 at node n and 0 at the others.
_INTEGRALS = legendre.legint(np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1)), lbnd=-1)
_PANEL = 1.0  # in the square root of a mean, so two standard deviations


def box_averages(box: Box, ends: Ends, target: str) -> tuple[float, float]:
    """The mean coverage, and the mean length of the intervals that did not fail."""
    coverage, chance = 0.0, np.zeros(len(ends.lower))
    for patch in box.patches(target):
        start, stop = patch.truths
        if stop > start:
            enters, leaves = ((end - start) / (stop - start) for end in (ends.lower, ends.upper))
        else:
            enters, leaves = np.where(ends.covers(start), 0.0, 1.0), np.ones(len(chance))
        s_edges = _panels(patch.means.swapaxes(0, 1))
        s = np.concatenate([low + (high - low) * (_NODES + 1) / 2 for low, high in pairwise(s_edges)])
        s_weights = np.outer(np.diff(s_edges), _WEIGHTS / 2).ravel()
        for low, high in track(list(pairwise(_panels(patch.means))), "averaging"):
            left, right = (np.clip(2 * (u - low) / (high - low) - 1, -1, 1) for u in (enters, leaves))
            covering = (ends.state == SOUND) & (left < right)
            whole = covering & (left == -1) & (right == 1)
            partly = np.flatnonzero(covering & ~whole)
            powers = [legendre.legvander(end[partly], len(_NODES)) for end in (left, right)]
            shares = (powers[1] - powers[0]) @ _INTEGRALS
            for node, weight, share in zip(_NODES, _WEIGHTS, shares.T, strict=True):
                u = low + (high - low) * (node + 1) / 2
                density = np.interp(u, (0, 1), patch.weights) * (high - low) / 2
                along_s = _probabilities(box, blend(patch.means, u, s[:, None]), s_weights * density)
                chance += weight * along_s
                coverage += weight * along_s.sum(where=whole) + share @ along_s[partly]
    kept = (ends.state != FAILED) & (chance > 0)
    return float(coverage), float(
        np.average(ends.length[kept], weights=chance[kept])
    ) if kept.any() else np.nan


def _panels(means: Floats) -> Floats:
    """Edges along the first coordinate, close enough that the probabilities are smooth between them."""
    fine = np.linspace(0, 1, 257)
    roots = np.sqrt(means[0] + fine[:, None, None] * (means[1] - means[0]))
    distance = np.append(0, np.cumsum(np.abs(np.diff(roots, axis=0)).max(axis=(1, 2)) + 1e-9))
    return np.interp(np.linspace(0, distance[-1], int(distance[-1] / _PANEL) + 2), distance, fine)


def _probabilities(box: Box, means: Floats, weights: Floats) -> Floats:
    """Each outcome's probability, summed with `weights` over some rows of means."""
    terms = [np.empty((len(means), size)) for size in box.shape]
    for axis, rows in enumerate(terms):
        for mean, row in zip(means[:, axis], rows, strict=True):
            poisson_terms(max(mean, 0.0), box.first[axis], row)
    leading = (weights[:, None] * terms[0])[:, :, None] * terms[1][:, None, :]
    summed: Floats = leading.reshape(len(means), -1).T @ terms[2]
    return summed.ravel()
