"""The two tables that a report needs beyond those of a comparison."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ..engine.comparison import Comparison
from ..engine.measures import FAILED, SOUND, Ends
from ..engine.scenarios import Scenarios
from ..method import Floats
from ..parameters import Range
from ..proof.length_bound import length_bound

SAMPLE_SIZE = 1000
_FEWEST_POINTS = 5  # along each side of a box, for Simpson's rule to stand for its mean
_LARGEST_MEANS = 60, 300  # of the on and off counts: beyond them a bound takes longer than most studies


def middle_scenario(scenarios: Scenarios) -> int:
    sizes = [len(pd.unique(column)) for column in scenarios.columns.values()]
    return int(np.ravel_multi_index([(size - 1) // 2 for size in sizes], sizes)) if sizes else 0


def sample_of(result: Comparison, scenario: int) -> pd.DataFrame:
    """One scenario's intervals at evenly spaced quantiles, whether its weights are tallies or probabilities.

    `lower` and `upper` are measured from the truth, and run from the best centred interval to the worst.
    `length` is sorted on its own. A target with coordinates is taken at the middle one.
    """
    plan, outcome = result.plan, result.outcome
    views = chain(
        outcome.table_views(), outcome.replicate_views(scenario, outcome.untabled) if outcome.untabled else ()
    )
    found: dict[tuple[int, int], list[Any]] = {}
    for view in views:
        for place in np.flatnonzero(view.weights.scenarios == scenario):
            own = slice(*view.weights.bounds[place : place + 2])
            for method, ends in view.ends.items():
                taken = (
                    ends,
                    view.weights.rows[own],
                    view.truth[place],
                    view.weights.values[own],
                    view.coordinates,
                )
                found.setdefault((view.query, method), []).append(taken)
    values = {name: plan.scenarios[scenario][name] for name in plan.scenarios.shown}
    parts = []
    for (number, method), each in sorted(found.items()):
        ends, rows, truth, weights, place = each[(len(each) - 1) // 2]
        query = plan.queries[number]
        keys = {"method": plan.methods[method].label, **values, "target": query.target, "level": query.level}
        parts.append(pd.DataFrame(keys | place | _quantiles(ends[rows], truth, weights)))
    return pd.concat(parts, ignore_index=True)


def _quantiles(ends: Ends, truth: float, weights: Floats) -> dict[str, Any]:
    def spaced(key: Floats, weights: Floats) -> Any:
        order = np.argsort(key, kind="stable")
        reached = np.cumsum(weights[order])
        return order[np.searchsorted(reached, (np.arange(SAMPLE_SIZE) + 0.5) / SAMPLE_SIZE * reached[-1])]

    sound, covered = ends.state == SOUND, ends.covers(truth)
    lower, upper = (np.where(sound, end - truth, np.nan) for end in (ends.lower, ends.upper))
    with np.errstate(all="ignore"):
        off_centre = np.where(np.isinf(lower), -upper, np.abs(lower + upper) / (upper - lower))
    rank = np.empty(len(weights))
    rank[np.lexsort((off_centre, ~sound, ~covered))] = np.arange(len(weights))
    rows, kept = spaced(rank, weights), ends.state != FAILED
    length = ends.length[spaced(ends.length, weights * kept)] if kept.any() else np.nan
    return {"lower": lower[rows], "upper": upper[rows], "covered": covered[rows], "length": length}


def bounds_of(result: Comparison, bound: Callable[..., float] = length_bound) -> pd.DataFrame:
    """For an on/off grid of q and b: each method's mean length over that box, and the least that is possible.

    The bound is on an integral, so the lengths are integrated too: their plain mean overweights the edges.
    """
    summary, rows = result.summary, []
    if result.plan.problem.name == "onoff" and result.plan.scenarios.shown == ("q", "b", "m"):
        asked = summary[(summary["target"] == "q") & (summary["side"] == "two-sided")]
        for _, part in asked.groupby(["level", "m"], sort=False):
            with suppress(ValueError):  # past the bound's own limits
                rows += _distances(part, bound)
    return pd.DataFrame(rows, columns=["method", "m", "level", "box_length", "bound"])


def _distances(part: pd.DataFrame, bound: Callable[..., float]) -> list[tuple[Any, ...]]:
    q, b, m, level = np.unique(part["q"]), np.unique(part["b"]), part["m"].iloc[0], part["level"].iloc[0]
    if min(len(q), len(b)) < _FEWEST_POINTS or np.greater((q[-1] + b[-1], m * b[-1]), _LARGEST_MEANS).any():
        return []
    from scipy.integrate import simpson

    least = float(bound(q=Range(q[0], q[-1]), b=Range(b[0], b[-1]), m=m, level=level))
    rows = []
    for method, own in part.groupby("method", sort=False):
        grid = own.sort_values(["q", "b"])["length"].to_numpy().reshape(len(q), len(b))
        with np.errstate(invalid="ignore"):
            mean = simpson(simpson(grid, x=b), x=q) / np.ptp(q) / np.ptp(b)
        rows.append((method, m, level, mean, least))
    return rows
