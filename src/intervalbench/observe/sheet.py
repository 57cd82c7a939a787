"""A table as people and spreadsheets save it: any usual separator, with titles, comments and empty rows."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

import pandas as pd

from .numerals import is_numeral

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_COMMENT = re.compile(r'^\s*("?)#+ *')  # a spreadsheet puts quotes around one that holds its separator
_SPREADSHEET_ERROR = re.compile(r"#(N/[AD]|NV|[A-Z/0]+[!?])")  # such as #REF!, in several languages
_HEADER_WITHIN = 200  # lines that are not comments
_HEADER_SPAN = 10  # lines: a spreadsheet's header may have line breaks in its cells

Locator = Callable[[list[str]], list[int]]  # which of these headers are known ones
_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """Any source of observations, before its columns have roles."""

    name: str
    layout: str
    cells: pd.DataFrame  # indexed as the user counts its rows; text has no spaces around it
    separator: str = ""  # none where the columns have types
    units: Mapping[str, str] = field(default_factory=dict)  # by header
    lost_units: frozenset[str] = frozenset()  # headers whose units were stated and cannot be read

    @property
    def header(self) -> list[str]:
        return list(map(str, self.cells.columns))


def read_delimited(name: str, text: str, locate: Locator) -> Sheet:
    lines = [line + "\n" for line in text.split("\n")]
    try:
        separator, start, header = _find_header(name, lines, locate)
        rows = list(_body(lines, start, separator, len(header), locate(header)))
    except csv.Error as error:
        raise ValueError(f"{name} is not a readable table: {error}. Look for a stray quote.") from None
    rows = [row for row in rows if row[1] != header]  # joined files repeat it
    for number, cells in rows:
        if len(cells) != len(header):
            # Between spaces an empty cell leaves no trace, so the others would move under the wrong headers.
            if any(cells[len(header) :]) or (separator == " " and len(cells) < len(header)):
                raise ValueError(f"{name}, row {number}: {len(cells)} cells under {len(header)} headers.")
            cells[:] = (cells + [""] * len(header))[: len(header)]
    table = pd.DataFrame([row[1] for row in rows], [row[0] for row in rows], header, dtype=object)
    used = [place for place, title in enumerate(header) if title or any(table.iloc[:, place])]
    return Sheet(name, _SEPARATORS[separator], table.iloc[:, used], separator)


def _find_header(name: str, lines: list[str], locate: Locator) -> tuple[str, int, list[str]]:
    """The separator, line and cells of the first row near the top with the most known headers.

    A comment is the header, as numpy.savetxt writes it, only if it fits the data and no other row will do.
    """
    written = (i for i, line in enumerate(lines) if line.strip() and not _COMMENT.match(line))
    plain = list(islice(written, _HEADER_WITHIN))
    comments = [i for i in range(max(plain, default=0)) if _COMMENT.match(lines[i])]
    candidates = []
    for separator in _SEPARATORS:
        rows = {i: _split(lines[i : i + _HEADER_SPAN], separator) for i in plain}
        for i in comments:
            cells = _split([_COMMENT.sub(r"\1", lines[i])], separator)
            below = next(rows[j] for j in plain if j > i)
            if len(cells) == len(below) and any(map(is_numeral, below)):
                rows[i] = cells if cells[0] else ["#", *cells[1:]]
        for i, cells in rows.items():
            known, is_plain = len(locate(cells)), not _COMMENT.match(lines[i])
            divided = len(cells) > 1 and separator != " "
            rank = (min(known, 2), is_plain, known, divided, -i if is_plain else i)
            candidates += [(rank, separator, i, cells)] * any(cells)
    if not candidates:
        raise ValueError(f"{name} is empty.")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _body(lines: list[str], start: int, separator: str, width: int, known: list[int]) -> Iterator[_Row]:
    """The rows under the header, numbered as a spreadsheet shows them."""
    inside_row = False

    def uncommented() -> Iterator[str]:
        """Comments go before the parser sees their quotes, but a cell's second line is no comment."""
        nonlocal inside_row
        for line in lines[start:]:
            if "#" in line and not inside_row:
                line = _without_comment(line, separator, width, known)
            inside_row = True
            yield line

    for number, cells in enumerate(_parse(uncommented(), separator, strict=True), start + 1):
        inside_row = False
        if any(cells) and number > start + 1:
            yield number, cells


def _without_comment(line: str, separator: str, width: int, known: list[int]) -> str:
    if _COMMENT.match(line) and (separator, line[0]) != ("\t", "\t"):  # that is an empty first cell
        return line if _is_labelled_row(_split([line], separator), known) else ""
    return without_trailing_comment(line, separator, width, lambda _: width - 1 in known)


def without_trailing_comment(line: str, separator: str, width: int, is_number: Callable[[str], bool]) -> str:
    """A comment may follow the last cell, unless it could be part of that cell's text."""
    for mark in islice(re.finditer(r"\s#", line), width):
        before = line[: mark.start()]
        if before.count('"') % 2 == 0 and len(cells := _split([before], separator)) == width:
            return before if separator == " " or is_number(cells[-1]) else line
    return line


def _is_labelled_row(cells: list[str], known: list[int]) -> bool:
    """Whether a first cell such as "#3" or "#N/A" starts an observation, and not a comment."""
    numbered = re.fullmatch(r"#\d\S*", cells[0]) and 0 not in known  # or else a count is commented out
    if not (numbered or _SPREADSHEET_ERROR.fullmatch(cells[0])):
        return False
    values = [cells[place] for place in known if place < len(cells)]
    numbers = [cell for cell in values if is_numeral(cell) or _SPREADSHEET_ERROR.fullmatch(cell)]
    return 2 * len(numbers) >= len(known)


def _split(lines: list[str], separator: str) -> list[str]:
    return next(_parse(iter(lines), separator, strict=False), [])


def _parse(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
        yield list(map(str.strip, cells))
