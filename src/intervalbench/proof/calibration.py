"""The nominal level at which a method's true coverage reaches the level asked for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..limits import MIN_ERROR_RATE
from ..messages import describe
from ..method import IntervalMethod, Query
from ..options import value_text
from ..problem import Problem
from ..progress import track
from ..registry.lookup import MethodLike, create
from .box import Box
from .worst_case import WorstCase, prepare, worst_over


class NoLevelIsEnough(ValueError):
    """The method's worst case stays under the level at every nominal level tried, up to six sigma."""

    def __init__(self, label: str, nominal: float, worst: WorstCase) -> None:
        super().__init__(
            f"No nominal level is enough for {label}: even at {nominal} it covers "
            f"{worst.coverage:.4f} at {describe(worst.point)}."
        )
        self.worst = worst


def calibrate(
    method: MethodLike,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    target: str | None = None,
    side: str = "two-sided",
    **parameters: Any,
) -> IntervalMethod:
    """The method at a `nominal_level` whose proved worst case over the box reaches `level`.

    It is the lowest such level, to 1e-4, if the method's intervals grow with the level.

    Parameters
    ----------
    method, problem, level, target, side, **parameters
        As for `worst_case`.

    Returns
    -------
    IntervalMethod
        It refuses any other level, problem, target, side or known values, and its label says which it serves.

    Raises
    ------
    ValueError
        If no level up to six sigma is enough.

    Examples
    --------
    >>> from intervalbench import Range
    >>> calibrate("im", q=Range(0, 10), b=Range(0, 10), m=0.8).label
    'calibrated(im, nominal=0.9648, problem=onoff, target=q, side=two-sided, known=values(m=0.8))'
    """
    return calibrate_over(*prepare(method, problem, level, target, side, parameters))[0]


def calibrate_over(
    method: IntervalMethod, query: Query, boxes: Sequence[Box]
) -> tuple[IntervalMethod, WorstCase]:
    """Bracket the nominal error rate, then bisect it on a decimal grid."""
    digits = max(4, 2 - math.floor(math.log10(1 - query.level)))
    step, largest = 10.0**-digits, 1.0 if query.side == "two-sided" else 0.5
    rate = 1 - query.level
    passed: tuple[float, IntervalMethod, WorstCase] | None = None
    failed, scope = math.inf, conditions(query, boxes)
    for _ in track(count(), f"calibrating {method.label}"):
        nominal = round(1 - rate, digits if rate >= step else 9)
        tuned = create("calibrated", query.problem, method, nominal=nominal, **scope)
        tuned.check_supports(query)
        worst = replace(worst_over(tuned, query, boxes), method=method.label)
        if worst.reaches(query.level):
            passed = 1 - nominal, tuned, worst
        else:
            failed = 1 - nominal
        if passed is None:
            if failed < 2 * MIN_ERROR_RATE:
                raise NoLevelIsEnough(method.label, nominal, worst)
            # Gently at first, since most methods need little; then quickly, since some need more than any.
            rate = max(failed * (0.5 if failed > (1 - query.level) / 6 else 0.01), 1e-9)
        elif passed[0] < 0.9 * step and failed - passed[0] > max(passed[0] / 10, 2e-9):
            rate = math.sqrt(passed[0] * failed)  # under the grid's first step, where length grows fastest
        elif min(failed, largest) - passed[0] < 1.5 * step:
            return passed[1:]
        else:
            rate = min((passed[0] + min(failed, largest)) / 2, 2 * passed[0] + step)
    raise AssertionError


def conditions(query: Query, boxes: Sequence[Box]) -> dict[str, Any]:
    """The options that keep a calibrated or tuned method to what was proved."""
    texts = []
    for name in boxes[0].problem.known:
        values = list(dict.fromkeys(box.fixed[name] for box in boxes))
        texts.append(f"{name}={value_text(values if len(values) > 1 else values[0])}")
    known = f"values({', '.join(texts)})" if texts else ""
    return {name: getattr(query, name) for name in ("level", "problem", "target", "side")} | {"known": known}
