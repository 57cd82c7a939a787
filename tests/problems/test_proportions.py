"""One proportion and two, through every command and function that serves on/off."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import intervalbench as ib
from command_line import run
from intervalbench.testing import assert_coverage, parametrize_with_checks
from intervalbench.testing.checks import checks_for

PROBLEM = ("--problem", "proportion")
TWO = ("--problem", "two-proportions")
CSV = ("--format", "csv")


def statsmodels_wilson(x, n, level):
    return proportion_confint(x, n, 1 - level, "wilson")


def scipy_exact(x, n, level):
    return stats.binomtest(x, n).proportion_ci(level)


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_own_data_get_the_exact_interval(side):
    alternative = {"upper": "less", "lower": "greater"}.get(side, side)
    for x in (0, 7, 34):  # a warning would fail the test
        expected = stats.binomtest(x, 34, alternative=alternative).proportion_ci()
        assert tuple(ib.interval(problem="proportion", x=x, n=34, side=side)) == pytest.approx(expected)


def test_only_a_collapsed_interval_gets_a_note():
    rows = pd.DataFrame([(x, n) for n in (1, 2, 5, 1000) for x in (0, 1, n)], columns=["x", "n"])
    for side in ("two-sided", "upper", "lower"):
        assert not any(ib.interval_table(rows, problem="proportion", side=side, level=[0.68, 0.99]).note)
    wald = ib.interval_table(rows, "wald", problem="proportion")
    assert wald.note.str.contains("collapsed").equals((rows.x == 0) | (rows.x == rows.n))


def test_a_difference_that_has_nearly_collapsed_gets_a_note():
    groups = [(x, n) for n in (1, 3, 10**4) for x in (0, 1, n)]
    rows = pd.DataFrame([one + other for one in groups for other in groups], columns=["x1", "n1", "x2", "n2"])
    for side in ("two-sided", "upper", "lower"):
        safe = ib.interval_table(rows, problem="two-proportions", side=side, level=[0.68, 0.99])
        assert not any(safe.note)
    wald = ib.interval_table(rows, "wald", problem="two-proportions")
    assert "nearly collapsed" in wald.query("x1 == 0 and n1 == 3 and x2 == 1 and n2 == 10000").note.item()


@pytest.mark.parametrize(
    ("header", "advice"),
    [("k,total,a,b", "--problem proportion."), ("ai,n1i,ci,n2i", "two-proportions."), ("p,q,r,s", "=VALUE.")],
)
def test_a_forgotten_problem_is_named_from_the_headers(header, advice, tmp_path):
    (tmp_path / "counts.csv").write_text(f"{header}\n7,34,1,34\n")
    assert run("interval", tmp_path / "counts.csv").err.strip().endswith(advice)


def test_more_successes_than_trials_are_refused():
    with pytest.raises(ValueError, match=r"^x = 40 successes cannot come from n = 34 trials"):
        ib.interval(problem="proportion", x=40, n=34)
    with pytest.raises(ValueError, match="At index 1, 0: x = 9 "):
        ib.interval(problem="proportion", x=[[1], [9]], n=[5, 10])


def test_a_file_is_answered_but_for_its_impossible_rows(tmp_path):
    file = tmp_path / "trials.csv"
    file.write_text("site;Successes;Trials\na;7;34\nb;;5\nc;9;5\nd;0;50\n")
    found = run("interval", file, *PROBLEM)
    assert found.status == 1
    assert found.frame.upper.tolist() == pytest.approx([0.37898, np.nan, np.nan, 0.07112], 1e-4, nan_ok=True)
    assert "9 successes cannot come from n = 5" in found.frame.error[2]
    assert run("interval", file, *PROBLEM, "--n", 40).frame.upper.notna().sum() == 3


@pytest.mark.parametrize(
    ("last", "noted"), [("Total,10,44,0,60", True), ("c,10,44,0,61", False), ("Total,10,44,,60", False)]
)
def test_a_total_is_answered_with_a_note(last, noted, tmp_path):
    file = tmp_path / "trials.csv"
    file.write_text(f"study,x1,n1,x2,n2\na,7,34,0,40\nb,3,10,0,20\n{last}\n")
    found = run("interval", file, *TWO, "--method", "newcombe")
    assert ["pools them" in str(note) for note in found.frame.note] == [False, False, noted]
    assert ("pools them" in found.err) == noted


def test_another_problems_method_is_met_with_this_ones():
    with pytest.raises(ValueError, match=r"blaker, .* For your own data, use clopper-pearson\.$"):
        ib.interval("buehler", problem="proportion", x=7, n=34)


def test_a_problems_names_are_options():
    short = run("interval", "--x", "0,7", "--n=34", *PROBLEM, *CSV)
    assert len(short.frame) == 2
    assert short == run("interval", "--set", "x=0,7", "--set", "n=34", *PROBLEM, *CSV)
    listed = run("compare", "--exact", "--p", "0:1:0.5", *PROBLEM, *CSV).frame
    assert listed.p.unique().tolist() == [0, 0.5, 1]
    estimated = ("--problem", "estimated-background", "--y", 9, "--b-estimate", 3, "--b-error", 1)
    assert run("interval", *estimated, "--method", "wald").status == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--x", 7, "--n", 34), "For --x and --n, add --problem proportion."),
        (("--x", -1, "--n", 34, *PROBLEM), "not -1"),
        (("--x", 0.2, "--n", 34, *PROBLEM), "Give the count"),
        (("--x", 7, "--n", 0, *PROBLEM), "from 1 to"),
        (("--x", 7, "--n", 2e9, *PROBLEM), "from 1 to"),
        (("--x", 7, "--set", "x=3", *PROBLEM), "x is given twice"),
        (("--x", 7, "--n", 34, "--k", 3, *PROBLEM), "Valid: x, n"),
        (("--x", 7, "--n", 34, "--levle", 0.9, *PROBLEM), "--level"),
        (("--x", *PROBLEM), "No such option"),
    ],
)
def test_bad_options_are_explained(words, message):
    found = run("interval", *words)
    assert found.status == 2
    assert message in found.err


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_sums_and_simulations_agree_with_scipy(side):
    x, chances = np.arange(21), np.array([0, 0.03, 0.4, 1])
    lower, upper = ib.interval("wilson", problem="proportion", x=x, n=20, side=side)
    covers = (lower <= chances[:, None]) & (chances[:, None] <= upper)
    expected = (stats.binom.pmf(x, 20, chances[:, None]) * covers).sum(axis=1)
    asked = {"problem": "proportion", "p": chances, "n": 20, "side": side}
    assert ib.compare("wilson", exact=True, **asked).summary.coverage.tolist() == pytest.approx(expected)
    assert ib.compare("wilson", **asked).summary.coverage.tolist() == pytest.approx(expected, abs=0.012)


@pytest.mark.parametrize("target", ["difference", "ratio"])
@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_sums_and_simulations_for_two_groups_agree_with_scipy(side, target):
    (x1, x2), p1 = np.indices((8, 13)), np.array([0, 0.2, 1])[:, None, None]
    asked = {"problem": "two-proportions", "n1": 7, "n2": 12, "side": side, "target": target}
    lower, upper = ib.interval("miettinen-nurminen", x1=x1, x2=x2, **asked)
    truth = p1 / 0.35 if target == "ratio" else p1 - 0.35
    weights = stats.binom.pmf(x1, 7, p1) * stats.binom.pmf(x2, 12, 0.35)
    expected = (weights * ((lower <= truth) & (truth <= upper))).sum(axis=(1, 2))
    for exact, slack in ((True, 1e-12), (False, 0.012)):
        found = ib.compare("miettinen-nurminen", p1=p1.ravel(), p2=0.35, exact=exact, **asked).summary
        assert found.coverage.tolist() == pytest.approx(expected, abs=slack)


@pytest.mark.parametrize(("target", "side"), [("difference", "two-sided"), ("ratio", "upper")])
def test_calibration_for_two_groups_finds_the_least_level_that_holds(target, side):
    asked = {"problem": "two-proportions", "target": target, "side": side, "n1": 6, "n2": 9}
    box = {"p1": ib.Range(0.2, 0.8), "p2": ib.Range(0.1, 0.7), **asked}
    tuned = ib.calibrate("miettinen-nurminen", **box)
    assert_coverage(tuned, at_least=0.95, **box)
    assert_coverage("miettinen-nurminen", below=0.95, level=tuned.nominal_level - 1e-4, **box)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["compare", "worst-case", "calibrate"])
@pytest.mark.parametrize("asked", [PROBLEM, TWO, (*TWO, "--target", "ratio")], ids=" ".join)
def test_commands_need_no_parameters(command, asked):
    found = run(command, *asked, *CSV)
    assert found.status == 0
    assert {"wald", "buehler" if "two-proportions" in asked else "clopper-pearson"} < set(found.frame.method)


def test_calibration_finds_a_tiny_error_rate():
    """Wilson's interval holds once x = 0 has the probability 0.95 at the lower end for x = 1."""
    p = 1 - 0.95 ** (1 / 50)
    most = 2 * stats.norm.sf((1 - 50 * p) / np.sqrt(50 * p * (1 - p)))
    assert 0.9 * most < 1 - ib.calibrate("wilson", problem="proportion", n=50).nominal_level <= most


def test_other_packages_enter_in_a_line():
    theirs = [ib.from_function(one, problem="proportion") for one in (statsmodels_wilson, scipy_exact)]
    found = ib.compare([*theirs, "wilson", "clopper-pearson"], problem="proportion", exact=True).summary
    assert found.length[:2].tolist() == pytest.approx(found.length[2:].tolist())


def test_statsmodels_difference_enters_in_a_line():
    def theirs(x1, n1, x2, n2, level):
        return confint_proportions_2indep(x1, n1, x2, n2, "newcomb", alpha=1 - level)

    asked = {"problem": "two-proportions", "n1": 5, "n2": 8, "level": 0.9, "exact": True}
    found = ib.compare([ib.from_function(theirs, problem="two-proportions"), "newcombe"], **asked).summary
    assert found.length[0] == pytest.approx(found.length[1])
    assert found.coverage[0] == pytest.approx(found.coverage[1])


@parametrize_with_checks(
    ib.from_function(lambda x, n, level: scipy_exact(x, n, level), problem="proportion"), "proportion"
)
@pytest.mark.slow
def test_scipy_conforms(method, check):
    check(method)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("edges_are_reached", lambda lower, upper, n, level: (lower + 7e-18, upper)),
        ("ends_are_chances", lambda lower, upper, n, level: (lower - 0.01, upper)),
        ("large_counts", lambda lower, upper, n, level: (lower, max(upper, 1e-4))),
        ("five_sigma", lambda lower, upper, n, level: (lower, upper if level < 0.999 else lower)),
    ],
)
def test_each_check_finds_its_fault(name, fault):
    def faulty(x, n, level):
        return fault(*ib.interval("wilson", problem="proportion", x=x, n=n, level=level), n, level)

    method = ib.from_function(faulty, problem="proportion")
    with pytest.raises(AssertionError):
        {str(check): check for check in checks_for(method, "proportion")}[name](method)


@pytest.mark.slow
@pytest.mark.parametrize("problem", ["proportion", "two-proportions"])
def test_a_new_method_passes_its_tests(problem, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("new", "my-own", "--problem", problem).status == 0
    subprocess.run([sys.executable, "-m", "pytest", "-q", "-W", "error"], check=True)


def test_new_needs_a_starter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "onoff, proportion" in run("new", "my-own", "--problem", "count-regression").err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_folder_works_as_a_plugin(tmp_path):
    folder = tmp_path / "shares"
    shutil.copytree(Path(__file__).parents[2] / "methods/proportion", folder)
    problem = folder / "problem.py"
    problem.write_text(problem.read_text().replace('name = "proportion"', 'name = "share"'))
    words = ["worst-case", "--plugin", folder, "--problem", "share", "--method", "blaker", *CSV]
    copied = subprocess.check_output([sys.executable, "-m", "intervalbench", *words], text=True)
    assert copied == run("worst-case", *PROBLEM, "--method", "blaker", *CSV).out
