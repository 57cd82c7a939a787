"""Stating, eliciting and fitting priors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intervalbench.methods import Bayes
from intervalbench.methods.priors import Gamma, as_prior
from scipy import optimize, stats

from intervalbench.registry import lookup as registry

WAYS = ["likelihood", "moments", "random-weighting"]
COUNTS = np.array([3, 9, 0, 5, 14, 2, 7, 21])
EXPOSURE = np.array([1, 2, 0.5, 1, 1.5, 2, 1, 3])


def law(prior):
    return stats.gamma(prior.shape, scale=1 / prior.rate)


@pytest.mark.parametrize(
    "text",
    [
        "bayes(kind=central, q_prior=jeffreys, b_prior=flat)",
        "bayes(b_prior=gamma(2, 0.5))",
        "bayes(q_prior=gamma(1e-06, 1e-07))",
        "bayes(prior=joint-jeffreys)",
    ],
)
def test_labels_are_the_text(text):
    assert registry.get_method(text, "onoff").label == text


@pytest.mark.parametrize(
    ("text", "prior"),
    [
        ("gamma(rate=0.5, shape=2)", Gamma(2, 0.5)),
        ("gamma-moments(mean=3, sd=1)", Gamma(9, 3)),
        ("gamma-quantiles([1, 5], [0.1, 0.9])", Gamma.from_quantiles([1, 5], [0.1, 0.9])),
        ("gamma-fit([3, 9, 0], exposure=[1, 2, 1], by=moments)", Gamma.fit([3, 9, 0], [1, 2, 1], "moments")),
        ("gamma-fit([3, 9, 0], by=random-weighting, seed=4)", Gamma.fit([3, 9, 0], 1, "random-weighting", 4)),
    ],
)
def test_text_and_python_agree_and_the_label_reads_back(text, prior):
    method = registry.get_method(f"bayes(b_prior={text})", "onoff")
    assert method == Bayes(b_prior=prior) == registry.get_method(method.label, "onoff")


@given(st.floats(-4, 4), st.floats(-3, 3), st.floats(0.001, 0.45), st.floats(0.5, 0.999))
def test_quantiles_are_met(power, spread, low, high):
    values = 10**power * np.array([1, 1 + 10**spread])
    assert law(Gamma.from_quantiles(values, [low, high])).cdf(values) == pytest.approx([low, high], rel=1e-6)


def test_likelihood_fit_maximizes_the_negative_binomial():
    def loss(logs):
        shape, rate = np.exp(logs)
        return -stats.nbinom.logpmf(COUNTS, shape, rate / (rate + EXPOSURE)).sum()

    best = np.exp(optimize.minimize(loss, [0, 0], method="Nelder-Mead", tol=1e-10).x)
    prior = Gamma.fit(COUNTS, EXPOSURE)
    assert [prior.shape, prior.rate] == pytest.approx(best, rel=1e-5)


def test_moments_take_off_the_poisson_variance():
    expected = COUNTS.mean() / 2, (COUNTS.var(ddof=1) - COUNTS.mean()) / 4
    assert law(Gamma.fit(COUNTS, 2, "moments")).stats() == pytest.approx(expected)


@pytest.mark.parametrize("by", WAYS[:2])
def test_fits_recover_the_law_of_the_background(by):
    rng = np.random.default_rng(0)
    exposure = rng.uniform(0.2, 4, 5000)
    prior = Gamma.fit(rng.poisson(exposure * rng.gamma(3, 2, 5000)), exposure, by)
    assert [prior.shape, prior.rate] == pytest.approx([3, 0.5], rel=0.08)


def test_random_weighting_has_the_moments_of_a_dirichlet_mean_and_is_seeded():
    first, again, other = (Gamma.fit(COUNTS, by="random-weighting", seed=seed) for seed in (0, 0, 1))
    assert first == again != other
    assert law(first).mean() == pytest.approx(COUNTS.mean(), rel=0.02)
    assert law(first).var() == pytest.approx(COUNTS.var() / (len(COUNTS) + 1), rel=0.08)


@pytest.mark.parametrize("by", WAYS)
@pytest.mark.parametrize("counts", [[4, 4, 5, 4], [0, 0, 0], [7], [10**9] * 3])
def test_underdispersed_counts_are_pooled(counts, by):
    assert Gamma.fit(counts, 2, by) == Gamma(sum(counts) + 0.5, 2 * len(counts))


@given(
    st.lists(st.tuples(st.integers(0, 9) | st.integers(0, 10**9), st.floats(-1, 1)), min_size=1, max_size=5),
    st.sampled_from(WAYS[:2]),
)
def test_no_fit_is_sharper_than_the_pooled_counts(earlier, by):
    counts, powers = np.array(earlier).T
    assert 0 < Gamma.fit(counts, 10**powers, by).shape <= counts.sum() + 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gamma(0, 1)", "improper posterior"),
        ("gamma(1, -0.5)", "improper posterior"),
        ("gamma(1e-9, 1)", "past the limits"),
        ("gamma(inf, 1)", "finite number"),
        ("gamma(a, 1)", "not 'a'"),
        ("gamma(2)", "takes shape, rate"),
        ("uniform", "Valid: flat, jeffreys"),
        ("gamma-moments(3, 0)", "sd must be positive"),
        ("gamma-quantiles([5, 1])", "must both rise"),
        ("gamma-quantiles([1, 5], [5, 95])", "to below 1"),
        ("gamma-quantiles([1, 1.0000000001])", "too close"),
        ("gamma-quantiles(1, 5)", "two numbers"),
        ("gamma-fit([])", "1 to 100,000 numbers"),
        ("gamma-fit([1, 2.5])", "not 2.5"),
        ("gamma-fit([1, [2, 3]])", "whole numbers"),
        ("gamma-fit([1, 2], [1, 2, 3])", "1 exposure or 2"),
        ("gamma-fit([1, 2], by=eye)", "Valid: likelihood"),
        ("gamma-fit([1, 2], seed=-1)", "seed must be"),
    ],
)
def test_bad_priors(text, message):
    with pytest.raises(ValueError, match=message):
        as_prior(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": "joint-jeffreys", "q_prior": "flat"}, "or q_prior and b_prior"),
        ({"q_prior": "joint-jeffreys"}, "give it as prior"),
        ({"prior": "flat"}, "give it as q_prior or b_prior"),
        ({"prior": lambda: None}, "Use bayes-pymc"),
        ({"b_prior": "histogram([0, 1, 2], [1, 3])"}, "Use bayes-pymc"),
        ({"kind": "hpd"}, "shortest or central"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        Bayes(**options)
