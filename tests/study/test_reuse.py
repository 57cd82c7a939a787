"""A stored interval is used again exactly when nothing that made it has changed."""

import sys
from dataclasses import dataclass
from importlib import metadata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import intervalbench as ib
from intervalbench.registry import lookup as registry
from intervalbench.study import keys
from intervalbench.study.runner import BatchSize
from intervalbench.study.sources import Sources

NOISY = "padded(noisy=True)"


@pytest.fixture(autouse=True)
def _keys_alone(monkeypatch):
    """Rows that are checked again have their own tests. Here they would hide what the keys miss."""
    monkeypatch.setattr("intervalbench.study.runner.still_agree", lambda *_: True)


def test_a_study_gives_the_tables_of_compare_and_a_second_run_computes_nothing(bench):
    study = bench.study(methods=["wald", "padded", NOISY], levels=[0.68, 0.95], seed=3)
    first = ib.run(study, bench.out)
    assert bench.rows() > 800
    second = ib.run(study, bench.out)
    assert bench.rows() == 0
    ib.load_plugin(bench.code / "padded.py")
    direct = ib.compare(["wald", "padded", NOISY], q=[0, 2], level=[0.68, 0.95], replicates=200, seed=3)
    del sys.modules["pad_helper"], sys.modules["pad_constants"]
    for name in ("summary", "standard_errors", "differences", "failures", "diagnostics", "draws", "verdicts"):
        assert len(getattr(direct, name))
        for results in (first, second, ib.load(bench.out)):
            pd.testing.assert_frame_equal(getattr(results, name), getattr(direct, name), check_exact=True)


def test_only_what_is_added_is_computed(bench, monkeypatch):
    monkeypatch.setattr("intervalbench.engine.brackets._LEFT_OUT", ())

    def outcomes(results):
        return len(results.draws[["y", "w"]].drop_duplicates())

    before = outcomes(ib.run(bench.study(), bench.out))
    assert bench.rows() == before
    after = outcomes(ib.run(bench.study(q=[0, 2, 4]), bench.out))
    assert bench.rows() == after - before > 0
    ib.run(bench.study(methods=["padded", NOISY]), bench.out)
    assert bench.rows() == 400
    ib.run(bench.study(methods=[NOISY], replicates=250, q=[2, 9]), bench.out)
    assert bench.rows() == 50 + 250
    ib.run(bench.study(methods=[NOISY], seed=1), bench.out)
    assert bench.rows() == 400


@settings(max_examples=4)
@given(st.lists(st.integers(1, 260), min_size=2, max_size=2))
def test_earlier_runs_leave_no_mark(tmp_path_factory, counts):
    class Noise(ib.IntervalMethod):
        name, randomized = "noise", True

        def interval(self, data, query):
            return ib.Intervals(0, [data.y[row] * query.rng(row).random() for row in range(len(data))])

    out = tmp_path_factory.mktemp("out")
    for count in counts:
        results = ib.run({"methods": [Noise()], "replicates": count}, out)
    pd.testing.assert_frame_equal(results.summary, ib.compare(Noise(), replicates=counts[-1]).summary)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("padded.py", "centre - half", "centre - 2.0 "),
        ("pad_helper.py", "0.5", "0.6"),
        ("pad_constants.py", "2", "3"),
    ],
)
def test_an_edit_takes_effect_in_the_same_process(bench, name, old, new):
    """Each edit keeps the file's size, within the second, so that cached bytecode would miss it."""
    ib.load_plugin(bench.code / "padded.py")
    unedited = ib.compare("padded", q=[0, 2], replicates=200).summary
    held = {name: sys.modules[name] for name in ("pad_helper", "pad_constants")}
    try:
        assert ib.run(bench.study(), bench.out).summary.equals(unedited)
        bench.edit(name, old, new)
        assert (ib.run(bench.study(), bench.out).summary["length"] != unedited["length"]).all()
        assert all(sys.modules[name] is module for name, module in held.items())
    finally:
        for name in held:
            del sys.modules[name]


@pytest.mark.slow
def test_an_edit_to_a_kernel_reaches_the_kernel_that_calls_it(bench):
    (bench.code / "pad_constants.py").write_text(
        "import intervalbench as ib\n@ib.kernel\ndef z(): return 2.0"
    )
    helper = (
        "import intervalbench as ib\nfrom pad_constants import z\n@ib.kernel\ndef width(v): return z() * v"
    )
    (bench.code / "pad_helper.py").write_text(helper)
    before = ib.run(bench.study(), bench.out).summary["length"]
    bench.edit("pad_constants.py", "2.0", "4.0")
    np.testing.assert_allclose(ib.run(bench.study(), bench.out).summary["length"], 2 * before)


def test_options_and_library_versions_count_and_the_folder_s_place_does_not(bench, monkeypatch):
    ib.run(bench.study(), bench.out)
    rows = bench.rows()
    bench.code = bench.code.rename(bench.code.with_name("moved"))
    (bench.code / "unrelated.py").touch()
    ib.run(bench.study(), bench.out)
    assert bench.rows() == 0
    ib.run(bench.study(methods=["padded(pad=2)"]), bench.out)
    assert bench.rows() == rows
    monkeypatch.setattr(keys, "_version", lambda name: "99" if name == "scipy" else metadata.version(name))
    assert ib.run(bench.study(), bench.out).manifest["versions"]["scipy"] == "99"
    assert bench.rows() == rows


def test_two_studies_may_have_helpers_and_methods_of_one_name(bench, tmp_path):
    (tmp_path / "other").mkdir()
    other = type(bench)(tmp_path / "other")
    other.edit("pad_constants.py", "2", "4")
    lengths = [ib.run(one.study(), one.out).summary["length"] for one in (bench, other)]
    np.testing.assert_allclose(lengths[1], 2 * lengths[0])
    assert "padded" not in registry.methods_for("onoff")


def key_of(thing):
    return keys.Identity(thing, Sources([])).key


def test_a_function_counts_by_its_code_and_what_it_closes_over():
    def method(pad):
        return ib.from_function(lambda y, w, m, level: (0, y + pad[-1]), "mine")

    long = np.zeros(5000)
    assert key_of(method(long)) == key_of(method(long.copy()))
    assert key_of(method(long)) != key_of(method(np.where(np.arange(5000) == 2500, 1, long)))
    assert key_of(ib.from_function(lambda *_: (0, 1), "f")) != key_of(
        ib.from_function(lambda *_: (0, 2), "f")
    )


def test_a_notebook_s_class_counts_by_its_globals_and_is_left_as_it_was(tmp_path):
    notebook = {"__name__": "__main__", "ib": ib, "dataclass": dataclass}
    cell = """
@dataclass(frozen=True)
class Mine(ib.IntervalMethod):
    name = "mine"
    low: float = 0.0
    def interval(self, data, query):
        return ib.Intervals(self.low, data.y * 0 + TOP)
"""
    exec(cell, notebook)
    for notebook["TOP"] in (3, 4):
        study = {"methods": [notebook["Mine"]()], "replicates": 5}
        assert ib.run(study, tmp_path).summary["length"].item() == notebook["TOP"]


def test_a_published_method_is_imported_again_after_an_edit(bench, monkeypatch):
    record = bench.code / "pads-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: pads\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[intervalbench.methods]\npadded = padded:Padded\n")
    monkeypatch.syspath_prepend(bench.code)
    before = ib.run(bench.study(plugins=None), bench.out).summary["length"]
    bench.edit("pad_constants.py", "2", "4")
    np.testing.assert_allclose(ib.run(bench.study(plugins=None), bench.out).summary["length"], 2 * before)


def test_a_shipped_file_that_differs_here_is_imported_as_it_was_sent():
    name, sources = "intervalbench.methods.onoff.wald", Sources([])
    sources.modules[name] = sources.modules[name]._replace(
        text=sources.modules[name].text.replace(b"query.z", b"1")
    )
    usual = ib.interval("wald", y=100, w=0, m=1).upper
    with sources.imported():
        assert ib.interval("wald", y=100, w=0, m=1).upper == 110
    assert ib.interval("wald", y=100, w=0, m=1).upper == usual > 119


PROBLEM = """
import numpy as np
import intervalbench as ib

class Line(ib.Problem):
    name = "line"
    parameters = {"slope": ib.Number("the slope", 1)}
    observed = {"y": ib.Number("the responses")}
    targets = ("mean",)

    def draw(self, scenario, size, rng):
        mean = scenario["slope"] * np.arange(3.0)
        return ib.Data(y=rng.normal(mean, 1.0, (size, 3))), {"mean": mean}

    def coordinates(self, scenario, target):
        return {"x": np.arange(3)}
"""
AROUND = """
import intervalbench as ib

class Around(ib.IntervalMethod):
    name, problems, targets = "around", ("line",), ("mean",)

    def interval(self, data, query):
        if (data.y[:, 0] > 1.5).any():
            raise RuntimeError("too high")
        return ib.Intervals(data.y - query.z, data.y + query.z)
"""


def test_an_edit_to_a_problem_draws_again(tmp_path):
    files = [tmp_path / "line.py", tmp_path / "around.py"]
    files[1].write_text(AROUND)
    study = {"problem": "line", "plugins": files, "replicates": 250}
    for deviation in ("1.0", "3.0"):
        files[0].write_text(PROBLEM.replace("1.0", deviation))
        results = ib.run(study, tmp_path / "out")
    for file in files:
        ib.load_plugin(file)
    pd.testing.assert_frame_equal(results.summary, ib.compare(problem="line", replicates=250).summary)


@pytest.mark.parametrize(("fixed", "each", "most_batches", "longest"), [(3, 0, 9, 3), (0, 0.1, 3000, 0.5)])
def test_batches_suit_the_cost_of_a_call(fixed, each, most_batches, longest):
    size, left, times = BatchSize(), 10_000, []
    while left:
        rows = min(left, size.rows)
        times.append(fixed + each * rows)
        size.learn(rows, times[-1])
        left -= rows
    assert len(times) <= most_batches
    assert max(times) <= longest
