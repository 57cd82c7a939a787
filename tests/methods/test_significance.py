"""Each method's test, against published figures, mpmath, gammapy and its own lower limit."""

from dataclasses import dataclass

import mpmath
import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from scipy.special import ndtr

import intervalbench as ib
from intervalbench.testing.checks import checks_for
from whole_range import observations

TESTS = ["im-conservative", "im", "im(zeros=unweighted)", "profile", "wald", "score", "rstar"]
# Table 1 of Cousins, Linnemann and Tucker (2008), recomputed to four decimals: y, w, m, Z_Bi and Z_PL.
PUBLISHED = [
    (4, 5, 5, 1.6643, 1.9473),
    (6, 18.78, 14.44, 2.63, 2.8153),
    (50, 55, 2, 2.9332, 3.0232),
    (200, 10, 0.1, 2.2009, 2.3823),
    (523, 2327, 5.99, 5.9325, 5.9515),
    (2119449, 23650096, 11.21, 6.4045, 6.4048),
]
# From about -1,100 to 1,100 sigma.
FAR_AND_NEAR = [
    *[(y, 900_000, 1) for y in (1, 3000, 400_000, 850_000, 899_000, 900_000, 905_000, 1_500_000, 3_200_000)],
    *[(1, 0, 1e6), (1, 0, 1e-6), (1, 40, 0.2), (7, 7, 1), (40, 3, 2), (2000, 1, 5), (45_000, 2, 1e6)],
    *[(3, 45_000, 1e-6), (30, 10**9, 1e6), (20_000, 10**9, 1e6), (10**9, 900, 1e-6), (10**9, 90_000, 1e-6)],
]


@pytest.fixture(autouse=True)
def _many_digits():
    with mpmath.workdps(40):
        yield


def summed(log_first, ratio):
    """The log of a sum of falling terms, where `ratio(k)` leads from term k to the next."""
    total, term, k = 1.0, 1.0, 0
    while term > 1e-17 * total:
        term *= ratio(k)
        total, k = total + term, k + 1
    return log_first + mpmath.log(total)


def sigma_of(log_tail):
    start = mpmath.sqrt(-2 * log_tail)
    return mpmath.findroot(lambda z: mpmath.log(mpmath.ncdf(-z)) - log_tail, (start - 1, start))


def binomial_sigma(y, w, m):
    """Of P(Binomial(y + w, 1 / (1 + m)) >= y), from the terms of the smaller tail."""
    n, p = y + w, 1 / (1 + mpmath.mpf(m))

    def log_term(k):
        return mpmath.log(mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k))

    if y > n * p:
        return sigma_of(summed(log_term(y), lambda k: (w - k) / (y + k + 1) / m))
    return -sigma_of(summed(log_term(y - 1), lambda k: (y - 1 - k) / (w + k + 2) * m))


def li_and_ma(y, w, m):
    pooled = (y + w) / (1 + mpmath.mpf(m))
    terms = [count * mpmath.log(count / mean) for count, mean in ((y, pooled), (w, m * pooled)) if count]
    return mpmath.sign(y * m - w) * mpmath.sqrt(2 * sum(terms))


@pytest.mark.parametrize(("y", "w", "m", "exact", "profile"), PUBLISHED)
def test_published_figures(y, w, m, exact, profile):
    estimate = {"problem": "estimated-background", "y": y, "b_estimate": w / m, "b_error": w**0.5 / m}
    for data in [estimate] if w % 1 else [estimate, {"y": y, "w": w, "m": m}]:
        found = ib.significance("im-conservative", **data)
        assert found.sigma == pytest.approx(exact, abs=1e-4)
        assert found.excess == pytest.approx(y - w / m)
        assert ib.significance("profile", **data).sigma == pytest.approx(profile, abs=1e-4)


@pytest.mark.parametrize(("method", "oracle"), [(None, binomial_sigma), ("profile", li_and_ma)])
def test_against_mpmath_to_a_thousand_sigma(method, oracle):
    y, w, m = np.array(FAR_AND_NEAR).T
    sigma = ib.significance(method, y=y, w=w, m=m).sigma
    assert sigma == pytest.approx([float(oracle(*row)) for row in FAR_AND_NEAR], rel=1e-10, abs=1e-10)
    assert sigma.min() < -1000 < 1000 < sigma.max()


@pytest.mark.parametrize(("y", "b"), [(1, 1e-9), (5, 1), (3, 40), (10**5, 200), (9, 6e5), (10**6, 999_000)])
def test_a_known_background_gives_the_poisson_tail(y, b):
    def log_term(k):
        return k * mpmath.log(b) - b - mpmath.loggamma(k + 1)

    if y > b:
        expected = sigma_of(summed(log_term(y), lambda k: b / (y + k + 1)))
    else:
        expected = -sigma_of(summed(log_term(y - 1), lambda k: (y - 1 - k) / b))
    found = ib.significance(problem="known-background", y=y, b=b)
    assert (found.sigma, found.excess) == pytest.approx((float(expected), y - b), rel=1e-10)


@pytest.mark.parametrize("w", [1e-6, 0.3, 2.5, 18.78, 4000.5])
def test_a_fractional_off_count(w):
    y = np.array([1, 2, 10, 2100])
    found = ib.significance(
        "im-conservative", problem="estimated-background", y=y, b_estimate=w / 2, b_error=w**0.5 / 2
    )
    assert found.p_value == pytest.approx(stats.beta.cdf(1 / 3, y, w + 1), rel=1e-9, abs=1e-300)


def test_profile_is_gammapys_sqrt_ts():
    wstat = pytest.importorskip("gammapy.stats").WStatCountsStatistic
    y, w = np.indices((60, 60))
    for m in (0.05, 0.8, 15):
        theirs = wstat(y, w, 1 / m)
        ours = ib.significance("profile", y=y, w=w, m=m)
        assert ours.sigma == pytest.approx(theirs.sqrt_ts, abs=1e-6)
        assert ours.excess == pytest.approx(theirs.n_sig)


@pytest.mark.parametrize("method", TESTS)
@given(observations())
def test_the_lower_limit_leaves_zero_at_the_significance(method, observation):
    data = dict(zip("ywm", observation, strict=True))
    sigma = ib.significance(method, **data).sigma
    assert not np.isnan(sigma)
    for z in np.clip([sigma - 1e-4, sigma + 1e-4], 0.01, 5.9):
        lower = ib.interval(method, side="lower", level=ndtr(z), **data).lower
        assert (lower > 0) == (sigma > z)


def test_zero_counts_and_no_background():
    assert ib.significance(y=0, w=[0, 9], m=2).p_value.tolist() == [1, 1]
    for method in ("profile", "wald", "score", "rstar"):
        assert ib.significance(method, y=0, w=0, m=2).sigma == 0
    for method in ("im-conservative", "im", "profile"):
        assert ib.significance(method, problem="known-background", y=1, b=0).sigma == np.inf
    assert ib.significance("wald", problem="known-background", y=0, b=3).sigma == -np.inf


@pytest.mark.parametrize("sigma", [3, 5])
@pytest.mark.parametrize("m", [0.05, 1, 5])
def test_the_default_tests_false_alarm_rate_is_proved(sigma, m):
    default = ib.significance(y=1, w=1, m=m).method
    worst = ib.worst_case(default, side="lower", level=ndtr(sigma), q=0, b=ib.Range(0, 30 / m), m=m)
    assert 0.2 * ndtr(-sigma) < worst.miss <= worst.miss_bound <= ndtr(-sigma)


def test_the_proof_finds_li_and_mas_excess_of_false_alarms():
    worst = ib.worst_case("profile", side="lower", level=ndtr(5), q=0, b=ib.Range(0, 10), m=5)
    assert worst.miss / ndtr(-5) == pytest.approx(2.6, abs=0.01)
    y, w = np.indices((60, 80))
    chances = stats.poisson.pmf(y, worst.b) * stats.poisson.pmf(w, 5 * worst.b)
    alarms = ib.significance("profile", y=y, w=w, m=5).sigma > 5
    assert chances[alarms].sum() == pytest.approx(worst.miss, rel=1e-5)


@dataclass(frozen=True)
class Padded(ib.IntervalMethod):
    """A plugin with two-sided intervals only, and a test."""

    name = "padded"

    def interval(self, data, query):
        half = query.z * np.sqrt(data.y + data.w / data.m**2 + 1)
        return ib.Intervals(data.y - data.w / data.m - half, data.y - data.w / data.m + half)

    def significance(self, data, query):
        if (data.y == 13).any():
            raise ArithmeticError("unlucky")
        return (data.y - data.w / data.m) / np.sqrt(data.y + data.w / data.m**2 + 1)


@pytest.mark.parametrize("off", [-0.01, 0.01, np.nan])
def test_the_check_holds_a_plugins_test_to_its_limit(off):
    check = checks_for(Padded(), "onoff")[-1]
    assert str(check) == "significance_matches_lower_limit"
    check(Padded())
    wrong = type("Wrong", (Padded,), {"significance": lambda *call: Padded.significance(*call) + off})
    with pytest.raises(AssertionError, match="significance"):
        check(wrong())


def test_a_failure_stays_in_its_row():
    with pytest.warns(RuntimeWarning, match="padded failed on 1 of 4.*unlucky"):
        found = ib.significance(Padded(), y=[[3, 13], [8, 0]], w=0, m=1)
    assert found.sigma == pytest.approx(np.array([[1.5, np.nan], [8 / 3, 0]]), nan_ok=True)
    assert list(found.errors) == [1]


def test_the_default_says_when_it_has_no_guarantee():
    with pytest.warns(RuntimeWarning, match="No theorem"):
        ib.significance(problem="estimated-background", y=9, b_estimate=3, b_error=1)


@pytest.mark.parametrize(
    ("method", "data", "message"),
    [
        ("bayes", {"y": 1, "w": 1, "m": 1}, "bayes has no test. Methods with a test: im, im-conservative"),
        ("score", {"problem": "known-background", "y": 1, "b": 1}, "does not support"),
        (None, {"y": 6, "w": 18.78, "m": 14}, "estimated-background"),
        (None, {"y": -1, "w": 1, "m": 1}, "whole number"),
        (None, {"problem": "robust-regression"}, "states no `null`"),
    ],
)
def test_refusals(method, data, message):
    with pytest.raises(ValueError, match=message):
        ib.significance(method, **data)
