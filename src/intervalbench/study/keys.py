"""Keys for stored intervals. A key changes with anything that could change an interval."""

import dis
import hashlib
import platform
import re
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, reduce
from importlib import metadata
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from .sources import NUMERICAL, Sources

_HARNESS = ("method.py", "kernels.py", "engine/evaluate.py", "engine/jobs.py", "engine/simulate.py")
_PLACE_OF_PLUGIN = re.compile(r"(intervalbench_plugin_.*)_[0-9a-f]{8}")


def digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()[:32]


class Identity:
    """What a method or a problem is made of. `versions` are those of the libraries that its code imports."""

    def __init__(self, thing: object, sources: Sources, problem: str) -> None:
        contents = Contents(thing)
        self.modules, libraries = sources.reach(contents.modules, problem)
        self.versions = versions_of({"intervalbench", "numpy", "scipy", "numba"} | _with_numerical(libraries))
        texts = sorted((_anywhere(name), digest(module.text)) for name, module in self.modules.items())
        self.key = digest((contents.parts, texts, self.versions, _harness()))


def versions_of(libraries: Iterable[str]) -> dict[str, str]:
    """By the name under which each is imported. One that is not installed is left out."""
    found = {name: _version(name) for name in sorted(libraries)}
    return {"python": ".".join(platform.python_version_tuple()[:2])} | {n: v for n, v in found.items() if v}


def _with_numerical(libraries: set[str]) -> set[str]:
    """A library may compute through any of the numerical ones, as PyMC does through PyTensor."""
    return libraries | set(NUMERICAL if libraries - {"numpy", "scipy", "numba"} else ())


@cache  # an upgrade does not replace what this process has imported
def _version(name: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return "" if name in NUMERICAL else ", ".join(map(metadata.version, sorted(_providers().get(name, ()))))


_providers = cache(metadata.packages_distributions)


@cache
def _harness() -> str:
    root = Path(__file__).parents[1]
    return digest(
        [file.read_bytes() for file in [*map(root.joinpath, _HARNESS), *sorted(root.glob("problems/*.py"))]]
    )


def _anywhere(module: str) -> str:
    """A study keeps its results when its folder moves."""
    return _PLACE_OF_PLUGIN.sub(r"\1", module)


class Contents:
    """A value as plain `parts`. Code that can be imported counts by its name, and its module joins `modules`.

    Other code, such as a lambda or a class in a notebook, counts by its bytecode and all that it uses.
    """

    def __init__(self, value: object) -> None:
        self.modules: set[str] = set()
        self._open: list[int] = []
        self.parts = self._parts(value)

    def _parts(self, value: Any) -> object:
        if type(value) in (type(None), type(...), bool, int, float, complex, str, bytes):
            return value
        if id(value) in self._open:
            return ("again", self._open.index(id(value)))
        self._open.append(id(value))
        parts = [self._parts(part) for part in self._inside(value)]
        self._open.pop()
        return sorted(map(repr, parts)) if isinstance(value, set | frozenset) else parts

    def _inside(self, value: Any) -> Iterable[object]:
        if isinstance(value, ModuleType):
            return [self._module(value.__name__)]
        if _can_be_imported(value):
            return [self._module(value.__module__), value.__qualname__]
        if type(value) in (list, tuple, set, frozenset):
            return [type(value).__name__, *value]
        if isinstance(value, Mapping):
            return [type(value).__name__, *value.items()]
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, digest(value.tobytes())]
        if isinstance(value, CodeType):
            self.modules.update(_imported_by(value))
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, FunctionType):
            names = sorted(set(_names_in(value.__code__)) & value.__globals__.keys())
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            used = {name: value.__globals__[name] for name in names}
            return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, used]
        if isinstance(value, type):
            own = {name: item for name, item in vars(value).items() if _matters(name)}
            return [value.__name__, value.__bases__, sorted(own.items())]
        if isinstance(value, property | cached_property | staticmethod | classmethod) or hasattr(
            value, "py_func"
        ):
            return [getattr(value, name, None) for name in ("fget", "func", "__func__", "py_func")]
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:
            return [uuid.uuid4().hex]  # what cannot be looked into is never taken to be unchanged
        if isinstance(recipe, str):
            return [type(value), recipe]
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _module(self, name: str) -> str:
        self.modules.add(name)
        return _anywhere(name)


def _can_be_imported(value: Any) -> bool:
    try:
        found = reduce(getattr, value.__qualname__.split("."), sys.modules[value.__module__])
    except (AttributeError, KeyError):
        return False
    return found is value and value.__module__ != "__main__"


def _matters(attribute: str) -> bool:
    return attribute in ("__init__", "__post_init__", "__call__") or not attribute.startswith(("__", "_abc_"))


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _imported_by(code: CodeType) -> Iterator[str]:
    module = ""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME" and (module := step.argval):
            yield module
        elif step.opname == "IMPORT_FROM" and module:
            yield f"{module}.{step.argval}"
