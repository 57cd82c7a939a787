"""The search for the shortest interval, on ends that are given as broken lines in the share."""

import numba
import numpy as np
import pytest
from intervalbench.methods._numerics.credible import shortest_share


@numba.njit
def ends_at(share, knots):
    return np.interp(share, knots[0], knots[1]), np.interp(share, knots[0], knots[2])


@numba.njit
def search(knots):
    return shortest_share(ends_at, knots, 8, 30)


@pytest.mark.parametrize("seed", range(10))
def test_no_knot_is_much_shorter_than_the_interval_found(seed):
    """The ends rise in rare jumps, and run far out at the last share, as a posterior's tails do."""
    rng = np.random.default_rng(seed)
    rises = rng.exponential(size=(2, 300)) * (rng.random((2, 300)) < 0.1)
    rises[:, -1] = 1e4, 2e4
    knots = np.vstack([np.linspace(0, 1, 300), rises.cumsum(axis=1) + np.array([[0], [40]])])
    left, share, right = search(knots)
    lower, upper = ends_at(share, knots)
    assert left <= share <= right < left + 1e-9
    assert upper - lower <= (knots[2] - knots[1]).min() / 0.995
