"""Tables for pdfLaTeX. They are plain ASCII, and need no package but booktabs."""

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .latex_text import latex_text
from .layout import Layout, Panel, even_parts, one_line

_TEXT_WIDTH = 345  # points, in a standard article
_HEADING_LETTERS = 9  # on a line of a heading
_MOST_LINES = 42  # in the body of a tabular, which no page can break


class _Type(NamedTuple):
    size: str
    digit: float  # its width, in points
    space: float  # on each side of a cell
    letters: int = 24  # on a line of a cell


_TYPES = (  # the first that fits is taken
    _Type("", 5, 6),
    _Type("small", 4.6, 4),
    _Type("footnotesize", 4.25, 2.5),
    _Type("scriptsize", 4, 2),
    _Type("scriptsize", 4, 2, letters=14),
    _Type("tiny", 3.4, 2, letters=14),
)


def latex(layout: Layout) -> str:
    """A tabular for each panel. They are paragraphs, so that pages can break between them."""
    if not layout.notes:  # any DataFrame: a bare tabular, which is the user's to fit
        return "\n".join(_tabular(layout.panels[0], sys.maxsize, sys.maxsize)) + "\n"
    fitting = (kind for kind in _TYPES if all(_width(one, kind) <= _TEXT_WIDTH for one in layout.panels))
    size, _, space, letters = next(fitting, _TYPES[-1])
    body = "\n\\par\\medskip\n".join(
        "\n".join([r"\noindent", *_tabular(part, _HEADING_LETTERS, letters)])
        for panel in layout.panels
        for part in _page_long(panel, letters)
    )
    if size:
        body = f"{{\\{size}\\setlength{{\\tabcolsep}}{{{space}pt}}\n{body}\\par}}"
    notes = " ".join(map(latex_text, layout.notes))
    return f"{body}\n\\par\\smallskip\n{{\\footnotesize\\frenchspacing\\noindent {notes}\\par}}\n"


def _width(panel: Panel, kind: _Type) -> float:
    """About how many points a panel takes."""
    letters = [
        max(len(line) for cell in set(column) for line in _lines(cell, kind.letters))
        for column in zip(*panel.rows, strict=True)
    ]
    place = 0
    for text, span in panel.header[-1]:
        letters[place] = max([letters[place], *map(len, _lines(text, _HEADING_LETTERS))])
        place += span
    # Points and most letters are narrower than digits.
    return 0.96 * kind.digit * sum(letters) + 2 * kind.space * len(letters)


def _page_long(panel: Panel, letters: int) -> Iterator[Panel]:
    """Even parts, each with the headings. A rule takes about half a line."""
    lines = sum(max(len(_lines(cell, letters)) for cell in row) for row in panel.rows) + len(panel.starts) / 2
    rows = len(panel.rows)
    for part in even_parts(range(rows), max(1, int(_MOST_LINES * rows / lines))):
        starts = [start - part[0] for start in panel.starts if start in part]
        yield replace(panel, rows=[panel.rows[row] for row in part], starts=starts)


def _tabular(panel: Panel, heading_width: int, cell_width: int) -> Iterator[str]:
    aligns = "".join("r" if right else "l" for right in panel.figures)
    yield rf"\begin{{tabular}}{{{aligns}}}"
    if panel.title:
        yield rf"\multicolumn{{{len(aligns)}}}{{l}}{{{_stacked(panel.title, 72, 'l')}}} \\"
    yield r"\toprule"
    for line in panel.header[:-1]:
        yield from _groups(line)
    headings = zip(panel.header[-1], aligns, strict=True)
    yield _row([_stacked(text, heading_width, align) for (text, _), align in headings])
    for number, row in enumerate(panel.rows):
        yield from [r"\midrule"] * (number == 0 or number in panel.starts)
        yield _row([_stacked(cell, cell_width, "l", anchor="[t]") for cell in row])
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _groups(line: Sequence[tuple[str, int]]) -> Iterator[str]:
    cells, rules, first = [], [], 1
    for text, span in line:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_stacked(text, 7 * span, 'c')}}}" if text else "")
        rules += [rf"\cmidrule(lr){{{first}-{first + span - 1}}}"] * bool(text)
        first += span
    yield _row(cells)
    yield " ".join(rules)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _lines(text: str, letters: int) -> list[str]:
    """A label may also break before its options, and a setting stays whole."""
    if len(text) <= letters:
        return [text]
    words = re.sub(r" ([=≤]) ", "\0\\1\0", re.sub(r"(?<=\w)\(", "\v(", one_line(text)))
    wrapped = textwrap.wrap(words, letters, break_long_words=False, replace_whitespace=False)
    return [line.replace("\v", "").replace("\0", " ") for line in wrapped] or [""]


def _stacked(text: str, letters: int, align: str, anchor: str = "[b]") -> str:
    """Long text is broken into lines, since a tabular grows past the margin."""
    if len(lines := _lines(text, letters)) < 2:
        return latex_text(text)
    stack = r"\\".join(latex_text(type(text)(line)) for line in lines)
    return rf"\begin{{tabular}}{anchor}{{@{{}}{align}@{{}}}}{stack}\end{{tabular}}"
