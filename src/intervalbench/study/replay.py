"""A stored study's single intervals, beside data that are drawn again and shown to be the same."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..engine.jobs import Job
from ..engine.plan import Plan, make_queries
from ..engine.scenarios import make_scenarios
from ..engine.tables import tabulate
from ..engine.views import Views
from ..problem import Problem
from ..registry.lookup import get_method, get_problem
from .folder import INTERVALS
from .recheck import agree
from .runner import StoredEvaluator
from .store import Store

# Exact sums are stored to 1e-13 or further. Reading less keeps them whole, whatever a later release lists.
_LEFT_OUT = 1e-9


def replayed(
    folder: Path, manifest: dict[str, Any], tables: dict[str, pd.DataFrame], problem: Problem | None
) -> Views:
    study, keys = manifest["study"], manifest["keys"]
    if not (folder / INTERVALS).exists():
        raise ValueError(f"Single intervals are kept in {folder / INTERVALS}, which is missing.")
    problem = problem or get_problem(study["problem"])
    plan = Plan(
        problem,
        make_queries(problem, study["levels"], study["targets"], study["side"], study["seed"]),
        labels=tuple(study["methods"]),
        randomized=tuple(manifest["randomized"]),
        scenarios=make_scenarios(problem, study["scenarios"]),
        replicates=study.get("replicates"),
        names=manifest.get("names", {}),
    )
    store = Store(folder / INTERVALS)
    views = Views(plan, StoredEvaluator(store, keys["methods"], keys["problem"]), _LEFT_OUT)
    numpy = manifest["versions"]["numpy"]
    with store.opened():
        if not (
            _same_summary(views, tables["summary"]) and _same_draws(views, tables["fingerprints"], numpy)
        ):
            raise ValueError(
                f"The data of {study['problem']} no longer come out as they did. "
                f"Drawing them again needs the same problem and NumPy {numpy}."
            )
    return views


def fingerprints_of(views: Views) -> pd.DataFrame:
    """A number for each scenario's draws, if intervals are stored by replicate. Rounding barely moves it."""
    totals = np.zeros(len(views.plan.scenarios) if views.plan.untabled else 0)
    for scenario in range(len(totals)):
        replicates = views.replicates(scenario)
        for first, data in replicates.blocks(0, len(replicates)):
            values = np.concatenate(list(vars(data).values()), axis=None)
            weights = 2 + np.cos(first + np.arange(len(values)))
            totals[scenario] += np.sum(weights * np.abs(np.arcsinh(values)), where=np.isfinite(values))
    return pd.DataFrame({"fingerprint": totals})


def _same_summary(views: Views, stored: pd.DataFrame) -> bool:
    again = tabulate(views, ["summary"])["summary"]
    if len(again) != len(stored):
        return False
    tolerance = 1e-10 if views.plan.replicates else 1e-6
    finite = np.isfinite(stored["length"])
    return np.allclose(again["coverage"], stored["coverage"], rtol=0, atol=tolerance) and (
        not views.plan.replicates
        or np.allclose(again["length"][finite], stored["length"][finite], rtol=tolerance)
    )


def _same_draws(views: Views, fingerprints: pd.DataFrame, numpy: str) -> bool:
    """A table's rows go by their outcomes, so its summary shows any change. Rows by replicate do not."""
    if len(fingerprints):
        return np.allclose(fingerprints_of(views), fingerprints, rtol=1e-12, atol=0)
    if views.plan.tabled:
        return True
    # Format 1 kept no fingerprints. A method that gives the same intervals shows the data to be the same.
    plan, agreed = views.plan, []
    for label in set(plan.labels) - set(plan.randomized):
        with suppress(ValueError, ImportError):  # the method is not here
            method = get_method(label, plan.problem.name)
            jobs = [
                Job(label, plan.queries[0], views.replicates(number)) for number in range(len(plan.scenarios))
            ]
            last = [replace(job, first=max(0, len(job) - 2)) for job in jobs]
            pairs = zip(last, views.evaluator(jobs), strict=True)
            agreed.append(all(agree(job.run(method), old[job.first :], 1e-5) for job, old in pairs))
    return any(agreed) if agreed else np.__version__.split(".")[:2] == numpy.split(".")[:2]
