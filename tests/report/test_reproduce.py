"""The report's study file gives the same result again, or is refused."""

import importlib
import re
import sys
from html import unescape

import pytest

import intervalbench as ib
from intervalbench.registry import lookup as registry
from intervalbench.report import page
from intervalbench.testing import assert_coverage

PLUGIN = """
import intervalbench as ib

class Wide(ib.IntervalMethod):
    name = "wide"

    def interval(self, data, query):
        return ib.Intervals(0, data.y + 9)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "FIGURES", {})
    monkeypatch.chdir(tmp_path)


def again(results, tmp_path):
    ib.save_report(results, "report.html")
    text = unescape(
        re.search(r'<pre id="study">(.*)</pre>', (tmp_path / "report.html").read_text(), re.DOTALL)[1]
    )
    assert str(tmp_path) not in text
    (tmp_path / "study.toml").write_text(text)
    registry.forget_plugins()
    return ib.run("study.toml", "again")


@pytest.mark.parametrize("way", ["loaded", "imported", "absolute", "calibrated"])
def test_a_plugin_is_named_however_it_came(tmp_path, monkeypatch, way):
    (file := tmp_path / "wide_one.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(tmp_path)
    if way == "absolute":
        results = ib.run({"methods": "wide", "plugins": [file]}, "out")
    elif way == "imported":
        results = ib.compare(importlib.import_module("wide_one").Wide())
        del sys.modules["wide_one"]
    else:
        ib.load_plugin(file)
        results = ib.compare("wide" if way == "loaded" else "calibrated(wide, nominal=0.9)")
    assert again(results, tmp_path).summary.equals(results.summary)


@pytest.mark.parametrize("in_a_study", [False, True])
def test_a_function_named_as_one_of_ours_is_not_run_as_ours(tmp_path, in_a_study):
    def score(y, w, m, level):
        return 0, 1

    mine = ib.from_function(score)
    results = ib.run({"methods": mine}, "out") if in_a_study else ib.compare(mine)
    with pytest.raises(ValueError, match="score, from Python"):
        again(results, tmp_path)
    with pytest.raises(AssertionError, match="No command reproduces it"):
        assert_coverage(mine, at_least=0.95)
