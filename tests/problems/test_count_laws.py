import mpmath as mp
import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib

LAWS = ["negative-binomial", "generalized-poisson", "com-poisson"]


def listed(mean, counts, dispersion):
    first, probabilities = ib.count_law(mean, counts, dispersion).window()
    return first + np.arange(len(probabilities)), probabilities


@pytest.mark.parametrize("counts", LAWS)
@given(mean=st.floats(-1, 6).map(lambda power: 10**power), place=st.floats(1e-9, 1))
@example(mean=1.0, place=1e-9)
@example(mean=0.5, place=1e-9)
@example(mean=0.5, place=1.0)
@example(mean=0.997, place=1e-9)
@example(mean=24.5, place=1e-9)
@example(mean=24.5, place=1.0)
def test_probabilities_sum_to_one_with_the_stated_moments(counts, mean, place):
    low, high = 1, 1000
    if counts == "com-poisson":
        low, high = max(mean % 1 * (1 - mean % 1) / mean, 0.01), min(1 + mean, 1000)
    dispersion = min(low * (high / low) ** place, high)
    assume(dispersion > low)
    ib.count_law(mean, counts, dispersion).check("y")
    k, p = listed(mean, counts, dispersion)
    assert 1 - 3e-13 < p.sum() < 1 + 1e-14
    assert p @ k == pytest.approx(mean, rel=1e-7)
    assert p @ (k - mean) ** 2 == pytest.approx(dispersion * mean, rel=1e-6)


@pytest.mark.parametrize("counts", LAWS)
@pytest.mark.parametrize("mean", [0.02, 3.7, 5000])
def test_dispersion_one_is_poisson(counts, mean):
    k, p = listed(mean, counts, 1.0)
    assert p == pytest.approx(stats.poisson.pmf(k, mean), rel=1e-9)


@pytest.mark.parametrize(("mean", "dispersion"), [(0.3, 1.2), (5, 3), (2, 400), (3000, 7)])
def test_against_other_packages_and_no_tail_is_cut_short(mean, dispersion):
    from statsmodels.distributions.discrete import genpoisson_p

    for counts, pmf in (
        ("negative-binomial", stats.nbinom(mean / (dispersion - 1), 1 / dispersion).pmf),
        ("generalized-poisson", genpoisson_p(mean, dispersion**0.5 - 1, 1).pmf),
    ):
        k, p = listed(mean, counts, dispersion)
        assert p == pytest.approx(pmf(k), rel=1e-8)
        assert pmf(np.arange(k[-1] + 1, 10 * k[-1])).sum() < 1.01e-13


@pytest.mark.parametrize(("rate", "decay"), [(0.4, 0.05), (0.9, 3), (2, 0.4), (5000, 2.5)])
def test_com_poisson_against_its_series(rate, decay):
    terms = [mp.mpf(rate) ** k / mp.factorial(k) ** decay for k in range(200)]
    expected = np.array(terms, dtype=float) / float(mp.fsum(terms))
    mean = expected @ np.arange(200)
    k, p = listed(mean, "com-poisson", expected @ (np.arange(200) - mean) ** 2 / mean)
    assert p == pytest.approx(expected[k], rel=1e-7)


@pytest.mark.parametrize(
    ("counts", "mean", "dispersion"),
    [*((law, mean, 2.5) for law in LAWS for mean in (2, 300)), ("com-poisson", 4, 0.3)],
)
def test_the_sampler_follows_the_probabilities(counts, mean, dispersion):
    law, (k, p) = ib.count_law(mean, counts, dispersion), listed(mean, counts, dispersion)
    drawn = law.sample(200_000, np.random.default_rng(1))
    seen, common = np.bincount(drawn - k[0], minlength=len(k)), p > 1e-4
    assert stats.chi2.sf(np.sum((seen - 2e5 * p)[common] ** 2 / (2e5 * p[common])), common.sum()) > 1e-3
    assert np.array_equal(law.sample(10, np.random.default_rng(1)), drawn[:10])


def test_simulation_agrees_with_exact_sums():
    scenarios = {"q": [0, 2], "b": [0, 3], "counts": LAWS, "dispersion": [1, 2]}
    exact = ib.compare("wald", exact=True, **scenarios).summary
    drawn = ib.compare("wald", replicates=20_000, **scenarios).summary
    assert (abs(drawn.coverage - exact.coverage) <= 4 * drawn.coverage_se + 1e-12).all()
    assert (abs(drawn.length - exact.length) <= 4 * drawn.length_se + 1e-12).all()


@pytest.mark.parametrize("exact", [False, True])
def test_poisson_results_are_the_same_however_they_are_asked_for(exact):
    plain = ib.compare("wald", exact=exact).summary
    mixed = ib.compare("wald", counts=["poisson", "com-poisson"], dispersion=1, exact=exact).summary
    assert list(plain.columns[:5]) == ["method", "q", "b", "m", "target"]
    assert mixed.length[0] == pytest.approx(plain.length[0], rel=1e-10)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"dispersion": 2}, "poisson counts cannot have dispersion 2: it must be 1. Set counts"),
        ({"counts": "negative-binomial", "dispersion": [2, 0.5]}, "dispersion 0.5: it must be at least 1"),
        ({"counts": "generalized-poisson", "dispersion": 0.9}, "at least 1"),
        (
            {"counts": "com-poisson", "q": 0.5, "b": 0, "dispersion": 2},
            "above 0.5 and at most 1.5 where the mean of y",
        ),
        (
            {"counts": "com-poisson", "b": 1, "m": 0.5, "dispersion": 0.5},
            "above 0.5 and at most 1.5 .* w is 0.5",
        ),
        ({"counts": "negative-binomial", "q": 1e8, "dispersion": 100}, "variance of y is 1e\\+10"),
        (
            {"counts": "negative-binomial", "b": 1e4, "dispersion": 1000, "exact": True},
            "Exact sums here need",
        ),
        ({"counts": "negativebinomial"}, "Did you mean 'negative-binomial'"),
    ],
)
def test_what_does_not_exist_or_is_too_large_is_refused(scenario, message):
    with pytest.raises(ValueError, match=message):
        ib.compare("wald", **scenario)


@pytest.mark.parametrize("job", [ib.worst_case, ib.calibrate])
@pytest.mark.parametrize("counts", ["negative-binomial", ["poisson", "com-poisson"]])
def test_a_proof_is_refused(job, counts):
    with pytest.raises(ValueError, match="each Poisson, Binomial"):
        job("wald", counts=counts)
