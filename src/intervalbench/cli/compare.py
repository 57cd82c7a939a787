"""`intervalbench compare`."""

from pathlib import Path
from typing import Annotated

import typer

from . import shared
from .shared import Format, Texts, repeatable


def compare(
    q: Annotated[Texts, repeatable("--q", "VALUES", "The signal.  [default: 2]")] = None,
    b: Annotated[Texts, repeatable("--b", "VALUES", "The background.  [default: 3]")] = None,
    m: shared.RatioOption = None,
    replicates: Annotated[
        float | None, typer.Option(metavar="N", help="Data sets a scenario.  [default: 10000]")
    ] = None,
    seed: shared.SeedOption = 0,
    exact: Annotated[bool, typer.Option("--exact", help="Sum over all outcomes instead of drawing.")] = False,
    method: shared.MethodOption = None,
    plugin: shared.PluginOption = None,
    level: shared.LevelOption = None,
    target: shared.TargetOption = None,
    side: shared.SideOption = "two-sided",
    problem: shared.ProblemOption = "onoff",
    set_: shared.SetOption = None,
    form: shared.FormatOption = Format.table,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also store the results and a report in this folder.")
    ] = None,
) -> None:
    """Coverage and length of each method, on identical draws.

    VALUES are a number, a list (0,1,2) or a grid with both ends (0:10:0.5). Every combination is run.
    """
    from ..engine.comparison import Comparison
    from ..engine.plan import plan_for
    from ..report import terminal

    asked = shared.request(method, plugin, problem, level, target, side, seed, exact)
    values = shared.assignments("--set", set_, q=q, b=b, m=m)
    plan = plan_for(asked, values, replicates)
    if out:
        from ..study.run import run_plan

        result = run_plan(plan, values, plugin or (), out)
        shared.note(f"Wrote {out / 'report.html'}.")
    else:
        result = Comparison(plan)
    shared.finish(result.summary, form, lambda: terminal.comparison(result), terminal.failures(result))
