"""One scenario's intervals at evenly spaced quantiles, for the figures that show single intervals."""

from collections import defaultdict
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from ..method import Floats
from .evaluate import FAILED, SOUND, Ends, beyond
from .outcomes import Indices
from .views import Views

SAMPLE_SIZE = 1000
_FROM_A_STRIP = 20_000  # outcomes that stand for a strip of a large scenario


def sample_of(views: Views, scenario: int) -> pd.DataFrame:
    """`lower` and `upper` are measured from the truth, and run from the best centred interval to the worst.

    `length` is sorted on its own. A target with coordinates is taken at the middle one.
    """
    plan = views.plan
    found: dict[tuple[int, int], dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for view in views.of_scenario(scenario):
        for place in np.flatnonzero(view.weights.scenarios == scenario):
            own = slice(*view.weights.bounds[place : place + 2])
            rows, weights = view.weights.rows[own], view.weights.values[own]
            if not view.whole:
                rows = rows[_spaced(weights, _FROM_A_STRIP)]
                weights = np.full(_FROM_A_STRIP, weights.sum() / _FROM_A_STRIP)
            for label in view.intervals:
                taken = view.ends[label][rows], weights, view.truth[place], view.coordinates or {}
                found[view.query, plan.labels.index(label)][view.coordinate].append(taken)
    values = {name: plan.scenarios[scenario][name] for name in plan.scenarios.shown}
    parts = []
    for (number, method), by_coordinate in sorted(found.items()):
        ends, shares, (truth, *_), (place, *_) = zip(
            *by_coordinate[(len(by_coordinate) - 1) // 2], strict=True
        )
        whole = Ends(*(np.concatenate([getattr(one, field.name) for one in ends]) for field in fields(Ends)))
        query = plan.queries[number]
        keys = {"method": plan.labels[method], **values, "target": query.target, "level": query.level}
        parts.append(pd.DataFrame(keys | place | _quantiles(whole, truth, np.concatenate(shares))))
    return pd.concat(parts, ignore_index=True)


def _spaced(weights: Floats, count: int = SAMPLE_SIZE) -> Indices:
    reached = np.cumsum(weights)
    rows: Indices = np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])
    return rows


def _quantiles(ends: Ends, truth: float, weights: Floats) -> dict[str, Any]:
    sound, covered, kept = ends.state == SOUND, ends.covers(truth), ends.state != FAILED
    lower, upper = (np.where(sound, beyond(end, truth), np.nan) for end in (ends.lower, ends.upper))
    with np.errstate(all="ignore"):
        off_centre = np.select(
            [np.isinf(lower), np.isinf(upper)], [-upper, lower], np.abs(lower + upper) / (upper - lower)
        )
    by_centring, by_length = np.lexsort((off_centre, ~sound, ~covered)), np.argsort(ends.length)
    rows = by_centring[_spaced(weights[by_centring])]
    length = ends.length[by_length[_spaced((weights * kept)[by_length])]] if kept.any() else np.nan
    return {"lower": lower[rows], "upper": upper[rows], "covered": covered[rows], "length": length}
