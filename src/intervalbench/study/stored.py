"""Finished results on disk. Every later release must open them, so a change needs a new format version."""

import json
from functools import cache, partial
from io import BytesIO
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from ..engine.results import Results
from ..problem import Problem
from ..report.formats import csv_text
from .folder import MANIFEST, RESULTS, manifest_text, read_manifest, replace_files
from .replay import replayed


def load(folder: str | Path) -> Results:
    """The results of the last finished run in a folder. It runs no method, and needs none installed.

    Parameters
    ----------
    folder : str or Path
        One that `run` wrote, in this release or an earlier one.

    Returns
    -------
    Results

    Examples
    --------
    >>> import intervalbench as ib
    >>> _ = ib.run({"methods": ["wald"], "exact": True}, "results")
    >>> load("results").study["methods"]
    ['wald']
    """
    folder = Path(folder).absolute()
    read_manifest(folder, "Give the folder that a study was run into.")
    if not (folder / RESULTS).exists():
        raise ValueError(f"The study in {folder} has not finished. Run it again to resume.")
    try:
        return _opened(folder / RESULTS, folder)
    except (BadZipFile, KeyError) as error:
        raise ValueError(f"{folder / RESULTS} is damaged ({error}). Run the study again.") from None


def publish(results: Results, folder: Path, problem: Problem) -> Results:
    """Store the tables, with a report made from what is stored. Either all is replaced or nothing."""
    from ..report.page import report_files

    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr(ZipInfo(MANIFEST), manifest_text(results.manifest))
        for name, table in sorted(results.tables.items()):
            archive.writestr(ZipInfo(f"{name}.parquet"), table.to_parquet(compression="zstd"))
    stored = _opened(packed, folder.absolute(), problem)
    report = report_files(stored)
    # Only what an earlier run wrote is removed: a user may keep files of their own here.
    earlier = read_manifest(folder, "").get("files", ())
    present = [*folder.glob("figures/*"), *folder.glob("tables/*")]
    outdated = [file for file in present if file.relative_to(folder).as_posix() in earlier]
    files: dict[str, str | bytes] = {
        MANIFEST: manifest_text(results.manifest | {"files": list(report)}),
        RESULTS: packed.getvalue(),
        "summary.csv": csv_text(results.summary),
    }
    replace_files(folder, files | report, [folder / "report.html", folder / "summary.csv", *outdated])
    return stored


def _opened(file: Path | BinaryIO, folder: Path, problem: Problem | None = None) -> Results:
    with ZipFile(file) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        names = [name for name in archive.namelist() if name != MANIFEST]
        tables = {Path(name).stem: pd.read_parquet(BytesIO(archive.read(name))) for name in names}
    if manifest["format_version"] == 1:
        _migrate_from_1(manifest, tables)
    return Results(manifest, tables, cache(partial(replayed, folder, manifest, tables, problem)))


def _migrate_from_1(manifest: dict[str, Any], tables: dict[str, pd.DataFrame]) -> None:
    """Format 1 had no exact bounds on a simulated coverage, and gave a length bound for one target only."""
    rows, study = len(tables["summary"]), manifest["study"]
    tables["brackets"] = pd.DataFrame({"floor": np.zeros(rows), "ceiling": np.ones(rows)})
    tables["fingerprints"] = pd.DataFrame({"fingerprint": []})
    tables["bounds"].insert(2, "target", "q")
    manifest["from_python"] = []
    study["plugins"] = [
        PurePosixPath(path).name if PureWindowsPath(path).root else path for path in study["plugins"]
    ]
