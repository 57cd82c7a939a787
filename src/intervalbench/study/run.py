"""From a study to its folder of results."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import cloudpickle

from ..engine.comparison import Comparison
from ..engine.plan import Plan
from ..limits import MAX_JOBS
from ..method import Intervals
from ..proof.length_bound import length_bound
from ..registry import lookup as registry
from ..report.extracts import bounds_of
from ..report.results import TABLES, Results, describe_plan
from .file import Study, read_study
from .folder import INTERVALS, MANIFEST, claimed, manifest_text, write
from .keys import Contents, Identity, digest, versions_of
from .pickling import pickled
from .runner import StoredRunner
from .snapshot import imported
from .sources import Sources
from .store import Piece, Store, open_store
from .stored import publish
from .workers import Code, open_workers


def run(
    study: str | Path | Mapping[str, Any], out: str | Path, *, jobs: int = 1, scheduler: str | None = None
) -> Results:
    """Run a study file, or a mapping with its keys, and write its results and report into the folder `out`.

    Only intervals that `out` lacks are computed: here, in `jobs` local processes, or on the Dask cluster
    whose `scheduler` has this address. The results are the same in each case.
    """
    if not isinstance(jobs, Integral) or not 1 <= jobs <= MAX_JOBS:
        raise ValueError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs!r}.")
    if scheduler and jobs > 1:
        raise ValueError(f"A cluster has its own workers. Leave out either the scheduler or jobs ({jobs}).")
    asked, home = read_study(study)
    own = [(home / file).resolve() for file in asked.plugins]
    for file in own:
        if not file.is_file():
            raise ValueError(f"plugins: There is no file {file}.")
    sources = Sources(dict.fromkeys([*filter(Path.is_file, registry.plugin_files()), *own]))
    # Objects are sent through a pickle, so that they too use the source as it is now.
    objects = asked.problem, asked.methods
    sources.reach(Contents(objects).modules)
    parcel = pickled(objects)
    with imported(sources.modules, list(sources.plugins)) as plugins:
        for plugin in plugins:
            if plugin.error:
                raise ValueError(f"plugins: {plugin.origin} could not be loaded: {plugin.error}")
        asked.problem, asked.methods = cloudpickle.loads(parcel)
        return _run(asked, sources, Path(out), int(jobs), scheduler)


def run_plan(plan: Plan, values: Mapping[str, Any], plugins: Iterable[Path], out: Path) -> Comparison:
    """Run a comparison as the study that it is. `values` are its parameters as they were typed."""
    study = describe_plan(plan, plugins=plugins, typed=values)["study"]
    return run(study | {"methods": list(plan.methods)}, out).replay()


def _run(study: Study, sources: Sources, out: Path, jobs: int, scheduler: str | None) -> Results:
    plan = study.plan()
    problem, *methods = (Identity(one, sources, plan.problem.name) for one in (plan.problem, *plan.methods))
    keys = {method.label: identity.key for method, identity in zip(plan.methods, methods, strict=True)}
    versions = {name: version for one in (problem, *methods) for name, version in one.versions.items()}
    described = describe_plan(plan, study.title, study.plugins, study.scenarios)
    manifest = described | {"versions": versions, "keys": {"problem": problem.key, "methods": keys}}
    code = Code(sources.modules, list(sources.plugins), versions)
    with open_workers(plan, code, jobs, scheduler) as workers, claimed(out):
        if not (out / MANIFEST).exists():
            write(out, MANIFEST, manifest_text(manifest))
        with open_store(out / INTERVALS) as store:
            store.prepare()
            comparison = Comparison(plan, StoredRunner(store, keys, problem.key, workers))
            bounds = bounds_of(comparison, partial(_stored_bound, store))
        results = Results.of(comparison, manifest)
        tables = {name: bounds if name == "bounds" else results.table(name) for name in TABLES}
        return replace(publish(manifest, tables, out), replay=lambda: comparison)


def _stored_bound(store: Store, **box: Any) -> float:
    """A bound takes seconds, so it is kept too: as the interval from it upwards."""
    key = digest((box, versions_of(["intervalbench", "scipy"])))
    if not store.pieces(key):
        store.add([Piece(key, 0, None, Intervals([length_bound(**box)], [math.inf]))])
    return float(store.pieces(key)[0].intervals.lower[0])
