"""The construction that aims at the least mean length."""

from dataclasses import dataclass

from intervalbench import Data, IntervalMethod, Intervals, Query
from intervalbench.limits import MAX_NEYMAN_COUNT

from ..problem import OnOff
from ._prices import CostOverGain
from ._sweep import construct


@dataclass(frozen=True)
class Optimal(IntervalMethod):
    """Guaranteed coverage for every q and b, at nearly the least mean length where the truth is expected.

    Mean length is the integral over q of the chance of accepting q. So each q rejects the pairs that are most
    probable under a weight on `(q, b)`, for what they cost in coverage, as long as coverage holds at every b.
    The weight is even on `q <= q_max`, `b <= b_max`, and 3% of that elsewhere.

    Parameters
    ----------
    q_max, b_max : float, default 10
        The largest signal and background that you expect, up to 1,000. Choose both before seeing the data.

    References
    ----------
    Pratt (1961), J. Am. Stat. Assoc. 56, 549.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Optimal(q_max=3, b_max=5), y=2, w=1, m=2)
    >>> print(f"{ends.lower:.1f} {ends.upper:.1f}")
    0.0 5.5
    """

    name = "optimal"
    problems = (OnOff.name,)
    q_max: float = 10.0
    b_max: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        for option, value in (("q_max", self.q_max), ("b_max", self.b_max)):
            if not 0 < value <= MAX_NEYMAN_COUNT:
                raise ValueError(
                    f"The option {option} of {self.name} must be above 0 and at most {MAX_NEYMAN_COUNT}, "
                    f"not {value:g}."
                )

    def interval(self, data: Data, query: Query) -> Intervals:
        return construct(self.name, data, query.level, CostOverGain, self.q_max, self.b_max)
