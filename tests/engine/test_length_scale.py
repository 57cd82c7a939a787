"""A problem's length scale holds wherever a length is used."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import intervalbench as ib
from command_line import run
from intervalbench.testing import assert_shorter

SCORE = "miettinen-nurminen"
RATIO = {"problem": "two-proportions", "target": "ratio", "n1": 6, "n2": 9}
X1, X2 = np.indices((7, 10))


@dataclass(frozen=True)
class RowByRow(ib.IntervalMethod):
    """The score interval, by the route of a randomized method."""

    name, problems, targets, randomized = "row-by-row", ("two-proportions",), ("ratio",), True

    def interval(self, data, query):
        return ib.interval(SCORE, problem=query.problem, target="ratio", **vars(data))


def shares(method, side="two-sided"):
    ends = ib.interval(method, x1=X1, x2=X2, side=side, **RATIO)
    return [1 - 1 / (1 + end) for end in ends]


def chances(p1, p2):
    return stats.binom.pmf(X1, 6, p1) * stats.binom.pmf(X2, 9, p2)


@pytest.mark.parametrize(("p1", "p2"), [(0.3, 0.1), (0.3, 0), (0, 0.4)])
def test_exact_lengths_scores_and_differences(p1, p2):
    results = ib.compare([SCORE, "wald"], p1=p1, p2=p2, exact=True, **RATIO)
    weights, truth = chances(p1, p2), p1 / (p1 + p2)
    for row in results.summary.itertuples():
        lower, upper = shares(row.method)
        miss = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
        assert row.length == pytest.approx((weights * (upper - lower)).sum())
        assert row.interval_score == pytest.approx((weights * (upper - lower + miss / 0.025)).sum())
        assert row.coverage == pytest.approx(weights[miss == 0].sum())
        assert (row.infinite, row.length_scale) == (0, "r/(1+r)")
    assert results.differences.length[0] == pytest.approx(-np.diff(results.summary.length)[0])


@pytest.mark.parametrize("p2", [0.2, 0])
def test_a_randomized_method_is_measured_alike(p2):
    results = ib.compare([SCORE, RowByRow()], p1=0.3, p2=p2, replicates=500, **RATIO)
    tabled, drawn = results.summary[["coverage", "length", "median_length", "interval_score"]].to_numpy()
    assert drawn == pytest.approx(tabled)
    assert results.draws.length.mean() == pytest.approx(tabled[1])
    assert results.draws.covered.mean() == pytest.approx(tabled[0])


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_the_average_over_the_square(side):
    lower, upper = shares(SCORE, side)  # on the square, every outcome is equally likely
    lengths = {"two-sided": upper - lower, "upper": upper, "lower": lower}[side]
    worst = ib.worst_case(SCORE, side=side, **RATIO)
    assert worst.mean_length == pytest.approx(lengths.mean())
    assert "on r/(1+r)" in repr(worst)


def test_claims_compare_on_the_scale():
    assert_shorter(SCORE, than="wald", ignore_coverage=True, p1=0.3, p2=0.1, **RATIO)
    with pytest.raises(AssertionError, match=r"is false"):
        assert_shorter("wald", than=SCORE, ignore_coverage=True, p2=ib.Range(0, 1), **RATIO)


def test_a_ratio_without_a_value_is_refused():
    with pytest.raises(ValueError, match="ratio has no value at p1=0, p2=0"):
        ib.compare(SCORE, p1=[0.5, 0], p2=[0.5, 0], **RATIO)


@pytest.mark.parametrize(
    ("side", "ends", "length", "degenerate"),
    [
        ("upper", (-1, -0.25), -0.25, 0),
        ("upper", (-1, 0), 0, 0),
        ("upper", (-1, np.inf), 1, 0),
        ("upper", (-2, -1), -1, 1),
        ("lower", (-np.inf, 1), -1, 0),
        ("lower", (1, 1), 1, 1),
    ],
)
def test_a_limit_on_a_signed_and_bounded_target(side, ends, length, degenerate):
    method = ib.from_function(lambda *_: ends, problem="two-proportions", side=side)
    row = ib.compare(method, problem="two-proportions", side=side, n1=2, n2=2, exact=True).summary.iloc[0]
    assert (row.length, row.degenerate) == pytest.approx((length, degenerate))


@pytest.mark.parametrize("command", ["compare", "worst-case", "calibrate"])
def test_commands_name_the_scale(command):
    words = command, "--problem", "two-proportions", "--method", SCORE, "--target", "difference,ratio"
    assert "Lengths for ratio are measured on the scale r/(1+r)." in run(*words).out
    assert run(*words, "--format", "csv").frame.length_scale.tolist() == ["linear", "r/(1+r)"]


def test_a_stored_study_names_the_scale(tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    study = {"problem": "two-proportions", "methods": ["wald"], "targets": ["ratio"], "exact": True}
    ib.run(study | {"scenarios": {"p2": [0, 0.1]}}, tmp_path)
    results = ib.load(tmp_path)
    assert results.length_scales == {"ratio": "r/(1+r)"}
    assert "mean length on r/(1+r)" in ib.findings(results)
    assert ib.overview(results).length_scale.tolist() == ["r/(1+r)"]
    assert ib.plot_length(results).axes[0].get_ylabel() == "mean length on r/(1+r)"
