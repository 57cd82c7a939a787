"""The folders in `stored` stand for users' results. Never write them again: add some for a new format."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import intervalbench as ib
from intervalbench import laws
from intervalbench.registry.lookup import get_problem
from intervalbench.study.folder import FORMAT_VERSION
from toy_methods import Coin

STORED = Path(__file__).parent / "stored"
FOLDERS = sorted(str(folder.relative_to(STORED)) for folder in STORED.glob("*/*"))


def copy_of(name, tmp_path):
    return shutil.copytree(STORED / name, tmp_path / "study")


def test_every_format_has_a_folder():
    assert {name.split("/")[0] for name in FOLDERS} == {f"format-{n + 1}" for n in range(FORMAT_VERSION)}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_stored_study_opens_whole(tmp_path, name):
    results = ib.load(folder := copy_of(name, tmp_path))
    assert ib.format_table(results.summary, "csv") == (folder / "summary.csv").read_text()
    assert len(results.standard_errors) == len(results.verdicts) == len(results.summary)
    methods = len(results.study["methods"])
    assert len(results.differences) == len(results.summary) * (methods - 1) // 2
    assert len(results.failures) == (results.summary["failed"] > 0).sum()
    if results.replicates:
        covered = results.draws.groupby(results.key_columns, sort=False)["covered"].mean()
        assert covered.tolist() == pytest.approx(results.summary["coverage"].tolist())
    last = results.summary.iloc[-1]
    assert len(ib.plot_zip(results, **last[results.parameters]).axes) == methods
    ib.save_report(results, tmp_path / "report.html")
    assert ib.findings(results).split(".")[0] in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_plugin_s_figures_and_failures_need_no_plugin(version):
    results = ib.load(STORED / f"format-{version}/plugin")
    assert results.study["methods"] == ["wald", "padded", "padded(noisy=True)"]
    assert set(results.diagnostics["diagnostic"]) == {"y"}
    assert results.failures["input"].str.startswith("y=7").all()


def test_a_simulation_of_format_1_never_holds():
    results = ib.load(STORED / "format-1/calibrated")
    assert set(results.verdicts["verdict"]) == {"no shortfall found"}
    assert "hold" not in ib.findings(results)


def test_the_length_bound_of_format_1_is_shown(tmp_path):
    ib.save_report(ib.load(STORED / "format-1/exact"), tmp_path / "report.html")
    assert "Distance from the bound" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["known-background", "overdispersed", "calibrated"])
def test_run_takes_a_folder_of_format_1_and_gives_its_figures_again(tmp_path, name):
    old = ib.load(folder := copy_of(f"format-1/{name}", tmp_path))
    new = ib.run(old.study, folder)
    assert ib.load(folder).manifest["format_version"] == FORMAT_VERSION
    pd.testing.assert_frame_equal(new.summary[old.summary.columns], old.summary, rtol=1e-9)
    assert new.verdicts["exact"].all()


def test_a_wider_window_does_not_break_an_old_folder(monkeypatch):
    monkeypatch.setattr(laws, "LEFT_OUT", 1e-16)
    assert len(ib.plot_zip(ib.load(STORED / "format-1/exact"), q=1, b=1).axes) == 2


@pytest.mark.parametrize("name", ["regression", "prediction", "onoff-calibrated", None])
def test_another_stream_of_draws_is_noticed(tmp_path, monkeypatch, name):
    if name is None:  # a method that ignores its data leaves no other trace
        ib.run({"methods": Coin(), "replicates": 50}, tmp_path)
    results = ib.load(STORED / "format-1" / name if name else tmp_path)
    problem = type(get_problem(results.study["problem"]))
    hook = "draw_counts" if hasattr(problem, "draw_counts") else "draw"
    usual = getattr(problem, hook)
    monkeypatch.setattr(
        problem, hook, lambda self, where, size, _: usual(self, where, size, np.random.default_rng(9))
    )
    with pytest.raises(ValueError, match="come out as they did"):
        _ = results.draws
