"""`intervalbench run`."""

import textwrap
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from . import shared
from .shared import Format


def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY.toml", help="The study file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or one to resume in.")],
    jobs: Annotated[int, typer.Option(metavar="N", help="Local worker processes.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to run on.")
    ] = None,
    form: shared.FormatOption = Format.table,
) -> None:
    """Run a study file, and write its results, figures and report.

    A second run computes only what is missing.
    """
    from ..report import terminal
    from ..report.advice import failures_in_box, sequels
    from ..report.verdicts import paragraphs_of
    from ..study.run import run

    results = run(study, out, jobs=jobs, scheduler=scheduler)

    def answer() -> str:
        paragraphs = filter(None, chain(*zip(paragraphs_of(results), sequels(results), strict=True)))
        return "\n".join(
            f"{textwrap.fill(text, terminal.WIDTH, break_on_hyphens=False)}\n" for text in paragraphs
        )

    shared.note(f"Wrote {out / 'report.html'}.")
    shared.finish(results.summary, form, answer, [*terminal.failures(results), *failures_in_box(results)])
