"""The closed-form credible interval."""

import itertools

import mpmath as mp
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from intervalbench.methods import Bayes
from intervalbench.methods._numerics.credible import share_below
from intervalbench.methods._numerics.mixture import reach_for
from intervalbench.methods.onoff.posterior import bayes
from intervalbench.methods.onoff.posterior._cells import CELLS_SHAPE, as_cells
from intervalbench.methods.onoff.posterior._credible import MEMORY_SHAPE, posterior_in
from intervalbench.methods.onoff.posterior._credible import ends_of as ends_of_marginal
from intervalbench.methods.onoff.posterior._inverted import is_truncated
from intervalbench.methods.onoff.posterior._posterior import Route
from intervalbench.methods.onoff.posterior._summed import TERMS_SHAPE, as_mixture
from intervalbench.methods.priors import Gamma
from scipy import integrate, special, stats

import intervalbench as ib
from mixture_oracle import difference_tails
from whole_range import SIX_SIGMA, counts, levels, observations

FIVE_SIGMA = 0.9999994266968563
# (y, w, m, level), then shortest and central, from a slow direct implementation of the definitions.
REFERENCE = [
    ((0, 0, 0.8, 0.95), (0, 2.99573227), (0.025317808, 3.68887945)),
    ((0, 0, 5.0, 0.68), (0, 1.13943428), (0.174353387, 1.83258146)),
    ((0, 3, 0.8, 0.95), (0, 2.99573227), (0.025317808, 3.68887945)),
    ((0, 3, 5.0, 0.68), (0, 1.13943428), (0.174353387, 1.83258146)),
    ((1, 0, 0.8, 0.95), (0, 4.50559724), (0.102427827, 5.33236176)),
    ((1, 0, 5.0, 0.68), (0.189243164, 2.39779094), (0.636590945, 3.20948139)),
    ((3, 0, 0.8, 0.95), (0, 7.34708819), (0.489120392, 8.3651189)),
    ((3, 0, 5.0, 0.68), (1.45999813, 5.04631939), (1.99013963, 5.80885912)),
    ((5, 2, 0.8, 0.95), (0, 8.43542161), (0.243974659, 9.61382728)),
    ((5, 2, 5.0, 0.68), (2.56134801, 7.15394179), (3.11396075, 7.8854346)),
    ((12, 1, 0.8, 0.95), (3.77112308, 19.0251716), (4.13346074, 19.4688136)),
    ((12, 1, 5.0, 0.68), (8.55245855, 15.5239078), (9.14969526, 16.2444229)),
    ((4, 30, 0.8, 0.95), (0, 3.68692584), (0.0317668581, 4.52240553)),
    ((4, 30, 5.0, 0.68), (0, 2.26996176), (0.388734694, 3.45679686)),
    ((60, 45, 0.8, 0.95), (0, 25.2408096), (0.490587365, 28.5925866)),
    ((60, 45, 5.0, 0.68), (43.4206294, 59.0882834), (44.0368387, 59.7566023)),
    ((8, 2, 1.0, 0.95), (0.494461281, 12.8012239), (1.13168289, 13.7731858)),
    ((0, 0, 0.8, FIVE_SIGMA), (0, 14.3718512), (2.86651613e-07, 15.0649984)),
    ((40, 3, 2.0, FIVE_SIGMA), (13.3361834, 79.0769142), (13.7819142, 79.7914314)),
    ((5, 0, 0.001, 0.95), (0, 9.22697616), (0.271606148, 10.4167179)),
    ((5, 0, 1000000.0, 0.95), (1.75807898, 10.8644484), (2.20189375, 11.6683316)),
    ((3, 10000, 1.0, 0.95), (0, 2.99752944), (0.0253330009, 3.6910923)),
    ((200, 0, 0.8, 0.95), (172.854403, 228.45392), (173.483748, 229.143497)),
    ((13, 150, 1.0, 0.68), (0, 1.35116796), (0.206998946, 2.17128878)),
    ((91, 0, 1000.0, 0.68), (81.8316289, 100.827797), (82.4747098, 101.517086)),
    ((900, 700, 1.0, 0.95), (122.090231, 278.980487), (122.173382, 279.063978)),
    ((17509, 125799, 7.352941176470588, 0.95), (127.804566, 675.179942), (130.761909, 678.263103)),
]

TARGETS = st.sampled_from(["q", "b", "theta"])
KINDS = st.sampled_from(["shortest", "central"])


def powers(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


GAMMAS = st.builds(
    Gamma,
    st.sampled_from([1, 0.5, 2, 0.001]) | powers(-1, 1) | powers(-5.99, 15),
    st.just(0) | powers(-2, 2) | powers(-9, 15),
)
METHODS = (
    st.builds(Bayes, KINDS)
    | st.builds(Bayes, KINDS, prior=st.just("joint-jeffreys"))
    | st.builds(Bayes, KINDS, GAMMAS, GAMMAS)
)


def ends_of(method, **asked):
    ends = ib.interval(method, **asked)
    assert not ends.errors
    return np.array([ends.lower, ends.upper])


@pytest.mark.parametrize(("asked", "shortest", "central"), REFERENCE)
def test_reference(asked, shortest, central):
    asked = dict(zip(("y", "w", "m", "level"), asked, strict=True))
    for method, expected in (("bayes", shortest), ("bayes(kind=central)", central)):
        assert ends_of(method, **asked) == pytest.approx(expected, abs=2e-8 * max(1, expected[1]), rel=0)


@pytest.mark.parametrize(
    ("y", "b", "level", "expected"),
    [(5, 2.5, 0.99, (0, 10.67)), (6, 2, 0.9, (0.81, 8.99)), (1, 0.5, 0.95, (0, 4.36))],
)
def test_kraft_burrows_nousek(y, b, level, expected):
    """Kraft, Burrows and Nousek (1991), as astropy's tests quote them."""
    assert ends_of("bayes", problem="known-background", y=y, b=b, level=level) == pytest.approx(
        expected, abs=0.01
    )


def marginal(target, y, r, j, q_rate, b_rate):
    """The density, up to a constant, by Tricomi's and Kummer's functions."""
    if target == "b":
        return marginal("q", y, j, r, b_rate, q_rate)
    if target == "q":
        return lambda t: t ** (y + r + j - 1) * mp.exp(-q_rate * t) * mp.hyperu(j, j + y + 1, b_rate * t)
    return lambda t: t ** (y + r + j - 1) * mp.exp(-q_rate * t) * mp.hyp1f1(j, r + j, (q_rate - b_rate) * t)


@pytest.mark.parametrize("target", ["q", "b", "theta"])
@pytest.mark.parametrize(
    ("priors", "m", "posterior"),
    [
        ("q_prior=flat", 0.8, (12, 1, 2.5, 1, 1.8)),
        ("q_prior=gamma(2.5, 3), b_prior=gamma(2.25, 0.5)", 0.8, (12, 2.5, 4.25, 4, 2.3)),
        pytest.param("q_prior=jeffreys", 3000, (12, 0.5, 2.5, 1, 3001), marks=pytest.mark.slow),
        pytest.param("prior=joint-jeffreys", 0.8, (11.5, 1, 2.5, 1, 1.8), marks=pytest.mark.slow),
    ],
)
def test_against_mpmath(priors, m, posterior, target):
    density = marginal(target, *posterior)
    asked = {"y": 12, "w": 2, "m": m, "level": 0.9, "target": target}
    shortest = ends_of(f"bayes({priors})", **asked)
    central = ends_of(f"bayes(kind=central, {priors})", **asked)
    limit = ends_of(f"bayes({priors})", side="upper", **asked)
    least, unbounded = ends_of(f"bayes({priors})", side="lower", **asked)
    points = sorted({*shortest, *central, *limit, least, 3 * central[1], 12 * central[1]})
    pieces = [  # in sqrt(t), where the density is smooth at 0
        float(mp.quad(lambda s: s * density(s * s), np.sqrt(piece), method="gauss-legendre", maxdegree=3))
        for piece in itertools.pairwise(points)
    ]
    below = dict(zip(points, np.cumsum([0, *pieces]) / sum(pieces), strict=True))
    assert [below[end] for end in (*central, *limit)] == pytest.approx([0.05, 0.95, 0, 0.9], abs=2e-8)
    assert (below[least], unbounded) == pytest.approx((0.1, np.inf), abs=2e-8)
    assert below[shortest[1]] - below[shortest[0]] == pytest.approx(0.9, abs=2e-8)
    balance = float(density(shortest[0] or 1e-12) / density(shortest[1]))
    assert balance == pytest.approx(1, abs=1e-6) if shortest[0] else balance > 1


@settings(max_examples=60)
@given(
    st.integers(0, 60),
    st.integers(0, 4),
    powers(-1, 1),
    powers(-2, 0.5),
    powers(-1, 0),
    powers(-3, 0.5),
    st.data(),
)
def test_no_interval_is_shorter_than_the_shortest(y, w, m, r, s, c, data):
    """Shapes below 1 give a spike at 0 beside a second mode, and a prior at odds with the data two modes."""
    level, k = data.draw(st.sampled_from([0.3, 0.68, 0.9, 0.99])), np.arange(y + 1)
    logs = special.gammaln(k + r) - special.gammaln(k + 1) - k * np.log1p(c)
    logs += special.gammaln(y - k + w + s) - special.gammaln(y - k + 1) + k * np.log1p(m)
    weights = special.softmax(logs)

    def below(t):
        return special.gammainc(k + r, (1 + c) * t[:, None]) @ weights

    ends = ends_of(Bayes(q_prior=Gamma(r, c), b_prior=Gamma(s, 0)), y=y, w=w, m=m, level=level)
    assert np.diff(below(ends)) == pytest.approx(level, abs=1e-7)
    starts = np.linspace(0, 2 * y + 10, 600)
    assert (below(starts + np.diff(ends) * (1 - 1e-5)) - below(starts)).max() <= level + 1e-8


@pytest.mark.parametrize(("level", "holds_zero"), [(0.5, False), (0.99, True)])
def test_a_spike_at_zero_is_kept_only_when_that_is_shorter(level, holds_zero):
    assert (ends_of("bayes(q_prior=jeffreys)", y=14, w=4, m=1, level=level)[0] == 0) == holds_zero


def test_a_shallow_minimum_just_beyond_a_spike_is_found():
    """It is shorter than the interval from 0 by 0.014%, at a share far below the scan's first step."""
    method, asked = "bayes(q_prior=jeffreys)", {"y": 4, "w": 0, "m": 951.547, "level": 1 - 2e-9}
    lower, upper = ends_of(method, **asked)
    assert lower > 0
    assert upper - lower < ends_of(method, side="upper", **asked)[1] - 1e-3


def test_zero_is_left_out_where_the_definition_says_so():
    assert ends_of("bayes(q_prior=gamma(1.001, 0))", y=0, w=5, m=1)[0] > 0
    assert ends_of("bayes(kind=central, q_prior=gamma(0.001, 0.001))", y=0, w=5, m=1)[0] > 0


@pytest.mark.slow
@settings(max_examples=300)
@given(observations(), levels)
def test_default_prior_over_the_whole_range(observation, level):
    y, w, m = observation
    negative, positive = difference_tails(y + 1, w + 0.5, m, 0)
    assume(positive > 1e-200)
    lower, upper = ends_of("bayes(kind=central)", y=y, w=w, m=m, level=level)
    tail, slack = (1 - level) / 2, 3e-8 * max(1, upper)

    def above(t):
        return difference_tails(y + 1, w + 0.5, m, max(t, 0))[1] / positive

    assert above(upper + slack) <= tail <= above(upper - slack)
    if negative < tail:
        below = [
            difference_tails(y + 1, w + 0.5, m, max(t, 0))[0] - negative
            for t in (lower - slack, lower + slack)
        ]
        assert below[0] <= tail * positive <= below[1]
    else:
        assert 1 - above(lower - slack) - 1e-11 <= tail <= 1 - above(lower + slack) + 1e-11


def posterior_of(method, observation, target):
    y, w, m = observation
    rows = method._posteriors(ib.Data(y=[y], w=[w], m=[m]), ib.Query(target=target))
    return posterior_in(rows[0], target == "theta")


def route_of(method, observation, level, target):
    posterior = posterior_of(method, observation, target)
    if is_truncated(posterior):
        return Route.INVERSION
    summed = as_mixture(posterior, reach_for((1 - level) / 2, 13), np.empty(TERMS_SHAPE))
    return summed.route or Route.CELLS


def assert_agrees_with_cells(method, observation, level, target):
    """The cells serve every posterior, and share no formula with the sums or with the inversion."""
    assert route_of(method, observation, level, target) != Route.CELLS
    posterior, reach = posterior_of(method, observation, target), reach_for((1 - level) / 2, 13)
    law, share = as_cells(posterior, reach, np.empty(CELLS_SHAPE)), share_below(ib.Query(), method.kind)
    lower, upper = ends_of_marginal(law, share, 1 - level, np.empty(MEMORY_SHAPE))
    ends = ends_of(method, **dict(zip("ywm", observation, strict=True)), level=level, target=target)
    assert ends == pytest.approx([lower, upper], abs=1e-7 * max(1, upper), rel=0)


@pytest.mark.slow
@settings(max_examples=1000)
@given(METHODS, observations(), levels, TARGETS)
def test_the_sums_and_the_inversion_agree_with_the_cells(method, observation, level, target):
    assume(route_of(method, observation, level, target) != Route.CELLS)
    assert_agrees_with_cells(method, observation, level, target)


def assert_agrees_with_a_long_sum(method, observation, level, target):
    """The case that k of the y counts are signal is a gamma, for any y; SciPy adds them all up."""
    assert route_of(method, observation, level, target) == Route.CELLS
    y, shape, other_shape, rate, other_rate, _, _ = posterior_of(method, observation, target)
    k = np.arange(y)  # each weight from its neighbour's, since logs of factorials would cancel
    ratios = (k + shape) * (y - k) * other_rate / ((k + 1) * (y - k - 1 + other_shape) * rate)
    weights = special.softmax(np.append(0, np.log(ratios).astype(np.longdouble).cumsum()).astype(float))
    kept = np.flatnonzero(weights > 1e-25)
    lower, upper = ends_of(method, **dict(zip("ywm", observation, strict=True)), level=level, target=target)
    slack = 1e-7 * max(1, upper) * np.array([[-1], [1]])
    below = special.gammainc(kept + shape, rate * np.maximum(lower + slack, 0)) @ weights[kept]
    above = special.gammaincc(kept + shape, rate * np.maximum(upper + slack, 0)) @ weights[kept]
    assert below[0] + above[1] <= 1 - level <= below[1] + above[0]
    if method.kind == "central":
        assert below[0] <= (1 - level) / 2 <= below[1]


@pytest.mark.parametrize("level", [0.68, 0.9999])
@pytest.mark.parametrize(
    ("method", "observation", "target"),
    [
        (Bayes("central"), (10**5, 10**5, 1.1), "b"),
        (Bayes("central", q_prior="jeffreys"), (10**5, 10**4, 0.5), "q"),
        (Bayes(q_prior="gamma(0.1, 0)", b_prior="gamma(0.3, 0)"), (10**5, 1, 1e-5), "q"),
    ],
)
def test_the_cells_against_a_long_sum(method, observation, target, level):
    assert_agrees_with_a_long_sum(method, observation, level, target)


@pytest.mark.slow
@settings(max_examples=150)
@given(KINDS, powers(-1, 1), powers(-1, 1), powers(4.9, 5.3), powers(-5, 1), st.floats(0, 1.1), st.data())
def test_the_cells_against_long_sums(kind, q_shape, b_shape, y, m, background_share, data):
    method = Bayes(kind, Gamma(q_shape, 0), Gamma(b_shape, 0))
    level, target = data.draw(st.sampled_from([0.3, 0.95, 0.9999])), data.draw(st.sampled_from("qb"))
    observation = round(y), round(background_share * m * y), m
    assume(route_of(method, observation, level, target) == Route.CELLS)
    assert_agrees_with_a_long_sum(method, observation, level, target)


@pytest.mark.slow
@settings(max_examples=500)
@given(METHODS, observations(), levels, TARGETS)
def test_no_route_fails(method, observation, level, target):
    lower, upper = ends_of(method, **dict(zip("ywm", observation, strict=True)), level=level, target=target)
    assert 0 <= lower <= upper < np.inf


@pytest.mark.parametrize("level", [0.68, SIX_SIGMA])
@pytest.mark.parametrize("kind", ["shortest", "central"])
@pytest.mark.parametrize(
    "observation",
    [
        (200, 0, 1e-6),
        (1000, 0, 0.007),
        (5000, 1, 1e-4),
        (300, 10**9, 1e-6),
        (10**9, 10**9, 0.999),
        (10**6, 3, 1e6),
    ],
)
def test_wide_backgrounds_and_deep_deficits(observation, kind, level):
    assert_agrees_with_cells(Bayes(kind), observation, level, "q")


@pytest.mark.parametrize("y", [0, 7, 5000])
@pytest.mark.parametrize("level", [0.9, SIX_SIGMA])
def test_a_lower_limit_on_a_known_background(y, level):
    b = 0.9 * y + 1
    lower, upper = ends_of("bayes", problem="known-background", y=y, b=b, level=level, side="lower")
    law = stats.gamma(y + 1)
    below = integrate.quad(lambda q: law.pdf(b + q), 0, lower, epsabs=0)[0] / law.sf(b)
    assert (below, upper) == pytest.approx((1 - level, np.inf), rel=1e-6, abs=0)


@pytest.mark.parametrize(("name", "most"), [("ends_by_sums", 500), ("ends_by_integrals", 100)])
def test_no_kernel_call_takes_a_whole_large_batch(name, most, monkeypatch):
    """Ctrl-C is heard only between calls."""
    sizes, real = [], getattr(bayes, name)

    def counted(rows, *asked):
        sizes.append(rows.size // 6)
        return real(rows, *asked)

    monkeypatch.setattr(bayes, name, counted)
    lower, upper = ends_of("bayes", y=np.tile([12, 10**6], 2001), w=1, m=0.8)
    assert max(sizes) <= most
    assert (lower[::2], upper[::2]) == (pytest.approx(3.77112308), pytest.approx(19.0251716))
    assert len(set(upper[1::2])) == 1


def test_a_known_background_of_zero_leaves_a_gamma():
    ends = ends_of("bayes(kind=central)", problem="known-background", y=200, b=0)
    assert ends == pytest.approx(stats.gamma.ppf([0.025, 0.975], 201), rel=1e-9)


def test_a_central_end_near_zero_keeps_its_digits():
    """So near 0 the density is constant, and the end is in proportion to its tail."""
    lower = [
        ends_of("bayes(kind=central)", y=1e6, w=1e6, m=1, level=1 - tail)[0] for tail in (2.0**-28, 2.0**-25)
    ]
    assert lower[1] / lower[0] == pytest.approx(8, rel=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["bayes", "bayes(prior=joint-jeffreys)", "bayes(q_prior=gamma(3, 0))"])
@pytest.mark.parametrize(("w", "m"), [(4e8, 0.8), (1e9, 1e6), (1e6, 0.01)])
def test_normal_limit(method, w, m):
    y, z = 1e9, stats.norm.isf((1 - SIX_SIGMA) / 2)
    for target, mean, variance in (("q", y - w / m, y + w / m**2), ("b", w / m, w / m**2), ("theta", y, y)):
        ends = ends_of(method, y=y, w=w, m=m, level=SIX_SIGMA, target=target)
        assert (ends - mean) / variance**0.5 == pytest.approx([-z, z], abs=15 / w**0.5)


@pytest.mark.slow
@settings(max_examples=200)
@given(counts, st.floats(-5, 3), levels)
def test_a_known_background_truncates_a_gamma(y, deviations, level):
    b = min(max(y + deviations * (1 + y) ** 0.5, 0), 1e9)
    upper = ends_of("bayes(kind=central)", problem="known-background", y=y, b=b, level=level)[1]
    tail = difference_tails(y + 1, 0, 1, b + upper)[1] / difference_tails(y + 1, 0, 1, b)[1]
    assert tail == pytest.approx((1 - level) / 2, rel=1e-6, abs=0)


@pytest.mark.slow
@given(METHODS, st.lists(observations(), min_size=2, max_size=6), levels, TARGETS)
def test_a_row_does_not_depend_on_its_batch(method, rows, level, target):
    y, w, m = zip(*rows, strict=True)
    alone = [ends_of(method, y=y, w=w, m=m, level=level, target=target) for y, w, m in rows]
    assert np.array_equal(ends_of(method, y=y, w=w, m=m, level=level, target=target).T, alone)


@pytest.mark.parametrize("target", ["q", "b", "theta"])
def test_distribution(target):
    law = Bayes().distribution(ib.Data(y=[12], w=[2], m=[0.8]), ib.Query(target=target))
    exact = marginal(target, 12, 1, 2.5, 1, 1.8)
    ratios = [float(law.density[i] / exact(law.grid[i])) for i in (20, 50, 200, -1)]
    assert ratios == pytest.approx([ratios[0]] * 4, rel=2e-3, abs=0)
    assert np.trapezoid(law.density, law.grid) == pytest.approx(1, abs=1e-3)


def test_a_spike_keeps_its_mass_in_the_distribution():
    law = Bayes().distribution(ib.Data(y=[0], w=[0], m=[0.8]), ib.Query(target="b"))
    step = law.grid[1] - law.grid[0]
    assert np.cumsum(law.density) * step == pytest.approx(special.gammainc(0.5, 1.8 * (law.grid + step / 2)))


def test_a_known_background_takes_no_prior():
    with pytest.raises(ValueError, match="does not support the problem 'known-background'"):
        ib.interval("bayes(b_prior=gamma(2, 1))", problem="known-background", y=3, b=1)
