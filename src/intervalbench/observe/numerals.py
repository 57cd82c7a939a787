"""Numbers as people write them: with either decimal mark, and with thousands grouped."""

import re
from collections.abc import Iterable

_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is one and a bit, or over a thousand
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}'\u2019\s]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


def decimal_mark(columns: Iterable[Iterable[str]]) -> str | None:
    """The mark of the first cell that can be read only one way."""
    for column in columns:
        for cell in dict.fromkeys(column):
            marks = [mark for mark in ".," if not cell.isdigit() and _NUMBER[mark].fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
    return None


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def is_ambiguous(cell: str) -> bool:
    return bool(_AMBIGUOUS.fullmatch(cell))


def plain_number(cell: str, mark: str) -> str | None:
    """The cell with a decimal point and no grouping, or None if it is no number."""
    if cell.replace(mark, "", 1).isdecimal():
        return cell.replace(",", ".")
    if not _NUMBER[mark].fullmatch(cell):
        return None
    return re.sub(rf"[^-+\deE{mark}]", "", cell).replace(",", ".")
