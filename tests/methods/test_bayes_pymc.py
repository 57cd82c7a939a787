"""Quadrature against the closed form, and the method's options."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from intervalbench.methods import BayesPyMC

import intervalbench as ib
from intervalbench.registry.lookup import get_method

pytestmark = pytest.mark.pymc

FIVE_SIGMA, SIX_SIGMA = 0.9999994266968563, 1 - 9.87e-10
TARGETS = ("q", "b", "theta")
COUNTS = st.one_of(st.integers(0, 30), st.floats(0, 9).map(lambda power: round(10**power)))
RATIOS = st.floats(-6, 6).map(lambda power: 10**power)


def assert_matches_closed_form(options, **asked):
    ours, exact = (ib.interval(f"{name}({options})", **asked) for name in ("bayes-pymc", "bayes"))
    scale = np.maximum(1, np.where(np.isinf(exact.upper), exact.lower, exact.upper))
    assert not ours.errors
    assert np.all(np.abs(ours.lower - exact.lower) <= 1e-5 * scale)
    assert np.isclose(ours.upper, exact.upper, rtol=0, atol=1e-5 * scale).all()
    assert np.all(ours.lower[exact.lower == 0] == 0)


# From a slow, direct evaluation of the posterior as a mixture of gammas; good to 1e-7.
@pytest.mark.parametrize(
    ("kind", "y", "w", "m", "level", "lower", "upper"),
    [
        ("shortest", 12, 1, 0.8, 0.95, 3.77112308, 19.0251716),
        ("shortest", 8, 2, 1, 0.95, 0.494461281, 12.8012239),
        ("shortest", 0, 0, 0.8, FIVE_SIGMA, 0, 14.3718512),
        ("shortest", 40, 3, 2, FIVE_SIGMA, 13.3361834, 79.0769142),
        ("shortest", 5, 0, 0.001, 0.95, 0, 9.22697616),
        ("shortest", 5, 0, 1e6, 0.95, 1.75807898, 10.8644484),
        ("shortest", 3, 10000, 1, 0.95, 0, 2.99752944),
        ("shortest", 200, 0, 0.8, 0.95, 172.854403, 228.45392),
        ("shortest", 17509, 125799, 1 / 0.136, 0.95, 127.804566, 675.179942),
        ("central", 0, 0, 0.8, FIVE_SIGMA, 2.86651613e-07, 15.0649984),
        ("central", 13, 150, 1, 0.68, 0.206998946, 2.17128878),
        ("central", 900, 700, 1, 0.95, 122.173382, 279.063978),
    ],
)
def test_reference_values(kind, y, w, m, level, lower, upper):
    ends = ib.interval(BayesPyMC(kind=kind), y=y, w=w, m=m, level=level)
    assert (ends.lower, ends.upper) == pytest.approx((lower, upper), rel=1e-6, abs=0)


@pytest.mark.slow
@settings(max_examples=600)
@given(
    y=COUNTS,
    w=COUNTS,
    m=RATIOS,
    excess=st.none() | st.floats(-8, 8),
    level=st.sampled_from([0.6, 0.95, FIVE_SIGMA, SIX_SIGMA]) | st.floats(0.51, 0.9999),
    target=st.sampled_from(TARGETS),
    form=st.sampled_from(
        [("shortest", "two-sided"), ("central", "two-sided"), ("central", "upper"), ("central", "lower")]
    ),
)
@example(y=10**9, w=0, m=0.47, excess=None, level=SIX_SIGMA, target="b", form=("central", "two-sided"))
def test_matches_the_closed_form_over_the_whole_range(y, w, m, excess, level, target, form):
    if excess is not None:  # near the boundary q = 0, which independent counts would rarely be
        y = np.clip(round(w / m + excess * np.sqrt(w / m + w / m**2)), 0, 1e9)
    assert_matches_closed_form(f"kind={form[0]}", y=y, w=w, m=m, level=level, target=target, side=form[1])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("level", "side"), [(0.95, "two-sided"), (SIX_SIGMA, "two-sided"), (0.9, "upper"), (SIX_SIGMA, "lower")]
)
def test_corners_of_the_range(target, level, side):
    y, w, m = np.meshgrid([0, 7, 1e9], [0, 3, 1e9], [1e-6, 1, 1e6])
    assert_matches_closed_form("", y=y, w=w, m=m, level=level, target=target, side=side)


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "priors",
    [
        "prior=joint-jeffreys",
        "q_prior=jeffreys, b_prior=flat",
        "q_prior=gamma(2, 0.5), b_prior=gamma(30, 10)",
        "q_prior=gamma(0.1, 0.1), b_prior=gamma(0.1, 0.1)",
        "b_prior=gamma(0.001, 0.001)",
        "b_prior=gamma(1e6, 1e5)",
    ],
)
def test_other_priors_with_a_closed_form(priors, target):
    y, w = np.meshgrid([0, 1, 9, 3000], [0, 4, 500])
    for kind in ("shortest", "central"):
        assert_matches_closed_form(f"kind={kind}, {priors}", y=y, w=w, m=0.8, target=target)


@pytest.mark.parametrize("target", TARGETS)
def test_a_row_has_the_same_bits_in_any_batch(target):
    rng = np.random.default_rng(0)
    y, w = np.floor(10 ** rng.uniform(-1, 5, (2, 150)))
    m = 10 ** rng.uniform(-2, 2, 150)
    whole = ib.interval("bayes-pymc", y=y, w=w, m=m, target=target)
    for rows in (slice(0, 1), slice(5, 8), slice(149, 120, -1)):
        part = ib.interval("bayes-pymc", y=y[rows], w=w[rows], m=m[rows], target=target)
        assert (part.lower.tolist(), part.upper.tolist()) == (
            whole.lower[rows].tolist(),
            whole.upper[rows].tolist(),
        )


def test_distribution_is_the_marginal_density():
    from scipy.stats import gamma

    # With y = 0 the posterior factorizes: q is gamma(1, 1) and b is gamma(w + 1/2, 1 + m).
    for target, law in (("q", gamma(1)), ("b", gamma(3.5, scale=1 / 1.8))):
        found = BayesPyMC().distribution(ib.Data(y=[0], w=[3], m=[0.8]), ib.Query(target=target))
        assert found.density == pytest.approx(law.pdf(found.grid), rel=1e-6)
        assert law.cdf(found.grid[-1]) - law.cdf(found.grid[0]) > 0.98


@pytest.mark.parametrize(
    "text",
    [
        "bayes-pymc(kind=central, inference=nuts, draws=2000)",
        "bayes-pymc(b_prior=histogram([0, 1.5, 1e+20], [2, 0.25]))",
        "bayes-pymc(q_prior=hierarchical(2, gamma(3, 0.5)), inference=advi)",
    ],
)
def test_labels_read_back(text):
    method = get_method(text, "onoff")
    assert method.label == text
    assert pickle.loads(pickle.dumps(method)) == method
    assert method.randomized == ("nuts" in text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("inference=gibbs", "quadrature or nuts or advi"),
        ("draws=5000", "needs inference=nuts"),
        ("inference=nuts, draws=3", "100 to 1,000,000, not 3"),
        ("b_prior=histogram([0, 1], [1, 2])", "3 rising edges"),
        ("b_prior=histogram([2, 1], [1])", "2 rising edges"),
        ("b_prior=histogram([0, 1], [0])", "a weight above 0"),
        ("b_prior=histogram([-1, 1], [1])", "numbers of at least 0"),
        ("b_prior=histogram(3, 4)", "a list of numbers"),
        ("b_prior=histogram([0, 1], [1]), inference=advi", "cannot see"),
        ("b_prior=histogram([0, 1], [1]), inference=nuts", "cannot see"),
        ("b_prior=hierarchical(0, gamma(1, 1))", "above 0, not 0"),
        ("b_prior=hierarchical(2, flat)", "proper gamma"),
        ("b_prior=hierarchical(2, 3)", "proper gamma"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        ib.interval(f"bayes-pymc({options})", y=5, w=2, m=0.8)


@pytest.mark.parametrize("inference", ["nuts", "advi"])
def test_draws_refuse_a_level_that_they_cannot_reach(inference):
    with pytest.raises(ib.Refusal, match="cannot find the ends"):
        ib.interval(BayesPyMC(inference=inference), y=5, w=2, m=0.8, level=FIVE_SIGMA)


@pytest.mark.slow
def test_runs_silently_without_a_compiler(tmp_path):
    script = (
        "import intervalbench as ib\n"
        "for inference in ('quadrature', 'nuts', 'advi'):\n"
        "    print(round(ib.interval(f'bayes-pymc(inference={inference})', y=0, w=2, m=0.8).upper))"
    )
    bare = {
        "PATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "PYTENSOR_FLAGS": f"base_compiledir={tmp_path}",
    }
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | bare, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("3\n3\n3\n", "")
