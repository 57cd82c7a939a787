"""Imports run one way, and heavy libraries load only when they are used."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import intervalbench
from intervalbench.registry import lookup as registry

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "src" / "intervalbench"
# A module may import those on its own line and below.
LAYERS = [
    {"__main__", "cli"},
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
        for file in set(SOURCE.rglob("*.py")) - {SOURCE / "__init__.py"}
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


def test_engines_know_no_method_and_no_count_by_name():
    names = {
        "y",
        "w",
        "m",
        *(name for problem in registry.problems() for name in registry.methods_for(problem)),
    }
    for file in (SOURCE / "engine").glob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
        words = {node.value for node in nodes if isinstance(node, ast.Constant)}
        words |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        assert not words & names - {"calibrated"}, file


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
