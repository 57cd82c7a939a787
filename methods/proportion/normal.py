"""Intervals from the normal approximation."""

from dataclasses import dataclass

from intervalbench.methods._numerics.binomial import wilson_rows

from intervalbench import Data, Intervals, Query

from ._shared import ProportionMethod, intervals, normal_intervals


@dataclass(frozen=True)
class ProportionWald(ProportionMethod):
    """The estimate x/n, plus and minus z standard errors. It is a single point at x = 0 and at x = n.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("wald", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.0700 0.3418
    """

    name = "wald"

    def interval(self, data: Data, query: Query) -> Intervals:
        return normal_intervals(data.x, data.n, query)


@dataclass(frozen=True)
class Wilson(ProportionMethod):
    """The chances within z standard errors of x/n, each error taken at that chance.

    References
    ----------
    Wilson (1927), J. Am. Stat. Assoc. 22, 209.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("wilson", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.1035 0.3680
    """

    name = "wilson"

    def interval(self, data: Data, query: Query) -> Intervals:
        lower, upper = wilson_rows(data.x, data.n, query.z)
        return intervals(lower, upper, query)


@dataclass(frozen=True)
class AgrestiCoull(ProportionMethod):
    """Wald's interval after z^2 / 2 successes and as many failures are added.

    References
    ----------
    Agresti and Coull (1998), Am. Stat. 52, 119.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval("agresti-coull", problem="proportion", x=7, n=34)
    >>> print(f"{ends.lower:.4f} {ends.upper:.4f}")
    0.1005 0.3710
    """

    name = "agresti-coull"

    def interval(self, data: Data, query: Query) -> Intervals:
        return normal_intervals(data.x + query.z**2 / 2, data.n + query.z**2, query)
