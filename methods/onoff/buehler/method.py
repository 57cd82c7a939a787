"""Buehler's exact limits."""

import math
from dataclasses import dataclass, replace

import numpy as np
from intervalbench.methods._numerics.chunks import in_chunks, rows_within
from intervalbench.methods._numerics.sides import ALL_SIDES, cut_at_zero

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query

from .._counts import ALL_TARGETS, BOTH_PROBLEMS, own_count
from ..cls import CLs
from ..problem import KnownBackground
from ._one_count import garwood_ends
from ._search import lower_limits, upper_limits

_WORK_PER_CHUNK = 10_000  # rows times standard deviations of a count: about a tenth of a second


@dataclass(frozen=True)
class Buehler(IntervalMethod):
    """Exact one-sided limits, valid by theorem for every q, b and m. It needs no table.

    Outcomes are ordered by an approximate limit. The upper end is the largest q at which, for some plausible
    b, the outcomes no higher than the observed one hold more than the tail. The lower end is its mirror
    image. So that no deficit excludes a signal too weak to see, the upper end is never under the CLs limit.
    With a known background, and for b and theta, the limits are Garwood's from one count.

    References
    ----------
    Buehler (1957), J. Am. Stat. Assoc. 52, 482. Berger and Boos (1994), J. Am. Stat. Assoc. 89, 1012.
    Garwood (1936), Biometrika 28, 437.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Buehler(), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    3.62 19.73
    """

    name = "buehler"
    problems = BOTH_PROBLEMS
    targets = ALL_TARGETS
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        if query.target != "q":
            count, exposure = own_count(data, query)
            lower, upper = in_chunks(garwood_ends, (count,), query.tail) / exposure
        elif query.problem == KnownBackground.name:
            lower, upper = in_chunks(garwood_ends, (data.y,), query.tail) - data.b
            upper = np.maximum(upper, _floor(data, query))
        else:
            lower, upper = _signal_ends(data, query)
        return cut_at_zero(lower, upper, query)


def _signal_ends(data: Data, query: Query) -> tuple[Floats, Floats]:
    columns, rows = (data.y, data.w, data.m), rows_within(_WORK_PER_CHUNK, data.y + 10, data.w + 10)
    lower, upper = np.zeros(len(data)), np.full(len(data), np.inf)
    if query.side != "upper":
        lower = in_chunks(lower_limits, columns, query.tail, query.z, rows=rows)
    if query.side != "lower":
        # The two ends have different orders, so at a level near 0 they could cross.
        floor = np.maximum(_floor(data, query), lower)
        upper = in_chunks(upper_limits, (*columns, floor), query.tail, query.z, rows=rows)
    return lower, upper


def _floor(data: Data, query: Query) -> Floats:
    """The least upper end for q: the limit from no counts on no background, and the CLs limit."""
    least = np.full(len(data), -math.log1p(-query.level))
    if query.level <= 0.5 or query.side == "lower":
        return least
    return CLs().interval(data, replace(query, side="upper")).upper.clip(min=least)
