"""Tables for pdfLaTeX. They are plain ASCII, and need no package but booktabs."""

import re
import sys
import textwrap
from collections.abc import Iterator, Sequence

from .latex_text import latex_text
from .layout import Layout, Panel, one_line

_TEXT_WIDTH = 345  # points, in a standard article
# From the largest: each size of type, the width of its digits and the space on each side of a cell.
_SIZES = (("", 5, 6), ("small", 4.6, 4), ("footnotesize", 4.25, 2.5), ("scriptsize", 4, 2))
_HEADING_LETTERS, _MOST_LETTERS = 9, 24  # on a line of a heading, and of a cell


def latex(layout: Layout) -> str:
    """A tabular for each panel. They are paragraphs, so that pages can break between them."""
    if not layout.notes:  # any DataFrame: a bare tabular, which is the user's to fit
        return "\n".join(_tabular(layout.panels[0], sys.maxsize, sys.maxsize)) + "\n"
    parts = [
        "\n".join([r"\noindent", *_tabular(panel, _HEADING_LETTERS, _MOST_LETTERS)])
        for panel in layout.panels
    ]
    body = "\n\\par\\medskip\n".join(parts)
    fitting = (size for size in _SIZES if all(_width(one, *size[1:]) <= _TEXT_WIDTH for one in layout.panels))
    size, _, space = next(fitting, _SIZES[-1])
    if size:
        body = f"{{\\{size}\\setlength{{\\tabcolsep}}{{{space}pt}}\n{body}\\par}}"
    notes = " ".join(map(latex_text, layout.notes))
    return f"{body}\n\\par\\smallskip\n{{\\footnotesize\\frenchspacing\\noindent {notes}\\par}}\n"


def _width(panel: Panel, digit: float, space: float) -> float:
    """About how many points a panel takes."""
    letters = [
        max(min(len(cell), _MOST_LETTERS) for cell in column) for column in zip(*panel.rows, strict=True)
    ]
    place = 0
    for text, span in panel.header[-1]:
        letters[place] = max([letters[place], *map(len, text.split())])
        place += span
    return 0.96 * digit * sum(letters) + 2 * space * len(letters)  # points and most letters are narrower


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
        yield _row([_stacked(cell, cell_width, "l") for cell in row])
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


def _stacked(text: str, letters: int, align: str) -> str:
    """Long text is broken into lines, since a tabular grows past the margin."""
    if len(text) <= letters:
        return latex_text(text)
    words = re.sub(r"(?<=\w)\(", "\v(", one_line(text))  # a label may also break before its options
    wrapped = textwrap.wrap(words, letters, break_long_words=False, replace_whitespace=False)
    if len(wrapped) < 2:
        return latex_text(text)
    lines = r"\\".join(latex_text(type(text)(line.replace("\v", ""))) for line in wrapped)
    return rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}{lines}\end{{tabular}}"
