"""Lower limits, each against its definition by another route. Those of `im` are in test_im.py."""

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

import intervalbench as ib
from likelihood_oracle import Likelihood, crossing, z_of
from whole_range import levels, observations

one_sided_levels = levels.filter(lambda level: level > 0.5)
Y, W = np.indices((30, 30)).reshape(2, -1)


def limit(method, **asked):
    found = ib.interval(method, side="lower", **asked)
    assert not found.errors
    assert np.all(found.upper == np.inf)
    return found.lower


@pytest.mark.parametrize("target", ["q", "b", "theta"])
@pytest.mark.parametrize("bounded", [True, False])
@settings(max_examples=15)
@given(observations(), one_sided_levels)
def test_profile(target, bounded, observation, level):
    y, w, m = observation
    lower, upper = map(float, Likelihood(y, w, m).profile(z_of(1 - level), target, bounded))
    found = limit(f"profile(bounded={bounded})", y=y, w=w, m=m, level=level, target=target)
    assert found == pytest.approx(lower, abs=1e-7 * max(1, abs(lower), upper))


@pytest.mark.parametrize("method", ["score", "rstar"])
@pytest.mark.parametrize(("y", "w", "m"), [(0, 0, 1), (3, 9, 1), (12, 1, 0.8), (7, 0, 5), (900, 70, 0.1)])
def test_score_and_rstar(method, y, w, m):
    statistic = getattr(Likelihood(y, w, m), method)
    expected = crossing(lambda q: statistic(q + 1e-12) + z_of(0.05), 0)
    assert limit(method, y=y, w=w, m=m) == pytest.approx(float(expected), abs=1e-6)


@pytest.mark.parametrize("method", ["wald", "mover"])
def test_wald_and_mover(method):
    from statsmodels.stats.rates import confint_poisson_2indep

    expected, _ = confint_poisson_2indep(Y, 1, W, 3, method=method, compare="diff", alpha=0.1)
    assert limit(method, y=Y, w=W, m=3) == pytest.approx(np.maximum(expected, 0), abs=1e-10)


def test_bootstrap():
    on, off = np.indices((120, 60)).reshape(2, -1)
    weights = stats.poisson.pmf(on, 40) * stats.poisson.pmf(off, 9)
    expected = np.quantile(on - off / 0.7, 0.05, weights=weights, method="inverted_cdf")
    assert limit("bootstrap", y=40, w=9, m=0.7) == pytest.approx(expected)


def test_the_sampled_model_leaves_the_whole_error_rate_below():
    limits = limit("im-sampled(draws=19)", y=[4] * 2000, w=0, m=1, target="theta")
    assert stats.poisson.sf([[3], [4]], limits).mean() == pytest.approx(0.05, abs=0.004)


def test_with_a_known_background_the_conservative_limit_is_garwoods():
    y = np.arange(1, 40)
    found = limit("im-conservative", problem="known-background", y=y, b=2.5)
    assert found == pytest.approx(np.maximum(stats.gamma.ppf(0.05, y) - 2.5, 0), abs=1e-7)


@pytest.mark.parametrize("m", [0.3, 5])
@pytest.mark.parametrize("level", [0.9, 0.9973])
def test_the_limit_leaves_zero_where_the_known_test_rejects(m, level):
    exact = stats.binom.sf(Y - 1, Y + W, 1 / (1 + m))
    assert np.array_equal(limit("im-conservative", y=Y, w=W, m=m, level=level) > 0, exact < 1 - level)

    y, w = Y + 1, W + 1  # equation 17 of Li and Ma (1983)
    squared = 2 * (y * np.log((1 + m) * y / (y + w)) + w * np.log((1 + 1 / m) * w / (y + w)))
    rejects = (y > w / m) & (squared > stats.norm.ppf(level) ** 2)
    assert np.array_equal(limit("profile", y=y, w=w, m=m, level=level) > 0, rejects)


@pytest.mark.parametrize("method", ["cls", "feldman-cousins", "neyman", "optimal"])
def test_a_method_without_one_refuses(method):
    with pytest.raises(ValueError, match=f"{method} does not support the side 'lower'. It supports: "):
        ib.interval(method, y=5, w=2, m=0.8, side="lower")
