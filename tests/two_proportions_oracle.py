"""The exact methods for two proportions, straight from their definitions: every outcome, on grids."""

import numpy as np
from scipy import special, stats


def outcomes(n1, n2):
    return np.indices((n1 + 1, n2 + 1)).reshape(2, -1)


def restricted(x1, n1, x2, n2, shift, slope=1.0):
    """The most likely chances with `p1 = shift + slope * p2`, by bisection."""
    low, high = np.maximum(-shift / slope, 0.0), np.minimum((1 - shift) / slope, 1.0)
    for _ in range(48):
        p2 = (low + high) / 2
        p1 = shift + slope * p2
        with np.errstate(all="ignore"):
            rising = slope * (x1 / p1 - (n1 - x1) / (1 - p1)) + x2 / p2 - (n2 - x2) / (1 - p2) > 0
        low, high = np.where(rising, p2, low), np.where(rising, high, p2)
    return p1, p2


def p_values(n1, n2, difference, both_tails, rows=slice(None), nuisances=201, tie=1e-9):
    """For the outcomes in `rows`, against a smaller difference or against either."""
    x1, x2 = outcomes(n1, n2)
    p1, p2 = restricted(x1, n1, x2, n2, difference)
    score = (x1 / n1 - x2 / n2 - difference) / np.sqrt(p1 * (1 - p1) / n1 + p2 * (1 - p2) / n2)
    order = -np.abs(score) if both_tails else score
    shares = np.sin(np.linspace(0, np.pi / 2, nuisances)) ** 2
    seconds = max(-difference, 0) + shares * (1 - abs(difference))
    chances = _terms(n1, seconds + difference)[x1] * _terms(n2, seconds)[x2]
    return ((order <= order[rows, None] + tie) @ chances).max(axis=-1)


def _terms(n, chances):
    counts, chances = np.arange(n + 1)[:, None], np.clip(chances, 0, 1)
    return special.comb(n, counts) * chances**counts * (1 - chances) ** (n - counts)


def profile_limits(n1, n2, z, ratio):
    """Upper limits from the profile likelihood, with 0.4 added to every cell but a ratio's x2."""
    pads = np.array([[0.4], [0.0 if ratio else 0.4]])
    x1, x2 = outcomes(n1, n2) + pads + 1e-30
    n1, n2 = np.add([n1, n2], pads[:, 0] + 0.4)

    def likelihood(p1, p2):
        return x1 * np.log(p1) + (n1 - x1) * np.log1p(-p1) + x2 * np.log(p2) + (n2 - x2) * np.log1p(-p2)

    low, high = (np.log(x1 / n1 * n2 / x2), 100.0) if ratio else (x1 / n1 - x2 / n2, 1.0)
    for _ in range(40):
        level = (low + high) / 2
        line = (0.0, np.exp(level)) if ratio else (level, 1.0)
        inside = 2 * (likelihood(x1 / n1, x2 / n2) - likelihood(*restricted(x1, n1, x2, n2, *line))) < z * z
        low, high = np.where(inside, level, low), np.where(inside, high, level)
    return level


def buehler_upper_ends(n1, n2, tail, ratio, outside=0.004, points=300):
    """For each outcome, the largest target that is accepted on the edge of what its rectangle accepts."""
    order = profile_limits(n1, n2, stats.norm.isf(tail), ratio)
    ends = []
    for x1, x2, limit in zip(*outcomes(n1, n2), order, strict=True):
        no_higher = (order <= limit + 1e-9).reshape(n1 + 1, n2 + 1)
        firsts, seconds = _plausible(x1, n1, outside * tail / 4), _plausible(x2, n2, outside * tail / 4)
        found = -np.inf
        p2 = np.geomspace(*seconds, points) if ratio and x2 else np.linspace(*seconds, points)
        for _ in range(3):  # each time on a finer grid, around the best point so far
            p1 = _last_accepted(no_higher @ _terms(n2, p2), firsts, (1 - outside) * tail)
            with np.errstate(all="ignore"):
                targets = p1 / p2 if ratio else p1 - p2
            best = np.nanargmax(targets)
            found = max(found, targets[best])
            p2 = np.linspace(p2[max(best - 1, 0)], p2[min(best + 1, len(p2) - 1)], 30)
        ends.append(found)
    return np.array(ends)


def _plausible(x, n, tail):
    return stats.beta.ppf(tail, x, n - x + 1) if x else 0, stats.beta.isf(tail, x + 1, n - x) if x < n else 1


def _last_accepted(weights, span, tail):
    """For each column of weights on x1, the largest p1 in the span with more than the tail; NaN if none."""

    def accepted(p1):
        return (weights * _terms(len(weights) - 1, p1)).sum(axis=0) > tail

    low, high = np.full((2, weights.shape[1]), np.array(span)[:, None])
    for _ in range(36):
        middle = (low + high) / 2
        low, high = np.where(accepted(middle), (middle, high), (low, middle))
    return np.where(accepted(low), low, np.nan)
