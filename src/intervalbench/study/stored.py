"""Finished results on disk. Every later release must open them, so a change needs a new format version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import pandas as pd

from ..engine.comparison import Comparison
from ..engine.plan import Plan, make_queries
from ..engine.scenarios import make_scenarios
from ..method import Data, IntervalMethod, Intervals, Query
from ..registry.lookup import get_problem
from ..report.formats import csv_text
from ..report.results import TABLES, Results
from .folder import INTERVALS, MANIFEST, RESULTS, manifest_text, read_manifest, write
from .runner import StoredRunner
from .store import open_store


def load(folder: str | Path) -> Results:
    """The results of the last finished run in `folder`. It runs no method, and needs none installed."""
    folder = Path(folder).absolute()
    read_manifest(folder, "Give the folder that a study was run into.")
    if not (folder / RESULTS).exists():
        raise ValueError(f"The study in {folder} has not finished. Run it again to resume.")
    try:
        with ZipFile(folder / RESULTS) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            tables = {name: pd.read_parquet(BytesIO(archive.read(f"{name}.parquet"))) for name in TABLES}
    except (BadZipFile, KeyError) as error:
        raise ValueError(f"{folder / RESULTS} is damaged ({error}). Run the study again.") from None
    return Results(
        manifest, tables.__getitem__, cache(partial(_replayed, folder, manifest, tables["summary"]))
    )


def publish(manifest: dict[str, Any], tables: Mapping[str, pd.DataFrame], folder: Path) -> Results:
    """Store the tables, and then write the report from what was stored."""
    from ..report.page import report_files

    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), manifest_text(manifest))
        for name in TABLES:
            archive.writestr(ZipInfo(f"{name}.parquet"), tables[name].to_parquet(compression="zstd"))
    write(folder, RESULTS, packed.getvalue())
    write(folder, "summary.csv", csv_text(tables["summary"]))
    stored = load(folder)
    files = report_files(stored)
    # Only what an earlier run wrote is removed: a user may keep files of their own here.
    earlier = set(read_manifest(folder, "").get("files", ())) - files.keys()
    for file in [*folder.glob("figures/*"), *folder.glob("tables/*")]:
        if file.relative_to(folder).as_posix() in earlier:
            file.unlink()
    write(folder, MANIFEST, manifest_text(manifest | {"files": list(files)}))
    for name, contents in files.items():
        write(folder, name, contents)
    return stored


@dataclass(frozen=True)
class _Stored(IntervalMethod):
    """Stands for a method whose intervals are all in the store."""

    title: str
    is_randomized: bool

    @property
    def label(self) -> str:
        return self.title

    @property
    def randomized(self) -> bool:
        return self.is_randomized

    def interval(self, data: Data, query: Query) -> Intervals:
        raise NotImplementedError


def _replayed(folder: Path, manifest: dict[str, Any], summary: pd.DataFrame) -> Comparison:
    """The data are drawn again from the seed, and meet the stored intervals."""
    study, keys = manifest["study"], manifest["keys"]
    if not (folder / INTERVALS).exists():
        raise ValueError(f"Single intervals are kept in {folder / INTERVALS}, which is missing.")
    problem = get_problem(study["problem"])
    methods = tuple(_Stored(label, label in manifest["randomized"]) for label in study["methods"])
    queries = make_queries(problem, study["levels"], study["targets"], study["side"], study["seed"])
    scenarios = make_scenarios(problem, study["scenarios"])
    plan = Plan(
        problem, methods, queries, study["seed"], "exact" in study, scenarios, study.get("replicates")
    )
    with open_store(folder / INTERVALS) as store:
        comparison = Comparison(plan, StoredRunner(store, keys["methods"], keys["problem"], None))
    if not (comparison.summary["coverage"] - summary["coverage"]).abs().max() < 1e-9:
        raise ValueError(
            f"The data of {study['problem']} no longer come out as they did. "
            f"Drawing them again needs the same problem and NumPy {manifest['versions']['numpy']}."
        )
    return comparison
