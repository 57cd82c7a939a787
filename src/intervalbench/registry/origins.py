"""What a study file or a command must load, to find again the methods and the problem that were used."""

import dataclasses
import sys
from contextlib import suppress
from pathlib import Path

from ..method import IntervalMethod
from ..options import option_fields
from ..problem import Problem
from .discovery import Source, read_source
from .functions import FunctionMethod
from .lookup import get_method, installed_sources, plugin_sources


def plugins_behind(thing: IntervalMethod | Problem, problem: str) -> list[Path] | None:
    """The plugin files under which its label or name means `thing`. None if only Python can give it."""
    if not dataclasses.is_dataclass(thing) and vars(thing):  # state that no label shows
        return None
    if isinstance(thing, FunctionMethod) and thing.keywords:
        with suppress(ValueError):
            if get_method(thing.label, problem) == thing:
                return plugins_behind(get_method(thing.title, problem), problem)
        return None
    files: list[Path] = []
    if not any(source.defines(thing) for source in installed_sources()):
        source = next((one for one in plugin_sources() if one.defines(thing)), None)
        # A plugin may call another by name, so all that are loaded go with it.
        others = [one.file for one in plugin_sources() if one.file] if source else []
        source = source or _own_module(thing)
        if not (source and source.file):
            return None
        files += [source.file, *others]
    for field in option_fields(thing) if hasattr(thing, "name") else ():
        value = getattr(thing, field.name)
        if isinstance(value, IntervalMethod):
            if (inner := plugins_behind(value, problem)) is None:
                return None
            files += inner
        elif callable(value) and value is not field.default:
            return None
    if isinstance(thing, IntervalMethod) and not files:
        try:
            get_method(thing.label, problem)
        except ValueError:  # an option that text cannot give
            return None
    return files


def _own_module(thing: IntervalMethod | Problem) -> Source | None:
    """The module that it was imported from, if that would serve as a plugin file."""
    name = getattr(thing, "function", thing).__module__
    module = sys.modules.get(name) if name != "__main__" else None
    source = read_source(name, lambda: module) if module else None
    return source if source and source.defines(thing) else None


def portable_path(file: Path, home: Path | None = None) -> str:
    """From `home`, or the working folder, if the file lies under it. Otherwise its name alone."""
    home = (home or Path.cwd()).resolve()
    return file.relative_to(home).as_posix() if file.is_relative_to(home) else file.name
