"""The intervals that invert exact unconditional tests, ordered by the score statistic at each difference."""

from dataclasses import dataclass

from intervalbench.methods._numerics.sides import ALL_SIDES

from intervalbench import Data, IntervalMethod, Intervals, Query, Refusal
from intervalbench.limits import MAX_EXACT_TEST_TRIALS

from ..problem import TwoProportions
from ._ends import mirrored_intervals
from ._inversion import upper_end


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
    largest = max(data.n1.max(initial=1), data.n2.max(initial=1))
    if largest > MAX_EXACT_TEST_TRIALS:
        raise Refusal(
            f"{name} is limited to {MAX_EXACT_TEST_TRIALS:,} trials in a group, and here one has "
            f"{largest:,.0f}. Use buehler, which is exact too and serves groups of any size."
        )
    return mirrored_intervals(upper_end, data, query, error_rate, both_tails)
