"""The closed forms for two proportions, and what every method of that problem must do."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intervalbench.methods.two_proportions._score import score_statistic
from scipy import stats

import intervalbench as ib
from intervalbench.registry import lookup as registry
from intervalbench.testing import parametrize_with_checks
from intervalbench.testing.checks import checks_for

PROBLEM, SCORE = "two-proportions", "miettinen-nurminen"
CLOSED = ["wald", "agresti-caffo", "newcombe", SCORE]
EVERY = [
    pytest.param(name, marks=[pytest.mark.slow] * (name not in CLOSED))
    for name, entry in registry.methods_for(PROBLEM).items()
    if entry.default
]
# From R: DescTools' BinomDiffCI for the first two methods, and ratesci's scoreci for the third.
PUBLISHED = [
    ("agresti-caffo", "difference", 0.95, (7, 34, 1, 34), 0.01161167014, 0.3217216632),
    ("agresti-caffo", "difference", 0.9, (0, 9, 4, 6), -0.8496715118, -0.2185103064),
    ("newcombe", "difference", 0.9, (0, 10, 0, 20), -0.1191578374, 0.2129419701),
    ("newcombe", "difference", 0.95, (1, 12, 8, 15), -0.6790443595, -0.09349564259),
    (SCORE, "difference", 0.9, (0, 10, 0, 20), -0.1227623114, 0.2186790741),
    (SCORE, "difference", 0.95, (6, 7, 2, 7), 0.03417554506, 0.8534052599),
    (SCORE, "difference", 0.95, (17, 17, 15, 16), -0.1330067994, 0.287769737),
    (SCORE, "ratio", 0.95, (7, 34, 1, 34), 1.208567975, 43.03297229),
    (SCORE, "ratio", 0.9, (0, 10, 0, 20), 0, np.inf),
    (SCORE, "ratio", 0.9, (0, 9, 4, 6), 0, 0.3913180996),
    (SCORE, "ratio", 0.95, (17, 17, 15, 16), 0.8594992362, 1.404040311),
]
LEVELS = st.sampled_from([0.01, 0.68, 0.95, 1 - 1e-9])


@st.composite
def group(draw):
    n = draw(st.sampled_from([1, 2, 10, 57, 10**4, 10**9]))
    return draw(st.sampled_from([0, 1, n - 1, n]) | st.integers(0, n)), n


ROWS = st.tuples(group(), group()).map(lambda groups: (*groups[0], *groups[1]))


def ends(method, x1, n1, x2, n2, **asked):
    found = ib.interval(method, problem=PROBLEM, x1=x1, n1=n1, x2=x2, n2=n2, **asked)
    assert not found.errors
    return np.array([found.lower, found.upper])


def exact_score(x1, n1, x2, n2, target, value):
    """The definition, in 50 digits: the restricted estimate is found by bisection in p2."""
    with mpmath.workdps(50):
        shift, slope = map(mpmath.mpf, (value, 1) if target == "difference" else (0, value))
        low, high = max(-shift, mpmath.mpf(0)), min((1 - shift) / slope, 1)
        for _ in range(110):
            p2 = (low + high) / 2
            p1 = shift + slope * p2
            rising = slope * (x1 / p1 - (n1 - x1) / (1 - p1)) + x2 / p2 - (n2 - x2) / (1 - p2) > 0
            low, high = (p2, high) if rising else (low, p2)
        variance = p1 * (1 - p1) / n1 + slope**2 * p2 * (1 - p2) / n2
        return float((mpmath.mpf(x1) / n1 - slope * x2 / n2 - shift) / mpmath.sqrt(variance))


@parametrize_with_checks(CLOSED, problem=PROBLEM)
def test_contract(method, check):
    check(method)


@pytest.mark.parametrize(("method", "target", "level", "row", "lower", "upper"), PUBLISHED)
def test_published_ends(method, target, level, row, lower, upper):
    assert ends(method, *row, target=target, level=level) == pytest.approx([lower, upper], abs=1e-6)


def test_wald_agrees_with_scipy_and_statsmodels():
    from statsmodels.stats.proportion import confint_proportions_2indep

    katz = stats.contingency.relative_risk(7, 34, 2, 50).confidence_interval(0.95)
    assert ends("wald", 7, 34, 2, 50, target="ratio") == pytest.approx(tuple(katz))
    assert ends("wald", 7, 34, 2, 50) == pytest.approx(confint_proportions_2indep(7, 34, 2, 50, "wald"))
    assert ends("wald", [0, 3, 0], 9, [3, 0, 0], 9, target="ratio").tolist() == [[0] * 3, [np.inf] * 3]


@pytest.mark.parametrize("target", ["difference", "ratio"])
@given(ROWS, LEVELS)
@settings(max_examples=40)
def test_the_score_interval_solves_its_definition(target, row, level):
    trials = row[1] + row[3]
    z = stats.norm.isf((1 - level) / 2) * np.sqrt(trials / (trials - 1))
    least, most = registry.get_problem(PROBLEM).extent(target)
    lower, upper = ends(SCORE, *row, target=target, level=level)
    for end, wanted in ((lower, z), (upper, -z)):
        slack = 1e-9 * min(upper - lower, abs(end)) + 1e-15 * (end if target == "ratio" else 1)
        if end < most and least < end - slack < end + slack < most:
            assert exact_score(*row, target, end - slack) > wanted > exact_score(*row, target, end + slack)


@given(ROWS, st.floats(-0.999999, 0.999999) | st.floats(-1e-8, 1e-8).filter(lambda d: abs(d) > 1e-12))
@settings(max_examples=60)
def test_the_score_statistic_keeps_its_digits(row, difference):
    difference = round(difference, 12) or 1e-12
    wanted = exact_score(*row, "difference", difference)
    assert score_statistic(*map(float, row), difference) == pytest.approx(wanted, rel=1e-7, abs=1e-6)


@pytest.mark.parametrize("method", EVERY)
def test_every_difference_changes_sign_when_the_groups_are_swapped(method):
    sides = registry.get_method(method, PROBLEM).sides
    mirrors = [("two-sided", "two-sided"), *[("upper", "lower")] * ("upper" in sides)]
    served = []
    for n1, n2 in ((7, 7), (3, 8), (1, 40), (2, 100), (3, 1000), (5, 10**9)):
        x1, x2 = np.meshgrid(np.unique([0, 1, n1 // 2, n1]), np.unique([0, 1, n2 // 3, n2 - 1, n2]))
        for side, opposite in mirrors:
            try:
                found = ends(method, x1, n1, x2, n2, side=side).clip(-1, 1)
            except ib.Refusal:
                continue
            swapped = ends(method, x2, n2, x1, n1, side=opposite).clip(-1, 1)
            np.testing.assert_allclose(found, -swapped[::-1], rtol=0, atol=1e-12)
            served.append(n2)
    assert max(served) >= (10**9 if method in CLOSED else 100)


@pytest.mark.parametrize("method", CLOSED)
@given(st.lists(ROWS, min_size=20, max_size=20), LEVELS | st.just(1e-17))
@settings(max_examples=15)
def test_ends_hold_the_estimate_and_grow_with_the_level(method, rows, level):
    x1, n1, x2, n2 = columns = np.array(rows, dtype=float).T
    for target in registry.get_method(method, PROBLEM).targets:
        lower, upper = ends(method, *columns, target=target, level=level)
        widest = ends(method, *columns, target=target, level=1 - 0.99e-9)
        assert (widest[0] <= lower).all()
        assert (upper <= widest[1]).all()
        if method != "agresti-caffo":  # which is centred elsewhere
            with np.errstate(all="ignore"):
                estimate = x1 / n1 - x2 / n2 if target == "difference" else x1 / n1 / (x2 / n2)
            outside = (estimate < lower) | (estimate > upper)
            assert np.allclose(estimate[outside], lower[outside], rtol=1e-14, atol=1e-15)


@pytest.mark.parametrize("method", CLOSED)
def test_a_limit_is_one_end_at_twice_the_error_rate(method):
    for target in registry.get_method(method, PROBLEM).targets:
        lower, upper = ends(method, 7, 34, 2, 50, target=target, level=0.9)
        least, most = (-1, 1) if target == "difference" else (0, np.inf)
        assert ends(method, 7, 34, 2, 50, target=target, side="upper") == pytest.approx([least, upper])
        assert ends(method, 7, 34, 2, 50, target=target, side="lower") == pytest.approx([lower, most])


@pytest.mark.parametrize("method", CLOSED)
def test_an_end_at_the_edge_is_exact(method):
    n = np.arange(1, 200)
    if method != "agresti-caffo":
        assert (ends(method, n, n, 0, 50)[1] == 1).all()
    assert np.abs(ends(method, n, n, 0, 1)).max() == 1


@pytest.mark.parametrize(("method", "target"), [*((one, "difference") for one in CLOSED), (SCORE, "ratio")])
def test_a_root_near_zero_is_not_missed(method, target):
    """Few successes in very many trials are Poisson counts, so a difference scales with 1/n."""
    few, many = (ends(method, 8, n, 1, n, target=target) * n ** (target != "ratio") for n in (1e7, 1e9))
    assert few == pytest.approx(many, rel=1e-5)


@pytest.mark.parametrize("method", CLOSED)
def test_whole_floats_are_counts_and_arrays_broadcast(method):
    grid = ends(method, [[5.0], [7.0]], 20, 3, [20, 30, 40])
    assert grid.shape == (2, 2, 3)
    assert (grid[:, 0, 0] == ends(method, 5, 20, 3, 20)).all()
    with pytest.raises(ValueError, match=r"such as 0\.95, not 95"):
        ends(method, 5, 20, 3, 20, level=95)


def test_a_failed_outcome_counts_as_a_miss():
    def shy(x1, n1, x2, n2, level):
        return -1, x1 / x1

    found = ib.compare(ib.from_function(shy, problem=PROBLEM), problem=PROBLEM, p1=0.1, exact=True).summary
    assert found.coverage[0] == pytest.approx(1 - 0.9**20)


def test_more_successes_than_trials_are_refused_row_by_row():
    with pytest.raises(ValueError, match="At index 1: x2 = 11 successes cannot come from n2 = 10"):
        ends("wald", 1, 10, [3, 11], 10)
    trials = pd.DataFrame({"event.e": [7, 40, 9], "n.e": 34, "event.c": [1, 1, 35], "n.c": 34})
    with pytest.warns(RuntimeWarning, match="No answer for 2 of 3 rows"):
        table = ib.interval_table(trials, "newcombe", problem=PROBLEM)
    assert table.lower[0] == pytest.approx(0.01892144389)
    assert [text[:7] for text in table.error] == ["", "x1 = 40", "x2 = 35"]


@pytest.mark.parametrize("target", ["difference", "ratio"])
def test_own_data_get_an_exact_method(target):
    assert (ends(None, 7, 34, 1, 34, target=target) == ends("buehler", 7, 34, 1, 34, target=target)).all()


def plain(x1, n1, x2, n2, level):
    half = level * np.sqrt(1 / n1 + 1 / n2)
    return x1 / n1 - x2 / n2 - half, x1 / n1 - x2 / n2 + half


@pytest.mark.parametrize(
    ("failing", "function"),
    [
        (None, plain),
        ("swapping_groups", lambda x1, n1, x2, n2, level: plain(x1, n1, x2, n2, level / (1 + (n2 > 9 * n1)))),
        ("every_outcome", lambda x1, n1, x2, *rest: plain(x1, n1, x2, *rest)[:: -1 if x1 == x2 == 2 else 1]),
        ("edges_are_reached", lambda *row: np.clip(plain(*row), -1 + 1e-16, 1 - 1e-16)),
        ("large_counts", lambda *row: np.add(plain(*row), np.array([-1, 1]) * (row[1] + row[3] > 2**30))),
        ("five_sigma", lambda *row: plain(*row[:4], row[4] if row[4] < 0.999 else 0.1)),
    ],
)
def test_each_check_finds_its_fault(failing, function):
    method, failed = ib.from_function(function, problem=PROBLEM), []
    for check in checks_for(method, PROBLEM):
        try:
            check(method)
        except AssertionError:
            failed.append(str(check))
    assert failed == ([failing] if failing else [])


def test_an_end_that_stays_infinite_does_not_close_in():
    endless = ib.from_function(lambda *row: (0, np.inf), "endless", problem=PROBLEM, target="ratio")
    with pytest.raises(AssertionError, match="from the estimate"):
        {str(check): check for check in checks_for(endless, PROBLEM)}["large_counts"](endless)
