"""The options that commands share, and how results leave."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

if TYPE_CHECKING:
    import pandas as pd

    from ..engine.plan import Plan

_RESULTS: ContextVar[TextIO] = ContextVar("results")
_NAMED = re.compile(r"((?:[^=()]|\([^()]*\))*)=([^=(]*(?:\(.*)?)", re.DOTALL)  # at an = outside brackets


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


def repeatable(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Texts = list[str] | None
MethodOption = Annotated[
    Texts,
    repeatable(
        "--method", "SPEC", "A method, such as 'bayes(kind=central)' or Proposed=im. Repeat it for several."
    ),
]
PluginOption = Annotated[
    list[Path] | None,
    repeatable(
        "--plugin",
        "PATH",
        "A Python file or folder of methods or problems. Its methods join the default ones.",
    ),
]
PluginFileOption = Annotated[
    list[Path] | None, repeatable("--plugin", "PATH", "A Python file or folder of methods or problems.")
]
LevelOption = Annotated[Texts, repeatable("--level", "VALUES", "The confidence level.  [default: 0.95]")]
TargetOption = Annotated[Texts, repeatable("--target", "NAMES", "For on/off: q, b or theta.  [default: q]")]
SideOption = Annotated[
    str, typer.Option("--side", metavar="SIDE", help="two-sided, or upper or lower for a limit.")
]
ProblemOption = Annotated[
    str, typer.Option("--problem", metavar="NAME", help="`methods` lists the problems.")
]
SetOption = Annotated[
    Texts, repeatable("--set", "NAME=VALUES", "Values for any problem's parameter. Or write --NAME VALUES.")
]
SeedOption = Annotated[int, typer.Option("--seed", help="Fixes every random stream.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How results are printed.")]
RatioOption = Annotated[Texts, repeatable("--m", "VALUES", "The exposure ratio, off to on.  [default: 0.8]")]
FactorOption = Annotated[
    Texts,
    repeatable("--true-m-factor", "VALUES", "The true ratio over the m that methods get.  [default: 1]"),
]


def assignments(option: str, texts: Texts, **named: Texts) -> dict[str, str]:
    """`NAME=VALUES` texts, and the options that are short for them, as one mapping."""
    values = {name: ",".join(given) for name, given in named.items() if given}
    for text in texts or ():
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals):
            raise ValueError(f"{option} takes NAME=VALUE, not {text!r}.")
        if name in values:
            raise ValueError(f"{name} is given twice. Give it once.")
        values[name] = value
    return values


def numbers(name: str, text: str) -> list[float]:
    from ..parameters import THOUSANDS, parse_values

    values = parse_values(name, text)
    if THOUSANDS.fullmatch(text):
        note(f"Note: {name} = {text} is read as a list. If it is one number, write {text.replace(',', '')}.")
    if not isinstance(values, list):
        raise ValueError(f"{name} takes a number, a list or a grid, not the range {text}.")
    return values


def plan(
    methods: Texts,
    plugins: list[Path] | None,
    problem: str,
    level: Texts,
    target: Texts,
    side: str,
    seed: int = 0,
    exact: bool = False,
    own_data: bool = False,
) -> Plan:
    from ..engine.plan import make_plan
    from ..registry.lookup import load_plugin

    return make_plan(
        named(methods),
        problem=problem,
        level=levels(level),
        target=targets(target),
        side=side,
        seed=seed,
        exact=exact,
        own_data=own_data,
        plugins=[load_plugin(file) for file in plugins or ()],
    )


def load(plugins: list[Path] | None) -> None:
    from ..registry.lookup import load_plugin

    for file in plugins or ():
        load_plugin(file)


def named(texts: Texts) -> dict[str, str] | None:
    """Methods by display name: `Proposed=padded(pad=4)` has one, and `padded(pad=4)` stands under itself."""
    methods: dict[str, str] = {}
    for text in texts or ():
        parts = _NAMED.fullmatch(text)
        name, method = (parts[1].strip(), parts[2]) if parts else (text, text)
        if methods.setdefault(name, method) != method:
            raise ValueError(f"Two methods have the display name {name!r}. Rename one.")
    return methods or None


def levels(texts: Texts) -> list[float]:
    return numbers("--level", ",".join(texts)) if texts else [0.95]


def targets(texts: Texts) -> list[str] | None:
    return [name.strip() for name in ",".join(texts).split(",")] if texts else None


@contextmanager
def results_alone() -> Iterator[None]:
    """Keep standard output for `show`. Whatever a plugin prints goes to standard error."""
    _RESULTS.set(sys.stdout)
    with redirect_stdout(sys.stderr):
        yield


def show(text: str, end: str = "\n") -> None:
    print(text, end=end, file=_RESULTS.get(), flush=True)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def finish(
    frame: pd.DataFrame,
    form: Format,
    table: Callable[[], str],
    failures: Iterable[str] = (),
    remarks: Iterable[str] = (),
) -> None:
    """Print the results, and then any failures, which make the exit status 1.

    The terminal's table holds the `remarks`. With any other format they go to standard error.
    """
    if form is Format.table:
        show(table(), end="")
    else:
        for remark in remarks:
            note(remark)
        show(_formatted(frame, form), end="")
    if messages := list(failures):
        note("\n".join(messages))
        raise typer.Exit(1)


def _formatted(frame: pd.DataFrame, form: Format) -> str:
    from ..report.formats import csv_text, json_text

    if form in (Format.csv, Format.json):
        return csv_text(frame) if form is Format.csv else json_text(frame)
    from ..report.tables import format_table

    return format_table(frame, form)
