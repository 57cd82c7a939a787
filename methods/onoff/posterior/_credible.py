"""The credible intervals of marginal posteriors. A position `x` is the log of the target over its unit."""

import math

import numpy as np
from intervalbench.methods._numerics.credible import SHORTEST, shortest_share
from intervalbench.methods._numerics.gamma import Tails, log_quantile_guess, quantile_residual
from intervalbench.methods._numerics.inversion import PATCHES_SHAPE
from intervalbench.methods._numerics.mixture import Mixture, mixture_tails
from intervalbench.methods._numerics.roots import newton

from intervalbench import Floats, kernel

from ._cells import CELLS_SHAPE, as_cells, cell_tails
from ._inverted import as_truncated, is_truncated, truncated_guess, truncated_tails
from ._posterior import Marginal, Posterior, Route, unavailable
from ._summed import TERMS_SHAPE, as_mixture

_EXTREME_ODDS = 23.0  # the log-odds of a share that is 0 or 1 to ten digits
_ODDS_TOLERANCE = 3e-5  # on Newton's last step, which leaves an error of about its square
_STEPS, _HALVINGS = 8, 6  # enough to tell which of several minima is least; Newton's method does the rest
# The search remembers each end that it last found: its position, its tail, and the position's derivative by
# the log of that tail. The next end then starts from the tangent.
_POSITION, _TAIL, _PACE = range(3)
_LOWER, _UPPER = range(2)
MEMORY_SHAPE = (2, 3)

_Search = tuple[Marginal, float, Floats]  # the posterior, the probability to leave out, and the memory


@kernel
def ends_by_sums(rows: Floats, of_sum: bool, share: float, outside: float, reach: float) -> Floats:
    """The two ends for each row of a `Posterior`'s fields, or NaN where a sum is the slow way."""
    table, memory, ends = np.empty(TERMS_SHAPE), np.empty(MEMORY_SHAPE), np.empty((len(rows), 2))
    for row in range(len(rows)):
        posterior = posterior_in(rows[row], of_sum)
        law = unavailable(table) if is_truncated(posterior) else as_mixture(posterior, reach, table)
        ends[row, _LOWER], ends[row, _UPPER] = ends_of(law, share, outside, memory)
    return ends


@kernel
def ends_by_integrals(rows: Floats, of_sum: bool, share: float, outside: float, reach: float) -> Floats:
    """The same for the rows that `ends_by_sums` left. Kept apart, so that small counts never compile it."""
    cells, patches = np.empty(CELLS_SHAPE), np.empty(PATCHES_SHAPE)
    memory, ends = np.empty(MEMORY_SHAPE), np.empty((len(rows), 2))
    for row in range(len(rows)):
        posterior = posterior_in(rows[row], of_sum)
        if is_truncated(posterior):
            law = as_truncated(posterior, outside, reach, patches)
        else:
            law = as_cells(posterior, reach, cells)
        ends[row, _LOWER], ends[row, _UPPER] = ends_of(law, share, outside, memory)
    return ends


@kernel
def posterior_in(row: Floats, of_sum: bool) -> Posterior:
    return Posterior(row[0], row[1], row[2], row[3], row[4], row[5], of_sum)


@kernel
def ends_of(law: Marginal, share: float, outside: float, memory: Floats) -> tuple[float, float]:
    """The interval that leaves out the probability `outside`, with `share` of it below."""
    if law.route == Route.NONE:
        return np.nan, np.nan
    if share == SHORTEST:
        lower, upper = _shortest((law, outside, memory))
    else:
        below, above = outside * share, outside * (1 - share)
        lower = math.exp(_quantile(law, below, 1 - below, np.nan)) if below else 0.0
        upper = math.exp(_quantile(law, 1 - above, above, np.nan)) if above else math.inf
    return min(lower, upper) * law.unit, upper * law.unit


@kernel
def tails_at(law: Marginal, x: float) -> Tails:
    if law.route == Route.CELLS:
        return cell_tails(law, x)
    if law.route == Route.INVERSION:
        return truncated_tails(law.table, math.exp(x))
    return mixture_tails(Mixture(law.table, law.first, law.last, law.first_shape, law.reach), math.exp(x))


@kernel
def _quantile(law: Marginal, below: float, above: float, start: float) -> float:
    """`below + above` is 1; both are given, as either may be tiny. A `start` of NaN is guessed."""
    if math.isnan(start) and law.route == Route.INVERSION:
        start = truncated_guess(law.table, below, above)
    elif math.isnan(start):
        start = log_quantile_guess(law.mean, law.variance, below, above)
    start = min(max(start, law.low), law.high)
    return newton(_residual, (law, below, above), start, law.low, law.high, 1e-3 * law.detail)


@kernel
def _residual(x: float, goal: tuple[Marginal, float, float]) -> tuple[float, float]:
    law, below, above = goal
    return quantile_residual(tails_at(law, x), below, above)


@kernel
def _shortest(search: _Search) -> tuple[float, float]:
    """It starts at 0, or has the same density at both ends. With one mode, that alone settles it."""
    law, outside, memory = search
    memory[_LOWER, _TAIL] = memory[_UPPER, _TAIL] = np.nan
    least, start, most = -_EXTREME_ODDS, 0.0, _EXTREME_ODDS
    if law.multimodal:
        left, middle, right = shortest_share(_ends_at, search, _STEPS, _HALVINGS)
        least, start, most = _log_odds(left), _log_odds(middle), _log_odds(right)
    if least == -_EXTREME_ODDS and (law.at_zero or law.multimodal) and _imbalance(least, search)[0] >= 0:
        lower = 0.0 if law.at_zero else math.exp(memory[_LOWER, _POSITION])
        return lower, math.exp(memory[_UPPER, _POSITION])
    below, above = _split(outside, newton(_imbalance, search, start, least, most, _ODDS_TOLERANCE))
    return math.exp(_predicted(memory, _LOWER, below)), math.exp(_predicted(memory, _UPPER, above))


@kernel
def _ends_at(share: float, search: _Search) -> tuple[float, float]:
    _imbalance(_log_odds(share), search)
    memory = search[2]
    return math.exp(memory[_LOWER, _POSITION]), math.exp(memory[_UPPER, _POSITION])


@kernel
def _imbalance(odds: float, search: _Search) -> tuple[float, float]:
    """For the share with these log-odds: the log of the lower end's density over the upper's, and its slope.

    The length rises with the share where that log is positive. The ends are left in the memory.
    """
    law, outside, memory = search
    tails, value, slope = _split(outside, odds), 0.0, 0.0
    for end in range(2):
        tail, sign = tails[end], 1 - 2 * end
        below, above = (tail, 1 - tail) if end == _LOWER else (1 - tail, tail)
        x = _quantile(law, below, above, _predicted(memory, end, tail))
        _, _, density, rise = tails_at(law, x)  # of x, so the target's own density is less by exp(x)
        pace = sign * tail / density
        memory[end, _POSITION], memory[end, _TAIL], memory[end, _PACE] = x, tail, pace
        value += sign * (math.log(density) - x)
        slope += (rise / density - 1) * pace * tails[1 - end] / outside
    return value, slope


@kernel
def _predicted(memory: Floats, end: int, tail: float) -> float:
    """The position that leaves this tail, by the tangent at the last one; NaN if that is far off."""
    change = math.log(tail / memory[end, _TAIL])
    return float(memory[end, _POSITION] + change * memory[end, _PACE]) if abs(change) < 4 else np.nan


@kernel
def _log_odds(share: float) -> float:
    return min(max(math.log(share / (1 - share)), -_EXTREME_ODDS), _EXTREME_ODDS)


@kernel
def _split(outside: float, odds: float) -> tuple[float, float]:
    ratio = math.exp(odds)
    return outside * ratio / (1 + ratio), outside / (1 + ratio)
