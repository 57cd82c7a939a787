"""`intervalbench interval`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import shared
from .shared import Format, Texts, repeatable

if TYPE_CHECKING:
    from ..observe.answers import Answers
    from ..observe.rows import Observations
    from ..problem import Problem

FileArgument = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="CSV, ECSV or FITS, with one observation a row.")
]
OnCount = Annotated[Texts, repeatable("--y", "VALUES", "The on count.")]
OffCount = Annotated[Texts, repeatable("--w", "VALUES", "The off count.")]
Ratio = Annotated[Texts, repeatable("--m", "VALUES", "The exposure ratio, off to on (1/alpha).")]
KnownBackground = Annotated[
    Texts, repeatable("--b", "VALUES", "The background, for --problem known-background.")
]
ColumnOption = Annotated[
    Texts,
    repeatable("--column", "ROLE=HEADER", "The file's column for a role, such as y, w, m, alpha or t_on."),
]
DecimalOption = Annotated[
    str | None, typer.Option(metavar="MARK", help="The file's decimal mark, where it is ambiguous.")
]
DataOption = Annotated[
    Texts, repeatable("--set", "NAME=VALUES", "Data for any problem. Or write --NAME VALUES.")
]
FormatOption = Annotated[Format | None, typer.Option("--format", help="[default: table, or csv for a file]")]


def interval(
    file: FileArgument = None,
    y: OnCount = None,
    w: OffCount = None,
    m: Ratio = None,
    b: KnownBackground = None,
    column: ColumnOption = None,
    decimal: DecimalOption = None,
    method: shared.MethodOption = None,
    plugin: shared.PluginOption = None,
    level: shared.LevelOption = None,
    target: shared.TargetOption = None,
    side: shared.SideOption = "two-sided",
    problem: shared.ProblemOption = "onoff",
    set_: DataOption = None,
    seed: shared.SeedOption = 0,
    form: FormatOption = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw intervals and densities: .pdf, .svg or .png.")
    ] = None,
) -> None:
    """Intervals for your own counts. Without --method, by the problem's safest method."""
    from ..observe.answers import answer
    from ..report import terminal

    asked = shared.plan(method, plugin, problem, level, target, side, seed, own_data=True)
    observations = observations_from(asked.problem, file, column, decimal, set_, y=y, w=w, m=m, b=b)
    if plot:
        from ..report.distributions import draw_distributions
        from ..report.style import save_figure

        densities = any(hasattr(one, "distribution") for one in asked.methods)
        printed = dict.fromkeys(query.target for query in asked.queries)
        targets = asked.problem.targets if densities and not target else printed
        save_figure(draw_distributions(asked, observations.values, targets), plot)
    form = form or (Format.csv if file else Format.table)
    print_answers(answer(asked, observations), form, terminal.answers)


def observations_from(
    problem: "Problem", file: Path | None, column: Texts, decimal: str | None, set_: Texts, **named: Texts
) -> "Observations":
    """The data that a command's file and options give."""
    from ..observe.columns import read_observations
    from ..observe.rows import Observations

    if named["b"] and "b" not in problem.observed:
        raise ValueError(
            "--b is a background that is known exactly. Add --problem known-background. "
            f"The problem {problem.name} takes {', '.join(problem.observed)}, each by --set NAME=VALUES."
        )
    texts = shared.assignments("--set", set_, **named)
    lists = {name: shared.numbers(name, text) for name, text in texts.items()}
    given = {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
    if file:
        observations = read_observations(
            file, problem, given, shared.assignments("--column", column), decimal
        )
        shared.note(observations.reading)
    elif column or decimal:
        raise ValueError("--column and --decimal describe a file, and none is given.")
    else:
        observations = Observations(given)
    return observations


def print_answers(answers: "Answers", form: Format, table: Callable[["Answers"], str]) -> None:
    shared.finish(answers.frame, form, lambda: table(answers), answers.failures, answers.remarks)
