"""Reads the methods and problems that a module or a plugin file defines."""

import dataclasses
import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.util import cache_from_source
from itertools import permutations
from pathlib import Path
from types import ModuleType
from typing import Any

import intervalbench

from ..messages import error_text
from ..method import IntervalMethod, as_names
from ..options import default_of, option_fields
from ..problem import Problem

# A problem's parameters and data are passed as keywords beside these.
_KEYWORDS = {"methods", "problem", "level", "target", "side", "replicates", "exact", "seed", "measure"}
_KEYWORDS |= {"discovery_sigma", "discovery_power", "options"}
_KEYWORDS |= {"along", "panels", "ax", "figwidth"}


@dataclasses.dataclass(frozen=True)
class Entry:
    """A method class, or an instance that `from_function` made."""

    name: str
    found: type[IntervalMethod] | IntervalMethod
    default: IntervalMethod | None  # None when an option has no default
    origin: str

    def serves(self, problem: str) -> bool:
        declared = (self.default or self.found).problems
        return callable(getattr(declared, "fget", None)) or problem in as_names(declared)  # type: ignore[arg-type]


@dataclasses.dataclass
class Source:
    """What one file or entry point defines, or why it could not be loaded."""

    origin: str
    methods: list[Entry] = dataclasses.field(default_factory=list)
    problems: list[Problem] = dataclasses.field(default_factory=list)
    error: str | None = None
    file: Path | None = None

    def defines(self, thing: IntervalMethod | Problem) -> bool:
        """Whether its name, in this source, means it."""
        methods = [entry.found for entry in self.methods]
        return any(found is type(thing) or found is thing for found in [*methods, *map(type, self.problems)])


def plugin_module(file: Path) -> str:
    stem = file.stem.replace(".", "_")
    return f"intervalbench_plugin_{stem}_{hashlib.sha256(bytes(file)).hexdigest()[:8]}"


def module_names(folder: Path, package: str, private: bool = False) -> list[str]:
    """The modules under a folder. A private one has a part that starts with `_`."""
    names = []
    for file in sorted(folder.rglob("*.py")):
        parts = file.relative_to(folder).with_suffix("").parts
        if not any(part.startswith("." if private else ("_", ".")) for part in parts):
            names.append(".".join([package, *parts]).removesuffix(".__init__"))
    return names


def modules_of_plugin(path: Path) -> list[str]:
    """A file is one module. A folder is a package, and is searched as the shipped methods are."""
    name = plugin_module(path)
    return [name, *module_names(path, name)] if path.is_dir() else [name]


def check_helpers(files: Iterable[Path]) -> None:
    """Python keeps one module of each name, so a second folder's helper would silently be the first's."""
    folders = {file.parent: {one.stem: one for one in file.parent.glob("*.py")} for file in files}
    for mine, theirs in permutations(folders.values(), 2):
        for name in sorted(mine.keys() & theirs.keys()):
            imports = re.compile(
                rb"^\s*(from|import)\s(.*,\s*)?%b\b" % re.escape(name.encode()), re.MULTILINE
            )
            differ = mine[name].read_bytes() != theirs[name].read_bytes()
            if differ and any(imports.search(one.read_bytes()) for one in mine.values()):
                raise ValueError(f"{mine[name]} and {theirs[name]} would be one module, {name}. Rename one.")


def run_plugin(path: Path) -> list[ModuleType]:
    name, *inner = modules_of_plugin(path)
    file = path / "__init__.py" if path.is_dir() else path
    # Compiled from the source each time: a cached .pyc would miss an edit made within the same second.
    code = compile(b"" if path.is_dir() and not file.exists() else file.read_bytes(), file, "exec")
    if name in sys.modules:
        _forget_modules(name, path.parent)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    if path.is_dir():
        module.__path__, module.__package__ = [str(path)], name
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    invalidate_caches()
    exec(code, vars(module))
    return [module, *map(import_module, inner)]


def _forget_modules(plugin: str, folder: Path) -> None:
    """Loading a plugin again takes up edits to the modules in it and beside it, however soon they came."""
    files = {}
    for name, module in list(sys.modules.items()):
        top, spec = name.partition(".")[0], getattr(module, "__spec__", None)
        file = Path(getattr(spec, "origin", None) or "")
        beside = file == folder / f"{top}.py" or file.is_relative_to(folder / top)
        installed = top in ("intervalbench", "__main__") or "site-packages" in folder.parts
        if spec and file.suffix == ".py" and (top == plugin or (beside and not installed)):
            files[name] = file
    # Any of them may hold a name from the edited one. With no edit, the user's own imports stay as they are.
    edited = any(
        not file.exists() or file.stat().st_mtime > intervalbench._IMPORTED_AT for file in files.values()
    )
    for name, file in files.items():
        if edited or name.startswith(f"{plugin}."):
            del sys.modules[name]
            with suppress(OSError):
                Path(cache_from_source(str(file))).unlink()


def read_source(origin: str, load: Callable[[], object], path: Path | None = None) -> Source:
    """`load` gives a module, the modules of the plugin at `path`, or the one object of an entry point."""
    source = Source(origin, file=path)
    try:
        loaded = load()
        if file := getattr(loaded, "__file__", None):
            source.file = Path(file).resolve()
        for item in _definitions(loaded):
            if isinstance(item, IntervalMethod):
                source.methods.append(Entry(item.label, item, item, origin))
            elif not isinstance(item.name, str):
                raise TypeError(f'{item.__name__} needs a plain name, such as name = "mine".')
            elif issubclass(item, Problem):
                if taken := sorted(_KEYWORDS & {*item.parameters, *item.observed}):
                    raise ValueError(f"{item.name} uses the name {taken[0]}, which is an option. Rename it.")
                source.problems.append(item())
            else:
                required = any(default_of(field) is dataclasses.MISSING for field in option_fields(item))
                source.methods.append(Entry(item.name, item, None if required else item(), origin))
    except (Exception, SystemExit) as error:
        return Source(origin, error=error_text(error))
    return source


def _definitions(loaded: object) -> Iterator[Any]:
    """A module's own named classes and its `from_function` methods; or the one object of an entry point."""
    if not isinstance(loaded, ModuleType | list):
        yield loaded
        return
    modules, seen = loaded if isinstance(loaded, list) else [loaded], set()
    own = {module.__name__ for module in modules}
    for name, item in (pair for module in modules for pair in vars(module).items()):
        if name.startswith("_") or id(item) in seen:
            continue
        seen.add(id(item))
        with suppress(TypeError):  # generic aliases pass for classes but fail issubclass
            if inspect.isclass(item) and issubclass(item, IntervalMethod | Problem):
                if item.__module__ in own and "name" in vars(item):
                    yield item
            elif isinstance(item, IntervalMethod) and not hasattr(item, "name"):
                yield item
