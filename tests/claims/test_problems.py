"""The findings in each problem's report: each figure is one that its page gives."""

import pytest

import intervalbench as ib
from intervalbench.testing import assert_coverage

LAWS = ["negative-binomial", "generalized-poisson", "com-poisson"]


@pytest.mark.parametrize("counts", LAWS)
def test_overdispersion_costs_every_onoff_method_its_level(counts):
    assert_coverage("im", at_least=0.95, counts=counts, dispersion=1)
    assert_coverage("im-conservative", at_least=0.95, counts=counts, dispersion="1:1.4:0.1")
    assert_coverage("im-conservative", at_least=0.91, below=0.93, counts=counts, dispersion=2)
    for method in ("im", "profile", "wald"):
        assert_coverage(method, below=0.95, counts=counts, dispersion=1.2)
        assert_coverage(method, at_least=0.82, below=0.88, counts=counts, dispersion=2)


def test_the_variance_matters_more_than_the_law():
    result = ib.compare(["im", "im-conservative", "profile", "wald"], counts=LAWS, dispersion=2, exact=True)
    by_method = result.summary.groupby("method").coverage
    assert (by_method.max() - by_method.min()).max() < 0.025


@pytest.mark.parametrize("k", [10, 100, 1000])
def test_with_a_measured_ratio_the_profile_holds_and_wald_does_not(k):
    scenario = {"problem": "onoff-calibrated", "q": 2, "b": 10, "m": 0.3, "k": k}
    assert_coverage("profile", at_least=0.95, **scenario)
    assert_coverage("wald", at_least=0.91, below=0.93, **scenario)


@pytest.mark.slow
def test_poisson_errors_come_near_the_level_only_for_poisson_counts():
    assert_coverage("poisson", at_least=0.92, problem="count-regression")
    for counts in LAWS:
        assert_coverage("poisson", below=0.82, problem="count-regression", counts=counts, dispersion=3)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["sandwich", "negative-binomial"])
def test_errors_that_allow_for_overdispersion_regain_most_of_the_level(method):
    assert_coverage(method, at_least=0.88, problem="count-regression", counts=LAWS, dispersion=3)


@pytest.mark.slow
@pytest.mark.pymc
def test_a_posterior_needs_a_likelihood_with_dispersion():
    scenario = {"problem": "count-regression", "n": 20, "counts": "negative-binomial", "dispersion": 3}
    assert_coverage("bayes-pymc(likelihood=poisson, draws=500)", below=0.9, **scenario)
    assert_coverage("bayes-pymc(draws=500)", at_least=0.8, **scenario)


@pytest.mark.slow
def test_only_corrected_fgls_predicts_near_its_level_all_along_x():
    assert_coverage("fgls", at_least=0.88, problem="smooth-prediction")
    result = ib.compare(["gam", "fgls(corrected=False)"], problem="smooth-prediction", replicates=200)
    coverage = result.summary.set_index(["method", "x"]).coverage
    assert coverage["gam", 10] > 0.99
    assert 0.72 < coverage["gam", 90] < 0.89  # three standard errors about 0.81
    assert coverage["fgls(corrected=False)"].mean() == pytest.approx(0.70, abs=0.03)


@pytest.mark.slow
def test_only_least_absolute_deviations_stay_near_the_level_when_outliers_have_leverage():
    scenario = {"problem": "robust-regression", "outliers": "ends"}
    assert_coverage("least-absolute", at_least=0.92, contamination=0.1, **scenario)
    for method in ("least-squares", "huber"):
        assert_coverage(method, below=0.92, contamination=0.25, **scenario)


@pytest.mark.slow
def test_scattered_outliers_cost_least_squares_length_and_not_coverage():
    for method in ("least-squares", "huber"):
        assert_coverage(method, at_least=0.92, problem="robust-regression")
    squares, huber = ib.compare(
        ["least-squares", "huber"], problem="robust-regression", replicates=200
    ).summary.length
    assert squares > 2.3 * huber


@pytest.mark.slow
def test_walds_weibull_limits_need_many_lifetimes():
    assert_coverage("wald", below=0.92, problem="weibull-regression", n=10)
    assert_coverage("wald", at_least=0.92, problem="weibull-regression", n=200)


@pytest.mark.slow
@pytest.mark.pymc
def test_the_weibull_posterior_stays_near_its_level_with_ten_lifetimes():
    assert_coverage("bayes-pymc", at_least=0.88, problem="weibull-regression", n=10)
