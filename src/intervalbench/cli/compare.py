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
    true_m_factor: shared.FactorOption = None,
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
    from ..engine.compare import carry_out
    from ..engine.scenarios import make_scenarios
    from ..report import terminal

    values = shared.assignments("--set", set_, q=q, b=b, m=m, true_m_factor=true_m_factor)
    if out:
        from ..study.file import Study
        from ..study.run import run_study

        study = Study(
            problem=problem,
            methods=shared.named(method),
            plugins=plugin or [],
            levels=shared.levels(level),
            targets=shared.targets(target),
            side=side,
            replicates=replicates,
            exact=exact,
            seed=seed,
            scenarios=values,
        )
        results = run_study(study, Path.cwd(), out, with_plugins=True)
        shared.note(f"Wrote {out / 'report.html'}.")
    else:
        plan = shared.plan(method, plugin, problem, level, target, side, seed, exact)
        results = carry_out(plan.over(make_scenarios(plan.problem, values), replicates, exact))
    shared.finish(results.summary, form, lambda: terminal.comparison(results), terminal.failures(results))
