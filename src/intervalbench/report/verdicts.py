"""The answer in words: which methods hold their level, where the others fail, and which is shortest."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..engine.results import FALLS_SHORT, HOLDS, NO_SHORTFALL, Results
from .digits import bound_text, coverage_digits, coverage_text, length_texts, percent
from .selection import Selection, listed, place_of, selections, text_of
from .standings import error_of_mean, gaps_from, standings

_Row = dict[Any, Any]


def findings(results: Results) -> str:
    """The answer in plain words: a paragraph for each target and level.

    Parameters
    ----------
    results : Results
        From `compare`, `run` or `load`.

    Returns
    -------
    str

    Examples
    --------
    >>> import intervalbench as ib
    >>> ib.findings(ib.compare(["im", "wald"], exact=True)).split(". ")[0]
    'im holds its 95% level for q in this scenario'
    """
    return "\n\n".join(paragraphs_of(results))


def paragraphs_of(results: Results) -> Iterator[str]:
    return (" ".join([*verdict(one), *caveats(one)]) for one in selections(results))


def verdict(selection: Selection) -> Iterator[str]:
    """The first sentence is the headline."""
    table = _standings(selection)
    holding, unsure, short = (table[table["verdict"] == kind] for kind in (HOLDS, NO_SHORTFALL, FALLS_SHORT))
    count = len(selection.rows) // len(table)
    where = _among(count, count, selection) if count > 1 else "in this scenario"
    claim = f"{percent(selection.level)} level for {selection.target}"
    if len(holding):
        verb = "holds its" if len(holding) == 1 else "hold their"
        yield f"{listed(list(holding['name']))} {verb} {claim} {where}."
    if len(unsure):
        lows = [
            bound_text(row["worst_at_least"], selection.level, upwards=False) + f" for {row['name']}"
            for row in unsure.to_dict("records")
        ]
        yield f"No shortfall found for {listed(list(unsure['name']))} at the {claim}, by simulation alone."
        yield f"Coverage could be as low as {listed(lows)}."
    if len(short) == len(table):
        yield f"No method holds its {claim} {where}."
    else:
        yield _shortest(table[table["rank"] > 0], selection)
    for row in short.to_dict("records"):
        yield _shortfall(row, selection)
    for row in table[np.isinf(table["mean_length"])].to_dict("records"):
        share = f"{percent(row['infinite'], 3)} of the" if row["infinite"] > 0 else "some"
        yield f"{row['name']} gave an infinite {selection.length_name} for {share} data."
    for row in table[table["failed"] > 0].to_dict("records"):
        share = percent(row["failed"], 3)
        yield f"{row['name']} gave no interval for {share} of the data, which counts as a miss."


def _standings(selection: Selection) -> pd.DataFrame:
    table = standings(selection)
    return table.assign(name=table["method"].map(selection.results.names))


def _shortest(rivals: pd.DataFrame, selection: Selection) -> str:
    best, *others = rivals.to_dict("records")
    kind = "median" if best["by_median"] else "mean"
    size = best[f"{kind}_length"]
    if not np.isfinite(size):
        subject = "None of these has a" if others else "It has no"
        return f"{subject} finite mean or median {selection.length_name}."
    sizes = length_texts(size, *(row[f"{kind}_length"] for row in others[:1]))
    has = f"a {kind} {selection.length_name} of {sizes[0]}"
    if not others:
        return f"It has {has}."
    second, gaps = others[0], gaps_from(selection, best["method"])
    if best["by_median"]:
        errors = selection.matching(selection.results.standard_errors).rename(
            columns={"median_length": "median_se"}
        )
        each = [errors[errors["method"] == row["method"]] for row in (best, second)]
        error = math.hypot(*(error_of_mean(own, "median", selection) for own in each))
    else:
        error = error_of_mean(gaps[gaps["method"] == second["method"]], "length", selection)
    gap = abs(second[f"{kind}_length"] - size)
    opening = (
        f"Of these, {best['name']} is {'highest' if selection.side == 'lower' else 'shortest'}, with {has}"
    )
    if sizes[0] == sizes[1] or gap < 2 * error:
        return f"{opening}, but {second['name']} cannot be told from it."
    return f"{opening}; {second['name']} has {sizes[1]}."


def _shortfall(row: _Row, selection: Selection) -> str:
    own, level = selection.rows[selection.rows["method"] == row["method"]], selection.level
    short, place = own[own["verdict"] == FALLS_SHORT], row["worst_at"]
    coverage = coverage_text(row["worst_coverage"], level)
    if selection.results.replicates and short["exact"].any():
        short = short[short["exact"]]
        lowest = short.iloc[int(short["at_most"].argmin())]
        coverage = f"at most {bound_text(lowest['at_most'], level, upwards=True)} by exact sums"
        place = place_of(lowest, selection.varying)
    elif selection.results.replicates:
        coverage += f" ± {row['worst_coverage_se']:.{coverage_digits(level)}f}"
    if len(own) == 1:
        return f"{row['name']} falls short: it covers {coverage}."
    limits = [text for name in selection.varying if (text := _confined(name, short[name], own[name]))]
    only = "only " if own["exact"].all() else ""
    region = f", {only}where {listed(limits)}" if limits and len(short) > 1 else ""
    share = _among(len(short), len(own), selection)
    return f"{row['name']} falls short {share}{region}. At worst it covers {coverage}, at {place}."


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
    replicates, exact = selection.results.replicates, selection.rows["exact"]
    if not replicates:
        yield "These are exact sums at the scenarios of the study; coverage between them may be lower."
        return
    if exact.any():
        yield (
            f"{'The' if exact.all() else 'Where they can, the'} verdicts rest on exact sums at the study's "
            "scenarios; coverage between them may be lower. The other figures are simulated."
        )
    if not exact.all():
        yield f"A simulation of {replicates:,} replicates a scenario bounds a coverage with 99% confidence."
    table, count = _standings(selection), len(selection.rows) // len(selection.methods)
    if excused := list(table.loc[(table["verdict"] == NO_SHORTFALL) & (table["share_below"] > 0), "name"]):
        yield f"The low values of {listed(excused)} are no more than chance gives in {count:,} tests."
