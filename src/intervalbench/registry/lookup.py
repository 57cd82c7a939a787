"""Finds methods and problems: those shipped, those under entry points, and those in plugin files."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, cast

from ..messages import unknown
from ..method import IntervalMethod
from ..options import checked, default_of, option_fields, option_types
from ..problem import Problem
from .discovery import Entry, Source, check_helpers, module_names, read_source, run_plugin
from .specs import parse_spec

ENTRY_POINT_GROUP = "intervalbench.methods"
MethodLike = IntervalMethod | type[IntervalMethod] | str


_plugins: dict[Path, Source] = {}


def load_plugin(path: str | Path) -> Source:
    """Run a plugin, and register the methods and problems in it. Loading it again replaces them.

    Parameters
    ----------
    path : str or Path
        A Python file, or a folder of them, which is loaded as a package.

    Returns
    -------
    Source
        With the `methods` and `problems` that were found.

    Examples
    --------
    >>> text = "import intervalbench as ib; wide = ib.from_function(lambda *_: (0, 99), 'wide')"
    >>> _ = Path("wide.py").write_text(text)
    >>> [entry.name for entry in load_plugin("wide.py").methods]
    ['wide']
    """
    source = try_plugin(path)
    if source.error:
        raise ValueError(f"The plugin {path} could not be loaded: {source.error}")
    return source


def try_plugin(path: str | Path) -> Source:
    """As `load_plugin`, but a failure is kept in the source's `error`."""
    file = Path(path).resolve()
    for source in installed_sources():
        if source.file == file:
            return source
    check_helpers([*plugin_files(), file])
    source = _plugins[file] = read_source(str(path), partial(run_plugin, file), file)
    if not (source.error or source.methods or source.problems):
        source.error = "it defines no IntervalMethod or Problem subclass with a `name`."
    _forget_lookups()
    return source


def forget_plugins() -> None:
    _plugins.clear()
    _forget_lookups()


@contextmanager
def plugins_imported(files: Mapping[Path, Sequence[str]]) -> Iterator[list[Source]]:
    """For a while, discover everything again, with each plugin's modules as `import_module` finds them."""
    before = dict(_plugins)
    check_helpers(files)

    def register(plugins: dict[Path, Source]) -> None:
        forget_plugins()
        _plugins.update(plugins)
        _shipped.cache_clear()
        _published.cache_clear()

    register({})
    try:
        register(
            {file: read_source(str(file), partial(_imported, names), file) for file, names in files.items()}
        )
        yield list(_plugins.values())
    finally:
        register(before)


def plugin_files() -> list[Path]:
    return [file for file, source in _plugins.items() if not source.error]


def _imported(names: Sequence[str]) -> list[object]:
    return list(map(import_module, names))


def installed_sources() -> list[Source]:
    """What is found without `--plugin`."""
    return [*_shipped(), *_published()]


def plugin_sources() -> list[Source]:
    return list(_plugins.values())


def sources() -> list[Source]:
    return [*installed_sources(), *plugin_sources()]


def shipped_classes() -> dict[str, type]:
    """The classes behind `intervalbench.methods`, by class name.

    Returns
    -------
    dict of type

    Examples
    --------
    >>> shipped_classes()["Wald"].name
    'wald'
    """
    found = [entry.found for source in _shipped() for entry in source.methods]
    return {kind.__name__: kind for kind in found if isinstance(kind, type)}


@cache
def problems() -> dict[str, Problem]:
    return _by_name("problems", [(p.name, p, source.origin) for source in sources() for p in source.problems])


@cache
def methods_for(problem: str) -> dict[str, Entry]:
    entries = [entry for source in sources() for entry in source.methods if entry.serves(problem)]
    return _by_name(f"methods for {problem}", [(entry.name, entry, entry.origin) for entry in entries])


def get_problem(problem: Problem | type[Problem] | str) -> Problem:
    if isinstance(problem, str) and problem in problems():
        return problems()[problem]
    if isinstance(problem, type) and issubclass(problem, Problem):
        return problem()
    if isinstance(problem, Problem):
        return problem
    raise _with_broken(unknown("problem", problem, problems()))


def get_method(method: MethodLike, problem: str) -> IntervalMethod:
    """An instance from an instance, a class, a name, or a name with options."""
    if isinstance(method, str):
        return _from_text(method, problem)
    if isinstance(method, IntervalMethod):
        return method
    if isinstance(method, type) and issubclass(method, IntervalMethod):
        return method()
    raise ValueError(
        f"{method!r} is not a method. Give a name, an IntervalMethod, or from_function(f) for a function."
    )


def create(name: str, problem: str, /, *arguments: Any, **options: Any) -> IntervalMethod:
    entry = methods_for(problem).get(name)
    if entry is None:
        if served := [other for other in problems() if name in methods_for(other)]:
            raise ValueError(
                f"{name} does not support the problem {problem!r}. It supports: {', '.join(served)}."
                + _alternatives(problem)
            )
        raise _with_broken(unknown("method", name, sorted(methods_for(problem))))
    if entry.default and not (arguments or options):
        return entry.default
    if not isinstance(entry.found, type):
        function: Any = entry.found  # what from_function made
        if arguments or not getattr(function, "option_types", None):
            raise ValueError(f"{name} takes no options{' by position' if arguments else ''}.")
        return cast(IntervalMethod, function.with_options(**options))
    fields = {field.name: field for field in option_fields(entry.found)}
    given = dict(zip(fields, arguments, strict=False))
    if len(arguments) > len(fields) or given.keys() & options.keys():
        raise ValueError(f"Too many options for {name}. It takes: {', '.join(fields) or 'none'}.")
    given |= options
    for option, value in given.items():
        if option not in fields:
            raise unknown(f"option of {name}", option, fields)
        kind = option_types(entry.found).get(option)
        # Checked here too, for a method whose own __post_init__ leaves out the base class's.
        given[option] = (
            get_method(value, problem) if kind is IntervalMethod else checked(name, option, kind, value)
        )
    if missing := [
        key for key in fields if key not in given and default_of(fields[key]) is dataclasses.MISSING
    ]:
        raise ValueError(f"{name} needs a value for {' and '.join(missing)}.")
    return entry.found(**given)


def _alternatives(problem: str) -> str:
    names = sorted(name for name, entry in methods_for(problem).items() if entry.default)
    own = problems()[problem].own_data_method("two-sided") if problem in problems() else None
    listed = f" The methods for {problem} are: {', '.join(names)}." if names else ""
    return listed + (f" For your own data, use {own}." if own else "")


@lru_cache(maxsize=256)
def _from_text(text: str, problem: str) -> IntervalMethod:
    name, arguments, options = parse_spec(text)
    return create(name, problem, *arguments, **options)


def _forget_lookups() -> None:
    for lookup in (problems, methods_for, _from_text):
        lookup.cache_clear()


def _by_name(kind: str, named: list[tuple[str, Any, str]]) -> dict[str, Any]:
    first: dict[str, tuple[Any, str]] = {}
    for name, item, origin in named:
        if name in first:
            raise ValueError(
                f"Two {kind} are named {name!r}: in {first[name][1]} and in {origin}. Rename one."
            )
        first[name] = item, origin
    return {name: item for name, (item, _) in first.items()}


def _with_broken(error: ValueError) -> ValueError:
    broken = [
        f" {source.origin} could not be loaded ({source.error})." for source in sources() if source.error
    ]
    return ValueError(str(error) + "".join(broken))


@cache
def _shipped() -> list[Source]:
    package = import_module("intervalbench.methods")
    names = [name for folder in package.__path__ for name in module_names(Path(folder), package.__name__)]
    return [read_source(name, partial(import_module, name)) for name in names]


@cache
def _published() -> list[Source]:
    return [read_source(point.value, point.load) for point in entry_points(group=ENTRY_POINT_GROUP)]
