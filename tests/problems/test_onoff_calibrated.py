import itertools

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from intervalbench.methods.onoff_calibrated.im_sampled import MeasuredIMSampled
from scipy import optimize, special, stats

import intervalbench as ib
from intervalbench.testing import parametrize_with_checks

PROBLEM = "onoff-calibrated"
Z = stats.norm.ppf(0.975)


def ends(method, y, w, z, k, **asked):
    found = ib.interval(method, problem=PROBLEM, y=y, w=w, z=z, k=k, **asked)
    return np.array([found.lower, found.upper])


@parametrize_with_checks(["wald", "profile", "im-sampled(draws=500)"], PROBLEM)
def test_contract(method, check):
    check(method)


def log_likelihood(q, b, m, y, w, z, k):
    return sum(special.xlogy(count, mean) - mean for count, mean in ((y, q + b), (w, m * b), (z, k * m)))


def profiled(target, value, *counts):
    """By search over a grid of b, since the likelihood can have two peaks along it."""
    y, w, z, k = counts

    def at(b):
        q, m = value if target == "q" else np.maximum(y - b, 0), value if target == "m" else (w + z) / (b + k)
        return log_likelihood(q, b, m, *counts)

    if target == "b":
        return at(value)
    grid = np.append(0, np.geomspace(1e-9, 1e3, 4000))
    best = np.clip(np.argmax(at(grid)), 1, len(grid) - 2)
    return at(np.linspace(grid[best - 1], grid[best + 1], 2000)).max()


@pytest.mark.parametrize("target", "qbm")
@given(y=st.integers(0, 60), w=st.integers(0, 20), z=st.integers(0, 30), k=st.sampled_from([0.01, 0.5, 25]))
@example(y=40, w=1, z=1, k=0.01)  # two peaks
@example(y=0, w=0, z=0, k=25)
def test_profile_ends_are_where_a_direct_search_puts_them(target, y, w, z, k):
    top = max(profiled("q", max(y - w * k / max(z, 1e-300), 0), y, w, z, k), profiled("q", 0, y, w, z, k))
    for end in ends("profile", y, w, z, k, target=target):
        drop = 2 * (top - profiled(target, end, y, w, z, k))
        assert drop == pytest.approx(Z**2, abs=1e-5) if end else drop <= Z**2


@pytest.mark.parametrize("target", "qbm")
def test_the_profiles_lower_limit_is_where_a_direct_search_puts_it(target):
    counts = 50, 12, 20, 25
    lower, upper = ends("profile", *counts, target=target, side="lower")
    drop = 2 * (profiled("q", 35, *counts) - profiled(target, lower, *counts))
    assert (drop, upper) == pytest.approx((stats.norm.ppf(0.95) ** 2, np.inf), abs=1e-5)
    assert lower < {"q": 35, "b": 15, "m": 0.8}[target]


@pytest.mark.parametrize("method", ["wald", "profile"])
@pytest.mark.parametrize("target", "qbm")
@pytest.mark.parametrize("level", [0.01, 0.95, 1 - 1e-8])
def test_no_failure_inside_the_limits(method, target, level):
    counts = [0, 1, 2, 40, 1e3, 1e6, 1e9]
    rows = np.array(list(itertools.product(counts, counts, counts, [1e-6, 0.01, 1, 25, 1e6])))
    lower, upper = ends(method, *rows.T, target=target, level=level)
    assert ((lower >= 0) & (lower <= upper)).all()


@pytest.mark.parametrize(
    ("method", "known", "tolerance"),
    [("wald", "wald", 1e-4), ("profile", "profile", 1e-4), ("im-sampled(draws=100000)", "im", 0.2)],
)
@pytest.mark.parametrize("target", "qb")
def test_a_long_calibration_is_a_known_ratio(method, known, tolerance, target):
    y, w = [0, 5, 30], [3, 0, 8]
    expected = ib.interval(known, y=y, w=w, m=20, target=target)
    found = ends(method, y, w, 2e7, 1e6, target=target)
    assert found == pytest.approx(np.array([expected.lower, expected.upper]), abs=tolerance)


@pytest.mark.parametrize("target", "qbm")
@pytest.mark.parametrize("counts", [(1e9, 1e8, 1e9, 1e-6), (1e9, 1e7, 1e9, 1e6), (9e8, 1e9, 1e6, 1e5)])
def test_at_large_counts_the_profile_is_walds(target, counts):
    wald = ends("wald", *counts, target=target)
    assert ends("profile", *counts, target=target) == pytest.approx(wald, abs=0.002 * np.ptp(wald))


def test_wald_by_hand():
    b, variance = 12 * 25 / 20, 15**2 * (1 / 12 + 1 / 20)
    sides = np.array([-Z, Z])
    assert ends("wald", 50, 12, 20, 25) == pytest.approx(50 - b + sides * (50 + variance) ** 0.5)
    assert ends("wald", 50, 12, 20, 25, target="b") == pytest.approx(b + sides * variance**0.5)
    assert ends("wald", 50, 12, 20, 25, target="m") == pytest.approx((20 + sides * 20**0.5) / 25)
    limit = 50 - b - stats.norm.ppf(0.95) * (50 + variance) ** 0.5
    assert ends("wald", 50, 12, 20, 25, side="lower") == pytest.approx([limit, np.inf])


def test_the_third_equation_against_its_closed_form():
    """Each root is an equal mixture of two gammas, so b* / k is one of four beta primes."""
    w, z, k = 6, 9, 10

    def below(b):
        return np.mean([stats.betaprime.cdf(b / k, w + i, z + j) for i in (0, 1) for j in (0, 1)])

    expected = [optimize.brentq(lambda b, tail=tail: below(b) - tail, 0, 1e3) for tail in (0.025, 0.975)]
    assert ends("im-sampled(draws=200000)", 5, w, z, k, target="b") == pytest.approx(expected, rel=0.015)
    limit = ends("im-sampled(draws=200000)", 5, w, z, k, target="b", side="lower", level=0.975)
    assert limit == pytest.approx([expected[0], np.inf], rel=0.015)


@pytest.mark.parametrize("method", ["wald", "im-sampled"])
def test_no_calibration_count_leaves_b_unbounded(method):
    assert ends(method, 5, 3, 0, 25, target="b")[1] == np.inf


@pytest.mark.parametrize(("w", "z"), [(3, 0), (3, 2), (10**6, 10**6)])
def test_the_distribution_of_b_shows_its_bulk(w, z):
    method, k = MeasuredIMSampled(draws=100_000), 5
    law = method.distribution(ib.Data(y=[15], w=[w], z=[z], k=[k]), ib.Query(target="b", problem=PROBLEM))
    # At z = 0, the half of the draws with an infinite b* has no density.
    parts = [stats.betaprime.pdf(law.grid, w + i, z + j, scale=k) for i in (0, 1) for j in (0, 1) if z + j]
    expected = np.sum(parts, axis=0) / 4
    assert law.density == pytest.approx(expected, abs=0.1 * expected.max())
    assert np.trapezoid(law.density, law.grid) > (0.9 if z else 0.4)
    assert law.mass_at_zero == 0


@pytest.mark.slow
@pytest.mark.pymc
@pytest.mark.parametrize("counts", [(30, 6, 9, 10), (2, 0, 1, 3), (3, 20, 20, 25), (20_000, 9000, 400, 500)])
def test_the_posterior_against_a_sum_over_a_grid(counts):
    y, w, z, k = counts
    # m integrates out, and the grid is in the root of b, where its prior is flat.
    steps = (np.arange(1500) + 0.5) / 1500
    q, b = (y + 8 * y**0.5 + 15) * steps[:, None], (y + 8 * y**0.5 + 15) * steps**2
    log_density = special.xlogy(y, q + b) - q - b + w * np.log(b) - (w + z + 0.5) * np.log(b + k)
    mass = np.exp(log_density - log_density.max())
    for target, grid, marginal in (("q", q.ravel(), mass.sum(axis=1)), ("b", b, mass.sum(axis=0))):
        found = ends("bayes-pymc(kind=central, draws=5000)", *counts, target=target)
        below = (np.cumsum(marginal) - marginal / 2) / marginal.sum()
        assert np.interp(found, grid, below) == pytest.approx([0.025, 0.975], abs=0.008)
    assert ends("bayes-pymc", *counts, side="upper", target="m")[0] == 0
