"""The law of `max(0, theta* - lambda*/m)`, where each of the two is a mixture of two neighbouring gammas.

Its tails are a finite sum while that sum is short, and otherwise come from its Laplace transform.
"""

import math
from typing import NamedTuple

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks
from intervalbench.methods._numerics.gamma import poisson_term, quantile_residual
from intervalbench.methods._numerics.inversion import (
    LEAST_COUNT,
    PATCHES_SHAPE,
    Difference,
    invert,
    inverted_tails,
    rough_quantile,
)
from intervalbench.methods._numerics.mixture import (
    BEYOND,
    UP_TO,
    WEIGHT,
    Mixture,
    accumulate,
    mixture_tails,
    reach_for,
)
from intervalbench.methods._numerics.roots import newton

from intervalbench import Data, Distribution, Floats, Query, inlined, kernel

_MOST_TERMS = 1500  # where the sum gets slower than the inversion, which is quicker still for a large w
_SMALL_W = 20  # under it, the background is so skewed that the inversion needs many nodes
_DIGITS = 10  # what a sum leaves out is this many digits smaller than the tail
_PLOTTED_TAIL = 1e-4
_NO_COUNT = 1e-12  # a gamma of a smaller shape is 0, to more digits than any tail has
_NO_BACKGROUND = 1e100  # an m at which nothing is subtracted


class Weights(NamedTuple):
    """The weights of a `Difference`, for the count that is added and the one that is subtracted."""

    added: float
    subtracted: float
    at_zero: bool = True  # without it, a count of 0 has the weight 0


class _Asked(NamedTuple):
    """Which quantiles are wanted, and how far out their sums must reach."""

    lower: bool
    upper: bool
    tail: float
    z: float
    reach: float


def difference_ends(data: Data, query: Query, weights: Weights, side: str) -> Floats:
    """Two rows: the quantiles that leave `query.tail` below and above. An end that `side` lacks is open."""
    asked = _Asked(side != "upper", side != "lower", query.tail, query.z, reach_for(query.tail, _DIGITS))
    ends = in_chunks(_quantiles, _counts_for(data, query.target), weights, asked)
    if not asked.upper:
        ends[1] = np.inf
    return ends / data.m if query.target == "b" else ends


def difference_distribution(data: Data, query: Query, weights: Weights) -> Distribution:
    """The first row's law, on a grid that leaves out only its far tails."""
    y, w, m = _counts_for(data, query.target)
    law = difference_law(y[0], w[0], m[0], weights)
    unit = data.m[0] if query.target == "b" else 1.0
    (low,), (high,) = difference_ends(
        data[:1], Query(1 - 2 * _PLOTTED_TAIL, query.target), weights, "two-sided"
    )
    grid = np.linspace(low, high or 1.0, 400)
    points = np.maximum(np.r_[0.0, grid * unit], 1e-100)  # the sums take the log of a point
    below, density = _tabulate(law, points, reach_for(_PLOTTED_TAIL, _DIGITS))
    return Distribution(grid, density[1:] * unit, min(below[0], 1.0))


def _quantiles(y: Floats, w: Floats, m: Floats, weights: Weights, asked: _Asked) -> Floats:
    """Two kernels, so that users with small counts never wait for the inversion to compile."""
    ends = np.zeros((2, len(y)))
    if _ends_by_sums(y, w, m, weights, asked, ends):
        _ends_by_inversion(y, w, m, weights, asked, ends)
    return ends


def _counts_for(data: Data, target: str) -> tuple[Floats, Floats, Floats]:
    """theta and m b each have one count's own law: a difference with nothing to subtract."""
    if target != "q":
        data = Data(
            y=data.w if target == "b" else data.y, w=np.zeros(len(data)), m=np.full(len(data), _NO_BACKGROUND)
        )
    return data.y, data.w, data.m


@inlined
def difference_law(y: float, w: float, m: float, weights: Weights) -> Difference:
    y_weight = weights.added if weights.at_zero or y > 0 else 0.0
    w_weight = weights.subtracted if weights.at_zero or w > 0 else 0.0
    return Difference(y, w, _NO_BACKGROUND if w < _NO_COUNT and w_weight == 1 else m, y_weight, w_weight)


@kernel
def _cumulants(count: float, weight: float) -> tuple[float, float, float, float]:
    """The first four of one count's mixture, for the weights 0, 1/2 and 1."""
    shape, mixing = count + 1 - weight, weight * (1 - weight)
    return shape, shape + mixing, 2 * shape + 3 * mixing, 6 * shape + 10.5 * mixing


@inlined
def _guess(law: Difference, z: float) -> float:
    """Cornish and Fisher's quantile, kept above 0 and under a bound on the on count's own."""
    on, off, v = _cumulants(law.y, law.y_weight), _cumulants(law.w, law.w_weight), -1 / law.m
    variance = on[1] + off[1] * v**2
    skew, excess = (on[2] + off[2] * v**3) / (6 * variance), (on[3] + off[3] * v**4) / (24 * variance)
    second = z * ((z * z - 3) * excess - (2 * z * z - 5) * skew * skew)
    guess = on[0] + off[0] * v + (z * z - 1) * skew + (z * variance + second) / math.sqrt(variance)
    if guess < 0.05 and off[1] * v**2 > 100 * on[1]:  # the expansion fails for a wide and skewed background
        guess = math.inf
    return max(min(guess, on[0] + abs(z) * (math.sqrt(on[1]) + abs(z))), 0.05)


@inlined
def _as_mixture(law: Difference, reach: float, negligible: float, table: Floats) -> Mixture:
    """Gamma(i) - Gamma(j)/m is Gamma(i - N), or at most 0 if N >= i, for N ~ NegativeBinomial(j, m/(1+m)).

    This weighs the four pairs `(i, j)` together, down from shape `y + 1`. `first` is -1 if the table is full.
    """
    y, w, m, y_weight, w_weight = law
    rho, b = 1 / (1 + m), w / m
    half = reach * math.sqrt(b + b / m)  # N has about the mean b and the variance b + b/m
    n = max(np.floor(b - half), 0.0)
    if min(y, b + half + reach * reach / (3 * m)) - n > (len(table) if w < _SMALL_W else LEAST_COUNT):
        return Mixture(table, -1, -1, 0.0, reach)
    negligible *= m * rho  # so that the whole geometric tail beyond such a term is negligible
    # P(N = n) is `fewer` for j = w, and `more` for j = w + 1.
    if n == 0:
        fewer = math.exp(-w * math.log1p(1 / m))
        more = fewer * m * rho
    else:
        trials = w + n
        more = poisson_term(w, trials * (m * rho)) * poisson_term(n, trials * rho) * m * rho
        more /= poisson_term(trials, trials)
        fewer = more * b / (trials * rho)
    # The shape y + 1 - n comes from i = y + 1 with N = n, and is `carried` over from i = y with N = n - 1.
    row = last = len(table) - 1
    total = carried = 0.0
    while n <= y and row > 0 and (more + fewer > negligible or n <= b):
        chance = w_weight * fewer + (1 - w_weight) * more
        weight, carried = (1 - y_weight) * chance + carried, y_weight * chance
        table[row, WEIGHT], table[row, UP_TO], table[row, BEYOND] = weight, 1 - total, total
        total += weight
        n, row = n + 1, row - 1
        step = 1 / n
        fewer, more = more * (b * step), more * (rho * (w + n) * step)
    shape = max(y + 1 - n, 0.0)  # the last row takes all that is left: at the shape 0, the mass at 0
    table[row, WEIGHT], table[row, UP_TO], table[row, BEYOND] = 1 - total, 1 - total, total
    # For a far tail, 1 - total has too few digits. Sum what is left instead, if it is short. It is long only
    # for a shape far below 1, which serves an upper end alone.
    if row > 0 and total > 0.99 and m * n > 1 and negligible < 1e-14 * m * rho:
        while more + fewer > negligible:
            carried += w_weight * fewer + (1 - w_weight) * more
            n += 1
            fewer, more = more * (b / n), more * (rho * (w + n) / n)
        table[row, WEIGHT] = carried
        accumulate(table, row, last, total + carried)
    return Mixture(table, row or -1, last, shape, reach)


@kernel
def _summed_residual(x: float, goal: tuple[Mixture, float, float, float]) -> tuple[float, float]:
    """`x` is the log of the end over its first guess."""
    mixture, below, above, guess = goal
    return quantile_residual(mixture_tails(mixture, guess * math.exp(x) if x else guess), below, above)


@inlined
def _summed_quantile(mixture: Mixture, law: Difference, below: float, above: float, z: float) -> float:
    """The tails are smooth on the scale of the on count's deviation, which sets the tolerance in `log t`."""
    t, moved = _guess(law, z), math.inf
    while moved > 0.2:  # the tolerance was then too loose for the root
        tolerance = 3e-3 * min(math.sqrt(1 + law.y) / t, 1.0)
        moved = newton(_summed_residual, (mixture, below, above, t), 0.0, -60.0, 25.0, tolerance)
        t *= math.exp(moved)
    return t


@kernel
def _ends_by_sums(y: Floats, w: Floats, m: Floats, weights: Weights, asked: _Asked, ends: Floats) -> bool:
    """Fill in `ends`, with NaN where the sum is too long. Returns whether there is such a row."""
    lower, upper, tail, z, reach = asked
    table, negligible, unfinished = np.empty((_MOST_TERMS, 3)), math.exp(-reach * reach / 2), False
    for row in range(len(y)):
        law = difference_law(y[row], w[row], m[row], weights)
        mixture = _as_mixture(law, reach, negligible, table)
        if mixture.first < 0:
            ends[0, row], unfinished = np.nan, True
            continue
        mass_at_zero = table[mixture.first, WEIGHT] if mixture.shape == 0 else 0.0
        for end in range(2):
            below, above = (1 - tail, tail) if end else (tail, 1 - tail)
            if (upper if end else lower) and mass_at_zero < below:
                ends[end, row] = _summed_quantile(mixture, law, below, above, z if end else -z)
    return unfinished


@kernel
def _inverted_residual(t: float, goal: tuple[Floats, float, float]) -> tuple[float, float]:
    return quantile_residual(inverted_tails(goal[0], t), goal[1], goal[2])


@kernel
def _ends_by_inversion(
    y: Floats, w: Floats, m: Floats, weights: Weights, asked: _Asked, ends: Floats
) -> None:
    """Fill in the rows that `_ends_by_sums` left."""
    lower, upper, tail, _, reach = asked
    patches = np.empty(PATCHES_SHAPE)
    for row in range(len(y)):
        if not math.isnan(ends[0, row]):
            continue
        law = difference_law(y[row], w[row], m[row], weights)
        invert(law, patches, reach, False)
        for end in range(2):
            below, above = (1 - tail, tail) if end else (tail, 1 - tail)
            goal, ends[end, row] = (patches, below, above), 0.0
            if not (upper if end else lower):
                continue
            start = max(rough_quantile(law, below, above), 0.0)
            if start > 0 or _inverted_residual(0.0, goal)[0] < 0:
                spread = math.sqrt(law.y)
                root = newton(_inverted_residual, goal, start, -math.inf, law.y + 9 * spread, 1e-3 * spread)
                ends[end, row] = max(root, 0.0)


@kernel
def _tabulate(law: Difference, points: Floats, reach: float) -> Floats:
    """Two rows: the probability up to each point, and the density there."""
    mixture = _as_mixture(law, reach, math.exp(-reach * reach / 2), np.empty((_MOST_TERMS, 3)))
    patches, values = np.empty(PATCHES_SHAPE), np.empty((2, len(points)))
    invert(law, patches, reach, False)
    for index, t in enumerate(points):
        if mixture.first < 0:
            below, _, density, _ = inverted_tails(patches, t)
        else:
            below, _, slope, _ = mixture_tails(mixture, t)
            density = slope / t
        values[0, index], values[1, index] = below, density
    return values
