"""The source of a module and of every local module that it imports, each read once."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import entry_points
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from ..registry import lookup as registry
from ..registry.discovery import plugin_module
from ..specs import parse_spec

SHIPPED = "intervalbench.methods"
NUMERICAL = ("numpy", "scipy", "numba", "pandas", "pymc", "pytensor", "arviz", "nutpie", "statsmodels")


class Module(NamedTuple):
    path: str  # of its file, or of its folder for a package without one
    text: bytes
    is_package: bool


class Sources:
    """A module is local unless it belongs to Python or to an installed library that publishes no method."""

    def __init__(self, plugins: Iterable[Path]) -> None:
        invalidate_caches()
        self.plugins = {file: plugin_module(file) for file in plugins}
        self.modules = {
            name: Module(str(file), file.read_bytes(), False) for file, name in self.plugins.items()
        }
        self._folders = [str(file.parent) for file in self.plugins]
        self._imports: dict[str, set[str]] = {}
        published = [point.module for point in entry_points(group=registry.ENTRY_POINT_GROUP)]
        self._publishers = {name.partition(".")[0] for name in published}
        self.reach([*self.modules, *published])

    def reach(self, roots: Iterable[str], problem: str | None = None) -> tuple[dict[str, Module], set[str]]:
        """The local modules that `roots` need, and the libraries that those import.

        With a `problem`, a method that the code asks for by name counts as an import.
        """
        local: dict[str, Module] = {}
        others: set[str] = set()
        waiting = list(roots)
        while waiting:
            name = waiting.pop()
            if name in local or name in others:
                continue
            if name.startswith("?"):
                others.add(name)
                waiting += _modules_of_method(name[1:], problem) if problem else []
                continue
            waiting += filter(None, [name.rpartition(".")[0]])
            if module := self._read(name):
                if name not in self._imports:
                    self._imports[name] = set(_imports(name, module))
                local[name] = module
                waiting += self._imports[name]
            else:
                others.add(name)
        tops = {name for name in others if name.isidentifier()}
        return local, tops - sys.stdlib_module_names - {"intervalbench", "__main__"}

    def _read(self, name: str) -> Module | None:
        if name not in self.modules and (spec := self._locate(name)):
            folders = spec.submodule_search_locations
            if spec.has_location and Path(spec.origin or "").is_file():
                self.modules[name] = Module(
                    str(spec.origin), Path(str(spec.origin)).read_bytes(), bool(folders)
                )
            elif folders:
                self.modules[name] = Module(next(iter(folders)), b"", True)
        return self.modules.get(name)

    def _locate(self, name: str) -> ModuleSpec | None:
        parent, _, last = name.rpartition(".")
        if name == SHIPPED:
            return find_spec(name)
        if parent:
            package = self._read(parent)
            # By its last name alone, since the package may not have been imported.
            return (
                PathFinder.find_spec(last, [folder_of(package)]) if package and package.is_package else None
            )
        if name in (*NUMERICAL, "intervalbench", "__main__") or name in sys.stdlib_module_names:
            return None
        spec = None
        with suppress(ValueError):  # a module that was made in memory
            spec = find_spec(name)
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
        if {"site-packages", "dist-packages"} & set(Path(place or "").parts):
            return spec if name in self._publishers else None
        # A helper beside the plugin comes before another study's helper of the same name.
        beside = PathFinder.find_spec(name, self._folders)
        return beside if beside and (beside.has_location or not spec) else spec


def folder_of(package: Module) -> str:
    return str(Path(package.path).parent) if package.path.endswith(".py") else package.path


def _imports(name: str, module: Module) -> Iterator[str]:
    """Whatever might be a module, wherever it is imported; and `?text` for a method that is asked for."""
    package = name if module.is_package else name.rpartition(".")[0]
    try:
        tree = ast.parse(module.text)
    except (SyntaxError, ValueError):  # importing it will say so
        return
    for node in ast.walk(tree):
        with suppress(ImportError):  # a relative import outside a package
            match node:
                case ast.Import(names):
                    yield from (alias.name for alias in names)
                case ast.ImportFrom(origin, names, level):
                    base = resolve_name("." * level + (origin or ""), package)
                    for alias in names:
                        yield f"?{alias.name}" if base == SHIPPED and alias.name[0].isupper() else base
                        yield f"{base}.{alias.name}"
                case ast.Call(ast.Name(called) | ast.Attribute(attr=called), [ast.Constant(str(text)), *_]):
                    if called in ("import_module", "__import__"):
                        yield resolve_name(text, package)
                    elif called == "interval":
                        yield f"?{text}"


def _modules_of_method(text: str, problem: str) -> list[str]:
    found: object = registry.shipped_classes().get(text)
    with suppress(ValueError, KeyError):
        found = found or registry.methods_for(problem)[parse_spec(text).name].found
    return [getattr(found, "function", found).__module__] if found else []
