"""What users get for their own data without choosing, and what they are told."""

import subprocess
import sys

import pandas as pd
import pytest

import intervalbench as ib
from command_line import run


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
@pytest.mark.parametrize(("problem", "data"), [("onoff", {"w": 2, "m": 0.8}), ("known-background", {"b": 2})])
def test_the_default_is_buehler(problem, data, side):
    asked = {"problem": problem, "side": side}
    expected = tuple(ib.interval("buehler", y=12, **data, **asked))
    assert tuple(ib.interval(y=12, **data, **asked)) == expected
    frame = ib.interval_table(pd.DataFrame({"y": [12]}), **data, **asked)
    assert frame[["method", "lower", "upper", "note"]].to_numpy().tolist() == [["buehler", *expected, ""]]


def test_a_problem_that_names_no_method_asks_for_one():
    with pytest.raises(ValueError, match="Name a method for the problem robust-regression"):
        ib.interval(problem="robust-regression", x=[1, 2, 3], y=[1, 2, 4])


def test_a_caveat_is_said_only_when_the_method_was_not_chosen(monkeypatch):
    monkeypatch.setattr("intervalbench.methods.onoff.problem.OnOff.own_data_caveat", "No guarantee.")
    words = ("interval", "--y", 5, "--w", 2, "--m", 1)
    assert "No guarantee." in run(*words).out
    assert "No guarantee." in run(*words, "--format", "csv").err
    assert "No guarantee." not in run(*words, "--method", "buehler").out
    with pytest.warns(RuntimeWarning, match="No guarantee"):
        ib.interval(y=5, w=2, m=1)
    with pytest.warns(RuntimeWarning, match="No guarantee"):
        ib.interval_table(pd.DataFrame({"y": [5]}), w=2, m=1)


def test_alpha_given_for_m_is_pointed_out():
    runs = pd.DataFrame({"y": 17509, "w": 125799, "m": [1 / 0.136, 0.136]})
    right, wrong = ib.interval_table(runs, side="upper").note
    assert right == ""
    assert "contradict the model, with a deficit of 657 sigma" in wrong  # gammapy's sqrt_ts is -657.3
    assert "1/alpha" in run("interval", "--y", 17509, "--w", 125799, "--m", 0.136).out
    with pytest.warns(RuntimeWarning, match="contradict|nearly collapsed") as said:
        ib.interval(y=17509, w=125799, m=0.136)
    assert ["contradict" in str(warning.message) for warning in said] == [True, False]


def test_only_a_deficit_past_five_sigma_contradicts_a_known_background():
    runs = pd.DataFrame({"y": [0, 0, 500, 0], "b": [12, 13, 0, 0]})  # at y = 0 it is sqrt(2 b) sigma
    notes = ib.interval_table(runs, problem="known-background").note
    assert notes.str.contains("contradict").tolist() == [False, True, False, False]


def test_collapsed_and_nearly_collapsed_limits_have_a_note():
    runs = pd.DataFrame({"y": [1000, 950, 900], "w": 10_000, "m": 10})
    frame = ib.interval_table(runs, ["wald", "buehler"], side="upper").set_index("method")
    usual, nearly, collapsed = frame.note["wald"]
    assert (usual, "nearly collapsed" in nearly, "collapsed to a point" in collapsed) == ("", True, True)
    assert set(frame.note["buehler"]) == {""}


def test_a_default_that_collapses_warns(monkeypatch):
    monkeypatch.setattr("intervalbench.methods.onoff.problem.OnOff.own_data_method", lambda *_: "wald")
    with pytest.warns(RuntimeWarning, match="1 of 2 observations: the interval of wald has collapsed"):
        ib.interval(y=[1000, 900], w=10_000, m=10, side="upper")


def test_the_default_loads_no_heavy_library():
    code = "import sys, intervalbench.cli as cli\ntry: cli.main('interval --y 5 --w 2 --m 0.8'.split())\n"
    code += "finally: print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pymc", "astropy", "matplotlib", "scipy.stats", "scipy.optimize"} & set(loaded)
