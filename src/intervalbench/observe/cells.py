"""A sheet's cells as numbers, in their units. An empty cell is NaN; a malformed one is an error."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..messages import number_text
from ..method import Floats
from ..parameters import Number, scale_of
from .numerals import decimal_mark, is_ambiguous, plain_number
from .sheet import Sheet

_EMPTY = ("", "nan", "NaN", "NA", "--")  # as spreadsheets, NumPy, R and astropy write a missing value
UNIT_IN_HEADER = re.compile(r"[\[(](.+)[\])]$")


@dataclass(frozen=True)
class Cells:
    sheet: Sheet
    shown_mark: str | None  # None when no cell settles it

    @classmethod
    def of(cls, sheet: Sheet, used: Collection[int], decimal: str | None) -> "Cells":
        columns = [column for _, column in sheet.cells.items()]
        mark = decimal or decimal_mark(_texts(columns[i]) for i in used if not _is_numeric(columns[i]))
        # Other columns may hold anything, such as a list "1,2": they only confirm what semicolons suggest.
        if not mark and sheet.separator == ";" and decimal_mark(map(_texts, columns)) == ",":
            mark = ","
        return cls(sheet, mark)

    @property
    def mark(self) -> str:
        return self.shown_mark or "."

    def numbers(self, place: int, kind: Number) -> Floats:
        column = self.sheet.cells.iloc[:, place]
        if _is_numeric(column):
            return column.to_numpy(np.float64, na_value=np.nan)
        cells, read = _texts(column), dict.fromkeys(_EMPTY, np.nan)
        # Spreadsheets that group thousands with points save with these. A ratio such as 7.353 is too usual
        # between tabs to doubt.
        groups_with_points = self.sheet.separator in ((";", "\t", "|") if kind.whole else (";",))
        for cell in (cell for cell in dict.fromkeys(cells) if cell not in _EMPTY):
            if not self.shown_mark and ("," in cell or groups_with_points) and is_ambiguous(cell):
                fault = (
                    f"{cell} could have a decimal mark or a thousands separator. Say which with --decimal."
                )
                raise self.error(cells.index(cell), place, fault)
            if (text := plain_number(cell, self.mark)) is None:
                hint = f" with the decimal mark {self.mark!r}" if re.search(r"\d[.,]", cell) else ""
                raise self.error(cells.index(cell), place, f"{cell!r} is not a number{hint}.")
            read[cell] = float(text)
        return np.array([read[cell] for cell in cells])

    def scale(self, place: int, over: int | None = None) -> float:
        """What makes a column, or its ratio to another, a pure number: 60 for hours over minutes."""
        titles = [self.sheet.header[i] for i in (place, over) if i is not None]
        lost = self.sheet.lost_units
        if lost and (over is not None or titles[0] in lost):
            raise ValueError(
                f"{self.sheet.name} has a damaged ECSV header, so the unit of {titles[0]} is lost. "
                "Use the original file."
            )
        units = [self.sheet.units.get(title, "") for title in titles]
        if over is not None:
            stated = ["".join(UNIT_IN_HEADER.findall(title)) for title in titles]
            units = [unit or other for unit, other in zip(units, stated, strict=True)]
        if not any(units) or (over is not None and units[0] == units[1]):
            return 1
        from astropy.units import Unit

        try:
            parsed = [Unit(unit, parse_strict="silent") for unit in units]
            return scale_of(parsed[0] if over is None else parsed[0] / parsed[1])
        except (TypeError, ValueError):
            found = (f"{title} is in {unit or 'no unit'}" for title, unit in zip(titles, units, strict=True))
            what = "it" if over is None else "their ratio"
            raise ValueError(
                f"In {self.sheet.name}, {' and '.join(found)}, but {what} must be a pure number."
            ) from None

    def check(self, values: Floats, empty: Floats, kind: Number, place: int, what: str) -> None:
        """`empty` is NaN in the rows that have no value to check."""
        for row in np.flatnonzero(~kind.allows(values) & ~np.isnan(empty))[:1].tolist():
            found = f"{number_text(values[row])}.{kind.advice(values[row])}"
            raise self.error(row, place, f"{what} must be {kind.requirement}, not {found}")

    def kept(self, used: Collection[int]) -> pd.DataFrame:
        """Every column as it came. Numbers that were read, and decimal commas, are written as results are."""
        table = self.sheet.cells.copy()
        for place in range(table.shape[1]) if self.sheet.separator else ():
            cells = table.iloc[:, place].tolist()
            if place in used or (self.mark == "," and not any("." in cell for cell in cells)):
                plain = {
                    cell: cell if cell in _EMPTY else plain_number(cell, self.mark) for cell in set(cells)
                }
                if None not in plain.values():
                    table.isetitem(place, np.array([plain[cell] for cell in cells], dtype=object))
        return table

    def error(self, row: int, place: int, fault: str) -> ValueError:
        where = f"row {self.sheet.cells.index[row]}, column {self.sheet.header[place]}"
        return ValueError(f"{self.sheet.name}, {where}: {fault}")


def _is_numeric(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "iuf"


def _texts(column: "pd.Series[Any]") -> list[str]:
    cells = column.astype(object).where(column.notna(), "").tolist()
    return [str(cell).strip() for cell in cells]
