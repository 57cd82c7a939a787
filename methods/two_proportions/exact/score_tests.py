"""The intervals that invert exact unconditional tests, ordered by the score statistic at each difference."""

from dataclasses import dataclass

from intervalbench.methods._numerics.refusals import refuse_beyond
from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, Floats, IntervalMethod, Intervals, Query
from intervalbench.limits import MAX_EXACT_TEST_TRIALS

from ..problem import TwoProportions
from ._ends import mirrored_intervals
from ._inversion import upper_end

_SECONDS_PER_TRIAL = 7e-6  # for each tail of one end, as measured on one core


@dataclass(frozen=True)
class ChanZhang(IntervalMethod):
    """Two exact one-sided tests, ordered by the score statistic. Each end is an exact limit.

    A p-value is the largest over every pair of chances with that difference. The interval runs from the least
    difference that is not rejected to the greatest, across any gap.

    References
    ----------
    Chan and Zhang (1999), Biometrics 55, 1202.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(ChanZhang(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.019 0.358
    """

    name = "chan-zhang"
    problems = (TwoProportions.name,)
    targets = ("difference",)
    sides = ALL_SIDES

    def interval(self, data: Data, query: Query) -> Intervals:
        return _inverted(self.name, data, query, query.tail, both_tails=False)


@dataclass(frozen=True)
class AgrestiMin(IntervalMethod):
    """One exact two-sided test, ordered by the size of the score statistic.

    It is shorter on average than Chan and Zhang's interval, since one tail may take what the other leaves. So
    an end on its own is no limit at half the error rate.

    References
    ----------
    Agresti and Min (2001), Biometrics 57, 963.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(AgrestiMin(), problem="two-proportions", x1=7, n1=34, x2=1, n2=34)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    0.024 0.354
    """

    name = "agresti-min"
    problems = (TwoProportions.name,)
    targets = ("difference",)

    def interval(self, data: Data, query: Query) -> Intervals:
        return _inverted(self.name, data, query, 1 - query.level, both_tails=True)


def _inverted(name: str, data: Data, query: Query, error_rate: float, both_tails: bool) -> Intervals:
    refuse_beyond(MAX_EXACT_TEST_TRIALS, name, "buehler", n1=data.n1, n2=data.n2)

    def seconds(x1: Floats, n1: Floats, x2: Floats, n2: Floats) -> Floats:
        return _SECONDS_PER_TRIAL * (n1 + n2) * (2 if both_tails else 1)

    return mirrored_intervals(name, upper_end, seconds, data, query, error_rate, both_tails)
