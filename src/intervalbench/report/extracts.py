"""The short tables of a report."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ..engine.names import with_names
from ..engine.results import Results
from ..engine.scales import with_scales
from .bounds import distances
from .paper import paper_table
from .selection import selections
from .standings import error_of_mean, gaps_from, overview, standings


def report_tables(results: Results) -> dict[str, pd.DataFrame]:
    """The short tables of a report, by name: those that the study has data for."""

    def named(table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            return table
        return with_scales(with_names(table, results.manifest.get("names", {})), results.length_scales)

    ranked = overview(results)
    dull = [] if ranked["failed"].any() else ["failed"]
    dull += [] if ranked["worst_at"].any() else ["worst_at", "share_below", "mean_coverage"]
    dull += [] if ranked["infinite"].ne(0).any() else ["median_length", "infinite"]
    dull += [] if results.replicates else ["worst_at_least"]
    # Only a shortfall that the simulated figure does not show needs its exact bound beside it.
    hidden = ranked["worst_at_most"].notna() & (ranked["worst_coverage"] >= ranked["level"] - 1e-4)
    dull += [] if results.replicates and hidden.any() else ["worst_at_most"]
    tables = {
        "overview": ranked.drop(columns=dull),
        "paper": paper_table(results),
        "worst_cases": results.tables.get("worst_cases", pd.DataFrame()),
        "bounds": named(distances(results)),
        "differences": named(pd.DataFrame(_differences(results))),
        "diagnostics": named(_diagnostics(results)),
        "failures": named(_failures(results)),
    }
    return {name: table for name, table in tables.items() if len(table)}


def _differences(results: Results) -> Iterator[dict[str, Any]]:
    for selection in selections(results):
        reference, *others = standings(selection)["method"]
        gaps = gaps_from(selection, reference)
        for method in others:
            own = gaps[gaps["method"] == method]
            row = {
                "method": method,
                "versus": reference,
                "target": selection.target,
                "level": selection.level,
            }
            for name in ("coverage", "length"):
                row |= {name: own[name].mean(skipna=False), f"{name}_se": error_of_mean(own, name, selection)}
            yield row


def _diagnostics(results: Results) -> pd.DataFrame:
    groups = results.diagnostics.groupby(["method", "target", "level", "diagnostic"], sort=False)
    return groups.agg({"mean": "mean", "min": "min", "max": "max"}).reset_index()


def _failures(results: Results) -> pd.DataFrame:
    keys = ["method", "target", "level"]
    shares = results.summary.groupby(keys, sort=False)["failed"].mean().reset_index()
    first = results.failures.drop_duplicates(keys)[[*keys, "input", "error"]]
    return shares.merge(first).rename(columns={"input": "first_input"}) if len(first) else first
