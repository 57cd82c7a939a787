"""Runs every example: the manual's blocks, page by page, and the docstrings."""

import doctest
import re
import runpy
import sys
from importlib import import_module

import pytest

from manual_examples import BLOCK, ROOT, WALK, run_page, steps

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [page for page in PAGES if any(steps(page)) and page != WALK]  # the walk runs from a wheel


@pytest.mark.slow
@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    run_page(page, sys.executable, tmp_path)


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
