"""A table as people and spreadsheets save it: any usual separator or decimal mark, titles, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..limits import MAX_FILE_BYTES

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_HEADER_WITHIN = 200  # rows
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is one and a bit, or over a thousand
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


@dataclass(frozen=True)
class Sheet:
    separator: str
    header: list[str]
    columns: list[tuple[str, ...]]  # cells without the spaces around them
    row_numbers: list[int]  # as a spreadsheet shows them


def read_sheet(file: Path, likeness: Callable[[list[str]], int]) -> Sheet:
    """The header is the first row near the top that `likeness` scores highest, under any separator."""
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{file} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}. Split it.")
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    try:
        candidates = [
            (
                (likeness(cells), not _is_comment(cells), len(cells) > 1 and separator != " ", -number),
                separator,
                number,
                cells,
            )
            for separator in SEPARATORS
            for number, cells in islice(_rows(text[:100_000], separator, strict=False), _HEADER_WITHIN)
        ]
        if not candidates:
            raise ValueError(f"{file} is empty.")
        _, separator, start, header = max(candidates, key=lambda candidate: candidate[0])
        rows = [(number, cells) for number, cells in _rows(text, separator, strict=True) if number > start]
    except csv.Error as error:
        raise ValueError(f"{file} is not a readable table: {error}. Look for a stray quote.") from None
    rows = [row for row in rows if row[1] != header and not _is_comment(row[1])]  # joined files repeat it
    if separator == " " and header[0] == "#":  # as numpy.savetxt writes a header
        header = header[1:]
    header[0] = header[0].removeprefix("# ")
    for number, cells in rows:
        if len(cells) != len(header):
            # Between spaces an empty cell leaves no trace, so the others would move under the wrong headers.
            if any(cells[len(header) :]) or (separator == " " and len(cells) < len(header)):
                raise ValueError(f"{file}, row {number}: {len(cells)} cells under {len(header)} headers.")
            cells[:] = (cells + [""] * len(header))[: len(header)]
    columns = list(zip(*(cells for _, cells in rows), strict=True)) or [()] * len(header)
    used = [place for place, name in enumerate(header) if name or any(columns[place])]
    return Sheet(separator, [header[i] for i in used], [columns[i] for i in used], [row[0] for row in rows])


def decimal_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """The mark of the first cell that can be read only one way."""
    for column in columns:
        for cell in dict.fromkeys(column):
            marks = [mark for mark in ".," if not cell.isdigit() and _NUMBER[mark].fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
    return None


def is_ambiguous(cell: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(cell))


def plain_number(cell: str, mark: str) -> str | None:
    """The cell with a decimal point and no grouping, or None if it is no number."""
    if cell.replace(mark, "", 1).isdecimal():
        return cell.replace(",", ".")
    if not _NUMBER[mark].fullmatch(cell):
        return None
    return re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", ".")


def _is_comment(cells: list[str]) -> bool:
    """A label such as "#3" with cells after it is no comment."""
    return cells[0][:1] == "#" and (cells[0][:2].strip(" #") == "" or not any(cells[1:]))


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    lines: Iterable[str] = io.StringIO(text)
    if separator == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    for number, cells in enumerate(reader, 1):
        if any(stripped := list(map(str.strip, cells))):
            yield number, stripped
