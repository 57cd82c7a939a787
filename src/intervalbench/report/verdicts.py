"""The answer: which methods hold their level, where the others fail, and which valid one is shortest."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..engine.comparison import SIGNIFICANCE, below_level
from .digits import coverage_digits
from .selection import Result, Selection, percent, place_of, selections, text_of


def overview(result: Result) -> pd.DataFrame:
    """A row for each target, level and method: those that hold their level first, shortest first."""
    return pd.concat(map(standings, selections(result)), ignore_index=True)


def findings(result: Result) -> str:
    """The answer in plain words: a paragraph for each target and level."""
    return "\n\n".join(" ".join([*verdict(one), *caveats(one)]) for one in selections(result))


def standings(selection: Selection) -> pd.DataFrame:
    rows = []
    for method, own in selection.rows.groupby("method", sort=False):
        worst = own.iloc[int(own["coverage"].argmin())]
        row = {"method": method, "target": selection.target, "level": selection.level}
        row |= {"holds_level": _holds(own, selection), "share_below": own["below level"].mean()}
        row |= {"worst_coverage": worst["coverage"], "worst_coverage_se": worst["coverage_se"]}
        row |= {"worst_at": place_of(worst, selection.varying), "mean_coverage": own["coverage"].mean()}
        row |= {"mean_length": own["length"].mean(skipna=False)}
        row |= {"mean_length_se": error_of_mean(own, "length", selection), "failed": own["failed"].mean()}
        rows.append(row)
    table = pd.DataFrame(rows)
    merit = np.where(table["holds_level"], table["mean_length"], -table["worst_coverage"])
    return table.iloc[np.lexsort((merit, ~table["holds_level"]))].reset_index(drop=True)


def error_of_mean(rows: pd.DataFrame, measure: str, selection: Selection) -> float:
    """Scenarios are independent. A scenario's coordinates are not, so their errors are taken to add."""
    errors = rows[f"{measure}_se"]
    if selection.coordinates:
        errors = errors.groupby([rows[name] for name in selection.parameters] or np.zeros(len(rows))).sum()
    return math.hypot(*errors) / len(rows)


def gaps_from(selection: Selection, reference: str) -> pd.DataFrame:
    """The paired differences, turned so that each row is its `method` less `reference`."""
    table = selection.matching(selection.results.differences)
    turned = table[table["method"] == reference]
    turned = turned.assign(method=turned["versus"], coverage=-turned["coverage"], length=-turned["length"])
    return pd.concat([table[table["versus"] == reference], turned])


def _holds(own: pd.DataFrame, selection: Selection) -> bool:
    """Chance alone puts one simulated row in a hundred below its level, so the rows are judged together.

    Half of that error rate goes to any row that is far below, and half to too many that are a little below.
    """
    replicates = selection.results.replicates
    if (own["failed"] == 1).any():
        return False
    if not replicates or len(own) == 1:
        return not own["below level"].any()
    from scipy.special import bdtrc

    too_many = bdtrc(int(own["below level"].sum()) - 1, len(own), SIGNIFICANCE) < SIGNIFICANCE / 2
    far_below = below_level(own, replicates, SIGNIFICANCE / 2 / len(own)).any()
    return not (far_below or (too_many and not selection.coordinates))


def verdict(selection: Selection) -> Iterator[str]:
    """The first sentence is the headline."""
    table = standings(selection)
    valid, count = table[table["holds_level"]], len(selection.rows) // len(table)
    where = _among(count, count, selection) if count > 1 else "in this scenario"
    claim = f"{percent(selection.level)} level for {selection.target} {where}"
    if valid.empty:
        yield f"No method holds its {claim}."
    else:
        yield f"{_listed(list(valid['method']))} {'holds its' if len(valid) == 1 else 'hold their'} {claim}."
        yield from _shortest(valid, selection)
    for row in table[~table["holds_level"]].to_dict("records"):
        yield _shortfall(row, selection)
    for row in table[table["failed"] > 0].to_dict("records"):
        share = f"{100 * row['failed']:.3g}%"
        yield f"{row['method']} gave no interval for {share} of the data, which counts as a miss."


def _shortest(valid: pd.DataFrame, selection: Selection) -> Iterator[str]:
    best, *others = valid.to_dict("records")
    size = f"a mean {selection.length_name} of {_four_digits(best['mean_length'])}"
    if not others or not np.isfinite(best["mean_length"]):
        yield f"It has {size}." if not others else "None of these has a finite mean length."
        return
    second, gaps = others[0], gaps_from(selection, best["method"])
    gap = second["mean_length"] - best["mean_length"]
    opening = f"Of these, {best['method']} is shortest, with {size}"
    if gap == 0 or gap < 2 * error_of_mean(gaps[gaps["method"] == second["method"]], "length", selection):
        yield f"{opening}, but {second['method']} cannot be told from it."
    else:
        yield f"{opening}; {second['method']} has {_four_digits(second['mean_length'])}."


def _shortfall(row: dict[Any, Any], selection: Selection) -> str:
    own = selection.rows[selection.rows["method"] == row["method"]]
    digits = coverage_digits(selection.level)
    while digits < 12 and round(row["worst_coverage"], digits) >= selection.level:
        digits += 1
    coverage = f"{row['worst_coverage']:.{digits}f}"
    coverage += f" ± {row['worst_coverage_se']:.{digits}f}" if selection.results.replicates else ""
    if len(own) == 1:
        return f"{row['method']} falls short: it covers {coverage}."
    short = own[own["below level"]]
    limits = [text for name in selection.varying if (text := _confined(name, short[name], own[name]))]
    region = f", only where {_listed(limits)}" if limits and len(short) > 1 else ""
    share = _among(len(short), len(own), selection)
    worst = f"At worst it covers {coverage}, at {row['worst_at']}."
    return f"{row['method']} falls short {share}{region}. {worst}"


def _among(some: int, count: int, selection: Selection) -> str:
    share = "all" if some == count else f"{some:,} of"
    return f"{'at' if selection.coordinates else 'in'} {share} {count:,} {selection.unit}s"


def _confined(name: str, some: "pd.Series[Any]", every: "pd.Series[Any]") -> str:
    """Words for the values in `some`, if they leave out a good part of `every`."""
    if some.nunique() == 1 or not pd.api.types.is_numeric_dtype(some):
        return (
            f"{name}={' or '.join(map(text_of, some.unique()))}" if some.nunique() < every.nunique() else ""
        )
    low, high = some.min(), some.max()
    if every.between(low, high).mean() > 0.75:
        return ""
    if low > every.min():
        return f"{low:g} ≤ {name} ≤ {high:g}" if high < every.max() else f"{name} ≥ {low:g}"
    return f"{name} ≤ {high:g}"


def caveats(selection: Selection) -> Iterator[str]:
    """How far the verdict reaches."""
    replicates, level = selection.results.replicates, selection.level
    if not replicates:
        yield "These are exact sums at the scenarios of the study; coverage between them may be lower."
        return
    table, count = standings(selection), len(selection.rows) // len(selection.methods)
    from scipy.special import bdtrik

    passing = (
        math.ceil(bdtrik(SIGNIFICANCE / (2 * count if count > 1 else 1), replicates, level)) / replicates
    )
    yield (
        f"A method holds its level here if {replicates:,} replicates a scenario show no significant "
        f"shortfall, so a coverage as low as {passing:.{coverage_digits(level) - 1}f} could pass."
    )
    if excused := list(table.loc[table["holds_level"] & (table["share_below"] > 0), "method"]):
        yield f"The low values of {_listed(excused)} are no more than chance gives in {count:,} tests."


def _four_digits(value: float) -> str:
    return f"{value:#.4g}".rstrip(".")


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
