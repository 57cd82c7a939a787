"""`intervalbench significance` and `intervalbench sensitivity`."""

from pathlib import Path
from typing import Annotated

import typer

from . import interval, shared
from .shared import Format, Texts, repeatable


def significance(
    file: interval.FileArgument = None,
    y: interval.OnCount = None,
    w: interval.OffCount = None,
    m: interval.Ratio = None,
    b: interval.KnownBackground = None,
    column: interval.ColumnOption = None,
    decimal: interval.DecimalOption = None,
    method: Annotated[
        Texts, repeatable("--method", "SPEC", "A method with a test, such as profile. Repeat it for several.")
    ] = None,
    plugin: shared.PluginFileOption = None,
    problem: shared.ProblemOption = "onoff",
    set_: interval.DataOption = None,
    seed: shared.SeedOption = 0,
    form: interval.FormatOption = None,
) -> None:
    """The significance of your own counts. Without --method, by the exact test."""
    from ..observe.significance import significances
    from ..registry.lookup import get_problem
    from ..report import terminal

    shared.load(plugin)
    asked = get_problem(problem)
    observations = interval.observations_from(asked, file, column, decimal, set_, y=y, w=w, m=m, b=b)
    answers = significances(shared.named(method), asked, observations, seed)
    interval.print_answers(answers, form or (Format.csv if file else Format.table), terminal.significances)


def sensitivity(
    b: Annotated[Texts, repeatable("--b", "VALUES", "The background.  [default: 3]")] = None,
    m: shared.RatioOption = None,
    true_m_factor: shared.FactorOption = None,
    method: shared.MethodOption = None,
    plugin: shared.PluginFileOption = None,
    level: shared.LevelOption = None,
    discovery_sigma: Annotated[
        float, typer.Option(metavar="SIGMA", help="The significance that counts as a discovery.")
    ] = 5,
    discovery_power: Annotated[
        float, typer.Option(metavar="CHANCE", help="The chance of reaching that significance.")
    ] = 0.5,
    problem: shared.ProblemOption = "onoff",
    set_: shared.SetOption = None,
    form: shared.FormatOption = Format.table,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the bands: .pdf, .svg or .png.")
    ] = None,
    along: Annotated[
        str | None, typer.Option(metavar="NAME", help="The plot's axis.  [default: what has most values]")
    ] = None,
) -> None:
    """The upper limit to expect without a signal, and the signal needed for a discovery.

    VALUES are a number, a list (0,1,2) or a grid with both ends (0:10:0.5). Every combination is summed.
    """
    from ..engine.sensitivity import expectations
    from ..report import terminal

    if plot:
        from ..report.sensitivity_plot import plot_sensitivity
        from ..report.style import plot_form, save_figure

        plot_form(plot)  # a wrong ending is refused before the sums
    elif along:
        raise ValueError("--along describes a plot. Add --plot FILE.")
    shared.load(plugin)
    values = shared.assignments("--set", set_, b=b, m=m, true_m_factor=true_m_factor)
    frame, failures = expectations(
        shared.named(method), problem, shared.levels(level), discovery_sigma, discovery_power, values
    )
    if plot:
        save_figure(plot_sensitivity(frame, along), plot)
    if frame.attrs["caveat"]:
        shared.note(frame.attrs["caveat"])
    shared.finish(frame, form, lambda: terminal.sensitivities(frame), failures)
