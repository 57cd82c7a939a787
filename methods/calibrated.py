"""Methods that carry the conditions of their proof: what `calibrate` and `tune` return."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from intervalbench import Data, IntervalMethod, Intervals, Query, Refusal, parse_spec


@dataclass(frozen=True)
class _Conditional(IntervalMethod):
    """Another method, which refuses whatever it was not proved for."""

    verb: ClassVar[str]
    method: IntervalMethod
    level: float = 0.95
    problem: str = ""
    target: str = ""
    side: str = ""
    known: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._passed_on(Query(self.level))  # each must be a level
        if self.known and not self._known:
            raise ValueError(f"The option known of {self.name} must be like values(m=0.8), not {self.known}.")

    @property
    def _known(self) -> dict[str, list[float]]:
        """Each known value's name, with the values proved for. Empty if the text is not of that form."""
        options = parse_spec(str(self.known or "values")).options
        listed = {name: np.ravel(values) for name, values in options.items()}
        numeric = all(values.dtype.kind in "if" for values in listed.values())
        return {name: values.tolist() for name, values in listed.items()} if numeric else {}

    @property
    def problems(self) -> tuple[str, ...]:
        return self.method.problems

    @property
    def targets(self) -> tuple[str, ...]:
        return self.method.targets

    @property
    def sides(self) -> tuple[str, ...]:
        return self.method.sides

    @property
    def randomized(self) -> bool:
        return self.method.randomized

    def check_supports(self, query: Query) -> None:
        for kind in ("level", "problem", "target", "side"):
            if (own := getattr(self, kind)) and own != (asked := getattr(query, kind)):
                raise ValueError(self._refusal(f"the {kind} {own}", asked))
        self.method.check_supports(self._passed_on(query))

    def interval(self, data: Data, query: Query) -> Intervals:
        for name, values in self._known.items():
            if name not in vars(data):
                raise Refusal(self._refusal(f"data with {name}", ", ".join(vars(data))))
            given = np.unique(getattr(data, name))
            served = np.isclose(given[:, None], values, rtol=1e-12, atol=0).any(axis=1)
            if not served.all():
                own = ", ".join(f"{value:.12g}" for value in values)
                raise Refusal(self._refusal(f"{name} = {own}", f"{given[~served][0]:.12g}"))
        return self.method.interval(data, self._passed_on(query))

    def _passed_on(self, query: Query) -> Query:
        return query

    def _refusal(self, own: str, asked: object) -> str:
        return f"{self.label} is {self.name} for {own}, not {asked}. {self.verb} it again for that."


@dataclass(frozen=True)
class _Nominal:
    """As a last base, it puts these options before the conditions."""

    method: IntervalMethod
    nominal: float


@dataclass(frozen=True)
class Calibrated(_Conditional, _Nominal):
    """Another method, run at the nominal level that `calibrate` found for it.

    It claims the true coverage `level`, and so refuses any other.

    Parameters
    ----------
    method : IntervalMethod
    nominal : float
        The level at which `method` is run.
    level : float
    problem, target, side : str, optional
        What it was calibrated for. It refuses anything else.
    known : str, optional
        Likewise the values known to the method, such as `values(m=[0.8, 3])`.

    Examples
    --------
    >>> from intervalbench import interval
    >>> ends = interval("calibrated(im, nominal=0.9648, known=values(m=0.8))", y=5, w=2, m=0.8)
    >>> bool(ends.upper == interval("im", y=5, w=2, m=0.8, level=0.9648).upper)
    True
    """

    name, verb = "calibrated", "Calibrate"

    @property
    def label(self) -> str:
        # `nominal` is required, and would be shown without its name.
        return super().label.replace(f"{self.method.label}, ", f"{self.method.label}, nominal=", 1)

    @property
    def nominal_level(self) -> float:
        return self.nominal

    def _passed_on(self, query: Query) -> Query:
        return replace(query, level=self.nominal)


@dataclass(frozen=True)
class Tuned(_Conditional):
    """Another method, with the value that `tune` found for one of its options.

    Parameters
    ----------
    method : IntervalMethod
        It holds the value.
    level, problem, target, side, known
        What it was tuned for, as for `Calibrated`. It refuses anything else.

    Examples
    --------
    >>> from intervalbench import interval
    >>> ends = interval("tuned(mover, known=values(m=0.8))", y=5, w=2, m=0.8)
    >>> bool(ends.upper == interval("mover", y=5, w=2, m=0.8).upper)
    True
    """

    name, verb = "tuned", "Tune"
