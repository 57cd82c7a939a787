"""Each method over all the scenarios of a study: its verdict, its worst coverage and its length."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..engine.measures import binomial_bounds
from ..engine.names import with_names
from ..engine.results import FALLS_SHORT, HOLDS, NO_SHORTFALL, SIGNIFICANCE, Results
from ..engine.scales import with_scales
from .ranking import ranked
from .selection import Selection, place_of, selections


def overview(results: Results) -> pd.DataFrame:
    """A row for each target, level and method, ranked: those that do not fall short come first.

    Parameters
    ----------
    results : Results
        From `compare`, `run` or `load`.

    Returns
    -------
    DataFrame
        `verdict` is "holds", "falls short" or "no shortfall found". `holds_level` is true for the first.

    Examples
    --------
    >>> import intervalbench as ib
    >>> table = ib.overview(ib.compare(["wald", "mover"], q=[0, 2], exact=True))
    >>> table[["method", "verdict"]].values.tolist()
    [['mover', 'holds'], ['wald', 'falls short']]
    """
    table = pd.concat(map(standings, selections(results)), ignore_index=True)
    table = with_scales(table, results.length_scales)
    return with_names(table.drop(columns=["rank", "by_median"]), results.manifest.get("names", {}))


def standings(selection: Selection) -> pd.DataFrame:
    table = pd.DataFrame(_standing(own, selection) for _, own in selection.rows.groupby("method", sort=False))
    eligible = table["verdict"] != FALLS_SHORT
    return ranked(table, ["level"], eligible, selection.side, coverage="worst_coverage").reset_index(
        drop=True
    )


def _standing(own: pd.DataFrame, selection: Selection) -> dict[str, Any]:
    worst, verdict = own.iloc[int(own["coverage"].argmin())], _verdict(own, selection)
    return {
        "method": worst["method"],
        "target": selection.target,
        "level": selection.level,
        "verdict": verdict,
        "holds_level": verdict == HOLDS,
        "share_below": (own["verdict"] == FALLS_SHORT).mean(),
        "worst_coverage": worst["coverage"],
        "worst_coverage_se": worst["coverage_se"],
        "worst_at": place_of(worst, selection.varying),
        "worst_at_least": own["at_least"].min(),
        "worst_at_most": own["at_most"][own["exact"]].min() if verdict == FALLS_SHORT else np.nan,
        "mean_coverage": own["coverage"].mean(),
        "mean_length": own["length"].mean(skipna=False),
        "mean_length_se": error_of_mean(own, "length", selection),
        "median_length": own["median_length"].mean(skipna=False),
        "infinite": own["infinite"].mean(skipna=False),
        "failed": own["failed"].mean(),
    }


def _verdict(own: pd.DataFrame, selection: Selection) -> str:
    short = own["verdict"] == FALLS_SHORT
    if (own["failed"] == 1).any() or (short & own["exact"]).any():
        return FALLS_SHORT
    if own["exact"].all():
        return HOLDS
    return FALLS_SHORT if _beyond_chance(own[~own["exact"]], selection) else NO_SHORTFALL


def _beyond_chance(simulated: pd.DataFrame, selection: Selection) -> bool:
    """Chance alone puts one simulated row in a hundred below its level, so the rows are judged together.

    Half of that error rate goes to any row that is far below, and half to too many that are a little below.
    """
    from scipy.special import bdtrc

    count, short = len(simulated), int((simulated["verdict"] == FALLS_SHORT).sum())
    if count == 1:
        return bool(short)
    too_many = bdtrc(short - 1, count, SIGNIFICANCE) < SIGNIFICANCE / 2 and not selection.coordinates
    replicates = selection.results.replicates or 0
    _, highest = binomial_bounds(simulated["coverage"].min(), replicates, SIGNIFICANCE / 2 / count)
    return bool(too_many or highest < selection.level)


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
