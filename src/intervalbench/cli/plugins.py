"""`intervalbench methods`, `new` and `check`."""

from pathlib import Path
from typing import Annotated

import typer

from . import shared
from .shared import Format


def methods(
    plugin: shared.PluginOption = None,
    problem: Annotated[str | None, typer.Option(metavar="NAME", help="Only this problem's methods.")] = None,
    form: shared.FormatOption = Format.table,
) -> None:
    """List the methods of each problem, and what they serve."""
    from ..registry import lookup as registry
    from ..report import catalogue

    for file in plugin or ():
        registry.try_plugin(file)
    problems = [registry.get_problem(problem)] if problem else list(registry.problems().values())
    frame = catalogue.method_frame(problems)
    shared.finish(frame, form, lambda: catalogue.method_text(frame, problems))
    for source in registry.sources():
        if source.error:
            (shared.show if form is Format.table else shared.note)(
                f"\nCould not load {source.origin}: {source.error}"
            )


def new(
    name: Annotated[str, typer.Argument(help="The method's name, such as my-method.")],
    problem: shared.ProblemOption = "onoff",
) -> None:
    """Write a working method file and its test file here."""
    from ..testing.scaffold import write_scaffold

    method, test = write_scaffold(name, Path(), problem)
    compare = f"intervalbench compare --plugin {method}" + f" --problem {problem}" * (problem != "onoff")
    shared.show(f"Wrote {method} and {test}. Next:\n  pytest {test}\n  {compare}")


def check(
    method: Annotated[str, typer.Argument(metavar="METHOD", help="A name, or a name with options.")],
    plugin: shared.PluginOption = None,
    problem: shared.ProblemOption = "onoff",
) -> None:
    """Run the conformance checks on a method."""
    from ..registry.lookup import get_method
    from ..testing.checks import checks_for

    shared.load(plugin)
    chosen = get_method(method, problem)
    checks, failed = checks_for(chosen, problem), 0
    for one in checks:
        try:
            one(chosen)
            shared.show(f"ok      {one}")
        except AssertionError as error:
            failed += 1
            shared.show(f"FAILED  {one}: {error}")
    shared.show(f"{chosen.label} passed {len(checks) - failed} of {len(checks)} checks.")
    raise typer.Exit(1 if failed else 0)
