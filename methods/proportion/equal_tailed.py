"""Intervals that leave equal tails of a beta law, or of a mixture of two."""

import math
from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.beta import tail_and_density
from intervalbench.methods._numerics.binomial import (
    chance,
    clopper_pearson_ends,
    clopper_pearson_rows,
    lower_log_odds,
)

from intervalbench import Data, Distribution, Floats, Intervals, Query, kernel

from ._shared import ProportionMethod, by_tails

_PLOTTED_TAIL = 1e-4
_PLOTTED_POINTS = 400


@dataclass(frozen=True)
class ClopperPearson(ProportionMethod):
    """Exact limits: each misses with at most its share of the error rate, for every p and n.

    They are the chances at which x or more, and x or fewer, have that probability.

    References
    ----------
    Clopper and Pearson (1934), Biometrika 26, 404.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("clopper-pearson", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0870 0.3790
    """

    name = "clopper-pearson"

    def interval(self, data: Data, query: Query) -> Intervals:
        return by_tails(clopper_pearson_rows, data, query)


@dataclass(frozen=True)
class Jeffreys(ProportionMethod):
    """Equal tails of the posterior Beta(x + 1/2, n - x + 1/2). It starts at 0 for x = 0, and ends at 1 for n.

    References
    ----------
    Brown, Cai and DasGupta (2001), Stat. Sci. 16, 101.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("jeffreys", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0971 0.3623
    """

    name = "jeffreys"

    def interval(self, data: Data, query: Query) -> Intervals:
        return by_tails(_jeffreys_rows, data, query)

    def distribution(self, data: Data, query: Query) -> Distribution:
        x, n, grid = data.x[0], data.n[0], _grid(data)
        return Distribution(grid, _beta_density(x + 0.5, n - x + 0.5, grid))


@dataclass(frozen=True)
class ProportionIM(ProportionMethod):
    """The randomized-weight inferential model, averaged over its weight: the mid-p interval.

    It leaves equal tails of an equal mixture of Beta(x, n - x + 1) and Beta(x + 1, n - x). A shape of 0 gives
    the point 0 or 1.

    References
    ----------
    Lancaster (1961), J. Am. Stat. Assoc. 56, 223, for the mid-p value.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("im", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0948 0.3653
    """

    name = "im"

    def interval(self, data: Data, query: Query) -> Intervals:
        return by_tails(_mid_p_rows, data, query)

    def distribution(self, data: Data, query: Query) -> Distribution:
        x, n, grid = data.x[0], data.n[0], _grid(data)
        parts = [_beta_density(a, b, grid) for a, b in ((x, n - x + 1), (x + 1, n - x)) if a > 0 and b > 0]
        return Distribution(grid, np.sum(parts, axis=0) / 2, 0.5 if x == 0 else 0.0)


@kernel
def _jeffreys_rows(xs: Floats, ns: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(xs)))
    for row in range(len(xs)):
        x, failures = xs[row], ns[row] - xs[row]
        lower = lower_log_odds(x + 0.5, failures + 0.5, tail, 0.0) if x > 0 else -math.inf
        upper = -lower_log_odds(failures + 0.5, x + 0.5, tail, 0.0) if failures > 0 else math.inf
        ends[0, row], ends[1, row] = chance(lower), chance(upper)
    return ends


@kernel
def _mid_p_rows(xs: Floats, ns: Floats, tail: float) -> Floats:
    ends = np.empty((2, len(xs)))
    for row in range(len(xs)):
        x, failures = xs[row], ns[row] - xs[row]
        ends[0, row] = chance(lower_log_odds(x, failures + 1, tail, 0.5))
        ends[1, row] = chance(-lower_log_odds(failures, x + 1, tail, 0.5))
    return ends


def _grid(data: Data) -> Floats:
    """For the first row. It leaves out only far tails, and the edges, where a density may be infinite."""
    low, high = clopper_pearson_ends(data.x[0], data.n[0], _PLOTTED_TAIL)
    return np.linspace(low, high, _PLOTTED_POINTS + 2)[1:-1]


def _beta_density(a: float, b: float, grid: Floats) -> Floats:
    return np.array([tail_and_density(a, b, p, 1 - p)[1] / (p * (1 - p)) for p in grid])
