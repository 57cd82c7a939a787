"""Runs every example: the manual's blocks, page by page, and the docstrings."""

import doctest
import re
import runpy
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

# One process a page, as a reader's own would be. Commands run in it too, to save starting Python.
PRELUDE = """
def _command(line):
    import shlex, subprocess, sys
    from intervalbench.cli import main
    program, *words = shlex.split(line, comments=True)
    try:
        if program == "intervalbench":
            main(words)
        sys.exit(subprocess.call([sys.executable, "-m", program, *words]))
    except SystemExit as stop:
        assert not stop.code, line
"""


def steps(page):
    """Python for each block. One that starts with `# name.ext` is a file; other commands need a network."""
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if named := re.match(r"# ([\w-]+\.(?:py|toml|csv))\n", text):
            yield f"__import__('pathlib').Path({named[1]!r}).write_text({text!r}, encoding='utf-8')"
        elif language == "python":
            yield text
        elif language == "sh":
            lines = text.replace("\\\n", "").splitlines()
            yield from (
                f"_command({line!r})" for line in lines if line.startswith(("intervalbench ", "pytest"))
            )


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join([PRELUDE, *steps(page)]), encoding="utf-8")
    done = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted((ROOT / "reports").rglob("*.md"))], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_is_what_the_docstrings_say():
    builder = runpy.run_path(ROOT / "docs" / "build_reference.py")
    assert builder["PAGE"].read_text(encoding="utf-8") == builder["reference"](), "Run: make reference"


def documented():
    for folder, package in ((ROOT / "src", []), (ROOT / "methods", ["intervalbench", "methods"])):
        for file in sorted(folder.rglob("*.py")):
            if ">>>" in file.read_text(encoding="utf-8"):
                yield ".".join([*package, *file.relative_to(folder).with_suffix("").parts])


@pytest.mark.slow
@pytest.mark.parametrize("module", list(documented()))
def test_docstrings(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(module))
    assert (failed, attempted > 0) == (0, True)
