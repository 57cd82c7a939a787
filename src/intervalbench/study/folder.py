"""A study's folder: whose it is, who is using it, and files that appear whole or not at all."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock, SoftFileLock, Timeout

FORMAT = "intervalbench study"
FORMAT_VERSION = 2
MANIFEST, RESULTS, INTERVALS = "manifest.json", "results.zip", "intervals.sqlite"
_LOCK, _MARKER, _UNFINISHED = ".intervalbench.lock", ".intervalbench.busy", ".intervalbench.new"


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold a folder that is new, empty or a study's. The system lets go of the lock when its process ends."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Give a new or empty folder.")
    if folder.exists() and not all(file.name.startswith(".intervalbench.") for file in folder.iterdir()):
        read_manifest(folder, "It is left as it is. Give a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    marked = not _has_flock(folder)
    lock = SoftFileLock(folder / _MARKER) if marked else FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if marked:
            raise ValueError(
                f"The file system of {folder} has no locks, so a run marks it with {_MARKER}. "
                "That file is there: if no run is using the folder, delete it."
            ) from None
        raise ValueError(f"{folder} is in use by another run. Wait for it, or give another folder.") from None
    try:
        yield
    finally:
        lock.release()


def _has_flock(folder: Path) -> bool:
    """Some network file systems do not. Nobody else holds a new file, so any refusal means that."""
    if sys.platform != "win32":
        import fcntl

        with TemporaryFile(dir=folder, prefix=".intervalbench.") as probe:
            try:
                fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return False
    return True


def read_manifest(folder: Path, advice: str) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"{folder} is not a study's folder. {advice}")
    if manifest.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{folder} is stored in format {manifest.get('format_version')}, and this intervalbench reads "
            f"formats up to {FORMAT_VERSION}. Upgrade intervalbench."
        )
    return manifest


def manifest_text(contents: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION, **contents}, indent=2) + "\n"


def replace_files(folder: Path, files: Mapping[str, str | bytes], outdated: Iterable[Path] = ()) -> None:
    """All is written before anything is touched. `outdated` files go first, so none outlives its study."""
    staging = folder / _UNFINISHED
    try:
        staging.mkdir(exist_ok=True)
        for number, (name, contents) in enumerate(files.items()):
            (folder / name).parent.mkdir(exist_ok=True)
            with (staging / str(number)).open("wb") as stream:
                stream.write(contents.encode(errors="replace") if isinstance(contents, str) else contents)
                stream.flush()
                os.fsync(stream.fileno())
        for file in outdated:
            file.unlink(missing_ok=True)
        for number, name in enumerate(files):
            (staging / str(number)).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
