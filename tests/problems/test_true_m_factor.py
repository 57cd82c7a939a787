import numpy as np
import pytest
from scipy.stats import poisson

import intervalbench as ib
from command_line import run
from intervalbench import Range


def coverage(method, q, b, m, factor, size=80):
    y, w = np.indices((size, size))
    ends = ib.interval(method, y=y, w=w, m=m)
    chances = poisson.pmf(y, q + b) * poisson.pmf(w, factor * m * b)
    return chances[(ends.lower <= q) & (q <= ends.upper)].sum()


@pytest.mark.parametrize("given", [{}, {"true_m_factor": 1}, {"true_m_factor": [1, 1.1]}])
@pytest.mark.parametrize(
    ("asked", "figures"),  # from before the parameter existed
    [
        ({}, [0.955, 7.6891782569572475]),
        ({"problem": "onoff-efficiency"}, [0.969, 8.094726491381603]),
        ({"counts": "negative-binomial", "dispersion": 2}, [0.828, 7.14058027874543]),
    ],
)
def test_scenarios_keep_their_draws(asked, figures, given):
    summary = ib.compare("wald", q=2, b=3, m=0.8, replicates=1000, seed=1, **asked, **given).summary
    assert summary.loc[0, ["coverage", "length"]].tolist() == pytest.approx(figures, rel=1e-12)
    assert ("true_m_factor" in summary) == bool(given)


def test_the_off_count_follows_the_true_ratio_and_methods_are_told_m():
    asked = {"q": 2, "b": 10, "m": 2, "true_m_factor": [0.7, 1.3]}
    expected = [coverage("wald", 2, 10, 2, factor) for factor in asked["true_m_factor"]]
    assert ib.compare("wald", **asked, exact=True).summary.coverage.tolist() == pytest.approx(expected)
    assert ib.compare("wald", **asked).summary.coverage.tolist() == pytest.approx(expected, abs=0.015)


def test_it_moves_the_off_count_beside_a_measured_efficiency():
    asked = {"problem": "onoff-efficiency", "q": 1, "b": 15, "m": 1, "k": 25, "replicates": 1000}
    right, wrong = ib.compare("wald", **asked, true_m_factor=[1, 0.05]).summary.coverage
    assert wrong < 0.1 < 0.9 < right


def test_it_may_range_in_a_proof():
    worst = ib.worst_case("mover", q=Range(0, 4), b=Range(0, 10), m=2, true_m_factor=Range(0.8, 1.1))
    assert worst.coverage == pytest.approx(coverage("mover", worst.q, worst.b, 2, worst.true_m_factor))
    points = np.random.default_rng(0).uniform([0, 8, 0.8], [4, 10, 1.1], (30, 3))
    assert worst.bound <= min(coverage("mover", q, b, 2, factor) for q, b, factor in points) < 0.95


@pytest.mark.slow
def test_the_length_bound_is_that_of_the_true_ratio_and_needs_one():
    box = {"q": Range(0, 2), "b": Range(0, 1)}
    assert ib.length_bound(**box, m=1, true_m_factor=2) == pytest.approx(ib.length_bound(**box, m=2))
    table = ib.calibration_table("mover", **box, true_m_factor=Range(0.9, 1.1))
    assert "length_bound" not in table
    assert "needs one value of true_m_factor" in table.attrs["remarks"][0]


def test_sensitivity_sums_over_the_true_off_count():
    found = ib.sensitivity("profile", b=5, m=2, true_m_factor=[1, 1.5], discovery_sigma=2)
    y, w = np.indices((60, 60))
    limits = np.maximum(ib.interval("profile", y=y, w=w, m=2, side="upper").upper, 0)
    means = [(limits * poisson.pmf(y, 5) * poisson.pmf(w, 10 * factor)).sum() for factor in (1, 1.5)]
    assert found["mean"].tolist() == pytest.approx(means, rel=1e-6)
    assert found.discovery[1] > found.discovery[0] + 2


def test_commands_and_studies_take_it(tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    expected = pytest.approx([coverage("wald", 2, 3, 0.8, 1.5)])
    words = ["--method", "wald", "--q", 2, "--b", 3, "--true-m-factor", 1.5, "--format", "csv"]
    assert run("compare", "--exact", *words).frame.coverage.tolist() == expected
    assert run("worst-case", *words).frame.coverage.tolist() == expected
    (tmp_path / "study.toml").write_text('methods = ["wald"]\nexact = true\n[scenarios]\ntrue_m_factor = 1.5')
    ib.run(tmp_path / "study.toml", tmp_path / "out")
    assert ib.load(tmp_path / "out").summary.coverage.tolist() == expected


def test_tables_and_verdicts_keep_its_values_apart():
    result = ib.compare("mover", q=[1, 2], b=[10, 30], true_m_factor=[1, 1.5], exact=True)
    table = ib.paper_table(result, rows="q", columns="b").xs(2, level="q")[10, "mover", "coverage"]
    assert table.tolist() == pytest.approx([coverage("mover", 2, 10, 0.8, factor) for factor in (1, 1.5)])
    assert "falls short in 4 of 8 scenarios, only where true_m_factor=1.5" in ib.findings(result)
    proved = ib.worst_case_table("mover", true_m_factor=[1, 1.1])
    assert proved[["true_m_factor", "holds"]].to_numpy().tolist() == [[1, True], [1.1, False]]
    advice = " ".join(run("worst-case", "--method", "mover", "--true-m-factor", "1,1.1").out.split())
    assert "At true_m_factor=1: Use mover" in advice
    assert "At true_m_factor=1.1: No method" in advice
