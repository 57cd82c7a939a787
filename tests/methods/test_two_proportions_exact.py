"""`chan-zhang`, `agresti-min` and `buehler` for two proportions, against their definitions and against R."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from intervalbench.methods._numerics.count_laws import Family, binomial_log_margin
from intervalbench.methods._numerics.staircase import Staircase, probability
from scipy import stats

import intervalbench as ib
from intervalbench.limits import MAX_EXACT_TEST_TRIALS
from intervalbench.testing import parametrize_with_checks
from two_proportions_oracle import buehler_upper_ends, outcomes, p_values

PROBLEM = "two-proportions"
SCORE_TESTS = ["chan-zhang", "agresti-min"]
TARGETS = ["difference", "ratio"]
SIX_SIGMA = 1 - 1e-9
LEVELS = st.sampled_from([1e-17, 0.01, 0.68, 0.95, SIX_SIGMA])
# From uncondExact2x2 in R's exact2x2: the level, the counts, and the ends of each of SCORE_TESTS.
FROM_R = [
    (0.95, (7, 34, 1, 34), (0.01943069947, 0.3583546755), (0.02372010867, 0.3538374968)),
    (0.9, (0, 10, 0, 20), (-0.1490936547, 0.2588655476), (-0.1261077491, 0.25)),
    (0.9, (9, 10, 3, 10), (0.2314483627, 0.8509248684), (0.2384287312, 0.8131759774)),
    (0.95, (6, 7, 2, 7), (-0.01592395301, 0.9068408882), (-3.82234206e-09, 0.8777935242)),
    (0.95, (1, 12, 8, 15), (-0.7321048576, -0.08058964609), (-0.7094447149, -0.07850221546)),
    (0.9, (0, 9, 4, 6), (-0.9371501066, -0.2574359114), (-0.907404741, -0.2842064362)),
    (0.95, (17, 17, 15, 16), (-0.1585173253, 0.3023207364), (-0.1519472508, 0.3055464185)),
]
SMALL_TABLES = [
    (3, 11, 0.9),
    *(
        pytest.param(*table, marks=pytest.mark.slow)
        for table in [(1, 1, 0.95), (6, 4, SIX_SIGMA), (10, 10, 0.95), (12, 8, 0.2)]
    ),
]


def ends(method, x1, n1, x2, n2, **asked):
    found = ib.interval(method, problem=PROBLEM, x1=x1, n1=n1, x2=x2, n2=n2, **asked)
    assert not found.errors
    return np.array([found.lower, found.upper])


def table(method, n1, n2, **asked):
    x1, x2 = outcomes(n1, n2)
    return ends(method, x1, n1, x2, n2, **asked)


@st.composite
def group(draw, sizes):
    n = draw(st.sampled_from(sizes))
    return draw(st.sampled_from([0, 1, n - 1, n]) | st.integers(0, n)), n


def rows(*sizes):
    return st.tuples(group(sizes), group(sizes)).map(lambda groups: (*groups[0], *groups[1]))


@pytest.mark.slow
@parametrize_with_checks([*SCORE_TESTS, "buehler"], problem=PROBLEM)
def test_contract(method, check):
    check(method)


@pytest.mark.parametrize(("level", "row", "chan_zhang", "agresti_min"), FROM_R)
def test_ends_from_r(level, row, chan_zhang, agresti_min):
    for method, theirs in zip(SCORE_TESTS, (chan_zhang, agresti_min), strict=True):
        assert ends(method, *row, level=level) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("n1", "n2", "level"), [*SMALL_TABLES, pytest.param(20, 20, 0.95, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("method", SCORE_TESTS)
def test_an_end_is_the_last_difference_that_is_accepted(method, n1, n2, level):
    both_tails = method == "agresti-min"
    error_rate = (1 - level) / (1 if both_tails else 2)
    upper = table(method, n1, n2, level=level)[1]
    for difference in np.linspace(-1, 1, 201)[1:-1]:
        accepted = p_values(n1, n2, difference, both_tails) > error_rate
        assert (upper[accepted] >= difference).all()
    for row in np.flatnonzero(upper < 1 - 1e-6):
        assert p_values(n1, n2, upper[row] + 1e-9, both_tails, row, tie=1e-12) <= error_rate
        inside = upper[row] - 2.0 ** np.arange(-26, -19)  # the last that is accepted may be a narrow island
        just_inside = (p_values(n1, n2, difference, both_tails, row, 801) for difference in inside)
        assert any(p_value > 0.9999 * error_rate for p_value in just_inside)


def test_the_search_does_not_stop_at_a_gap():
    """For 60 of 100 against 30 of 100, R's Exact 3.3 stops at 0.1602."""
    lower = ends("chan-zhang", 60, 100, 30, 100)[0]
    assert lower == pytest.approx(0.15173, abs=1e-5)
    swapped = 30 * 101 + 60
    accepted = [p_values(100, 100, -d, False, swapped) > 0.025 for d in (lower, lower + 1e-5, 0.158, 0.161)]
    assert accepted == [False, True, False, True]


@pytest.mark.parametrize(("n1", "n2", "level"), SMALL_TABLES)
@pytest.mark.parametrize("target", TARGETS)
def test_buehler_is_just_outside_its_definition(target, n1, n2, level):
    upper = table("buehler", n1, n2, level=level, target=target)[1]
    exact = buehler_upper_ends(n1, n2, (1 - level) / 2, target == "ratio")
    x1, x2 = outcomes(n1, n2)
    if target == "ratio":
        assert (upper[x2 == 0] == np.inf).all()
        beyond = np.log(upper[x2 > 0] / np.maximum(exact, x1 * n2 / n1 / np.maximum(x2, 1))[x2 > 0])
    else:
        beyond = upper - np.maximum(exact, x1 / n1 - x2 / n2)
    assert beyond.min() >= 0
    assert beyond.max() < (0.01 if target == "ratio" else 0.002)


@pytest.mark.parametrize("target", TARGETS)
@given(rows(1, 2, 57, 10**4, 10**7, 10**9), LEVELS)
@example((0, 10**9, 0, 1), 0.95)  # the whole rectangle is accepted
@example((1, 1, 1, 562_797), 0.01)
@settings(max_examples=30)
def test_buehler_answers_everywhere_and_mirrors(target, row, level):
    x1, n1, x2, n2 = row
    lower, upper = ends("buehler", *row, level=level, target=target)
    swapped = ends("buehler", x2, n2, x1, n1, level=level, target=target)
    if target == "difference":
        assert -1 <= lower <= x1 / n1 - x2 / n2 <= upper <= 1
        assert [lower, upper] == list(-swapped[::-1])
    else:
        assert (lower == 0, upper == np.inf) == (x1 == 0, x2 == 0)
        assert x2 == 0 or lower <= x1 * n2 / (x2 * n1) <= upper
        assert lower == 1 / swapped[1]


@pytest.mark.parametrize("method", SCORE_TESTS)
@given(rows(1, 2, 9, 57, 300), LEVELS)
@settings(max_examples=25)
def test_the_score_tests_answer_everywhere_and_grow_with_the_level(method, row, level):
    x1, n1, x2, n2 = row
    lower, upper = ends(method, *row, level=level)
    least, most = ends(method, *row, level=1 - 0.99e-9)
    assert -1 <= least <= lower <= (x1 * n2 - x2 * n1) / (n1 * n2) <= upper <= most <= 1


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("row", [(6e5, 1e6, 3e5, 1e6), (2e4, 1e5, 4e8, 1e9), (3e4, 1e9, 2e4, 1e9)])
def test_at_large_counts_buehler_is_the_score_interval(row, target):
    score = ends("miettinen-nurminen", *row, target=target)
    assert ends("buehler", *row, target=target) == pytest.approx(score, abs=0.004 * np.ptp(score))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(("n1", "n2"), [(10, 10), (50, 50), (8, 30), (1000, 1000)])
def test_buehler_rises_with_x1_and_falls_with_x2(n1, n2, target):
    """No theorem says so, but an order that ranks small counts badly breaks it many times over."""
    x1, x2 = np.indices((min(n1, 15) + 1, min(n2, 15)))
    upper = ends("buehler", x1, n1, x2 + 1, n2, target=target)[1]
    assert (np.diff(upper, axis=0) > 0).all()
    assert (np.diff(upper, axis=1) < 0).all()


@pytest.mark.parametrize("x", [0, 3, 10])
def test_beside_a_huge_group_buehler_is_clopper_and_pearson(x):
    alone = np.array(stats.binomtest(x, 10).proportion_ci())
    assert ends("buehler", x, 10, 4e7, 1e8) == pytest.approx(alone - 0.4, abs=1e-3)
    assert ends("buehler", x, 10, 4e7, 1e8, target="ratio") == pytest.approx(alone / 0.4, abs=2e-3)


@pytest.mark.parametrize(
    ("method", "target", "least", "most"),
    [("chan-zhang", "difference", -1, 1), ("buehler", "difference", -1, 1), ("buehler", "ratio", 0, np.inf)],
)
def test_a_limit_is_one_end_at_twice_the_error_rate(method, target, least, most):
    lower, upper = ends(method, 7, 34, 2, 50, target=target, level=0.9)
    assert ends(method, 7, 34, 2, 50, target=target, side="upper") == pytest.approx([least, upper])
    assert ends(method, 7, 34, 2, 50, target=target, side="lower") == pytest.approx([lower, most])


def test_agresti_min_has_no_one_sided_limit():
    with pytest.raises(ValueError, match="upper"):
        ends("agresti-min", 7, 34, 2, 50, side="upper")


@pytest.mark.parametrize("method", [*SCORE_TESTS, "buehler"])
def test_a_row_does_not_depend_on_the_others(method):
    batch = [(7, 34, 1, 34), (33, 34, 27, 34), (1, 34, 7, 34), (2, 5, 9, 30), (7, 34, 1, 34), (0, 1, 1, 1)]
    assert ends(method, *np.array(batch).T).T.tolist() == [ends(method, *row).tolist() for row in batch]


@pytest.mark.parametrize("method", SCORE_TESTS)
def test_the_score_tests_serve_their_limit_and_refuse_more(method):
    row = (1, 3, 2000, MAX_EXACT_TEST_TRIALS)
    assert ends(method, *row) == pytest.approx(ends("buehler", *row), abs=0.05)
    with pytest.raises(ib.Refusal, match=r"5,000, and here n2 reaches 5,001\. Use buehler"):
        ends(method, 1, 3, 2000, MAX_EXACT_TEST_TRIALS + 1)


def test_hours_of_work_are_refused():
    with pytest.raises(ib.Refusal, match=r"buehler would take about \d+ minutes .* closed forms"):
        ib.compare(problem=PROBLEM, n1=10**9, n2=10**9)
    with pytest.raises(ib.Refusal, match=r"chan-zhang would take about \d+ minutes"):
        ib.worst_case("chan-zhang", problem=PROBLEM, n1=400, n2=401)


def test_only_distinct_outcomes_count_as_work_and_a_file_goes_in_parts(monkeypatch):
    monkeypatch.setattr("intervalbench.methods.two_proportions.exact._ends.MAX_EXACT_SECONDS", 0.001)
    rows = pd.DataFrame({"x1": range(30), "n1": 30, "x2": 4, "n2": 20})
    with pytest.raises(ib.Refusal):
        ends("buehler", **rows)
    each = [ends("buehler", [x1] * 100, 30, 4, 20)[1, -1] for x1 in rows.x1]
    assert ib.interval_table(rows, problem=PROBLEM).upper.tolist() == each


def test_a_file_of_small_and_huge_trials_gets_buehler():
    trials = pd.DataFrame({"x1": [7, 0, 3e6], "n1": [34, 1, 1e7], "x2": [1, 1, 0], "n2": [34, 1e9, 12]})
    found = ib.interval_table(trials, problem=PROBLEM)
    assert np.array_equal(found[["lower", "upper"]].T, ends("buehler", *trials.to_numpy().T))


CHANCES = st.sampled_from([0.0, 1e-12, 0.5, 1 - 1e-12, 1.0]) | st.floats(1e-6, 1)


@given(st.integers(1, 400), st.integers(1, 400), CHANCES, CHANCES, st.integers(0, 99))
def test_a_binomial_staircase_is_bounded_closely(n1, n2, p1, p2, seed):
    top = np.sort(np.random.default_rng(seed).integers(-1, n1 + 1, n2 + 1))
    stairs = Staircase(0, top, Family(float(n1), True), Family(float(n2), True), 1e-9)
    exact = stats.binom.pmf(np.arange(n2 + 1), n2, p2) @ stats.binom.cdf(top, n1, p1)
    assert -1e-12 <= probability(stairs, p1, p2)[0] - exact <= 4.01e-9


@given(st.integers(1, 200), st.floats(0, 1), st.floats(1e-4, 0.2))
def test_the_margin_bounds_every_count_between_two_chances(n, start, width):
    """A single count has the sharpest peak of any event."""
    chances = np.linspace(round(start, 6), min(start + width, 1), 41)
    logs = stats.binom.logpmf(np.arange(n + 1)[:, None], n, chances)
    margin = binomial_log_margin(float(n), chances[0], chances[-1])
    assert margin == np.inf or (logs.max(axis=1) <= logs[:, [0, -1]].max(axis=1) + margin + 1e-9).all()
