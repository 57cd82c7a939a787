"""Users' own observations in a table: which column is which."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..count_problem import CountProblem
from ..messages import number_text, unknown
from ..method import Floats
from ..parameters import Number
from ..problem import Problem
from ..registry.lookup import problems
from .cells import UNIT_IN_HEADER, Cells
from .rows import Observations
from .sheet import Sheet
from .sources import read_sheet

_EXPOSURE = Number("an exposure", low=0)
_PERCENT = re.compile(r"%|per ?cent|(?<![a-z])pct(?![a-z])", re.IGNORECASE)


def read_observations(
    source: Any,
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
    sheet = read_sheet(
        source,
        lambda header: [found[0] for found in _matches(header, problem, roles, named).values() if found],
    )
    _refuse_misplaced(sheet, problem, named)
    matches = _matches(sheet.header, problem, roles, named)
    places = _choose(sheet.name, sheet.header, problem, matches, given, named)
    _refuse_percentages(sheet, places)
    if not (rows := len(sheet.cells)):
        raise ValueError(f"{sheet.name} has a header and no observations.")
    cells = Cells.of(sheet, places.values(), decimal)
    read = {
        role: cells.numbers(place, problem.observed.get(role, _EXPOSURE)) for role, place in places.items()
    }
    values, reading = _values(cells, problem, places, read)
    _refuse_total(sheet, problem, read)
    gaps = _gaps(sheet, places, read)
    for name, value in given.items():
        if np.size(value) > 1 or name in named:
            raise ValueError(
                f"With a table, give {name} as one value for every row or as a column, not both."
            )
        shadowed = [role for way in _ways(problem, name) for role in way]
        unused = "".join(f", not {sheet.header[i]}" for role in shadowed for i in matches.get(role, ()))
        reading.append(
            f"{name} = {number_text(value) if isinstance(value, float) else value} as given{unused}"
        )
    layout = sheet.layout + (" and decimal commas" if cells.mark == "," else "")
    summary = (
        f"Read {rows:,} {'row' if rows == 1 else 'rows'} of {sheet.name} ({layout}): {', '.join(reading)}."
    )
    filled = np.delete(np.arange(rows), list(gaps))
    refused = problem.refused_rows(_without(gaps, values) | dict(given))
    gaps |= {int(filled[row]): reason for row, reason in refused.items()}
    used = tuple(places.values())
    total = not given and rows - 1 not in gaps and _ends_in_total(read)
    return Observations(_without(gaps, values) | dict(given), cells.kept(used), gaps, summary, used, total)


def _without(gaps: Mapping[int, str], values: Mapping[str, Floats]) -> dict[str, Any]:
    return {name: np.delete(column, list(gaps)) for name, column in values.items()}


def _values(
    cells: Cells, problem: Problem, places: Mapping[str, int], read: Mapping[str, Floats]
) -> tuple[dict[str, Floats], list[str]]:
    """The problem's data from the columns that were read, checked, and how each was come by."""
    headers = {role: cells.sheet.header[place] for role, place in places.items()}
    values, reading = {}, []
    for role, place in places.items():
        column, kind = read[role], problem.observed.get(role, _EXPOSURE)
        if role in problem.observed:
            column = values[role] = column * cells.scale(place)
            reading.append(f"{role} = {headers[role]}")
        cells.check(column, column, kind, place, kind.meaning)
    for name, ways in problem.ratios.items():
        for above, below in (way for way in ways if way[1] in read):
            top = read[above] if above else 1
            scale = cells.scale(places[above], places[below]) if above else 1 / cells.scale(places[below])
            formula = f"{name} = {headers[above] if above else 1}/{headers[below]}"
            reading.append(formula + (f" times {scale:g} for the units" if scale != 1 else ""))
            with np.errstate(all="ignore"):
                values[name] = top * scale / read[below]
            cells.check(values[name], top + read[below], problem.observed[name], places[below], formula)
    return values, reading


def _gaps(sheet: Sheet, places: Mapping[str, int], read: Mapping[str, Floats]) -> dict[int, str]:
    """Why each row with an empty cell has no answer."""
    gaps: dict[int, str] = {}
    for role, place in places.items():
        reason = f"The cell under {sheet.header[place]} is empty."
        for row in np.flatnonzero(np.isnan(read[role])).tolist():
            gaps.setdefault(row, reason)
    return gaps


def _ways(problem: Problem, name: str) -> list[tuple[str, ...]]:
    """The sets of columns that can each give `name`: its own, and those of each ratio, denominator first."""
    return [
        (name,),
        *((below, above) if above else (below,) for above, below in problem.ratios.get(name, ())),
    ]


def _refuse_misplaced(sheet: Sheet, problem: Problem, named: Mapping[str, str]) -> None:
    advice = {_plain(header): text for header, text in problem.misplaced.items()}
    for header in sheet.header:
        bare = _plain(UNIT_IN_HEADER.sub("", header))
        text = advice.get(_plain(header)) or advice.get(bare)
        if text and _plain(header) not in map(_plain, named.values()):
            raise ValueError(
                f"{sheet.name} has the column {header}, which the problem {problem.name} cannot use. "
                f"{text} To do without it, delete or rename the column."
            )


def _refuse_percentages(sheet: Sheet, places: Mapping[str, int]) -> None:
    """Nothing says what it is a percentage of."""
    for role, place in places.items():
        header = sheet.header[place]
        if _PERCENT.search(f"{header} {sheet.units.get(header, '')}"):
            raise ValueError(
                f"In {sheet.name}, the column {header} is a percentage, but {role} must be the value itself. "
                "Convert the column, and take the percent out of its header or unit."
            )


def _refuse_total(sheet: Sheet, problem: Problem, values: Mapping[str, Floats]) -> None:
    """Exposures add up, but a ratio that stands in one column does not."""
    ratios = {way[0] for name in problem.ratios for way in _ways(problem, name) if len(way) == 1}
    if len(values) > 2 and values.keys() & ratios and all(map(_ends_in_sum, values.values())):
        raise ValueError(
            f"{sheet.name}, row {sheet.cells.index[-1]} is the total of those above, but ratios do not add "
            "up. Delete it, or give it the ratio of the total exposures."
        )


def _ends_in_total(values: Mapping[str, Floats]) -> bool:
    """A column of zeros is no evidence either way."""
    columns = [column for column in values.values() if column.any()]
    return len(columns) > 1 and all(map(_ends_in_sum, columns))


def _ends_in_sum(column: Floats) -> bool:
    return (
        len(column) > 2 and column[-1] > 0 and math.isclose(column[-1], np.nansum(column[:-1]), rel_tol=1e-3)
    )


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


def _better_problems(header: list[str], problem: Problem) -> str:
    """Headers that give all of another problem's data are a sign that it was meant."""
    suited = [
        other.name
        for other in problems().values()
        if isinstance(other, CountProblem)
        and other.name != problem.name
        and all(_matches(header, other, list(other.observed), {}).values())
    ]
    return f" These headers suit --problem {' or '.join(sorted(suited))}." if suited else ""


def _choose(
    file: str,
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
                + _better_problems(header, problem)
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
