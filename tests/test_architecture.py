"""Imports run one way, and heavy libraries load only when they are used."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import intervalbench
from intervalbench import testing
from intervalbench.registry import lookup as registry

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "intervalbench"
# A module may import those on its own line and below.
LAYERS = [
    {"__init__", "__main__", "cli"},
    {"study", "report", "testing"},
    {"proof", "observe"},
    {"engine"},
    {"registry"},
    {"problem", "count_problem", "laws", "dispersed", "parameters"},
    {"method"},
    {"kernels", "limits", "messages", "options", "progress"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imports(file, folder, root):
    package = ".".join([root, *file.parent.relative_to(folder).parts])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def own(names):
    return {name.split(".")[1] for name in names if name.startswith("intervalbench.")}


def test_imports_run_one_way():
    upwards = [
        f"{file.relative_to(SOURCE)} imports {name}"
        for file in SOURCE.rglob("*.py")
        for name in own(imports(file, SOURCE, "intervalbench"))
        if DEPTH.get(name, -1) < DEPTH[file.relative_to(SOURCE).parts[0].removesuffix(".py")]
    ]
    assert upwards == []


def test_shipped_methods_use_only_what_any_plugin_may():
    folder = ROOT / "methods"
    used = own(
        name for file in folder.rglob("*.py") for name in imports(file, folder, "intervalbench.methods")
    )
    assert used - {"methods", "limits", "testing"} <= set(intervalbench.__all__)


def test_no_imports_run_in_a_circle():
    graph = {}
    for folder, root in ((SOURCE, "intervalbench"), (ROOT / "methods", "intervalbench.methods")):
        for file in folder.rglob("*.py"):
            name = ".".join([root, *file.relative_to(folder).with_suffix("").parts]).removesuffix(".__init__")
            graph[name] = set(imports(file, folder, root))
    modules = {
        name: {one if one in graph else one.rpartition(".")[0] for one in used}
        for name, used in graph.items()
    }
    assert list(TopologicalSorter(modules).static_order())


def named_in(file):
    """Texts and attributes, but for the axis of a plot and the mode of a file."""
    nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    plumbing = {node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "axis"}
    plumbing |= {node.args[1] for node in nodes if isinstance(node, ast.Call) and opens_a_file(node)}
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and node not in plumbing}
    return texts | {node.attr for node in nodes if isinstance(node, ast.Attribute) and len(node.attr) == 1}


def opens_a_file(call):
    return ast.unparse(call.func) in ("os.fdopen", "ZipFile") and len(call.args) > 1


def test_the_core_names_no_method_and_no_count():
    names = {*"ywqbm", *(name for problem in registry.problems() for name in registry.methods_for(problem))}
    names -= {"calibrated", "tuned", "poisson", "negative-binomial"}  # what proofs return, and two laws
    found = {file.relative_to(SOURCE).as_posix(): named_in(file) & names for file in SOURCE.rglob("*.py")}
    # A released option, a released default, and a fact of format 1.
    released = {"cli/interval.py": {"b"}, "method.py": {"q"}, "study/stored.py": {"q"}}
    assert {file: words for file, words in found.items() if words} == released


def test_every_public_function_and_class_has_a_full_docstring_and_is_in_the_manual():
    written = [page for page in (ROOT / "docs").glob("*.md") if page.name != "reference.md"]
    manual = " ".join(page.read_text(encoding="utf-8") for page in written)
    public = {name: getattr(module, name) for module in (intervalbench, testing) for name in module.__all__}
    assert [name for name in public if not re.search(rf"\b{name}\b", manual)] == []
    for name, thing in (public | intervalbench.shipped_classes()).items():
        if inspect.isclass(thing) or inspect.isfunction(getattr(thing, "py_func", thing)):
            assert ">>>" in thing.__doc__, name
            assert "Parameters\n" in thing.__doc__ or not inspect.signature(thing).parameters, name


def test_every_public_name_loads():
    assert [name for name in intervalbench.__all__ if getattr(intervalbench, name) is None] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import intervalbench.testing, intervalbench.cli.app", {"numpy", "pandas", "numba"}),
        (
            "import intervalbench as ib; ib.compare(['im', 'wald', 'profile'], replicates=10)",
            {
                "pymc",
                "pytensor",
                "arviz",
                "statsmodels",
                "matplotlib",
                "scipy.stats",
                "scipy.optimize",
                "dask",
            },
        ),
    ],
)
def test_heavy_libraries_stay_unloaded(code, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())
