"""The commands significance and sensitivity."""

import json

import pytest

import intervalbench as ib
from command_line import run


def test_significance_from_options():
    done = run("significance", "--y", "50,0,90000", "--w", 55, "--m", 2)
    rows = [line.split() for line in done.out.splitlines() if "im-conservative" in line]
    assert (done.status, rows[0]) == (0, ["50", "im-conservative", "22.5", "2.933", "0.00168"])
    assert (rows[1][-2:], rows[2][-1]) == (["-inf", "1"], "<1e-300")


def test_significance_of_a_file_keeps_every_row_and_column(tmp_path):
    file = tmp_path / "runs.csv"
    file.write_text("name,n_on,n_off,alpha,excess,sigma\na,50,55,0.5,1,2\nb,,5,0.2,3,4\nc,4,5,0.2,5,6\n")
    done = run("significance", file, "--method", "profile", "--method", "im-conservative")
    frame = done.frame
    assert (done.status, frame["name"].tolist()) == (1, list("aabbcc"))
    answered = frame.dropna(subset="sigma")
    assert answered["sigma"].tolist() == pytest.approx([3.0232, 2.9332, 1.9473, 1.6643], abs=1e-4)
    assert answered["excess_result"].tolist() == [22.5, 22.5, 3, 3]
    assert answered[["excess", "sigma_input"]].to_numpy().tolist() == [[1, 2], [1, 2], [5, 6], [5, 6]]
    assert "No answer for 1 of 3 rows" in done.err
    assert "22.5" in run("significance", file, "--format", "table").out


def test_the_default_test_says_when_it_has_no_guarantee():
    words = ["significance", "--problem", "estimated-background", "--y", 9]
    words += ["--set", "b_estimate=3", "--set", "b_error=1"]
    assert "theorem" in run(*words).out
    assert "theorem" in run(*words, "--format", "json").err


def test_sensitivity_prints_and_plots(tmp_path):
    words = ["sensitivity", "--method", "profile", "--b", "1,10", "--m", 10, "--discovery-sigma", 3]
    done = run(*words, "--format", "json", "--plot", tmp_path / "bands.svg")
    expected = ib.sensitivity("profile", b=[1, 10], m=10, discovery_sigma=3)
    assert json.loads(done.out) == expected.to_dict("records")
    assert "<svg" in (tmp_path / "bands.svg").read_text(encoding="utf-8")
    table = run(*words).out
    assert f"{expected['discovery'][1]:.2f}" in table
    assert max(map(len, table.splitlines())) <= 80


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("significance --y 5 --w 2", "needs m"),
        ("significance --y 5 --w 2 --m 1 --method bayes", "has no test"),
        ("sensitivity --plot bands.doc", "ending"),
        ("sensitivity --along b", "--plot"),
        ("sensitivity --method wald --plot bands.png", "several values"),
    ],
)
def test_bad_input(words, message):
    done = run(*words.split())
    assert (done.status, message in done.err) == (2, True)
