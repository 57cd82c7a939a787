import json
import subprocess
import sys

import pytest
from pandas.testing import assert_frame_equal

import intervalbench as ib
import toy_methods
from command_line import run

TWO = ("--method", "im", "--method", "wald")


def line(text, word):
    return next(line for line in text.splitlines() if word in line.split())


@pytest.mark.pymc
def test_the_default_comparison_is_quiet():
    done = subprocess.run([sys.executable, "-m", "intervalbench", "compare"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for method, exact in {"im": 0.9604, "bayes-pymc": 0.9699, "wald": 0.9488, "profile": 0.9509}.items():
        assert float(line(done.stdout, method).split()[2]) == pytest.approx(exact, abs=0.007)


def test_real_counts_get_the_guaranteed_method():
    frame = run("interval", "--y", 17509, "--w", 125799, "--m", 7.353, "--format", "csv").frame
    assert frame.method.tolist() == ["buehler"]
    assert frame.upper.tolist() == pytest.approx([677], abs=2)


def test_csv_and_json_hold_the_summary():
    words = (
        "compare",
        *TWO,
        "--q",
        "0:2:1",
        "--q",
        "5",
        "--level",
        "0.68,0.95",
        "--seed",
        4,
        "--replicates",
        "1e3",
    )
    summary = ib.compare(["im", "wald"], q=[0, 1, 2, 5], level=[0.68, 0.95], seed=4, replicates=1000).summary
    assert_frame_equal(run(*words, "--format", "csv").frame, summary, check_exact=True)
    assert json.loads(run(*words, "--format", "json").out) == summary.to_dict("records")


def test_undercoverage_is_marked_and_not_ranked():
    out = run("compare", *TWO, "--q", 1, "--b", 0.1).out
    assert line(out, "im").split()[0] == "1"
    assert "*" not in line(out, "im")
    assert line(out, "wald").split()[0] == "-"
    assert "*" in line(out, "wald")


LONG = "calibrated(bayes(kind=central, q_prior=gamma(1, 0.01), b_prior=gamma(2, 0.5)), nominal=0.97)"


@pytest.mark.parametrize(
    "words",
    [
        (
            "compare",
            *TWO,
            "--method",
            LONG,
            "--q",
            "0,1234.5",
            "--b",
            "1,2",
            "--m",
            "0.8,20",
            "--target",
            "q,theta",
        ),
        ("compare", *TWO, "--level", "0.9999994266968563,0.68", "--b", "1e8", "--replicates", 500),
        ("worst-case", *TWO, "--method", LONG, "--m", "0.8,3"),
        ("interval", *TWO, "--method", LONG, "--y", "0,1000000000", "--w", 3, "--m", 0.8),
        ("methods",),
    ],
)
def test_tables_fit_80_columns(words):
    done = run(*words)
    assert done.status == 0
    assert 20 < max(map(len, done.out.splitlines())) <= 80


def test_a_failure_prints_results_and_exits_1():
    for command in (("compare",), ("worst-case",), ("interval", "--y", 1, "--w", "0,1", "--m", 1)):
        done = run(*command, "--plugin", toy_methods.__file__, "--method", "fragile", "--method", "wald")
        assert done.status == 1
        assert "wald" in done.out
        assert "w=0" in done.err
        assert "ZeroDivisionError: no background" in done.err


def test_a_plugins_methods_join_the_default_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("intervalbench.methods.onoff.problem.OnOff.default_methods", ("wald", "cls"))
    run("new", "mine")
    assert run("compare", "--plugin", "mine.py", "--format", "csv").frame.method.tolist() == ["wald", "mine"]


CHATTY = """
import os
import intervalbench as ib

print("loading")

def ends(y, w, m, level):
    print("from Python")
    os.write(1, b"from C")
    return 0, y + 1

chatty = ib.from_function(ends, "chatty")
"""


@pytest.mark.parametrize(
    "words",
    [
        "interval --plugin chatty.py --method chatty --y 1 --w 1 --m 1",
        pytest.param("run study.toml --out out --jobs 2", marks=pytest.mark.slow),
    ],
)
def test_what_a_plugin_prints_stays_out_of_the_results(words, tmp_path):
    (tmp_path / "chatty.py").write_text(CHATTY)
    (tmp_path / "study.toml").write_text('plugins = ["chatty.py"]\nmethods = ["chatty"]\nreplicates = 10')
    command = [sys.executable, "-m", "intervalbench", *words.split(), "--format", "json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [row["method"] for row in json.loads(done.stdout)] == ["chatty"]
    assert all(text in done.stderr for text in ("loading", "from Python", "from C"))


@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_collapsed_interval_is_pointed_out(form):
    done = run("interval", *TWO, "--y", 0, "--w", 0, "--m", 1, "--format", form)
    assert "the interval of wald has collapsed to a point" in (done.out if form == "table" else done.err)
    assert "of im has" not in done.out + done.err


def test_worst_case():
    row = run("worst-case", "--method", "im", "--q", "0:10", "--b", "0:10", "--format", "csv").frame.iloc[0]
    worst = ib.worst_case("im")
    assert (row.q, row.coverage, row.bound, row.mean_length) == (
        worst.q,
        worst.coverage,
        worst.bound,
        worst.mean_length,
    )


def test_calibrate_ranks_at_equal_true_coverage():
    out = run("calibrate", *TWO, "--method", "mover", "--q", "0:3", "--b", "0:2").out
    assert line(out, "wald").split()[:3] == ["-", "wald", "none"]
    assert "No nominal level is enough for wald" in out
    assert "over bound" in out
    ranked = sorted((line(out, name).split() for name in ("im", "mover")), key=lambda cells: float(cells[4]))
    assert [cells[0] for cells in ranked] == ["1", "2"]


def test_methods_lists_problems_and_broken_plugins(tmp_path):
    (tmp_path / "broken.py").write_text("import no_such_package")
    done = run("methods", "--plugin", tmp_path / "broken.py")
    assert done.status == 0
    assert "broken.py: ModuleNotFoundError" in done.out
    frame = run("methods", "--format", "csv").frame
    assert set(frame[frame.method == "feldman-cousins"].problem) == {"onoff", "known-background"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("interval", "--y", -1, "--w", 2, "--m", 1), "not -1"),
        (("interval", "--y", "nan", "--w", 2, "--m", 1), "'nan'"),
        (("interval", "--y", 5, "--w", 2), "Two counts cannot determine q, b and m together"),
        (("interval", "--y", 5, "--b", 2), "--problem known-background"),
        (("interval", "missing.csv"), "missing.csv"),
        (("compare", "--level", 95), "not 95"),
        (("compare", "--method", "nope"), "Valid: bayes"),
        (("compare", "--q", "0:10"), "0:10:1"),
        (("compare", "--set", "q"), "NAME=VALUE"),
        (("compare", "--set", "q=1", "--q", 2), "twice"),
        (("compare", "--plugin", "missing.py"), "missing.py"),
        (("compare", "--exact", "--method", "im-sampled"), "randomized"),
        (("worst-case", "--q", "3:1"), "lower first"),
    ],
)
def test_bad_input_exits_2_with_one_message(words, message):
    done = run(*words)
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert message in done.err


def test_a_thousands_separator_is_not_silently_a_list():
    refused = run("interval", "--y", "17,000", "--w", "2", "--m", "1", "--method", "wald")
    assert (refused.status, refused.out) == (2, "")
    assert "Write 17000." in refused.err
    listed = run("interval", "--y", "100,200", "--w", "2", "--m", "1", "--method", "wald", "--format", "csv")
    assert listed.frame.y.tolist() == [100, 200]
    assert "If it is one number, write 100200." in listed.err
