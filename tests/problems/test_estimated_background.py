"""Each method at a fractional off count, against a route that shares no code with it."""

import itertools

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import intervalbench as ib
from intervalbench.registry.lookup import get_method, get_problem
from intervalbench.testing import parametrize_with_checks

PROBLEM = "estimated-background"
METHODS = ["im-conservative", "bayes", "wald", "profile", "cls"]
# y, b_estimate and b_error, for off counts from 0.01 to 9e9 and for each of the methods' routes.
ROWS = [
    (383, 301, 23),
    (6, 1.3, 0.3),
    (0, 0.7, 0.55),
    (2, 4.4, 1.3),
    (9, 0.4, 0.9),
    (40, 0.3, 3),
    (30, 9.5, 1e-4),
    (2500, 2000, 450),
    (3000, 1000, 900),
    (3000, 1000, 1500),
    (3000, 300, 1500),
    (40_000, 40_000, 1001),
    (1_000_000, 990_000, 77),
]
every_row = pytest.mark.parametrize("row", ROWS, ids=str)


def ends(method, y, b_estimate, b_error, **asked):
    found = ib.interval(method, problem=PROBLEM, y=y, b_estimate=b_estimate, b_error=b_error, **asked)
    return np.array([found.lower, found.upper])


def off_region(y, b_estimate, b_error):
    return y, (b_estimate / b_error) ** 2, b_estimate / b_error**2


def above(t, on_shape, off_shape, m):
    """P(Gamma(on_shape) - Gamma(off_shape)/m > t), integrated over the quantiles of the narrower one."""

    def given_off(u):
        return special.gammaincc(on_shape, t + special.gammaincinv(off_shape, u) / m)

    def given_on(u):
        return special.gammainc(off_shape, m * (special.gammainccinv(on_shape, u) - t))

    if on_shape == 0:
        return 0.0
    if off_shape / m**2 < on_shape:
        return integrate.quad(given_off, 0, 1, epsabs=1e-8)[0]
    return integrate.quad(given_on, 0, special.gammaincc(on_shape, t), epsabs=1e-8)[0]


def deviance(q, y, w, m):
    """From the counts' own means, by a search over b."""

    def at(log_b):
        return 2 * (special.kl_div(y, q + np.exp(log_b)) + special.kl_div(w, m * np.exp(log_b)))

    start = np.log(w / m)
    return optimize.minimize_scalar(lambda x: at(start + x), (-1e-5, 1e-5), tol=1e-12).fun


def bounded_deviance(q, y, w, m):
    return deviance(q, y, w, m) - deviance(max(y - w / m, 0), y, w, m)


@parametrize_with_checks([*METHODS, "im-floored"], PROBLEM)
def test_contract(method, check):
    check(method)


@every_row
def test_im_conservative_leaves_its_tails(row):
    y, w, m = off_region(*row)
    lower, upper = ends("im-conservative", *row)
    assert above(upper, y + 1, w, m) == pytest.approx(0.025, abs=2e-6)
    found = above(lower, y, w + 1, m)
    assert found == pytest.approx(0.975, abs=2e-6) if lower else found <= 0.975


def test_the_lower_limit_leaves_zero_at_the_exact_tests_level():
    """Cousins, Linnemann and Tucker (2008), table 1: y = 6, w = 18.78 and m = 14.44 give 2.63 sigma."""
    row = 6, 18.78 / 14.44, 18.78**0.5 / 14.44
    lower = [ends("im-conservative", *row, side="lower", level=special.ndtr(z))[0] for z in (2.629, 2.631)]
    assert lower[0] > 0 == lower[1]


@every_row
def test_bayes_leaves_its_tails(row):
    y, w, m = off_region(*row)
    beyond = [above(t, y + 1, w + 0.5, m) for t in (0, *ends("bayes(kind=central)", *row))]
    assert np.divide(beyond[1:], beyond[0]) == pytest.approx([0.975, 0.025], abs=2e-6)


@every_row
def test_profile_ends_are_where_a_direct_search_puts_them(row):
    for end in ends("profile", *row):
        drop, goal = bounded_deviance(end, *off_region(*row)), stats.chi2.ppf(0.95, 1)
        assert drop == pytest.approx(goal, abs=2e-5) if end else drop <= goal


@every_row
def test_cls_falls_to_the_error_rate(row):
    """Equation 66 of Cowan, Cranmer, Gross and Vitells (2011), under the signal and without it."""
    y, w, m = off_region(*row)
    limit, pooled = ends("cls", *row, side="upper")[1], (y + w) / (1 + m)
    observed, asimov = bounded_deviance(limit, y, w, m), deviance(limit, pooled, m * pooled, m)
    root = observed**0.5 if observed <= asimov else (observed + asimov) / (2 * asimov**0.5)
    assert stats.norm.sf(root) / stats.norm.sf(root - asimov**0.5) == pytest.approx(0.05, abs=2e-6)


def test_wald_adds_the_errors_in_quadrature():
    half = stats.norm.ppf(0.975) * np.hypot(383**0.5, 23)
    assert ends("wald", 383, 301, 23) == pytest.approx([82 - half, 82 + half])


def test_the_error_widens_a_limit_fivefold():
    assert ends("cls", 40_000, 40_000, [0, 1000], side="upper")[1] == pytest.approx([394, 1968], abs=1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("relative", [0, 1e-200, 1e-14, 1e-10, 1e-9])
def test_a_vanishing_error_is_a_known_background(method, relative):
    y, b = np.array([0, 5, 0, 12, 1100, 1_001_000]), np.array([0, 0, 3.3, 3.3, 1000.1, 1e6])
    side = get_method(method, PROBLEM).sides[0]
    expected = ib.interval(method, problem="known-background", y=y, b=b, side=side)
    assert ends(method, y, b, relative * b, side=side) == pytest.approx(np.array([*expected]), rel=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [0.68, 0.95, 1 - 1e-8])
def test_no_failure_inside_the_limits(method, level):
    """Down to the least m that a simulation draws. No limit is far above that for no background."""
    sizes, ratios = [1e-12, 1e-4, 0.3, 7.7, 2500.5, 1e6, 1e9], [1e-12, 1e-6, 1e-3, 0.3, 30, 1e6, 9e9, 1e20]
    y, b, m = np.array(list(itertools.product([0, 1, 40, 2000, 1e6, 1e9], sizes, ratios))).T
    data = ib.Data(y=y, b_estimate=b, b_error=np.sqrt(b / m))
    chosen = get_method(method, PROBLEM)
    lower, upper = chosen.interval(data, ib.Query(level, side=chosen.sides[0], problem=PROBLEM))
    most = np.inf if method == "wald" else y + 7 * y**0.5 + 40
    sound = (lower >= 0) & (lower <= upper) & (upper < most)
    assert sound.all(), np.c_[y, b, m, lower, upper][~sound]


def test_the_summed_cls_needs_a_whole_off_count():
    with pytest.raises(ValueError, match="does not support the problem"):
        ends("cls(asymptotic=False)", 6, 1.3, 0.3, side="upper")


def test_arrays_broadcast():
    grid = ends("profile", [[5.0], [7]], [1.5, 2, 3], 0.4)
    assert grid.shape == (2, 2, 3)
    assert grid[:, 1, 0].tolist() == ends("profile", 7, 1.5, 0.4).tolist()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"problem": PROBLEM, "b_estimate": [1, 0], "b_error": 1}, "b_estimate = 0 is too small.*give w=0"),
        ({"problem": PROBLEM, "b_estimate": 1, "b_error": 2000}, "at least 1e-06.$"),
        ({"problem": PROBLEM, "b_estimate": 1, "b_error": -1}, "b_error .* from 0"),
        ({"problem": PROBLEM, "b_estimate": 1}, "needs b_error"),
        ({"w": 18.78, "m": 14.44}, "whole number.*18.78. For a background with an error.*" + PROBLEM),
        ({"w": -1, "m": 14.44}, "not -1.$"),
        ({"problem": "known-background", "b": 3, "b_error": 1}, PROBLEM),
        ({"w": 3, "m": 1, "b_error": 1}, PROBLEM),
        ({"problem": "onoff-efficiency", "w": 3, "m": 1, "z": 5, "k": 5, "b_error": 1}, PROBLEM),
        ({"problem": "onoff-calibrated", "w": 3, "z": 5, "k": 5, "b_error": 1}, PROBLEM),
    ],
)
def test_bad_input(asked, message):
    with pytest.raises(ValueError, match=message):
        ib.interval("profile", y=6, **asked)


def test_no_background_has_no_estimate_with_an_error():
    with pytest.raises(ValueError, match="b = 0 is too small for b_error = 1"):
        ib.compare("wald", problem=PROBLEM, b=[0, 1], b_error=1)


def test_the_estimate_follows_its_gamma_law():
    data, truth = get_problem(PROBLEM).draw({"q": 2, "b": 3, "b_error": 2}, 20_000, np.random.default_rng(0))
    assert stats.kstest(data.b_estimate, stats.gamma(9 / 4, scale=4 / 3).cdf).pvalue > 0.01
    assert (data.y.mean(), data.y.var()) == pytest.approx((5, 5), abs=0.15)
    assert (set(data.b_error), truth) == ({2}, {"q": 2})


def test_simulations_at_the_edges():
    """Without an error the coverage is the known background's. With a huge one, estimates underflow."""
    summary = ib.compare("profile", problem=PROBLEM, b=3, b_error=[0, 100], replicates=4000).summary
    exact = ib.compare("profile", problem="known-background", b=3, exact=True).summary.coverage[0]
    assert summary.coverage[0] == pytest.approx(exact, abs=0.012)
    assert not summary.failed.any()


def test_a_file_is_read_by_its_usual_headers(tmp_path):
    (file := tmp_path / "counts.csv").write_text("n_on,bkg,bkg_err\n383,301,23\n100,1000,20\n")
    table = ib.interval_table(file, problem=PROBLEM, methods="profile")
    assert table.upper[0] == ends("profile", 383, 301, 23)[1]
    assert ["contradict" in str(note) for note in table.note] == [False, True]


def test_a_row_with_no_estimate_fails_alone(tmp_path):
    (file := tmp_path / "counts.csv").write_text("y,b,b_err\n5,,1\n3,0,1\n383,301,23\n")
    with pytest.warns(RuntimeWarning, match="2 of 3 rows"):
        table = ib.interval_table(file, problem=PROBLEM, methods="profile")
    assert "is empty" in table.error[0]
    assert "b_estimate = 0 is too small" in table.error[1]
    assert table.upper[2] == ends("profile", 383, 301, 23)[1]


def test_a_fractional_off_count_in_a_file_points_here(tmp_path):
    (file := tmp_path / "counts.csv").write_text("y,w,m\n6,18.78,14.44\n")
    with pytest.raises(ValueError, match=f"row 2, column w: .*{PROBLEM}"):
        ib.interval_table(file)
