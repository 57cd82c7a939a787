"""From a study to its folder of results."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import cloudpickle

from ..engine.compare import carry_out, manifest_of
from ..engine.plan import Plan
from ..engine.results import Results
from ..engine.tables import WALKED
from ..limits import MAX_JOBS
from ..proof.length_bound import length_bound
from ..registry import lookup as registry
from ..report.advice import advice_of
from ..report.bounds import bounds_of
from .box import worst_cases
from .file import Study, read_study
from .folder import INTERVALS, MANIFEST, claimed, manifest_text, replace_files
from .keys import Dependencies, digest, versions_used
from .pickling import pickled
from .replay import fingerprints_of
from .runner import Runner
from .sources import Sources
from .store import Store
from .stored import publish
from .workers import Workers, open_workers


def run(
    study: str | Path | Mapping[str, Any], out: str | Path, *, jobs: int = 1, scheduler: str | None = None
) -> Results:
    """Run a study, and write its results and report into a folder. Only what the folder lacks is computed.

    Parameters
    ----------
    study : str, Path or mapping
        A study file, or a mapping with its keys, whose methods and problem may be objects.
    out : str or Path
        A folder that is new, empty or a study's.
    jobs : int
        Local worker processes. The results are the same for any number.
    scheduler : str, optional
        The address of a Dask scheduler to run on instead.

    Returns
    -------
    Results

    Examples
    --------
    >>> run({"methods": ["wald"], "exact": True}, "results").summary.coverage.round(4).tolist()
    [0.9488]
    """
    return run_study(*read_study(study), Path(out), jobs, scheduler)


def run_study(
    study: Study,
    home: Path,
    out: Path,
    jobs: int = 1,
    scheduler: str | None = None,
    with_plugins: bool = False,
) -> Results:
    """Plugins' paths start from `home`. With `with_plugins`, their methods join the default ones."""
    if isinstance(jobs, bool) or not isinstance(jobs, Integral) or not 1 <= jobs <= MAX_JOBS:
        raise ValueError(f"jobs must be a whole number from 1 to {MAX_JOBS}, not {jobs!r}.")
    if scheduler and jobs > 1:
        raise ValueError(f"A cluster has its own workers. Leave out either the scheduler or jobs ({jobs}).")
    own = [(home / file).resolve() for file in study.plugins]
    for file in own:
        if not file.exists():
            raise ValueError(f"plugins: There is no file {file}.")
    sources = Sources(dict.fromkeys([*filter(Path.exists, registry.plugin_files()), *own]))
    # Objects are sent through a pickle, so that they too use the source as it is now.
    parcel = pickled((study.problem, study.methods))
    with sources.imported() as plugins:
        for plugin in plugins:
            if plugin.error:
                raise ValueError(f"plugins: {plugin.origin} could not be loaded: {plugin.error}")
        study.problem, study.methods = cloudpickle.loads(parcel)
        plan, versions = study.plan(plugins if with_plugins else ()), versions_used(sources, parcel)
        manifest = manifest_of(plan, study.title, study.scenarios, home) | {"versions": versions}
        if study.box is not None:
            manifest["study"]["box"] = study.box
        if scheduler:
            sources.read_ahead()
        with open_workers(plan, sources, versions, int(jobs), scheduler) as workers, claimed(out):
            if not (out / MANIFEST).exists():
                replace_files(out, {MANIFEST: manifest_text(manifest)})
            return publish(
                _computed(plan, manifest, sources, workers, Store(out / INTERVALS)), out, plan.problem
            )


def _computed(
    plan: Plan, manifest: dict[str, Any], sources: Sources, workers: Workers, store: Store
) -> Results:
    with store.opened():
        store.prepare()
        runner = Runner(store, plan, sources, workers, proves="box" in manifest["study"])
        results = carry_out(plan, runner, manifest, WALKED)
        manifest["keys"] = {"problem": runner.problem_key, "methods": runner.method_keys}
        code = runner.problem_key, sorted(Dependencies(sources).now(runner.local_problem).items())

        def stored_bound(problem: Any, **box: Any) -> float:
            return store.kept("bounds", digest((code, box)), partial(length_bound, problem=problem, **box))

        def stored_proof(label: str, asked: object, prove: Callable[[], str]) -> str:
            return store.kept("proofs", digest((code, runner.method_keys[label], asked)), prove)

        bounds_of(results, stored_bound)
        if "box" in results.study:
            results.tables["worst_cases"] = worst_cases(plan, results.study["box"], runner, stored_proof)
        advice_of(results)
        results.table("sample")
        results.tables["fingerprints"] = fingerprints_of(results.replay())
    return results
