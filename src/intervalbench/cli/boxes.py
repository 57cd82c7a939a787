"""`intervalbench worst-case` and `intervalbench calibrate`."""

from typing import Annotated

import typer

from . import shared
from .shared import Format, Texts, repeatable

SignalRange = Annotated[Texts, repeatable("--q", "RANGE", "The signal.  [default: 0:10]")]
BackgroundRange = Annotated[Texts, repeatable("--b", "RANGE", "The background.  [default: 0:10]")]
MeasureOption = Annotated[
    str, typer.Option("--measure", metavar="NAME", help="coverage, or one tail: miss_low or miss_high.")
]


def worst_case(
    q: SignalRange = None,
    b: BackgroundRange = None,
    m: shared.RatioOption = None,
    true_m_factor: shared.FactorOption = None,
    method: shared.MethodOption = None,
    plugin: shared.PluginOption = None,
    level: shared.LevelOption = None,
    target: shared.TargetOption = None,
    side: shared.SideOption = "two-sided",
    measure: MeasureOption = "coverage",
    problem: shared.ProblemOption = "onoff",
    set_: shared.SetOption = None,
    form: shared.FormatOption = Format.table,
) -> None:
    """The lowest coverage over a box, with a proved bound.

    A RANGE such as 0:10 is every value between its ends. Each value of a list gets rows of its own.
    """
    from ..proof.tables import survey_worst_cases
    from ..report import terminal

    asked = shared.plan(method, plugin, problem, level, target, side, exact=True)
    survey = survey_worst_cases(asked, shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor), measure)
    shared.finish(survey.frame, form, lambda: terminal.worst_cases(survey), survey.failures)


def calibrate(
    q: SignalRange = None,
    b: BackgroundRange = None,
    m: shared.RatioOption = None,
    true_m_factor: shared.FactorOption = None,
    method: shared.MethodOption = None,
    plugin: shared.PluginOption = None,
    level: shared.LevelOption = None,
    target: shared.TargetOption = None,
    side: shared.SideOption = "two-sided",
    problem: shared.ProblemOption = "onoff",
    set_: shared.SetOption = None,
    form: shared.FormatOption = Format.table,
) -> None:
    """Rank methods by mean length at equal true coverage.

    Each runs at the nominal level at which its proved worst case over the box reaches --level.
    """
    from ..proof.tables import survey_calibrations
    from ..report import terminal

    asked = shared.plan(method, plugin, problem, level, target, side, exact=True)
    survey = survey_calibrations(asked, shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor))
    shared.finish(survey.frame, form, lambda: terminal.calibrations(survey), survey.failures)
