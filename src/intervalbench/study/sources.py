"""Users' own modules, read once and imported afresh, so that a study runs the source as it is now."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import intervalbench

from ..registry import lookup as registry
from ..registry.discovery import Source, module_names, modules_of_plugin, plugin_module

SHIPPED = "intervalbench.methods"
NUMERICAL = ("numpy", "scipy", "numba", "pandas", "pymc", "pytensor", "arviz", "nutpie", "statsmodels")
_SHIPPED_FOLDER = Path(str(find_spec(SHIPPED).origin)).parent  # type: ignore[union-attr]


class Module(NamedTuple):
    folder: str | None  # of a package
    file: str | None  # a package need not have one
    text: bytes

    @classmethod
    def at(cls, path: Path) -> "Module":
        file = path / "__init__.py" if path.is_dir() else path
        folder = str(path) if path.is_dir() else None
        return cls(folder, str(file), file.read_bytes()) if file.is_file() else cls(folder, None, b"")


class Sources:
    """A module is local unless it belongs to Python, or to an installed library that publishes no method.

    This is also the importer of those modules, and it travels to the workers, which then need no shared disk.
    """

    def __init__(self, plugins: Iterable[Path]) -> None:
        invalidate_caches()
        self.plugins = {path: modules_of_plugin(path) for path in plugins}
        self.modules: dict[str, Module | None] = {
            plugin_module(path): Module.at(path) for path in self.plugins
        }
        self.modules[SHIPPED] = Module.at(_SHIPPED_FOLDER)
        self.shipped = [SHIPPED, *module_names(_SHIPPED_FOLDER, SHIPPED, private=True)]
        self.used: set[str] = set()  # the local modules that have been imported
        self._folders = [str(path.parent) for path in self.plugins]
        self._publishers = {
            point.module.partition(".")[0] for point in entry_points(group=registry.ENTRY_POINT_GROUP)
        }
        self._renew_shipped = False
        for name in self.shipped:
            self.read(name)

    def read(self, name: str) -> Module | None:
        """None for a module that is neither local nor a shipped method's."""
        if name not in self.modules:
            spec = self._locate(name)
            folders = list(spec.submodule_search_locations or ()) if spec else []
            path = Path(folders[0] if folders else (spec and spec.origin) or "")
            self.modules[name] = Module.at(path) if (path.is_dir() if folders else _is_source(path)) else None
        return self.modules[name]

    def read_ahead(self) -> None:
        """What a method might import later, for workers that cannot see this disk: all near a plugin."""
        for path in self.plugins:
            for file in [*path.parent.glob("*.py"), *path.parent.glob("*/*.py")]:
                self.read(
                    ".".join(file.relative_to(path.parent).with_suffix("").parts).removesuffix(".__init__")
                )
        for name, module in list(self.modules.items()):
            if module and module.folder and (module.file or name in self.used):
                for inner in module_names(Path(module.folder), name, private=True):
                    self.read(inner)

    @contextmanager
    def imported(self) -> Iterator[list[Source]]:
        """Inside, imports get these sources and the plugins are registered. Then all is as it was."""
        self._renew_shipped = not all(map(self._is_as_imported, self.shipped))
        self.modules = {name: module for name, module in self.modules.items() if module}
        before = self._take_out()
        sys.meta_path.insert(0, self)
        sys.path += set(self._folders) - set(sys.path)
        try:
            with registry.plugins_imported(self.plugins) as sources:
                yield sources
        finally:
            sys.meta_path.remove(self)
            self._take_out()
            sys.modules.update(before)
            for name, module in before.items():
                parent, _, last = name.rpartition(".")
                if parent in sys.modules and parent not in before:  # which was left in place
                    setattr(sys.modules[parent], last, module)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not self.modules.get(name):  # a method may have added to sys.path since it was looked for
            self.modules.pop(name, None)
        if not (module := self._served(name)):
            return None
        spec = ModuleSpec(name, self, origin=module.file)  # type: ignore[arg-type]
        spec.has_location = module.file is not None
        if module.folder:
            spec.submodule_search_locations = [str(_SHIPPED_FOLDER) if name == SHIPPED else module.folder]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        source = self.modules[module.__name__]
        assert source
        if not _is_shipped(module.__name__):
            self.used.add(module.__name__)
        exec(compile(source.text, source.file or "", "exec", dont_inherit=True), vars(module))

    def _served(self, name: str) -> Module | None:
        """Shipped methods are left alone while they are unchanged, and so keep their compiled kernels."""
        return None if _is_shipped(name) and not self._renew_shipped else self.read(name)

    def _take_out(self) -> dict[str, ModuleType]:
        for name, module in list(sys.modules.items()):
            # Compiled code cannot be loaded twice, so its whole package counts as a library.
            if str(getattr(module, "__dict__", {}).get("__file__")).endswith(tuple(EXTENSION_SUFFIXES)):
                self.modules.setdefault(name.partition(".")[0], None)
        names = [name for name in list(sys.modules) if self._served(name)]
        return {name: sys.modules.pop(name) for name in names}

    def _is_as_imported(self, name: str) -> bool:
        sent, place = self.modules.get(name), _SHIPPED_FOLDER.joinpath(*name.split(".")[2:])
        here = Module.at(place if place.is_dir() else place.with_suffix(".py"))
        edited = here.file and Path(here.file).stat().st_mtime > intervalbench._IMPORTED_AT
        return not edited and (sent is None or sent.text == here.text)

    def _locate(self, name: str) -> ModuleSpec | None:
        parent, _, last = name.rpartition(".")
        if parent:
            package = self.read(parent)
            # By its last name alone, since the package may not have been imported.
            return PathFinder.find_spec(last, [package.folder]) if package and package.folder else None
        if name in (*NUMERICAL, "intervalbench", "__main__") or name in sys.stdlib_module_names:
            return None
        spec = getattr(sys.modules.get(name), "__spec__", None)
        for finder in [] if spec else [one for one in sys.meta_path if not isinstance(one, Sources)]:
            spec = spec or finder.find_spec(name, None)
        place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
        if place and str(Path(place).parent) not in self._folders and _holds_libraries(Path(place).parent):
            return spec if name in self._publishers else None
        # A helper beside the plugin comes before another study's helper of the same name.
        beside = PathFinder.find_spec(name, self._folders)
        return beside if beside and (beside.has_location or not spec) else spec


def _is_source(path: Path) -> bool:
    return path.suffix == ".py" and path.is_file()


def _is_shipped(name: str) -> bool:
    return f"{name}.".startswith(f"{SHIPPED}.")


@cache
def _holds_libraries(folder: Path) -> bool:
    standard = folder.is_relative_to(Path(sys.base_prefix, sys.platlibdir))
    usual = bool({"site-packages", "dist-packages"} & set(folder.parts))
    return standard or usual or len(list(folder.glob("*.dist-info"))) > 1  # one may be a project's own
