"""A table whose cells are text already, and its form in Markdown."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .digits import percent
from .ranking import LENGTH_NAMES
from .selection import text_of

SHORT, UNSURE = "*", "†"  # the marks that may follow a figure
NONE = "\N{EN DASH}"


class Formula(str):
    """Text of our own, in which a lone letter is a parameter. LaTeX sets those in italics."""


class Marked(str):
    """A figure, with one of the marks as its last character."""


@dataclass(frozen=True)
class Panel:
    header: Sequence[Sequence[tuple[str, int]]]  # for each line, the headings with the columns they span
    rows: Sequence[Sequence[str]]
    figures: Sequence[bool]  # for each column, whether it is set to the right
    title: str = ""
    starts: Sequence[int] = ()  # the rows that have a rule above them


@dataclass(frozen=True)
class Layout:
    panels: Sequence[Panel]
    notes: Sequence[str] = ()


def even_parts(items: Sequence[Any], most: int) -> list[Sequence[Any]]:
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[first : first + size] for first in range(0, len(items), size)]


def value_text(value: Any) -> str:
    """Of a parameter. A target with no coordinates has NaN for them."""
    return NONE if pd.isna(value) else text_of(value)


def setting(name: str, value: Any) -> str:
    return Formula(f"{name} = {value_text(value)}")


def title_of(values: Mapping[str, Any], *more: str) -> str:
    """Such as `95% upper limits for q: m = 0.8`."""
    rest = {name: value for name, value in values.items() if value_text(value) != NONE}
    side, level, target = (rest.pop(name, None) for name in ("side", "level", "target"))
    kind = "intervals" if side in (None, "two-sided") else f"{LENGTH_NAMES[side]}s"
    subject = f"{percent(level)} {kind}" if level else kind.capitalize()
    settings = ", ".join([*more, *(setting(name, value) for name, value in rest.items())])
    return Formula(subject + f" for {target}" * bool(target) + f": {settings}" * bool(settings))


def markdown(layout: Layout) -> str:
    parts = []
    for panel in layout.panels:
        # Markdown has one line of headings, so each column's are joined.
        spread = [[text for text, span in line for _ in range(span)] for line in panel.header]
        headings = [", ".join(filter(None, texts)) for texts in zip(*spread, strict=True)]
        lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in [headings, *panel.rows]]
        lines.insert(1, f"|{'|'.join('---:' if right else '---' for right in panel.figures)}|")
        parts += [f"**{markdown_text(panel.title)}**"] * bool(panel.title) + ["\n".join(lines)]
    return "\n\n".join([*parts, *filter(None, [markdown_text(" ".join(layout.notes))])]) + "\n"


def markdown_text(text: str) -> str:
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def one_line(text: str) -> str:
    """A line break or another control character would end a row, or stop TeX."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def values_text(name: str, column: "pd.Series[Any]") -> str:
    """The values that a parameter takes, or the ends of a long grid."""
    values = column.unique()
    if len(values) > 5 and pd.api.types.is_numeric_dtype(column):
        return f"{name} from {values.min():g} to {values.max():g} ({len(values):,} values)"
    return f"{name} = {', '.join(map(text_of, values))}"
