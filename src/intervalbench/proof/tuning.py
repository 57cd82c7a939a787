"""The value of an option at which a method is shortest, among those proved to reach the level."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple

from ..engine.plan import make_query, require_tabled
from ..messages import describe, error_text, number_text
from ..method import MACHINE_FAULTS, IntervalMethod, Query, Refusal
from ..problem import Problem
from ..progress import track
from ..registry.lookup import MethodLike, create, get_problem
from .box import Box, make_boxes
from .calibration import conditions
from .family import Family
from .worst_case import WorstCase, worst_over

_FEWEST_ROUNDS, _MOST_ROUNDS = 2, 6  # of refinement, each on a grid ten times as fine
_RESOLUTION = 0.01  # of the value: further rounds are for one that is small beside its range


class NoValueIsEnough(ValueError):
    """No value that was tried is proved to reach the level."""

    def __init__(self, message: str, worst: WorstCase) -> None:
        super().__init__(message)
        self.worst = worst


class Tuning(NamedTuple):
    method: IntervalMethod  # with its conditions
    value: float
    worst: WorstCase
    search: str  # what was tried
    cautions: list[str]


def tune(
    method: MethodLike,
    *,
    options: Mapping[str, Any],
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    **parameters: Any,
) -> IntervalMethod:
    """The method at the value of one option with the least mean length, of those proved to reach `level`.

    A range is tried at its ends and on a grid of 16 to 40 round steps. The grid is then made ten times as
    fine, at least twice, wherever a better value may lie beside one that was tried. A value at which the
    method raises, or fails on any outcome, is not valid. Of lower limits, the highest is the shortest.

    Parameters
    ----------
    method : str, IntervalMethod or its class
        Its other options stay as they are. Those of a `from_function` are its parameters after the level.
    options : mapping
        One option's name, with a `Range`, or with a list of the only values to try.
    problem, level, target, side, **parameters
        As for `worst_case`.

    Returns
    -------
    IntervalMethod
        Its `method` has the value. Like a calibrated one, it refuses any other level, problem, target, side
        or known values, and its label says which it serves.

    Raises
    ------
    ValueError
        If no value that was tried is enough.

    Warns
    -----
    RuntimeWarning
        If the best value is at an end of the range or too small beside it to be resolved, if mean lengths
        cannot choose, or if some values failed.

    Examples
    --------
    >>> from intervalbench import IntervalMethod, Intervals, Range
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Plus(IntervalMethod):
    ...     name = "plus"
    ...     extra: float = 0.0
    ...     def interval(self, data, query):
    ...         return Intervals(0, data.y + self.extra)
    >>> tune(Plus, options={"extra": Range(0, 8)}, q=Range(0, 10), b=Range(0, 10), m=0.8).label
    'tuned(plus(extra=5.154), problem=onoff, target=q, side=two-sided, known=values(m=0.8))'
    """
    problem = get_problem(problem)
    query, family = make_query(problem, level, target, side), Family(method, problem.name, options)
    tuning = tune_over(family, query, boxes_of(family, problem, parameters))
    for caution in tuning.cautions:
        warnings.warn(caution, RuntimeWarning, stacklevel=2)
    return tuning.method


def boxes_of(family: Family, problem: Problem, values: Mapping[str, Any]) -> list[Box]:
    """If the family has no member at all, the reason is that of its first value."""
    errors = []
    for value in family.values:
        if isinstance(member := _member(family, value), IntervalMethod):
            return make_boxes(require_tabled(problem, member, "proved worst case"), values)
        errors.append(member)
    raise _as_bad_input(family, family.values[0], errors[0])


def tune_over(family: Family, query: Query, boxes: Sequence[Box]) -> Tuning:
    search = _Search(family, query, boxes)
    search.try_all(family.values)
    if search.worst is None:
        raise _as_bad_input(family, *next(iter(search.errors.items())))
    step = search.refine(family.step) if family.step else None
    value, worst, tried = search.best, search.worst, _search_text(family, step, len(search.trials))
    if not search.trials[value].valid:
        found = worst.failure or f"It covers {worst.coverage:.10g} at {describe(worst.point)}."
        raise NoValueIsEnough(
            f"No value of {family.option} is enough for {family.name}. {tried} "
            f"The nearest is {family.text(value)}. {found}",
            worst,
        )
    tuned = create("tuned", query.problem, family.at(value), **conditions(query, boxes))
    return Tuning(tuned, value, worst, tried, search.cautions(step))


class _Trial(NamedTuple):
    """Of two, the greater is the better."""

    valid: bool
    merit: float  # shortness if it is valid, and otherwise the lowest coverage; -inf if the method raised


class _Search:
    """Only the best value's worst case is kept, since each holds its table."""

    def __init__(self, family: Family, query: Query, boxes: Sequence[Box]) -> None:
        self.family, self.query, self.boxes = family, query, boxes
        self.trials: dict[float, _Trial] = {}
        self.errors: dict[float, Exception] = {}
        self.best = family.values[0]
        self.worst: WorstCase | None = None

    def try_all(self, values: Iterable[float]) -> None:
        """Of equals the first stays, which has the fewest digits."""
        new = [value for value in dict.fromkeys(values) if value not in self.trials]
        for value in track(new, f"tuning {self.family.name}"):
            worst = self._prove(value)
            if worst is None or worst.failure:  # failed outcomes have no length, which would flatter it
                trial = _Trial(False, -math.inf)
            elif worst.reaches(self.query.level):
                trial = _Trial(True, self._shortness(worst))
            else:
                trial = _Trial(False, worst.coverage)
            self.trials[value] = trial
            if worst and (self.worst is None or trial > self.trials[self.best]):
                self.best, self.worst = value, worst

    def refine(self, step: Decimal) -> Decimal:
        """Return the last step."""
        for done in range(_MOST_ROUNDS):
            fine = done >= _FEWEST_ROUNDS and step <= _RESOLUTION * abs(self.best) and not self.family.whole
            if fine or self.family.finer(step) == step or self.trials[self.best].merit == -math.inf:
                break
            step = self.family.finer(step)
            gaps = [gap for gap in pairwise(sorted(self.trials)) if self._promises(*gap)]
            self.try_all(value for gap in gaps for value in self.family.between(*gap, step))
        return step

    def _promises(self, low: float, high: float) -> bool:
        """Whether this gap is beside the best value, or validity ends in it on the way to a shorter one."""
        if self.best in (low, high):
            return True
        if self.trials[low].valid == self.trials[high].valid:
            return False
        invalid = high if self.trials[low].valid else low
        beyond = None if invalid in self.errors else self._prove(invalid)
        return beyond is None or self._shortness(beyond) > self.trials[self.best].merit

    def _prove(self, value: float) -> WorstCase | None:
        member = _member(self.family, value, self.query)
        if isinstance(member, Exception):
            self.errors[value] = member
            return None
        require_tabled(self.boxes[0].problem, member, "proved worst case")
        try:
            worst = worst_over(member, self.query, self.boxes)
        except Refusal as refusal:
            self.errors[value] = refusal.with_traceback(None)
            return None
        if worst.failure:
            self.errors[value] = ValueError(worst.failure)
        return worst

    def _shortness(self, worst: WorstCase) -> float:
        return worst.mean_length if self.query.side == "lower" else -worst.mean_length

    def cautions(self, step: Decimal | None) -> list[str]:
        family, best, cautions = self.family, self.family.text(self.best), []
        merits = [trial.merit for trial in self.trials.values() if trial.valid]
        if len(merits) > 1 and len(set(merits)) == 1:
            same = "an infinite" if math.isinf(merits[0]) else "the same"
            cautions.append(
                f"Every proved value gives {family.name} {same} mean length; {best} is one of them."
            )
        elif len(family.values) > 1 and self.best in (family.values[0], family.values[-1]):
            cautions.append(
                f"The best value for {family.name}, {best}, is at the edge of its range. "
                "A better one may lie beyond."
            )
        elif step and family.finer(step) < step and step > _RESOLUTION * abs(self.best) > 0:
            cautions.append(
                f"The best value for {family.name}, {best}, is small beside its range, and was found only to "
                f"within {number_text(float(step))}. Give a narrower range."
            )
        if self.errors:
            value, error = next(iter(self.errors.items()))
            cautions.append(
                f"{family.name} failed at {len(self.errors)} of the values, so they are not valid. "
                f"{_as_bad_input(family, value, error)}"
            )
        return cautions


def _member(family: Family, value: float, query: Query | None = None) -> IntervalMethod | Exception:
    try:
        member = family.at(value)
        if query:
            member.check_supports(query)
    except MACHINE_FAULTS:
        raise
    except Exception as error:
        return error
    return member


def _as_bad_input(family: Family, value: float, error: Exception) -> ValueError:
    return ValueError(
        f"At {family.text(value)}: {error if isinstance(error, ValueError) else error_text(error)}"
    )


def _search_text(family: Family, last_step: Decimal | None, count: int) -> str:
    if count == 1:
        return f"Tried only {family.text(family.values[0])}."
    text = f"Tried {count} values of {family.option} from {number_text(family.values[0])}"
    text += f" to {number_text(family.values[-1])}"
    if family.step is None or last_step is None:
        return f"{text}, as listed."
    refined = f", refined to {number_text(float(last_step))}" if last_step < family.step else ""
    return f"{text}: a grid with the step {number_text(float(family.step))}{refined}."
