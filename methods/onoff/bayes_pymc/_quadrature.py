"""A target's marginal posterior, by one adaptive integral inside another.

The outer variable is the target's logarithm. The inner one is log b for q, log q for b, and log(b / q) for
theta; its window follows the conditional mode, so a thin ridge is no harder than a hill. Each is integrated
in v, where `variable = mode + sinh v`: that is linear across a peak and shortens a power-law tail.
"""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.quiet import quietly

from intervalbench import Distribution, Floats, Intervals, Query, track

from . import _windows as windows
from ._density import Density
from ._ends import ends_of_panels
from ._panels import DEPTH, LIMIT, TOLERANCE, Indices, Integrals, integrate

_ROWS = 128  # in one block
_MARGIN = 2.0  # a guessed window goes this much deeper than needed, which is cheaper than a second panel
_LARGEST = 100.0  # logarithm of q or b; the likelihood ends every posterior long before
_MAX_NOISE = 1e-3  # the rounding error in a log-density beyond which no interval is given
_MAX_INNER_PANELS = 300_000  # for one row: a few seconds' work
_MAX_INNER_PANELS_A_PAIR = 500.0  # and more for each pair of an outer and an inner piece

_UNSETTLED = "The posterior's integral does not settle. It may be improper, or the prior too rough."
_NO_MASS = "The posterior has no mass: the prior's density is 0 wherever it was tried with q, b > 0."
_NOISY = "The log-density is so large that rounding errors swamp the integral."


@dataclass(frozen=True)
class Marginal:
    """The posterior of `target`, for observations given as the rows (y, w, m) of `counts`."""

    density: Density
    target: str

    def intervals(self, counts: Floats, query: Query, kind: str) -> Intervals:
        blocks = [counts[start : start + _ROWS] for start in range(0, len(counts), _ROWS)]
        return Intervals.concatenate(
            [self._block(block, query, kind) for block in track(blocks, "integrals")]
        )

    @quietly()
    def distribution(self, counts: Floats, points: int = 400) -> Distribution:
        """The density for one observation, over all but 1e-4 of each tail."""
        span = self._block(counts, Query(level=1 - 2e-4), "central")
        if span.errors:
            raise ValueError(span.errors[0])
        grid = span.lower + (span.upper - span.lower) * (np.arange(points) + 0.5) / points
        log_density = self._inner(np.log(grid), counts.repeat(points, axis=0))[0] - np.log(grid)
        return Distribution(grid, np.exp(log_density - self._outer(counts, 1.0)[1].log_total))

    @quietly()
    def _block(self, counts: Floats, query: Query, kind: str) -> Intervals:
        mode, outer = self._outer(counts, query.tail)
        noisy = _noise(counts) + 2e-16 * np.abs(outer.log_total) > _MAX_NOISE
        unsettled = outer.log_doubt > outer.log_total + np.log(TOLERANCE * query.tail)
        errors = np.select([unsettled, outer.log_total == -np.inf, noisy], [_UNSETTLED, _NO_MASS, _NOISY], "")
        lower, upper = ends_of_panels(outer, mode, errors == "", self._landmarks(), query, kind)
        return Intervals(lower, upper, errors=errors.tolist())

    def _landmarks(self) -> Floats:
        """Where the marginal may bend: for theta, at each sum of a landmark of q and one of b."""
        of_q, of_b = self.density.landmarks
        if self.target == "theta":
            return np.unique(np.append(0, of_q)[:, None] + np.append(0, of_b))[1:]
        return of_q if self.target == "q" else of_b

    def _inner_pieces(self) -> int:
        return 1 + sum(map(len, self.density.landmarks))

    def _outer(self, counts: Floats, tail: float) -> tuple[Floats, Integrals]:
        """The modes that v is measured from, and the integrals over the target with their panels."""
        mode, window = windows.marginal(self.target, counts, DEPTH + _MARGIN - np.log(tail))
        pieces = _pieces(np.log(self._landmarks())[None], mode, _LARGEST)
        pairs = pieces.shape[2] * self._inner_pieces()
        budget = np.full(len(counts), _MAX_INNER_PANELS + _MAX_INNER_PANELS_A_PAIR * pairs)

        def integrand(owner: Indices, v: Floats) -> Floats:
            logs = mode[owner, None] + np.sinh(v)
            inner = self._inner(logs.ravel(), counts[owner].repeat(v.shape[1], axis=0))
            values, doubt, spent = inner.reshape(3, *v.shape)
            np.subtract.at(budget, owner, spent.sum(axis=1))
            unsettled = (budget[owner] < 0) | (doubt.max(axis=1) > values.max(axis=1) + np.log(TOLERANCE))
            return np.where(unsettled[:, None], np.nan, values + np.log(np.cosh(v)))

        return mode, integrate(integrand, np.arcsinh(window), pieces, _noise(counts), tail)

    def _inner(self, logs: Floats, counts: Floats) -> Floats:
        """The log-density of the target's logarithm, its doubt and its cost, for each row of `counts`."""
        size = max(8192 // self._inner_pieces(), 1)  # bounds the memory
        parts = [slice(start, start + size) for start in range(0, len(logs), size)]
        return np.hstack([self._inner_part(logs[part], counts[part]) for part in parts])

    def _inner_part(self, logs: Floats, counts: Floats) -> Floats:
        value = np.exp(np.maximum(logs, -_LARGEST))
        mode, window = windows.conditional(self.target, value, counts, DEPTH + _MARGIN)

        def integrand(owner: Indices, v: Floats) -> Floats:
            fixed = np.broadcast_to(logs[owner, None], v.shape)
            free = mode[owner, None] + np.sinh(v)
            if self.target == "theta":  # a shear of (log q, log b), so its Jacobian is 1
                larger = fixed - np.log1p(np.exp(-np.abs(free)))
                log_q, log_b = larger - np.maximum(free, 0), larger + np.minimum(free, 0)
            else:
                log_q, log_b = (fixed, free) if self.target == "q" else (free, fixed)
            return self.density(log_q, log_b, counts[owner]) + np.log(np.cosh(v))

        of_q, of_b = self.density.landmarks
        if self.target == "theta":
            odds = np.hstack([of_b / (value[:, None] - of_b), (value[:, None] - of_q) / of_q])
            pieces = _pieces(np.sort(np.log(np.maximum(odds, 0))), mode, np.inf)
        else:
            pieces = _pieces(np.log(of_b if self.target == "q" else of_q)[None], mode, _LARGEST)
        found = integrate(integrand, np.arcsinh(window), pieces, _noise(counts))
        return np.array([found.log_total, found.log_doubt, found.spent])


def _pieces(breaks: Floats, mode: Floats, largest: float) -> Floats:
    """The ranges of v between the sorted `breaks`, each a hair short so that it holds one side of a step."""
    ends = np.pad(breaks, ((0, 0), (1, 1)), constant_values=(-np.inf, largest))
    hair = 2e-14 * (1 + np.minimum(np.abs(ends), _LARGEST))
    inside = np.array([(ends + hair)[:, :-1], (ends - hair)[:, 1:]])
    return np.asarray(np.arcsinh(inside - mode[:, None]).clip(-LIMIT, LIMIT))


def _noise(counts: Floats) -> Floats:
    """The rounding error of a Poisson log-density, which subtracts terms of size `n log n`."""
    n = counts[:, 0] + counts[:, 1]
    return 2e-16 * n * np.log1p(n)
