"""Where observations come from: delimited text, ECSV, FITS, a DataFrame or an astropy Table."""

import csv
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import filterfalse, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..limits import MAX_FILE_BYTES
from ..messages import error_text
from .numerals import is_numeral
from .sheet import Locator, Sheet, read_delimited, without_trailing_comment

_FITS_ENDINGS = (".fits", ".fit", ".fts", ".fits.gz")
_ECSV_START = re.compile(r"^# %ECSV [\d.]+ *(?P<padding>[,;]*)$", re.MULTILINE)
# What the format itself writes after a "#". Any other comment would be taken for YAML.
_ECSV_KEY = re.compile(r"# (datatype|delimiter|meta|schema):")
_ECSV_COLUMN = re.compile(r"# - (\{|(name|datatype|unit):)")
_ECSV_META = re.compile(r"# - (\{|.*:( |$))")
_ECSV_COMPLETE = re.compile(r"# (- \{.*\}\s*$|delimiter:|schema:)")  # no indented line can continue it
_ECSV_UNIT = re.compile(r"name:\W*(\w+)(?:(?!name:).)*?\bunit:", re.DOTALL)


def read_sheet(source: Any, locate: Locator) -> Sheet:
    if isinstance(source, str | os.PathLike):
        return _from_file(Path(source), locate)
    if isinstance(source, pd.DataFrame):
        return Sheet("the table", "a DataFrame", source)
    if hasattr(source, "colnames"):
        return _from_table("the table", "an astropy Table", source, first_row=0)
    raise ValueError(f"Give a path, a DataFrame or an astropy Table, not a {type(source).__name__}.")


def _from_file(file: Path, locate: Locator) -> Sheet:
    if (size := file.stat().st_size) > MAX_FILE_BYTES:
        raise ValueError(f"{file} has {size:,} bytes; the limit is {MAX_FILE_BYTES:,}. Split it.")
    if file.name.lower().endswith(_FITS_ENDINGS):
        return _from_fits(file, locate)
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{file} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    if start := _ECSV_START.search(text):
        text = _before_spreadsheet(text[start.start() :], start["padding"])
        with suppress(ValueError):
            return _from_ecsv(file, text)
    # ECSV that no longer fits its header is still delimited text. Only its units are lost.
    sheet = read_delimited(str(file), text, locate)
    return replace(sheet, lost_units=frozenset(_ECSV_UNIT.findall(text))) if "%ECSV" in text else sheet


def _before_spreadsheet(text: str, padding: str) -> str:
    """A spreadsheet that opens ECSV cuts its lines at its own separator, and saves them quoted and padded."""
    if not padding and '\n"# ' not in text:
        return text
    separator = padding[:1] or ";"
    rows_intact = separator == "," and "delimiter: ','" in text  # they were CSV already

    def restored(line: str) -> str:
        if rows_intact and not line.lstrip('"').startswith("#"):
            return line
        return separator.join(next(csv.reader([line], delimiter=separator), [])).rstrip(separator)

    return "\n".join(map(restored, text.split("\n")))


def _from_ecsv(file: Path, text: str) -> Sheet:
    from astropy.table import Table

    lines = [line for line in text.split("\n") if line.strip()]
    with _reading(file, "ECSV"):
        header = _ecsv_header(list(takewhile(_is_comment, lines)))
        separator = "," if any(re.match(r"# delimiter:\W*,", line) for line in header) else " "
        names, *rows = filterfalse(_is_comment, lines)
        names = re.sub(r'\s+#[^"]*$', "", names).strip()
        width = len(next(csv.reader([names], delimiter=separator, skipinitialspace=True)))
        rows = [without_trailing_comment(row, separator, width, is_numeral) for row in rows]
        table = Table.read([*header, names, *rows], format="ascii.ecsv")
        return _from_table(str(file), "ECSV", table, first_row=1)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _ecsv_header(comments: list[str]) -> list[str]:
    header, section = [comments[0], "# ---"], ""
    for line in comments[1:]:
        if key := _ECSV_KEY.match(line):
            section = key[1]
        entry = (
            _ECSV_COLUMN.match(line)
            if section == "datatype"
            else section == "meta" and _ECSV_META.match(line)
        )
        continues = section and line.startswith("#  ") and not _ECSV_COMPLETE.match(header[-1])
        if key or entry or continues:
            header.append(line)
    return header


def _from_fits(file: Path, locate: Locator) -> Sheet:
    from astropy.io import fits
    from astropy.table import Table

    with _reading(file, "FITS"), fits.open(file, memmap=False) as parts:
        known = {
            number: len(locate(part.columns.names))
            for number, part in enumerate(parts)
            if isinstance(part, fits.BinTableHDU | fits.TableHDU)
        }
        best = [number for number in known if known[number] == max(known.values())]
        if not best:
            raise ValueError("it holds no table.")
        if len(best) > 1 and known[best[0]]:
            raise ValueError(f"extensions {best[0]} and {best[1]} could each be meant. Save one alone.")
        table = Table.read(parts[best[0]])
        return _from_table(str(file), f"FITS, extension {best[0]}", table, first_row=1)


@contextmanager
def _reading(file: Path, kind: str) -> Iterator[None]:
    """astropy warns of odd units in columns that play no role, and raises many types for a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        reason = error_text(error).partition(": ")[2]
        raise ValueError(f"{file} cannot be read as {kind}: {reason}") from None


def _from_table(name: str, layout: str, source: Any, first_row: int) -> Sheet:
    from astropy.table import Table

    table = Table(source)
    units = {title: str(getattr(table[title], "unit", None) or "") for title in table.colnames}
    for title in table.colnames:
        column = table[title]
        kind = column.dtype.kind if isinstance(column, np.ndarray) else None  # times and coordinates are not
        if column.ndim > 1 and column.size == len(table):
            table[title] = column.reshape(-1)
        elif column.ndim > 1 or kind == "O":  # a cell that is an array becomes text
            table[title] = [str(np.ma.asarray(cell).tolist()) for cell in column]
        elif kind == "S":  # FITS text
            table[title] = column.astype(str)
    cells = table.to_pandas(index=False)
    for title in cells.select_dtypes("float32"):  # 0.131 as it was written, and not 0.13099999725818634
        cells[title] = cells[title].to_numpy().astype(str).astype(float)
    return Sheet(name, layout, cells.set_axis(range(first_row, first_row + len(cells))), units=units)
