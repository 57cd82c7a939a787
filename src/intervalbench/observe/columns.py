"""Users' own observations in a file: which column is which."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..messages import number_text, unknown
from ..method import Floats
from ..parameters import Number
from ..problem import Problem
from .sheet import SEPARATORS, Sheet, decimal_mark, is_ambiguous, plain_number, read_sheet

_EXPOSURE = Number("an exposure", low=0)


@dataclass(frozen=True)
class Observations:
    values: dict[str, Any]
    rows: pd.DataFrame | None = None  # the file's own cells, as text
    reading: str = ""  # how the file was understood


def read_observations(
    file: Path,
    problem: Problem,
    given: Mapping[str, Any],
    named: Mapping[str, str],
    decimal: str | None = None,
) -> Observations:
    """`given` are values for every row. `named` gives a role's header, where it is not a usual one."""
    roles = [role for name in problem.observed for way in _ways(problem, name) for role in way]
    for role in named:
        if role not in roles:
            raise unknown("role of a column", role, roles)
    if decimal not in (None, ".", ","):
        raise unknown("decimal mark", decimal, ["'.'", "','"])
    sheet = read_sheet(file, lambda cells: sum(map(bool, _matches(cells, problem, roles, named).values())))
    matches = _matches(sheet.header, problem, roles, named)
    places = _choose(file, sheet.header, problem, matches, given, named)
    if not sheet.row_numbers:
        raise ValueError(f"{file} has a header and no observations.")
    used = [sheet.columns[place] for place in places.values()]
    mark = decimal or decimal_mark(used)
    # Other columns may hold anything, such as a list "1,2": they can only confirm what semicolons suggest.
    if not mark and sheet.separator == ";" and decimal_mark(sheet.columns) == ",":
        mark = ","
    cells = _Cells(file, sheet, mark)
    values = {
        role: cells.numbers(place, problem.observed.get(role, _EXPOSURE)) for role, place in places.items()
    }
    # Exposures add up, but a ratio that stands in one column does not.
    ratios = {way[0] for name in problem.ratios for way in _ways(problem, name) if len(way) == 1}
    if len(values) > 2 and values.keys() & ratios and all(map(_ends_in_sum, values.values())):
        raise ValueError(
            f"{file}, row {sheet.row_numbers[-1]} is the total of those above, but ratios do not add up. "
            "Delete it, or give it the ratio of the total exposures."
        )
    headers = {role: sheet.header[place] for role, place in places.items()}
    reading = [f"{role} = {header}" for role, header in headers.items() if role in problem.observed]
    for name, ways in problem.ratios.items():
        for above, below in (way for way in ways if way[1] in values):
            reading.append(formula := f"{name} = {headers[above] if above else 1}/{headers[below]}")
            with np.errstate(all="ignore"):
                values[name] = (values.pop(above) if above else 1) / values.pop(below)
            cells.check(values[name], problem.observed[name], places[below], formula)
    for name, value in given.items():
        if np.size(value) > 1 or name in named:
            raise ValueError(f"With a file, give {name} as one value for every row or as a column, not both.")
        shadowed = [role for way in _ways(problem, name) for role in way]
        unused = "".join(f", not {sheet.header[i]}" for role in shadowed for i in matches.get(role, ()))
        reading.append(f"{name} = {number_text(value)} as given{unused}")
    layout = SEPARATORS[sheet.separator] + (" and decimal commas" if mark == "," else "")
    rows = len(sheet.row_numbers)
    summary = f"Read {rows:,} {'row' if rows == 1 else 'rows'} of {file} ({layout}): {', '.join(reading)}."
    return Observations(values | dict(given), cells.kept(set(places.values())), summary)


def _ways(problem: Problem, name: str) -> list[tuple[str, ...]]:
    """The sets of columns that can each give `name`: its own, and those of each ratio, denominator first."""
    return [
        (name,),
        *((below, above) if above else (below,) for above, below in problem.ratios.get(name, ())),
    ]


def _ends_in_sum(column: Floats) -> bool:
    return len(column) > 2 and column[-1] > 0 and math.isclose(column[-1], column[:-1].sum(), rel_tol=1e-3)


def _plain(header: str) -> str:
    """Letter case, spaces and punctuation do not count."""
    return re.sub(r"[\W_]", "", header.casefold())


def _matches(
    header: list[str], problem: Problem, roles: list[str], named: Mapping[str, str]
) -> dict[str, list[int]]:
    """For each role, the columns that could play it. One that the user named plays no other."""
    plain = list(map(_plain, header))
    chosen = {
        role: [i for i, text in enumerate(header) if text == name]
        or [i for i, text in enumerate(plain) if text == _plain(name)]
        for role, name in named.items()
    }
    free = [i for i in range(len(header)) if not any(i in places for places in chosen.values())]
    usual = {role: set(map(_plain, [role, *problem.headers.get(role, ())])) for role in roles}
    return {role: [i for i in free if plain[i] in usual[role]] for role in roles} | chosen


def _choose(
    file: Path,
    header: list[str],
    problem: Problem,
    matches: dict[str, list[int]],
    given: Mapping[str, Any],
    named: Mapping[str, str],
) -> dict[str, int]:
    seen = f"Its headers: {', '.join(header)[:300]}."
    for role, name in named.items():
        if not matches[role]:
            raise ValueError(f"{file} has no column {name!r} for {role}. {seen}")
    places: dict[str, int] = {}
    for name, column in problem.observed.items():
        ways = _ways(problem, name)
        ways = [way for way in ways if set(way) & set(named)] or ways
        found = [way for way in ways if all(matches[role] for role in way)]
        rivals = [header[place] for way in found for role in way for place in matches[role]]
        if name in given or (not found and column.default is not None):
            continue
        if not found:
            others = [" with ".join(way) for way in _ways(problem, name)[1:]]
            usual = ", ".join([name, *problem.headers.get(name, ()), *others])
            raise ValueError(
                f"{problem.missing(name)} {file} has no such column ({usual}). {seen} "
                f"Name one with --column {name}=HEADER, or give one value with --set {name}=VALUE."
            )
        if len(rivals) > len(found[0]):
            raise ValueError(
                f"In {file}, {' and '.join(rivals)} could each give {name} ({column.meaning}). "
                f"Choose, for example with --column {found[0][0]}={rivals[0]}."
            )
        places |= {role: matches[role][0] for role in found[0]}
    if not places:
        raise ValueError(
            f"Every value is given as an option, so {file} would not be used. Leave out one or the other."
        )
    return places


@dataclass(frozen=True)
class _Cells:
    file: Path
    sheet: Sheet
    shown_mark: str | None  # None when no cell settles it

    @property
    def mark(self) -> str:
        return self.shown_mark or "."

    def numbers(self, place: int, column: Number) -> Floats:
        cells, read = self.sheet.columns[place], {}
        for cell in dict.fromkeys(cells):
            if not self.shown_mark and ("," in cell or self.sheet.separator == ";") and is_ambiguous(cell):
                problem = (
                    f"{cell} could have a decimal mark or a thousands separator. Say which with --decimal."
                )
                raise self._error(cells.index(cell), place, problem)
            if (text := plain_number(cell, self.mark)) is None:
                kind = (
                    f"a number with the decimal mark {self.mark!r}"
                    if re.search(r"\d[.,]", cell)
                    else "a number"
                )
                raise self._error(
                    cells.index(cell), place, f"{cell!r} is not {kind}." if cell else "it is empty."
                )
            read[cell] = float(text)
        values = np.array([read[cell] for cell in cells])
        self.check(values, column, place, column.meaning)
        return values

    def check(self, values: Floats, column: Number, place: int, what: str) -> None:
        for row in np.flatnonzero(~column.allows(values))[:1].tolist():
            raise self._error(
                row, place, f"{what} must be {column.requirement}, not {number_text(values[row])}."
            )

    def kept(self, used: set[int]) -> pd.DataFrame:
        """Every column as text. Numbers that were read, and decimal commas, are written as results are."""
        columns: list[Any] = list(self.sheet.columns)
        for place, cells in enumerate(columns):
            if place in used or (self.mark == "," and not any("." in cell for cell in cells)):
                plain = [cell and plain_number(cell, self.mark) for cell in cells]
                if None not in plain:
                    columns[place] = plain
        return pd.DataFrame(dict(enumerate(columns)), dtype=object).set_axis(self.sheet.header, axis=1)

    def _error(self, row: int, place: int, problem: str) -> ValueError:
        where = f"row {self.sheet.row_numbers[row]}, column {self.sheet.header[place]}"
        return ValueError(f"{self.file}, {where}: {problem}")
