"""A study's box: its proofs are those of `worst-case`, and are stored and resumed as its intervals are."""

import re
import tomllib
from html import unescape

import numpy as np
import pandas as pd
import pytest

import intervalbench as ib
from command_line import run
from intervalbench.study import box as boxes

BOX = {"q": "0:4", "b": "0:1"}


def page_in(folder):
    return unescape((folder / "report.html").read_text())


def assert_same(table, other):
    pd.testing.assert_frame_equal(table, other, check_exact=True, check_dtype=False)
    assert table.attrs == other.attrs


def with_box(study):
    study.write_text(f'{study.read_text()}\n[box]\nq = "0:4"\nb = "0:1"\n')
    return study


def test_the_proved_table_reaches_the_results_the_files_and_the_page(tmp_path):
    methods = {"Ours": "mover", "IM": "im"}
    study = {"methods": methods, "exact": True, "levels": [0.9, 0.95], "scenarios": {"m": [0.8, 2]}}
    results = ib.run(study | {"box": BOX}, tmp_path / "first")
    direct = ib.worst_case_table(methods, level=[0.9, 0.95], m=[0.8, 2], **BOX)
    assert_same(results.worst_cases, direct)
    assert_same(ib.load(tmp_path / "first").worst_cases, direct)
    for suffix, form in {"tex": "latex", "md": "markdown", "csv": "csv"}.items():
        assert (tmp_path / f"first/tables/worst_cases.{suffix}").read_text() == ib.format_table(direct, form)
    page = page_in(tmp_path / "first")
    assert "Over the whole box (0 ≤ q ≤ 4, 0 ≤ b ≤ 1, m = 0.8, 2)" in page
    lowest = direct.groupby(["method", "level"]).coverage.min()
    assert f"IM falls to {lowest['im', 0.95]:.4f}, near q=" in page
    again = tomllib.loads(re.search(r'<pre id="study">(.*)</pre>', page, re.DOTALL)[1])
    assert_same(ib.run(again, tmp_path / "again").worst_cases, direct)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("problem", "keys", "box"),
    [
        ("proportion", {}, {"n": [10, 20]}),
        ("two-proportions", {"target": ["difference", "ratio"]}, {"n1": 6, "n2": 9}),
        ("onoff", {"side": "upper"}, {}),
    ],
)
def test_a_box_alone_gives_the_scenarios_and_takes_the_default_ranges(tmp_path, problem, keys, box):
    study = {"problem": problem, "methods": "wald", "exact": True, "box": box}
    results = ib.run(study | {key.replace("target", "targets"): keys[key] for key in keys}, tmp_path)
    assert_same(results.worst_cases, ib.worst_case_table("wald", problem=problem, **keys, **box))
    for name, (low, high) in results.worst_cases.attrs["ranges"].items():
        assert results.summary[name].between(low, high).all()
        assert np.ptp(results.summary[name]) >= (high - low) / 2


def test_a_second_run_proves_only_what_has_changed(bench, monkeypatch):
    proved, survey = [], boxes.survey_worst_cases
    monkeypatch.setattr(
        boxes,
        "survey_worst_cases",
        lambda plan, box: proved.extend(map(str, plan.methods)) or survey(plan, box),
    )
    first = ib.run(with_box(bench.study()), bench.out).worst_cases
    rows = bench.rows()
    second = ib.run(with_box(bench.study(methods=["padded", "wald"])), bench.out).worst_cases
    assert (proved, second.iloc[0].to_dict()) == (["padded", "wald"], first.iloc[0].to_dict())
    assert bench.rows() <= rows + 48  # those that are checked again
    bench.edit("pad_constants.py", "2.0", "3.0")
    assert ib.run(with_box(bench.study()), bench.out).worst_cases.mean_length[0] > first.mean_length[0]


def test_no_proof_outlives_a_change_to_one_outcome_that_only_the_box_can_see(tmp_path):
    file = tmp_path / "factor.txt"

    class Read(ib.IntervalMethod):
        name = "read"

        def interval(self, data, query):
            return ib.Intervals(0, np.where((data.y == 1) & (data.w == 0), float(file.read_text()), 99))

    study = {"methods": Read(), "exact": True, "scenarios": {"q": 0, "b": 0}, "box": BOX}
    for factor, holds in ("9", True), ("0", False):
        file.write_text(factor)
        assert list(ib.run(study, tmp_path / "out").worst_cases.holds) == [holds]


@pytest.mark.slow
def test_a_failure_in_the_box_alone_is_reported_and_a_randomized_method_is_left_out(bench):
    study = with_box(bench.study(q=[0], methods=["padded", "padded(noisy=True)"], replicates=5))
    study.write_text(study.read_text().replace("[box]", "b = 0\n[box]"))
    status, _, error = run("run", study, "--out", bench.out)
    assert (status, "padded failed on" in error) == (1, True)
    page = page_in(bench.out)
    assert "padded(noisy=True) is randomized, so it has no proof." in page
    assert "No method failed on any data" not in page


@pytest.mark.slow
def test_a_study_that_loses_its_box_loses_its_proofs(tmp_path):
    study = {"methods": "wald", "exact": True}
    ib.run(study | {"box": BOX}, tmp_path)
    with pytest.raises(ValueError, match=r"Give the study a \[box\]"):
        ib.run(study, tmp_path).worst_cases  # noqa: B018
    assert not list(tmp_path.glob("tables/worst_cases.*"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"box": {"qq": "0:1"}}, "Did you mean 'q'"),
        ({"box": {"q": [0, 5, 10], "b": 1}}, "Nothing ranges"),
        ({"box": {"q": [0, 10]}}, 'could be a range or two points. Write "0:10"'),
        ({"box": {"q": "0:1", "m": "1:2"}}, "m cannot range"),
        ({"box": {"q": "-1:1"}}, "not -1"),
        ({"box": {"q": "0:1e5", "b": "0:1e5"}}, "limited"),
        ({"box": {}, "methods": "im-sampled"}, "im-sampled"),
        ({"box": {}, "problem": "smooth-prediction", "methods": None}, "worst case"),
        ({"box": "0:10"}, "valid dictionary"),
    ],
)
def test_a_box_that_cannot_be_proved_is_refused_before_any_work(tmp_path, keys, message):
    with pytest.raises(ValueError, match=f"^box: .*({message})"):
        ib.run({"methods": "wald"} | keys, tmp_path / "out")
    assert not (tmp_path / "out").exists()
