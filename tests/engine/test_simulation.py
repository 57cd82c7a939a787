from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats

import intervalbench as ib
from intervalbench.engine.measures import binomial_bounds
from intervalbench.engine.simulate import tally
from toy_methods import Coin, Fragile


def rows(frame, **wanted):
    for name, value in wanted.items():
        frame = frame[frame[name] == value]
    return frame.reset_index(drop=True)


def test_summary_columns():
    assert list(ib.compare("wald", replicates=10).summary) == [
        "method",
        "q",
        "b",
        "m",
        "target",
        "side",
        "level",
        "coverage",
        "coverage_se",
        "miss_low",
        "miss_high",
        "length",
        "length_se",
        "median_length",
        "interval_score",
        "excludes_zero",
        "degenerate",
        "failed",
        "infinite",
    ]


@pytest.mark.parametrize("method", ["wald", "profile(bounded=False)", Fragile(), Coin(0.8)], ids=str)
@pytest.mark.parametrize("replicates", [400, 401])
def test_measures_agree_with_the_draws(method, replicates):
    result = ib.compare(method, q=2, b=2, level=0.8, replicates=replicates)
    draws, (row,), (errors,) = (
        result.draws,
        *(f.to_dict("records") for f in (result.summary, result.standard_errors)),
    )
    kept = draws[~draws.failed]
    length = kept.upper - kept.lower
    score = length + 10 * ((kept.lower - 2).clip(lower=0) + (2 - kept.upper).clip(lower=0))
    covered = ((kept.lower <= 2) & (kept.upper >= 2)).sum() / replicates
    expected = {
        "coverage": covered,
        "coverage_se": (covered * (1 - covered) / replicates) ** 0.5,
        "miss_low": (kept.upper < 2).sum() / replicates,
        "miss_high": (kept.lower > 2).sum() / replicates,
        "length": length.mean(),
        "length_se": length.sem(),
        "median_length": length.median(),
        "interval_score": score.mean(),
        "excludes_zero": ((kept.lower > 0) | (kept.upper < 0)).sum() / replicates,
        "degenerate": (length == 0).sum() / replicates,
        "failed": draws.failed.mean(),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert errors["interval_score"] == pytest.approx(score.sem())
    assert draws.covered.mean() == covered


def test_standard_errors_match_the_spread_over_seeds():
    results = [ib.compare("wald", q=400, b=300, replicates=300, seed=seed) for seed in range(150)]
    for name in ("coverage", "length", "median_length", "interval_score"):
        spread = np.std([result.summary[name][0] for result in results])
        assert np.mean([result.standard_errors[name][0] for result in results]) == pytest.approx(
            spread, rel=0.2
        )


def test_an_upper_limit_is_scored_from_zero_on_one_tail():
    result = ib.compare("wald", side="upper", level=0.9, replicates=500)
    upper = result.draws.upper
    assert result.summary.length[0] == pytest.approx(upper.mean())
    assert result.summary.interval_score[0] == pytest.approx((upper + 10 * (2 - upper).clip(lower=0)).mean())


def test_empty_and_infinite_intervals():
    @dataclass(frozen=True)
    class AllOrNothing(ib.IntervalMethod):
        name = "all-or-nothing"

        def interval(self, data, query):
            return ib.Intervals(np.where(data.w == 0, np.nan, -np.inf), np.inf, empty=data.w == 0)

    row = ib.compare(AllOrNothing(), q=0, exact=True).summary.iloc[0]
    assert (row.coverage, row.degenerate) == pytest.approx((1 - np.exp(-2.4), np.exp(-2.4)))
    assert (row.length, row.failed, row.miss_low, row.miss_high) == (np.inf, 0, 0, 0)


def test_paired_differences_agree_with_the_draws():
    result = ib.compare(["wald", Fragile(), Coin()], replicates=500)
    assert len(result.differences) == 3
    for pair in result.differences.itertuples():
        one, other = rows(result.draws, method=pair.method), rows(result.draws, method=pair.versus)
        coverage, length = one.covered.astype(float) - other.covered, (one.length - other.length).dropna()
        expected = (coverage.mean(), coverage.sem(), length.mean(), length.sem())
        assert (pair.coverage, pair.coverage_se, pair.length, pair.length_se) == pytest.approx(expected)


def test_draws_are_poisson_and_the_same_for_every_method():
    draws = ib.compare(["wald", Coin()], q=2, b=3, m=0.8, replicates=3000).draws
    assert_frame_equal(rows(draws, method="wald")[["y", "w"]], rows(draws, method="coin")[["y", "w"]])
    many = ib.compare("wald", replicates=200_000).draws
    assert_frame_equal(many[:3000], rows(draws, method="wald"))
    assert abs(many.y.corr(many.w)) < 0.01
    assert abs(many.y.autocorr(2**16)) < 0.01
    for counts, mean in ((many.y, 5), (many.w, 2.4)):
        shares = np.bincount(counts.astype(int))[:10] / len(many)
        np.testing.assert_allclose(shares, stats.poisson.pmf(range(10), mean), atol=0.004)


@pytest.mark.parametrize("how", [{"replicates": 300}, {"exact": True}], ids=["simulated", "exact"])
def test_no_row_depends_on_the_other_methods_or_scenarios(how):
    methods = ["im", "wald", Fragile()] + [Coin()] * ("replicates" in how)
    whole = ib.compare(methods, q=[7, 2, 400], b=[3, 0], m=[5, 0.8], level=[0.68, 0.95], **how)
    turned = ib.compare(methods[::-1], q=[400, 2], b=[3], m=[0.8, 5], level=[0.95, 0.68], **how)
    for method in methods:
        alone = ib.compare(method, q=2, b=3, m=0.8, **how).summary
        for result in (whole, turned):
            found = rows(result.summary, method=str(method), q=2, b=3, m=0.8, level=0.95)
            assert_frame_equal(found, alone, check_exact=True)
    pair = rows(whole.differences, method="im", versus="wald", q=2, b=3, m=0.8, level=0.95)
    assert_frame_equal(pair, ib.compare(["im", "wald"], **how).differences, check_exact=True)


def test_equal_values_are_one_scenario():
    typed = ib.compare("wald", q=[0.3, 2], replicates=100).summary
    for values in ([0.1 + 0.2, 0.3, 2.0, 2], np.arange(0, 3, 0.1), "0:2:0.1"):
        found = ib.compare("wald", q=values, replicates=100).summary
        assert_frame_equal(found[found.q.isin([0.3, 2])].reset_index(drop=True), typed, check_exact=True)


def test_the_seed_and_the_scenario_change_the_draws():
    draws = [
        ib.compare("wald", q=q, seed=seed, replicates=50).draws.w for q, seed in ((2, 0), (2, 1), (3, 0))
    ]
    assert not draws[0].equals(draws[1])
    assert not draws[0].equals(draws[2])


def test_a_deterministic_method_sees_each_outcome_once_in_one_call():
    calls = []

    class Spy(ib.IntervalMethod):
        name = "spy"

        def interval(self, data, query):
            calls.append(pd.DataFrame(vars(data)))
            return ib.Intervals(0, data.y)

    result = ib.compare(Spy(), q=[1, 2], replicates=200_000)
    assert list(calls[0]) == ["y", "w", "m"]
    assert len(calls[0]) == len(result.draws.drop_duplicates(["y", "w"]))
    assert not pd.concat(calls).duplicated().any()  # the verdict may ask for others


def test_a_randomized_method_has_a_stream_for_every_replicate():
    class Noise(ib.IntervalMethod):
        name, randomized = "noise", True

        def interval(self, data, query):
            if len(data) > 100:
                raise MemoryError
            return ib.Intervals(0, [query.rng(row).random() for row in range(len(data))])

    halved, whole = (ib.compare(Noise(), q=[1, 2], replicates=n).draws for n in (500, 100))
    assert halved.upper.nunique() == 1000
    assert_frame_equal(halved[halved.replicate < 100].reset_index(drop=True), whole)


def test_a_method_that_raises_loses_only_those_replicates():
    result = ib.compare(["mover", Fragile()], replicates=2000)
    sound, fragile = rows(result.draws, method="mover"), rows(result.draws, method="fragile")
    assert fragile.failed.equals((fragile.w == 0).rename("failed"))
    assert fragile.upper[~fragile.failed].equals(sound.upper[~fragile.failed])
    assert result.summary.coverage[1] == (sound.covered & ~fragile.failed).mean()
    assert result.summary.failed.tolist() == [0, fragile.failed.mean()]
    (failure,) = result.failures.to_dict("records")
    assert (failure["method"], failure["error"]) == ("fragile", "ZeroDivisionError: no background")
    assert "w=0, m=0.8" in failure["input"]


@pytest.mark.parametrize("ends", [(np.nan, 1), (3, 1), (1, np.nan)])
def test_ends_that_are_no_interval_fail_and_are_not_repaired(ends):
    result = ib.compare(ib.from_function(lambda y, w, m, level: ends if y == 4 else (0, 9)), replicates=200)
    bad = result.draws[result.draws.y == 4]
    np.testing.assert_array_equal(bad[["lower", "upper"]].iloc[0], ends)
    assert result.summary.failed[0] == len(bad) / 200 == pytest.approx(1 - result.summary.coverage[0])


def test_a_method_that_always_fails_has_no_length():
    row = ib.compare(ib.from_function(lambda *_: 1 / 0), replicates=20).summary.iloc[0]
    assert (row.failed, row.coverage) == (1, 0)
    assert np.isnan([row.length, row.median_length]).all()


def test_a_verdict_on_a_simulation_alone_is_an_exact_binomial_test():
    result = ib.compare(Coin(0.93), q="0:12:0.5", replicates=300)
    expected = stats.binom.cdf((result.summary.coverage * 300).round(), 300, 0.95) < 0.01
    assert result.below_level.tolist() == expected.tolist()
    assert 0 < expected.sum() < (result.summary.coverage < 0.95).sum()


@given(st.sampled_from([1, 3, 100, 10**4, 10**9]), st.sampled_from([0.05, 0.68, 0.95, 1 - 1e-7]))
def test_binomial_bounds_reach_the_level_where_scipy_says(replicates, level):
    least = stats.binom.ppf(0.01, replicates, level)
    _, high = binomial_bounds(np.array([max(least - 1, 0), least]) / replicates, replicates, 0.01)
    assert (high < level).tolist() == [least > 0, False]


def test_diagnostics_are_summarized():
    class Telling(ib.IntervalMethod):
        name = "telling"

        def interval(self, data, query):
            return ib.Intervals(0, data.y, diagnostics={"count": data.y})

    result = ib.compare(Telling(), replicates=200)
    found = result.diagnostics.iloc[0]
    assert [found["mean"], found["min"], found["max"]] == pytest.approx(
        result.draws.y.agg(["mean", "min", "max"]).tolist()
    )


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(3, 6)), min_size=1, max_size=60),
    st.sampled_from([1, 10**8]),
)
def test_tally_by_bins_and_by_sorting(pairs, spread):
    counts = np.array(pairs) * spread
    columns, weights = tally(list(counts.T))
    expected, times = np.unique(counts, axis=0, return_counts=True)
    np.testing.assert_array_equal(np.column_stack([*columns, weights]), np.column_stack([expected, times]))
