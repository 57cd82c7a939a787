import numpy as np
import pytest
from intervalbench.methods._numerics.quiet import quietly
from intervalbench.methods.count_regression import plot_predictive, posterior, predictive
from scipy import stats

import intervalbench as ib

pytestmark = [pytest.mark.slow, pytest.mark.pymc]

LIKELIHOODS = ["poisson", "negative-binomial", "generalized-poisson", "com-poisson"]
X = np.linspace(2000, 2020, 120)
MEAN = np.exp(1 + 0.05 * (X - 2000))
OVERDISPERSED = np.random.default_rng(0).negative_binomial(MEAN / 2, 1 / 3)


@quietly()
def compiled(likelihood):
    """The log probabilities, and their sum's gradient by the means and the shape."""
    import pytensor
    import pytensor.tensor as pt

    y, mean, shape = pt.dvector(), pt.dvector(), pt.dscalar()
    density = posterior._log_density(likelihood, y, mean, shape)
    gradient = pytensor.grad(density.sum(), [mean, shape], disconnected_inputs="ignore")
    return pytensor.function([y, mean, shape], [density, *gradient], mode="FAST_COMPILE")


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_each_law_agrees_with_its_log_density(likelihood):
    density = compiled(likelihood)
    for mean in (0.3, 4.0, 250.0):
        for shape in (0,) if likelihood == "poisson" else (0.1, 1, 6):
            dispersion = predictive._dispersions(likelihood, np.array([mean]), float(shape))[0]
            first, expected = ib.count_law(mean, likelihood, dispersion).window()
            k = first + np.arange(len(expected), dtype=float)
            assert np.exp(density(k, np.full(len(k), mean), shape)[0]) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("decay", [0.05, 1, 8])
def test_the_com_poisson_gradient_against_differences(decay):
    density, y, mean, step = compiled("com-poisson"), np.array([0.0, 5, 38]), np.array([0.4, 3, 40]), 1e-4
    _, by_mean, by_decay = density(y, mean, decay)
    along_mean = density(y, mean + step, decay)[0] - density(y, mean - step, decay)[0]
    along_decay = density(y, mean, decay + step)[0] - density(y, mean, decay - step)[0]
    assert by_mean == pytest.approx(along_mean / (2 * step), rel=1e-4)
    assert by_decay == pytest.approx(along_decay.sum() / (2 * step), rel=1e-4)


@pytest.mark.parametrize("likelihood", LIKELIHOODS)
def test_with_much_data_a_count_posterior_is_the_likelihood(likelihood):
    data = {"problem": "count-regression", "x": X, "y": OVERDISPERSED}
    found = ib.interval(f"bayes-pymc(likelihood={likelihood}, kind=central)", **data)
    # COM-Poisson is an exponential family, so it weighs the counts linearly, as the Poisson fit does.
    nearest = {"poisson": "poisson", "com-poisson": "sandwich"}.get(likelihood, "negative-binomial")
    fit = ib.interval(nearest, **data)
    length = fit.upper - fit.lower
    assert [found.lower, found.upper] == pytest.approx([fit.lower, fit.upper], abs=0.15 * length)
    assert found.upper - found.lower == pytest.approx(length, rel=0.12)
    assert set(found.diagnostics) == {"r_hat", "ess", "mcse", "divergences"}


@pytest.mark.parametrize("kind", ["central", "shortest"])
def test_with_much_data_the_weibull_posterior_is_the_likelihood(kind):
    lives = 500 * np.exp(0.05 * (X - 2000)) * stats.weibull_min.rvs(2, size=len(X), random_state=0)
    data = {"problem": "weibull-regression", "x": X, "time": np.minimum(lives, 1000), "event": lives < 1000}
    found, fit = (ib.interval(method, **data) for method in (f"bayes-pymc(kind={kind})", "wald"))
    length = fit.upper - fit.lower
    assert [found.lower, found.upper] == pytest.approx([fit.lower, fit.upper], abs=0.1 * length)


def test_one_sided_limits_of_a_slope_are_the_likelihoods():
    data = {"problem": "count-regression", "x": X, "y": OVERDISPERSED}
    fit = ib.interval("poisson", level=0.8, **data)
    for side, expected in (("lower", [fit.lower, np.inf]), ("upper", [-np.inf, fit.upper])):
        found = ib.interval("bayes-pymc(likelihood=poisson)", level=0.9, side=side, **data)
        assert [*found] == pytest.approx(expected, abs=0.06 * (fit.upper - fit.lower))


def test_a_lower_limit_with_a_well_measured_ratio_is_that_for_a_known_one():
    seen = {"y": 30, "w": 4, "side": "lower"}
    found = ib.interval("bayes-pymc(draws=10000)", problem="onoff-calibrated", z=800_000, k=10**6, **seen)
    assert [*found] == pytest.approx([*ib.interval("bayes", m=0.8, **seen)], rel=0.02)


def test_a_study_builds_its_model_once():
    from intervalbench.methods._numerics.sampling import _compiled

    before = _compiled.cache_info().misses
    result = ib.compare("bayes-pymc", problem="count-regression", n=[10, 20], slope=[0, 1], replicates=2)
    assert _compiled.cache_info().misses - before <= 1
    assert result.summary.failed.max() == 0


def test_counts_too_large_for_com_poisson_are_refused():
    with pytest.raises(ib.Refusal, match="limited to counts of 1000, not 5000"):
        ib.interval(
            "bayes-pymc(likelihood=com-poisson)", problem="count-regression", x=range(4), y=[5000] * 4
        )


def test_predictive_copies_show_which_likelihood_fits():
    def share_more_varied(likelihood):
        shown, copies = predictive.replicate(X[::-2], OVERDISPERSED[::-2], likelihood, seed=0)
        assert copies.mean() == pytest.approx(shown.y.mean(), rel=0.05)
        return np.mean(copies.var(axis=1) > shown.y.var())

    assert share_more_varied("poisson") < 0.02
    assert 0.1 < share_more_varied("negative-binomial") < 0.9


def test_the_predictive_plot_shows_the_data_and_says_when_it_thins_them():
    along, tally = plot_predictive(X, OVERDISPERSED, "poisson").axes
    assert np.array_equal(along.lines[-1].get_ydata(), OVERDISPERSED)
    assert tally.lines[-1].get_ydata().sum() == len(X)
    figure = plot_predictive(np.tile(X, 3), np.tile(OVERDISPERSED, 3), "poisson")
    assert "200 of 360 observations" in figure.get_suptitle()
