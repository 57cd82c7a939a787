import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import intervalbench as ib
from intervalbench.registry import lookup as registry

Z = stats.norm.ppf(0.975)
FITS = [
    *(("count-regression", name) for name in ("poisson", "sandwich", "negative-binomial")),
    *(("robust-regression", name) for name in ("least-squares", "huber", "least-absolute")),
    ("weibull-regression", "wald"),
]


def drawn(problem, size, seed=0, **given):
    problem = registry.get_problem(problem)
    scenario = {name: parameter.default for name, parameter in problem.parameters.items()} | given
    return problem.draw(scenario, size, np.random.default_rng(seed))


def one_set(problem, seed=0, **given):
    return {name: column[0] for name, column in vars(drawn(problem, 1, seed, **given)[0]).items()}


def ends(method, problem, **data):
    found = ib.interval(method, problem=problem, **data)
    return np.array([found.lower, found.upper])


def wald_by_search(log_likelihood, start):
    """The second value's limits, from a search without derivatives and a Hessian by differences."""
    options = {"xatol": 1e-9, "fatol": 1e-12, "maxfev": 5000, "maxiter": 5000}
    top = optimize.minimize(lambda v: -log_likelihood(v), start, method="Nelder-Mead", options=options).x
    steps = 1e-4 * np.eye(len(top))
    signs = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
    hessian = [
        [sum(s * t * log_likelihood(top + s * a + t * b) for s, t in signs) / 4e-8 for a in steps]
        for b in steps
    ]
    return top[1] + np.array([-Z, Z]) * np.sqrt(-np.linalg.inv(hessian)[1, 1])


def test_count_fits_against_their_likelihoods():
    data = one_set("count-regression", counts="negative-binomial", dispersion=3)
    x, y = data["x"], data["y"]
    poisson = wald_by_search(lambda v: stats.poisson.logpmf(y, np.exp(v[0] + v[1] * x)).sum(), [1, 1])
    assert ends("poisson", "count-regression", **data) == pytest.approx(poisson, abs=1e-5)

    expected = wald_by_search(
        lambda v: stats.nbinom.logpmf(y, np.exp(v[0] + v[1] * x) / v[2], 1 / (1 + v[2])).sum(), [1, 1, 1]
    )
    assert ends("negative-binomial", "count-regression", **data) == pytest.approx(expected, abs=1e-4)

    mean = np.exp(poisson.mean() * x)
    mean *= y.sum() / mean.sum()
    centred = x - np.average(x, weights=mean)
    error = np.linalg.norm(centred * (y - mean)) / (mean @ centred**2)
    sandwich = poisson.mean() + np.array([-Z, Z]) * error
    assert ends("sandwich", "count-regression", **data) == pytest.approx(sandwich, abs=1e-5)


def test_the_negative_binomial_fit_of_underdispersed_counts_is_the_poisson_fit():
    data = one_set("count-regression", counts="com-poisson", dispersion=0.4)
    found = [ends(method, "count-regression", **data) for method in ("negative-binomial", "poisson")]
    assert np.array_equal(*found)


def test_the_negative_binomial_fit_converges_at_any_size_of_count():
    scenarios = {"intercept": [0, 8, 17], "n": 20, "counts": "negative-binomial", "dispersion": [1, 3]}
    result = ib.compare("negative-binomial", problem="count-regression", replicates=15, **scenarios)
    assert result.summary.failed.max() == 0


def test_the_weibull_fit_against_its_likelihood():
    data = one_set("weibull-regression")

    def log_likelihood(v):
        law = stats.weibull_min
        at = data["time"], v[2], 0, np.exp(v[0] + v[1] * data["x"])
        return np.where(data["event"], law.logpdf(*at), law.logsf(*at)).sum()

    expected = wald_by_search(log_likelihood, [0.1, 1, 1])
    assert ends("wald", "weibull-regression", **data) == pytest.approx(expected, abs=1e-4)


def test_robust_fits_minimize_their_losses():
    data = one_set("robust-regression", n=41)
    x, y = data["x"], data["y"]
    line = stats.linregress(x, y)
    expected = line.slope + np.array(stats.t.interval(0.95, 39)) * line.stderr
    assert ends("least-squares", "robust-regression", **data) == pytest.approx(expected)

    # Some best line passes through two of the points.
    slopes = [(y[i] - y[j]) / (x[i] - x[j]) for i in range(41) for j in range(i)]
    best = min(slopes, key=lambda slope: abs(y - slope * x - np.median(y - slope * x)).sum())
    assert ends("least-absolute", "robust-regression", **data).mean() == pytest.approx(best, abs=1e-3)

    def huber_equations(v):
        residuals = y - v[0] - v[1] * x
        clipped = np.clip(residuals * stats.norm.ppf(0.75) / np.median(abs(residuals)), -1.345, 1.345)
        return clipped.sum(), clipped @ x

    slope = optimize.fsolve(huber_equations, [0, best])[1]
    assert ends("huber", "robust-regression", **data).mean() == pytest.approx(slope, abs=1e-5)


def test_an_unpenalized_gam_is_least_squares_on_b_splines():
    from scipy.interpolate import BSpline

    data = one_set("smooth-prediction", n=201)
    knots = np.r_[[0] * 3, np.linspace(0, 100, 6), [100] * 3]
    basis, rows = (BSpline.design_matrix(data[name], knots, 3).toarray() for name in ("x", "at"))
    curve, (squares,), *_ = np.linalg.lstsq(basis, data["y"])
    leverage = np.diag(rows @ np.linalg.solve(basis.T @ basis, rows.T))
    expected = rows @ curve + np.outer([-Z, Z], np.sqrt(squares / (201 - 8) * (1 + leverage)))
    assert ends("gam(splines=8, penalty=0)", "smooth-prediction", **data) == pytest.approx(expected)


def test_fgls_finds_the_true_deviation_and_without_its_correction_half_of_it():
    data = one_set("smooth-prediction", n=20_000) | {"at": np.array([10, 50, 90])}
    true = 2 * Z * 0.1 * (0.1 * data["at"] + 1)
    for method, share in (("fgls", 1), ("fgls(corrected=False)", np.exp(-1.27 / 2))):
        lower, upper = ends(method, "smooth-prediction", **data)
        assert upper - lower == pytest.approx(share * true, rel=0.08)


@pytest.mark.parametrize(("problem", "method"), [*FITS, ("smooth-prediction", "fgls")])
def test_a_one_sided_limit_is_that_end_at_twice_the_error_rate(problem, method):
    data = one_set(problem)
    lower, upper = ends(method, problem, level=0.9, **data)
    endless = np.full_like(lower, np.inf)
    assert ends(method, problem, side="lower", **data) == pytest.approx(np.array([lower, endless]))
    assert ends(method, problem, side="upper", **data) == pytest.approx(np.array([-endless, upper]))


def test_coverage_is_reported_by_x():
    result = ib.compare("gam", problem="smooth-prediction", n=100, replicates=4)
    assert result.summary.x.tolist() == list(range(0, 101, 10))
    draws = result.draws
    assert draws.covered.equals((draws.lower <= draws.truth) & (draws.truth <= draws.upper))
    assert result.summary.coverage.tolist() == draws.groupby("x").covered.mean().tolist()


@pytest.mark.parametrize(("problem", "method"), FITS)
@settings(max_examples=8)
@given(seed=st.integers(0, 99), power=st.integers(-9, 9), shift=st.floats(-1e4, 1e4))
def test_units_do_not_matter(problem, method, seed, power, shift):
    data, unit = one_set(problem, seed), 10.0**power
    expected = ends(method, problem, **data)
    moved = data | {"x": (data["x"] + shift) * unit}
    assert ends(method, problem, **moved) * unit == pytest.approx(expected, abs=1e-4)
    if problem == "robust-regression" and method != "least-absolute":  # whose errors jump with rounding
        assert ends(method, problem, x=data["x"], y=data["y"] * unit) / unit == pytest.approx(expected)


@pytest.mark.parametrize("problem", ["count-regression", "weibull-regression", "onoff-calibrated"])
def test_too_many_draws_a_chain_are_refused_before_sampling(problem):
    with pytest.raises(ValueError, match="100 to 1,000,000, not 1000001"):
        registry.get_method("bayes-pymc(draws=1000001)", problem)


def test_draws_follow_their_models():
    counts, _ = drawn("count-regression", 20_000, n=5, counts="com-poisson", dispersion=0.5)
    mean = np.exp(1.5 + 0.5 * np.linspace(-1, 1, 5))
    assert counts.y.mean(axis=0) == pytest.approx(mean, rel=0.02)
    assert counts.y.var(axis=0) == pytest.approx(0.5 * mean, rel=0.05)

    line, _ = drawn("robust-regression", 20_000, n=5, outliers="ends", contamination=0.25, spread=3)
    assert (line.y - line.x).var(axis=0) == pytest.approx([5, 1, 1, 1, 5], rel=0.06)

    lives, _ = drawn("weibull-regression", 1, n=20_000)
    time, event = lives.time[0] / np.exp(0.5 * lives.x[0]), lives.event[0]
    survival = stats.ecdf(stats.CensoredData.right_censored(time, event == 0)).sf  # Kaplan and Meier's
    assert survival.evaluate([0.5, 1, 1.5]) == pytest.approx(
        stats.weibull_min.sf([0.5, 1, 1.5], 1.5), abs=0.015
    )
    assert event.mean() == pytest.approx(0.7, abs=0.01)


@pytest.mark.parametrize(
    ("problem", "method", "data", "error"),
    [
        ("count-regression", "poisson", {"y": [0, 0, 0, 0]}, "no maximum"),
        ("count-regression", "sandwich", {"y": [0, 0, 0, 7]}, "no maximum"),
        ("count-regression", "negative-binomial", {"y": [3, 0, 0, 0]}, "no maximum"),
        ("weibull-regression", "wald", {"time": [1, 2, 3, 5], "event": [0, 0, 0, 0]}, "no maximum"),
        ("weibull-regression", "wald", {"time": [1, 2, 4, 8], "event": [1, 1, 1, 1]}, "did not converge"),
    ],
)
def test_a_fit_without_a_maximum_is_a_failure(problem, method, data, error):
    with pytest.warns(RuntimeWarning, match=error):
        assert np.isnan(ends(method, problem, x=[1, 2, 3, 4], **data)).all()


@pytest.mark.parametrize("method", ["huber", "least-absolute"])
def test_running_out_of_iterations_is_a_failure(method, monkeypatch):
    monkeypatch.setattr("intervalbench.methods.robust_regression.fits._MAX_ITERATIONS", 3)
    result = ib.compare(method, problem="robust-regression", replicates=3)
    assert result.summary.failed[0] == 1
    assert "did not converge" in result.failures.error[0]


@pytest.mark.parametrize(
    ("problem", "method", "data", "message"),
    [
        ("count-regression", "poisson", {"x": [1, 2, 3, 4], "y": [1, 2, 3]}, "equally long"),
        ("count-regression", "poisson", {"x": [1, 2, 3, 4], "y": [1, 2, 3, 0.5]}, "whole number.*0.5"),
        ("count-regression", "poisson", {"x": [2, 2, 2, 2], "y": [1, 2, 3, 4]}, "x must vary"),
        ("robust-regression", "huber", {"x": [1, 2], "y": [1, 2]}, "from 4 to 100000, not 2"),
        ("robust-regression", "huber", {"x": np.eye(4), "y": [1, 2, 3, 4]}, "flat array"),
        ("robust-regression", "huber", {"x": [1, 2, 3, 4], "y": 3}, "flat array"),
        ("robust-regression", "huber", {"x": [1, 2, 3, 4], "y": [1, 2, np.nan, 4]}, "nan at index 2"),
        (
            "weibull-regression",
            "wald",
            {"x": [1, 2, 3, 4], "time": [1, 0, 1, 1], "event": [1] * 4},
            "time.*not 0",
        ),
        ("smooth-prediction", "gam", {"x": range(60), "y": range(60), "at": [70]}, "from 0 to 59, not 70"),
        ("smooth-prediction", "gam", {"x": [1, 2, 3] * 20, "y": range(60)}, "3 distinct values"),
    ],
)
def test_bad_data_are_refused(problem, method, data, message):
    with pytest.raises(ValueError, match=message):
        ib.interval(method, problem=problem, **data)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"counts": "com-poisson", "dispersion": 5}, "at most 3.718"),
        ({"intercept": 20, "slope": 5}, "counts are limited"),
        ({"counts": "negative-binomial", "intercept": 15, "n": 10_000}, "probabilities; the limit"),
    ],
)
def test_impossible_count_scenarios_are_refused(scenario, message):
    with pytest.raises(ValueError, match=message):
        ib.compare(problem="count-regression", **scenario)


@pytest.mark.parametrize(("problem", "method"), [*FITS, ("smooth-prediction", "fgls")])
def test_without_statsmodels_there_is_one_error(problem, method, monkeypatch):
    monkeypatch.setitem(sys.modules, "statsmodels", None)
    with pytest.raises(ValueError, match=r'pip install "\.\[regression\]"'):
        ib.compare(method, problem=problem)


@pytest.mark.slow
def test_no_warning_leaks_from_the_first_fit():
    code = (
        "import intervalbench as ib; ib.interval('poisson', problem='count-regression', x=range(4), y=[2]*4)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stderr == b""
