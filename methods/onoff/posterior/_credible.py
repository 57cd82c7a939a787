"""Central and shortest intervals of a marginal posterior. Every position is the log of the target."""

import math

import numpy as np
from intervalbench.methods._numerics.gamma import Tails, log_quantile_guess, quantile_residual
from intervalbench.methods._numerics.inversion import PATCHES_SHAPE
from intervalbench.methods._numerics.mixture import mixture_tails
from intervalbench.methods._numerics.roots import newton

from intervalbench import Floats, kernel

from ._cells import TABLE_SHAPE, as_cells, cell_tails
from ._posterior import CELLS, MOST_TERMS, TRUNCATED, Marginal, Posterior, as_mixture, unavailable
from ._truncated import as_truncated, is_truncated, truncated_guess, truncated_tails

UPPER, CENTRAL, SHORTEST = range(3)
_EXTREME = 23.0  # the log-odds at which one tail has all of the error rate, to ten digits
_SCAN = 16
# The search's last step: two ends, their tails, and how far each moves with the log of its tail.
_TAIL, _PACE, _LAST_SIZE = 2, 4, 6


@kernel
def tails_at(law: Marginal, x: float) -> Tails:
    if law.terms.shape == CELLS:
        return cell_tails(law.terms, x)
    if law.terms.shape == TRUNCATED:
        return truncated_tails(law.terms.table, math.exp(x))
    return mixture_tails(law.terms, math.exp(x))


@kernel
def _residual(x: float, goal: tuple[Marginal, float, float]) -> tuple[float, float]:
    return quantile_residual(tails_at(goal[0], x), goal[1], goal[2])


@kernel
def _quantile(law: Marginal, below: float, above: float, start: float) -> float:
    """`below + above` is 1; both are given, as either may be tiny. A `start` of NaN is guessed."""
    if math.isnan(start) and law.terms.shape == TRUNCATED:
        start = truncated_guess(law.terms.table, below, above)
    elif math.isnan(start):
        start = log_quantile_guess(law.mean, law.variance, below, above)
    start = min(max(start, law.low), law.high)
    return newton(_residual, (law, below, above), start, law.low, law.high, 1e-3 * law.detail)


@kernel
def _predicted(last: Floats, tail: float, end: int) -> float:
    """The end that leaves this tail, by the tangent at the last one if that is near."""
    change = math.log(tail / last[_TAIL + end])
    return float(last[end] + change * last[_PACE + end]) if abs(change) < 4 else np.nan


@kernel
def _split(error: float, odds: float) -> tuple[float, float]:
    ratio = math.exp(odds)
    return error * ratio / (1 + ratio), error / (1 + ratio)


@kernel
def _imbalance(odds: float, search: tuple[Marginal, float, Floats]) -> tuple[float, float]:
    """Split the error rate between the tails, with these log-odds for the lower, and note the ends in `last`.

    Returns the log of the density at the lower end over that at the upper, and its slope.
    The length rises with the odds where that log is positive.
    """
    law, error, last = search
    tails, value, slope = _split(error, odds), 0.0, 0.0
    for end in range(2):
        tail, sign = tails[end], 1 - 2 * end
        below, above = (1 - tail, tail) if end else (tail, 1 - tail)
        last[end] = x = _quantile(law, below, above, _predicted(last, tail, end))
        _, _, density, bend = tails_at(law, x)
        last[_TAIL + end], last[_PACE + end] = tail, sign * tail / density
        value += sign * (math.log(density) - x)
        slope += (bend / density - 1) * last[_PACE + end] * tails[1 - end] / error
    return value, slope


@kernel
def _scanned_odds(law: Marginal, error: float, scan: int, part: float, start: float, stop: float) -> float:
    """Even steps in the odds would jump a valley in the density, so scans 1 and 2 step each end evenly."""
    if scan == 0:
        return 16 * part - 8
    tail = tails_at(law, math.log(start + part * (stop - start)))[scan - 1]
    odds = math.log(tail / max(error - tail, 0.0))
    return min(max(odds if scan == 1 else -odds, -_EXTREME), _EXTREME)


@kernel
def _shortest(law: Marginal, error: float, last: Floats) -> tuple[float, float]:
    """The shortest of the local minima of the length, over the split of `error` between the two tails."""
    search = (law, error, last)
    last[_TAIL] = last[_TAIL + 1] = np.nan
    at_start, lower, upper = -1.0, 0.0, math.inf
    least = most = (0.0, 0.0)  # the ends at the two extreme splits
    if law.bumpy:
        _imbalance(_EXTREME, search)
        most = math.exp(last[0]), math.exp(last[1])
    if law.bumpy or law.at_zero:
        at_start = _imbalance(-_EXTREME, search)[0]
        least = math.exp(last[0]), math.exp(last[1])
        if at_start >= 0:
            lower, upper = 0.0 if law.at_zero else least[0], least[1]
    scans, steps = (3, _SCAN) if law.bumpy else (1, 1)
    for scan in range(scans):
        left, before = -_EXTREME, at_start
        for step in range(1, steps + 1):
            right, after = _EXTREME, 1.0
            if step < steps:
                right = _scanned_odds(law, error, scan, step / steps, least[scan - 1], most[scan - 1])
                after = _imbalance(right, search)[0]
            if before < 0 <= after:
                below, above = _split(
                    error, newton(_imbalance, search, (left + right) / 2, left, right, 3e-5)
                )
                low, high = math.exp(_predicted(last, below, 0)), math.exp(_predicted(last, above, 1))
                if high - low < upper - lower:
                    lower, upper = low, high
            left, before = right, after
    return lower, upper


@kernel
def _interval(law: Marginal, kind: int, error: float, last: Floats) -> tuple[float, float]:
    if law.terms.first < 0:
        return np.nan, np.nan
    if kind == SHORTEST:
        lower, upper = _shortest(law, error, last)
    else:
        tail = error / 2 if kind == CENTRAL else error
        lower = math.exp(_quantile(law, tail, 1 - tail, np.nan)) if kind == CENTRAL else 0.0
        upper = math.exp(_quantile(law, 1 - tail, tail, np.nan))
    return min(lower, upper) * law.unit, upper * law.unit


@kernel
def posterior_in(rows: Floats, row: int, of_sum: bool) -> Posterior:
    return Posterior(
        rows[0, row], rows[1, row], rows[2, row], rows[3, row], rows[4, row], rows[5, row], of_sum
    )


@kernel
def ends_by_sums(rows: Floats, of_sum: bool, kind: int, error: float, reach: float, ends: Floats) -> None:
    """Fill in `ends`, with NaN where a sum is the slow way. `rows` holds the fields of a `Posterior`."""
    table, last = np.empty((MOST_TERMS, 3)), np.empty(_LAST_SIZE)
    for row in range(rows.shape[1]):
        posterior = posterior_in(rows, row, of_sum)
        law = unavailable(table) if is_truncated(posterior) else as_mixture(posterior, reach, table)
        ends[0, row], ends[1, row] = _interval(law, kind, error, last)


@kernel
def ends_by_integrals(
    rows: Floats, of_sum: bool, kind: int, error: float, reach: float, ends: Floats
) -> None:
    """Fill in the rows that `ends_by_sums` left."""
    cells, patches, last = np.empty(TABLE_SHAPE), np.empty(PATCHES_SHAPE), np.empty(_LAST_SIZE)
    for row in range(rows.shape[1]):
        if math.isnan(ends[0, row]):
            posterior = posterior_in(rows, row, of_sum)
            if is_truncated(posterior):
                law = as_truncated(posterior, error, reach, patches)
            else:
                law = as_cells(posterior, reach, cells)
            ends[0, row], ends[1, row] = _interval(law, kind, error, last)
