import itertools

import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from intervalbench.methods.onoff_efficiency.im_sampled import EfficiencyIMSampled
from scipy import optimize, special, stats

import intervalbench as ib
from intervalbench.testing import parametrize_with_checks

PROBLEM = "onoff-efficiency"
Z = stats.norm.ppf(0.975)
# y, w, m, z, k, the level and the ends, from a separate program that maximizes the likelihood directly.
REFERENCE = [
    (1, 8, 27.0, 14, 80, 0.98, 0.0, 33.835387),
    (10, 3, 2.5, 25, 25, 0.95, 3.312171, 18.764152),
    (5, 10, 2.5, 50, 100, 0.9, 0.0, 12.266483),
    (0, 15, 5.0, 90, 100, 0.9, 0.0, 1.514433),
    (110, 100, 10.0, 25, 25, 0.95, 65.250614, 158.948919),
]


def ends(method, y, w, m, z, k, **asked):
    found = ib.interval(method, problem=PROBLEM, y=y, w=w, m=m, z=z, k=k, **asked)
    return np.array([found.lower, found.upper])


@parametrize_with_checks(["wald", "profile", "im-sampled(draws=500)", "im-floored(draws=500)"], PROBLEM)
def test_contract(method, check):
    check(method)


@pytest.mark.parametrize("row", REFERENCE, ids=str)
def test_the_profile_matches_the_reference(row):
    assert ends("profile", *row[:5], level=row[5]) == pytest.approx(row[6:], abs=1e-6)


def deviance(q, y, w, m, z, k):
    """By a search over the signal's mean count `e q`, with the background searched inside it."""

    def least(function, high):
        inner = optimize.minimize_scalar(function, bounds=(0, high), options={"xatol": 1e-11}).fun
        return min(inner, function(0.0))

    def at(signal):
        counts = least(lambda b: special.kl_div(y, signal + b) + special.kl_div(w, m * b), y + w + 1)
        return counts + special.kl_div(z, k * signal / q) if q else counts

    return 2 * (least(at, y + z + 1 + q * z / k) if q else at(0.0))


@pytest.mark.slow
@given(y=st.integers(0, 60), w=st.integers(0, 20), m=st.sampled_from([0.001, 0.8, 30]), z=st.integers(0, 30))
@example(y=8, w=2, m=1, z=25)  # a root very near 0
@example(y=9, w=0, m=1, z=0)
@example(y=0, w=0, m=1, z=1)
def test_profile_ends_are_where_a_direct_search_puts_them(y, w, m, z):
    least = deviance(0, y, w, m, z, 20) if y * m <= w else 0
    lower, upper = ends("profile", y, w, m, z, 20)
    for end in (lower, upper) if z else (lower,):
        drop = deviance(end, y, w, m, z, 20) - least
        assert drop == pytest.approx(Z**2, abs=1e-5) if end else drop <= Z**2


@pytest.mark.parametrize(("y", "z"), [(0, 1), (50, 1), (3, 10**9), (10**9, 2)])
def test_the_profile_at_six_sigma_against_the_ratio_of_two_counts(y, z):
    """With an empty and long off region there is no background, and y is binomial given y + z."""
    level = 1 - 2e-9
    for end in filter(None, ends("profile", y, 0, 1e6, z, 1, level=level)):
        with mpmath.workdps(40):
            r = mpmath.mpf(end)
            drop = sum(
                2 * n * mpmath.log(n * (1 + r) / ((y + z) * odds)) for n, odds in ((y, r), (z, 1)) if n
            )
        assert float(drop) == pytest.approx(stats.chi2.isf(1 - level, 1), abs=1e-5)


@pytest.mark.parametrize("method", ["wald", "profile"])
@pytest.mark.parametrize("level", [0.01, 0.95, 1 - 1e-8])
def test_no_failure_inside_the_limits(method, level):
    counts = [0, 1, 2, 40, 1e3, 1e6, 1e9]
    y, w, m, z = np.array(list(itertools.product(counts, counts, [1e-6, 0.01, 1, 25, 1e6], counts))).T
    lower, upper = ends(method, y, w, m, z, 25, level=level)
    estimate = np.maximum(y - w / m, 0) * 25 / np.maximum(z, 1)
    assert ((lower >= 0) & ((lower <= estimate) | (z == 0)) & (estimate <= upper)).all()
    assert np.array_equal(np.isinf(upper), z == 0)


@pytest.mark.parametrize("method", ["wald", "profile"])
@pytest.mark.parametrize(
    "asked", [{}, {"side": "upper", "level": 0.68}, {"side": "lower"}, {"level": 1 - 5.7e-7}], ids=str
)
def test_a_long_calibration_is_a_known_efficiency(method, asked):
    """On the counts at which other packages go wrong."""
    rows = [
        (8, 2, 1),
        (0, 0, 0.8),
        (200, 0, 0.8),
        (3, 10_000, 1),
        (13, 150, 1),
        (5, 0, 0.001),
        (0, 1e9, 1e-6),
    ]
    y, w, m = np.array(rows).T
    expected = 2 * np.array([*ib.interval(method, y=y, w=w, m=m, **asked)])
    assert ends(method, y, w, m, 5e8, 1e9, **asked) == pytest.approx(expected, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("counts", [(1e9, 1e8, 1, 1e9, 1e-6), (1e9, 1e9, 1e3, 1e7, 1e9)])
def test_at_large_counts_the_profile_is_walds(counts):
    wald = ends("wald", *counts)
    assert ends("profile", *counts) == pytest.approx(wald, abs=0.002 * np.ptp(wald))


def test_wald_by_hand():
    q, e = 44 / 0.8, 20 / 25
    error = q * np.sqrt((50 + 12 / 4) / 44**2 + 1 / 20)
    assert ends("wald", 50, 12, 2, 20, 25) == pytest.approx([44 / e - Z * error, 44 / e + Z * error])


def test_the_third_equation_against_its_closed_form():
    """Without a background q* / k is one of four beta primes, since each root is a mixture of two gammas."""
    y, z, k = 6, 9, 10

    def below(q):
        return np.mean([stats.betaprime.cdf(q / k, y + i, z + j) for i in (0, 1) for j in (0, 1)])

    expected = [optimize.brentq(lambda q, tail=tail: below(q) - tail, 0, 1e3) for tail in (0.025, 0.975)]
    assert ends("im-sampled(draws=200000)", y, 0, 1e6, z, k) == pytest.approx(expected, rel=0.015)
    data = ib.Data(y=[y], w=[0], m=[1e6], z=[z], k=[k])
    law = EfficiencyIMSampled(draws=100_000).distribution(data, ib.Query(problem=PROBLEM))
    assert law.density == pytest.approx(np.gradient([*map(below, law.grid)], law.grid), abs=0.01)


def test_im_sampled_with_a_long_calibration_is_im():
    expected = 2 * np.array([*ib.interval("im", y=[0, 30], w=[3, 8], m=2)])
    found = ends("im-sampled(draws=100000)", [0, 30], [3, 8], 2, 5e8, 1e9)
    assert found == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize("method", ["wald", "profile", "im-sampled", "bayes-pymc"])
def test_no_calibration_count_sets_no_upper_limit(method):
    lower, upper = ends(method, [0, 30], [40, 0], 1, 0, 25)
    assert lower[0] == 0 <= lower[1] < np.inf
    assert np.isinf(upper).all()


def test_a_missing_calibration_is_explained():
    with pytest.raises(ValueError, match=r"needs z .* z = 1/r\^2"):
        ib.interval("profile", problem=PROBLEM, y=5, w=2, m=1)


@pytest.mark.slow
@pytest.mark.pymc
@pytest.mark.parametrize(
    "counts", [(10, 3, 2.5, 25, 25), (2, 0, 1, 1, 3), (3, 20, 0.8, 4, 5), (20_000, 9000, 1, 400, 500)]
)
def test_the_posterior_against_a_sum_over_a_grid(counts):
    """The signal's mean count has the on/off posterior, and e is Gamma(z - 1/2) / k, independently."""
    y, w, m, z, k = counts
    steps = (np.arange(1500) + 0.5) / 1500
    signal, b = (y + 8 * y**0.5 + 15) * steps, (y + 8 * y**0.5 + 15) * steps[:, None] ** 2
    log_density = special.xlogy(y, signal + b) - signal - b + w * np.log(b) - m * b
    mass = np.exp(log_density - log_density.max()).sum(axis=0)
    found = ends("bayes-pymc(kind=central, draws=5000)", *counts)
    below = [np.average(special.gammaincc(z - 0.5, k * signal / end), weights=mass) for end in found]
    assert below == pytest.approx([0.025, 0.975], abs=0.008)
