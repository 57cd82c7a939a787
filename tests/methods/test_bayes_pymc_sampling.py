"""NUTS, ADVI, and the judging of draws."""

import os
import subprocess
import sys

import numpy as np
import pytest
from intervalbench.methods import BayesPyMC
from intervalbench.methods._numerics.sampling import Fit, ends_of_draws
from scipy import stats

import intervalbench as ib

pytestmark = pytest.mark.pymc

NUTS = BayesPyMC(inference="nuts")


def assert_near(sampled, exact, share):
    assert not sampled.errors
    length = exact.upper - exact.lower
    assert np.all(np.abs(sampled.lower - exact.lower) < share * length)
    assert np.all(np.abs(sampled.upper - exact.upper) < share * length)


def stick_in_the_tail(draws):
    draws[0, 100:210] += 10
    return draws


def test_shortest_interval_of_draws_starts_at_a_floor_only_where_the_law_does():
    rng = np.random.default_rng(0)
    for _ in range(200):
        assert ends_of_draws(rng.exponential(size=4000), ib.Query(), "shortest", floor=0)[0] == 0
        assert ends_of_draws(rng.gamma(5, size=4000), ib.Query(), "shortest", floor=0)[0] > 0
    # The gamma(5) density is equal at these ends, which hold 0.95 of it.
    ends = ends_of_draws(rng.gamma(5, size=10**6), ib.Query(), "shortest")
    assert ends == pytest.approx((1.207, 9.430), abs=0.05)


@pytest.mark.parametrize(
    ("side", "expected"), [("two-sided", (5, 95)), ("upper", (-1, 90)), ("lower", (10, np.inf))]
)
def test_each_side_of_draws(side, expected):
    draws = np.random.default_rng(0).permutation(101).astype(float)
    assert ends_of_draws(draws, ib.Query(0.9, side=side), "central", floor=-1) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spoil", "divergences", "message"),
    [
        (lambda draws: draws, 40, None),
        (lambda draws: draws, 41, "41 of 4000 draws diverged"),
        (lambda draws: draws + np.array([[0], [0], [0], [1]]), 0, "R-hat"),
        (stick_in_the_tail, 0, "tail ESS"),
        (lambda draws: 0 * draws, 0, "R-hat is nan"),
    ],
)
def test_bad_chains_are_a_failure(spoil, divergences, message):
    fit = Fit({"x": spoil(np.random.default_rng(0).normal(size=(4, 1000)))}, divergences)
    ends = ib.Intervals.from_rows(lambda _: fit.interval("x", ib.Query(), "central"), 1)
    assert set(ends.diagnostics) == {"r_hat", "ess", "mcse", "divergences"}
    if message:
        assert message in ends.errors[0]
    else:
        assert (ends.lower[0], ends.upper[0]) == pytest.approx((-1.96, 1.96), abs=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "kind", "side"),
    [("q", "shortest", "two-sided"), ("b", "central", "two-sided"), ("theta", "central", "upper")],
)
def test_nuts_converges_on_the_closed_form(target, kind, side):
    seen = {"y": [0, 5, 60, 17509, 1e9, 5, 1e9], "w": [0, 2, 45, 125799, 1e9, 1e6, 1e3], "target": target}
    seen["m"] = [0.8, 0.8, 5, 7.353, 2, 1e6, 1e-6]
    sampled = ib.interval(BayesPyMC(kind, inference="nuts", draws=20_000), side=side, **seen)
    assert_near(sampled, ib.interval(f"bayes(kind={kind})", side=side, **seen), 0.03)


@pytest.mark.slow
def test_nuts_gives_the_closed_forms_lower_limit():
    seen = {"y": [12, 60], "w": [1, 45], "m": [0.8, 5], "side": "lower"}
    sampled = ib.interval(BayesPyMC(inference="nuts", draws=20_000), **seen)
    assert sampled.lower == pytest.approx(ib.interval("bayes", **seen).lower, rel=0.03)
    assert np.all(sampled.upper == np.inf)


@pytest.mark.slow
def test_nuts_follows_its_seed_and_can_cover_zero():
    first, again, other = (ib.interval(NUTS, y=[1] * 20, w=4, m=0.8, seed=seed) for seed in (1, 1, 2))
    assert first.upper.tolist() == again.upper.tolist()
    assert len({*first.upper, *other.upper}) == 40
    assert np.all(first.lower == 0)
    assert np.all(first.diagnostics["r_hat"] < 1.02)


@pytest.mark.slow
def test_nuts_changes_coordinates_for_a_prior_that_pins_the_background():
    seen = {"y": [30, 12], "w": 8, "m": 0.8}
    sampled = ib.interval("bayes-pymc(kind=central, b_prior=gamma(1e6, 1e5), inference=nuts)", **seen)
    assert_near(sampled, ib.interval("bayes(kind=central, b_prior=gamma(1e6, 1e5))", **seen), 0.1)


@pytest.mark.slow
def test_nuts_serves_more_free_variables():
    import pymc as pm

    def prior():
        rates = pm.Exponential("rates", pm.Data("scale", 4.0), shape=3)  # their sum is gamma(3, 4)
        pm.Deterministic("b", pm.Gamma("unit", 2, 1) / rates.sum())
        pm.Flat("q")

    seen = {"y": [9, 0], "w": 2, "m": 0.8}
    sampled = ib.interval(BayesPyMC("central", prior=prior, inference="nuts", draws=10_000), **seen)
    assert_near(
        sampled, ib.interval(BayesPyMC("central", b_prior="hierarchical(2, gamma(3, 4))"), **seen), 0.04
    )
    approximate = ib.interval(BayesPyMC("central", prior=prior, inference="advi"), **seen)
    assert_near(approximate, sampled, 0.3)


def test_advi_finds_the_nearest_lognormal():
    # With y = 0 the posterior factorizes into gammas, and the lognormal nearest to one is known.
    for target, shape, rate in (("q", 1, 1), ("b", 3.5, 1.8)):
        nearest = stats.lognorm(shape**-0.5, scale=shape / rate * np.exp(-0.5 / shape))
        ends = ib.interval(BayesPyMC("central", inference="advi"), y=0, w=3, m=0.8, target=target)
        assert (ends.lower, ends.upper) == pytest.approx(nearest.interval(0.95), rel=0.02)
        limit = ib.interval(BayesPyMC(inference="advi"), y=0, w=3, m=0.8, target=target, side="lower")
        assert (limit.lower, limit.upper) == pytest.approx((nearest.ppf(0.05), np.inf), rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("inference", ["nuts", "advi"])
def test_distribution_of_draws(inference):
    found = BayesPyMC(inference=inference).distribution(ib.Data(y=[0], w=[30], m=[1]), ib.Query(target="b"))
    assert found.density == pytest.approx(stats.gamma.pdf(found.grid, 30.5, scale=0.5), abs=0.04)


@pytest.mark.slow
def test_a_seed_repeats_once_the_compiled_model_is_cached(tmp_path):
    code = (
        "import intervalbench as ib\n"
        "truth = dict(problem='count-regression', counts='negative-binomial', dispersion=3)\n"
        "print(ib.compare('bayes-pymc', replicates=5, **truth).summary.length[0])"
    )
    environment = os.environ | {"PYTENSOR_FLAGS": f"base_compiledir={tmp_path}"}
    fresh, cached = (
        float(subprocess.check_output([sys.executable, "-c", code], env=environment)) for _ in range(2)
    )
    assert fresh == cached
