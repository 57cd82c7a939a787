"""What follows a study's verdict: what its proofs add, and what to use when no method holds."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from ..engine.plan import Plan, make_plan
from ..engine.results import FALLS_SHORT, Results
from ..laws import ROUNDING
from ..messages import describe
from .digits import coverage_text, percent
from .layout import values_text
from .proved import range_texts
from .selection import Selection, listed, place_of, selections
from .standings import standings


def sequels(results: Results) -> Iterator[str]:
    """For each paragraph of the findings, the one that follows it, which may be empty."""
    return (" ".join([*proofs(selection), *advice(selection)]) for selection in selections(results))


def failures_in_box(results: Results) -> list[str]:
    return list(results.worst_cases.attrs["failures"]) if "box" in results.study else []


def _proved_rows(selection: Selection) -> pd.DataFrame:
    table = selection.results.worst_cases
    return table[(table["target"] == selection.target) & (table["level"] == selection.level)]


def proofs(selection: Selection) -> Iterator[str]:
    """A method is proved only if it is for each of the box's listed values."""
    results, level = selection.results, selection.level
    if "box" not in results.study:
        return
    rows, names = _proved_rows(selection), results.names
    ranges = rows.attrs["ranges"]
    fixed = [name for name in rows.attrs["keys"] if name not in ("target", "side", "level")]
    holds = rows.groupby("method", sort=False)["holds"].all()
    proved = [names[label] for label in holds.index[holds]]
    where = ", ".join([*range_texts(ranges), *(values_text(name, rows[name]) for name in fixed)])
    subject = f"{listed(proved)} {'is' if len(proved) == 1 else 'are'}" if proved else "no method is"
    yield f"Over the whole box ({where}), {subject} proved at {percent(level)} for {selection.target}."
    varying = [*ranges, *(name for name in fixed if rows[name].nunique() > 1)]
    for label in holds.index[~holds]:
        worst = rows[rows["method"] == label].sort_values("coverage").iloc[0]
        if worst["coverage"] < level - ROUNDING:
            place = place_of(worst[varying].map(_near), varying)
            yield f"{names[label]} falls to {coverage_text(worst['coverage'], level)}, near {place}."
        else:
            yield f"{names[label]} is not proved, though no point was found under the level."


def _near(value: object) -> object:
    """The worst point is often a rounding error from an end of an interval, or from 0."""
    return round(value, 4) if isinstance(value, float) else value


def advice(selection: Selection) -> list[str]:
    table = advice_of(selection.results)
    return list(table["text"][(table["target"] == selection.target) & (table["level"] == selection.level)])


def advice_of(results: Results) -> pd.DataFrame:
    """It needs the problem, so a study stores it. An older folder without its problem gets none."""
    if "advice" not in results.tables:
        rows = []
        for one in filter(_none_holds, selections(results)):
            with suppress(ValueError):
                rows += [(one.target, one.level, text) for text in _what_to_use(results.replay().plan, one)]
        results.tables["advice"] = pd.DataFrame(rows, columns=["target", "level", "text"])
    return results.tables["advice"]


def _none_holds(selection: Selection) -> bool:
    table = standings(selection)
    left = set(table["method"][table["verdict"] != FALLS_SHORT])
    if "box" in selection.results.study:
        rows = _proved_rows(selection)
        left -= set(rows["method"][~rows["holds"]])
    return not left


def _what_to_use(plan: Plan, selection: Selection) -> Iterator[str]:
    problem, box = plan.problem, selection.results.study.get("box", {})
    # An optional parameter departs from the model that the methods assume, and so from any guarantee.
    assumed = {
        name: parameter.default
        for name, parameter in problem.parameters.items()
        if parameter.optional
        and (
            (plan.scenarios.columns[name] != parameter.default).any()
            or box.get(name, parameter.default) != parameter.default
        )
    }
    if (own := _own_data_label(plan, selection)) and own not in plan.labels:
        yield f"Try {own}, which is this problem's default for your own data: add it to the study's methods."
        if assumed:
            yield f"It assumes {describe(assumed)}, so it may fall short here too."
        yield from filter(None, [problem.own_data_caveat])
    if getattr(problem, "default_box", None) and plan.tabled and not assumed:
        yield "The command calibrate finds the nominal level, if any, at which a method holds over a box."
    else:
        nearest = standings(selection).set_index("method")["worst_coverage"].idxmax()
        name = selection.results.names[str(nearest)]
        yield f"A higher nominal level may be enough: in these scenarios, {name} comes nearest."


def _own_data_label(plan: Plan, selection: Selection) -> str | None:
    if name := plan.problem.own_data_method(selection.side):
        with suppress(ValueError):  # it does not serve this target or level
            asked: dict[str, Any] = {
                "level": selection.level,
                "target": selection.target,
                "side": selection.side,
            }
            return make_plan(name, problem=plan.problem, **asked).labels[0]
    return None
