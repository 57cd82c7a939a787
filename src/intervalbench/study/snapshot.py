"""Imports exactly the source that was read, whatever this process imported before and whatever is on disk."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import intervalbench

from ..registry import lookup as registry
from ..registry.discovery import Source
from .sources import SHIPPED, Module, folder_of


@contextmanager
def imported(modules: Mapping[str, Module], plugins: Sequence[Path]) -> Iterator[list[Source]]:
    """Inside, imports get `modules`, and `plugins` are registered. Then the process has its own again."""
    shipped = Path(str(find_spec(SHIPPED).origin)).parent  # type: ignore[union-attr]
    served = {
        name: module
        for name, module in modules.items()
        if (module.path.endswith(".py") or not module.text) and not _is_installed(name, module, shipped)
    }
    renew_shipped = any(map(_is_shipped, served)) or any(
        file.stat().st_mtime > intervalbench._IMPORTED_AT for file in shipped.rglob("*.py")
    )

    def take_out() -> dict[str, ModuleType]:
        names = [
            name for name in list(sys.modules) if name in served or (renew_shipped and _is_shipped(name))
        ]
        return {name: sys.modules.pop(name) for name in names}

    before, importer = take_out(), _Importer(served)
    sys.meta_path.insert(0, importer)
    sys.path += {str(file.parent) for file in plugins} - set(sys.path)
    try:
        with registry.plugins_imported(plugins) as sources:
            yield sources
    finally:
        sys.meta_path.remove(importer)
        if importer.copies:
            importer.copies.cleanup()
        take_out()
        sys.modules.update(before)
        for name, module in before.items():
            parent, _, last = name.rpartition(".")
            if parent in sys.modules:
                setattr(sys.modules[parent], last, module)


def _is_shipped(name: str) -> bool:
    return f"{name}.".startswith(f"{SHIPPED}.")


def _is_installed(name: str, module: Module, shipped: Path) -> bool:
    """Whether this machine ships the same file, which may then keep its compiled kernels."""
    if not _is_shipped(name):
        return False
    place = shipped.joinpath(*name.split(".")[2:])
    file = place / "__init__.py" if module.is_package else place.with_suffix(".py")
    return file.read_bytes() == module.text if file.is_file() else place.is_dir() and not module.text


class _Importer:
    def __init__(self, modules: Mapping[str, Module]) -> None:
        self.modules = modules
        self.copies: TemporaryDirectory[str] | None = None  # made on first use: a kill leaves it behind

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not (module := self.modules.get(name)):
            return None
        spec = ModuleSpec(name, self, origin=module.path)  # type: ignore[arg-type]
        spec.has_location = module.path.endswith(".py")
        spec.submodule_search_locations = [folder_of(module)] if module.is_package else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self.copies = self.copies or TemporaryDirectory(prefix="intervalbench-")
        # Compiled from a copy: numba keeps kernels beside their file, and misses edits to those they call.
        copy, text = Path(self.copies.name, f"{module.__name__}.py"), self.modules[module.__name__].text
        copy.write_bytes(text)
        exec(compile(text, copy, "exec", dont_inherit=True), vars(module))
