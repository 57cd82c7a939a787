"""`intervalbench worst-case`, `calibrate` and `tune`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import shared
from .shared import Format, Texts, repeatable

if TYPE_CHECKING:
    from ..proof.tables import Survey

SignalRange = Annotated[Texts, repeatable("--q", "RANGE", "The signal.  [default: 0:10]")]
BackgroundRange = Annotated[Texts, repeatable("--b", "RANGE", "The background.  [default: 0:10]")]
MeasureOption = Annotated[
    str, typer.Option("--measure", metavar="NAME", help="coverage, or one tail: miss_low or miss_high.")
]


def _table_file(file: Path | None) -> Path | None:
    """Checked before the work, which can be long."""
    if file:
        from ..report.tables import table_form

        table_form(file)
        if file.is_dir() or not file.parent.is_dir():
            raise ValueError(f"--out takes a file in a folder that exists, not {file}.")
    return file


OutOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Also save the table: .tex, .md or .csv.", callback=_table_file),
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
    out: OutOption = None,
) -> None:
    """The lowest coverage over a box, with a proved bound.

    A RANGE such as 0:10 is every value between its ends. Each value of a list gets rows of its own.
    """
    from ..proof.tables import survey_worst_cases
    from ..report import terminal

    asked = shared.plan(method, plugin, problem, level, target, side, exact=True)
    survey = survey_worst_cases(
        asked, shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor), measure
    )
    _finish(survey, form, out, terminal.worst_cases)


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
    out: OutOption = None,
) -> None:
    """Rank methods by mean length at equal true coverage.

    Each runs at the nominal level at which its proved worst case over the box reaches --level.
    """
    from ..proof.tables import survey_calibrations
    from ..report import terminal

    asked = shared.plan(method, plugin, problem, level, target, side, exact=True)
    survey = survey_calibrations(
        asked, shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor)
    )
    _finish(survey, form, out, terminal.calibrations)


def tune(
    method: Annotated[
        Texts, repeatable("--method", "SPEC", "The method, with any other options fixed.")
    ] = None,
    option: Annotated[
        Texts, repeatable("--option", "NAME=RANGE", "The option to tune, such as pad=0:8.")
    ] = None,
    q: SignalRange = None,
    b: BackgroundRange = None,
    m: shared.RatioOption = None,
    true_m_factor: shared.FactorOption = None,
    plugin: shared.PluginFileOption = None,
    level: shared.LevelOption = None,
    target: shared.TargetOption = None,
    side: shared.SideOption = "two-sided",
    problem: shared.ProblemOption = "onoff",
    set_: shared.SetOption = None,
    form: shared.FormatOption = Format.table,
    out: OutOption = None,
) -> None:
    """The shortest proved method, over the values of one option.

    A RANGE such as 0:8 is tried on a grid, which is then refined. A list (1,2,4) or a grid of your own
    (0:8:0.5) is tried as it stands.
    """
    from ..engine.plan import make_queries
    from ..proof.tables import survey_tunings
    from ..registry.lookup import get_problem
    from ..report import terminal

    if not (methods := shared.named(method)):
        raise ValueError("Name the method to tune, as in --method padded --option pad=0:8.")
    shared.load(plugin)
    asked = get_problem(problem)
    queries = make_queries(asked, shared.levels(level), shared.targets(target), side)
    values = shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor)
    survey = survey_tunings(methods, shared.assignments("--option", option), asked, queries, values)
    _finish(survey, form, out, terminal.tunings)


def _finish(survey: "Survey", form: Format, out: Path | None, table: Callable[["Survey"], str]) -> None:
    """The table is printed first, so that a file that cannot be written loses nothing."""
    remarks = survey.remarks if form in (Format.csv, Format.json) else ()  # the others have them as notes
    try:
        shared.finish(survey.table(), form, lambda: table(survey), survey.failures, remarks)
    finally:
        if out:
            from ..report.tables import save_table

            save_table(survey.table(), out)
            shared.note(f"Wrote {out}.")
