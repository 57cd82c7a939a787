"""What stored intervals depend on. It is coarse, and errs towards computing them again."""

import hashlib
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from ..registry.discovery import plugin_module
from .pickling import Outline, renamed
from .sources import NUMERICAL, Sources

_FILE, _LIBRARY = "file ", "library "


def digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()[:32]


class Identity:
    """A method or a problem: its `key`, and whether it is `local`: whether it runs the user's own code."""

    def __init__(self, thing: object, sources: Sources) -> None:
        outline = Outline(thing, portable_names(sources))
        self.key = digest((digest(outline.text), versions_of(["intervalbench", *NUMERICAL]), _core()))
        self.local = outline.has_code or bool(outline.words & sources.used)


def portable_names(sources: Sources) -> dict[str, str]:
    """The plugins' modules are named after their places, but a study keeps its results when it moves."""
    stems = [path.stem for path in sources.plugins]
    return {
        plugin_module(path): f"{path.stem}#{stems[:number].count(path.stem)}"
        for number, path in enumerate(sources.plugins)
    }


class Dependencies:
    """The state of what a method may have used, by name: shipped files, local modules and libraries."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._portable = portable_names(sources)
        self._libraries = {f"{_LIBRARY}{name}": version for name, version in installed_libraries().items()}
        self._shipped = self._digests(sources.shipped)

    def now(self, local: bool) -> dict[str, str]:
        """Any local code may have used every local module that was imported, and every library."""
        if not local:
            return self._shipped
        # A module away from the plugins may be found only while a method runs, so its place counts too.
        folders, files = {path.parent for path in self._sources.plugins}, {}
        for module in map(self._sources.read, self._sources.used):
            if module and module.file and not folders & set(Path(module.file).parents):
                files[f"{_FILE}{module.file}"] = digest(module.text)
        return self._shipped | self._libraries | self._digests(self._sources.used) | files

    def unchanged(self, recorded: Mapping[str, str]) -> bool:
        """What is new does not count, so that adding a method leaves the others' results as they are."""
        own = {portable: name for name, portable in self._portable.items()}
        modules = [name for name in recorded if not name.startswith((_FILE, _LIBRARY))]
        present = self._libraries | self._digests(renamed(name, own) for name in modules)
        for file in (Path(name.removeprefix(_FILE)) for name in recorded if name.startswith(_FILE)):
            if file.is_file():
                present[f"{_FILE}{file}"] = digest(file.read_bytes())
        return all(present.get(name, state) == state for name, state in recorded.items())

    def _digests(self, names: Iterable[str]) -> dict[str, str]:
        found = {name: self._sources.read(name) for name in names}
        return {
            renamed(name, self._portable): digest(module.text) for name, module in found.items() if module
        }


def installed_libraries() -> dict[str, str]:
    """Versions from the names of their records, which is a hundred times quicker than reading those."""
    records = [record.stem for folder in reversed(sys.path) for record in Path(folder).glob("*-*.dist-info")]
    return dict(record.lower().split("-", 1) for record in records)


def versions_used(sources: Sources, parcel: bytes) -> dict[str, str]:
    """The numerical libraries, and any other that is loaded and that the study's own code mentions."""
    texts = [parcel, *(module.text for module in map(sources.read, sources.used) if module)]
    words = set(re.findall(r"[a-z_]+", b" ".join(texts).decode("latin-1")))
    others = words & installed_libraries().keys() & sys.modules.keys() - {"cloudpickle"}
    return versions_of({"intervalbench", *NUMERICAL, *others})


def versions_of(libraries: Iterable[str]) -> dict[str, str]:
    """One that is not installed is left out."""
    found = {name: _version(name) for name in sorted(libraries)}
    return {"python": ".".join(platform.python_version_tuple()[:2])} | {n: v for n, v in found.items() if v}


@cache  # an upgrade does not replace what this process has imported
def _version(name: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return ""


@cache
def _core() -> str:
    root = Path(__file__).parents[1]
    return digest(
        [file.read_bytes() for file in sorted(root.rglob("*.py")) if root / "methods" not in file.parents]
    )
