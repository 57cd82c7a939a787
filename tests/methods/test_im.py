"""im and im-conservative, and the gamma functions under them."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from intervalbench.methods._numerics.gamma import gamma_tails, poisson_term
from intervalbench.methods._numerics.inversion import (
    LEAST_COUNT,
    PATCHES_SHAPE,
    Difference,
    invert,
    inverted_tails,
)
from scipy import stats

import intervalbench as ib
from intervalbench.registry import lookup as registry
from mixture_oracle import difference_tails
from whole_range import SIX_SIGMA, counts, levels, observations

FIVE_SIGMA = 0.9999994266968563
# (y, w, m, level), then im and im-conservative, from a slow direct implementation of the definitions.
REFERENCE = [
    ((0, 0, 0.8, 0.95), (0, 2.67030987), (0, 3.68887945)),
    ((0, 0, 5.0, 0.68), (0, 1.05242291), (0, 1.83258146)),
    ((0, 3, 0.8, 0.95), (0, 0.237519224), (0, 1.25608881)),
    ((0, 3, 5.0, 0.68), (0, 0.505458236), (0, 1.28561679)),
    ((1, 0, 0.8, 0.95), (0, 4.5799902), (0, 5.57164339)),
    ((1, 0, 5.0, 0.68), (0.229300856, 2.593402), (0, 3.28852411)),
    ((3, 0, 0.8, 0.95), (0, 7.78095729), (0, 8.76727307)),
    ((3, 0, 5.0, 0.68), (1.55609526, 5.24339995), (1.16572536, 5.90376741)),
    ((5, 2, 0.8, 0.95), (0, 8.79777199), (0, 9.78762009)),
    ((5, 2, 5.0, 0.68), (2.66464832, 7.33362076), (2.22693154, 7.98105038)),
    ((12, 1, 0.8, 0.95), (3.44275912, 18.9611643), (2.33533447, 19.9650394)),
    ((12, 1, 5.0, 0.68), (8.6837067, 15.7104904), (8.18934944, 16.3417289)),
    ((4, 30, 0.8, 0.95), (0, 0), (0, 0)),
    ((4, 30, 5.0, 0.68), (0, 0.745543553), (0, 1.39379482)),
    ((60, 45, 0.8, 0.95), (0, 26.0049162), (0, 27.063155)),
    ((60, 45, 5.0, 0.68), (43.5519895, 59.2414485), (42.9987763, 59.8553528)),
    ((8, 2, 1.0, 0.95), (0, 13.2074752), (0, 14.1418208)),
    ((0, 0, 0.8, FIVE_SIGMA), (0, 14.0464288), (0, 15.0649984)),
    ((40, 3, 2.0, FIVE_SIGMA), (13.3134367, 79.2277972), (12.756953, 80.0141611)),
    ((5, 0, 0.001, 0.95), (0, 9.9392701), (0, 11.6683321)),
    ((5, 0, 1000000.0, 0.95), (1.83199431, 11.0824152), (1.62348539, 11.6683321)),
    ((3, 10000, 1.0, 0.95), (0, 0), (0, 0)),
    ((200, 0, 0.8, 0.95), (172.968943, 228.649073), (171.864907, 229.721982)),
    ((13, 150, 1.0, 0.68), (0, 0), (0, 0)),
    ((91, 0, 1000.0, 0.68), (81.9877095, 101.004078), (81.526287, 101.517586)),
    ((900, 700, 1.0, 0.95), (121.672909, 278.563682), (120.684598, 279.552062)),
    ((17509, 125799, 7.352941176470588, 0.95), (125.543712, 677.634173), (124.980887, 678.203813)),
]


def ends_of(method, **asked):
    ends = ib.interval(method, **asked)
    assert not ends.errors
    return np.array([ends.lower, ends.upper])


@pytest.mark.parametrize(("asked", "plain", "conservative"), REFERENCE)
def test_reference(asked, plain, conservative):
    asked = dict(zip(("y", "w", "m", "level"), asked, strict=True))
    for method, expected in (("im", plain), ("im-conservative", conservative)):
        assert ends_of(method, **asked) == pytest.approx(expected, abs=2e-8 * max(1, expected[1]), rel=0)


def assert_quantiles(method, observation, level, side):
    """The true tail crosses its goal within 3e-8 of `max(1, upper)` of each end."""
    y, w, m = observation
    lower, upper = ends_of(method, y=y, w=w, m=m, level=level, side=side)
    tail, slack = ib.Query(level, side=side).tail, 3e-8 * max(1, lower if side == "lower" else upper)

    def beyond(end, t):
        pairs = [(i, j) for i in (y, y + 1) for j in (w, w + 1)]
        if method == "im-conservative":
            pairs = [(y + 1, w) if end else (y, w + 1)]
        elif "unweighted" in method:
            pairs = [(i, j) for i, j in pairs if i and j]
        return np.mean([difference_tails(i, j, m, t)[end] for i, j in pairs])

    if side == "lower":
        assert upper == np.inf
    else:
        assert beyond(1, upper + slack) <= tail
        assert upper <= slack or beyond(1, upper - slack) >= tail
    if side == "upper":
        assert lower == 0
    else:
        assert beyond(0, lower + slack) >= tail
        assert lower <= slack or beyond(0, lower - slack) <= tail


METHODS = st.sampled_from(["im", "im(zeros=unweighted)", "im-conservative"])
SIDES = st.sampled_from(["two-sided", "two-sided", "upper"])


@pytest.mark.slow
@settings(max_examples=400)
@given(METHODS, observations(), levels, SIDES)
def test_ends_are_quantiles_over_the_whole_range(method, observation, level, side):
    assert_quantiles(method, observation, level, side if level > 0.5 else "two-sided")


@pytest.mark.parametrize("method", ["im", "im(zeros=unweighted)", "im-conservative"])
@pytest.mark.parametrize("side", ["upper", "lower"])
@pytest.mark.parametrize(
    "observation", [(0, 0, 1.0), (12, 1, 0.8), (6, 0, 5.0), (3, 9, 1.0), (900, 700, 1.0)]
)
@pytest.mark.parametrize("level", [0.9, FIVE_SIGMA])
def test_one_sided_limits_are_quantiles(method, observation, level, side):
    assert_quantiles(method, observation, level, side)


@pytest.mark.parametrize("method", ["im", "im-conservative"])
@pytest.mark.parametrize(
    "observation", [(2000, 0, 1e-3), (10**5, 0, 1e-6), (3 * 10**7, 2, 1e-6), (10**6, 9 * 10**5, 1.0)]
)
def test_sums_too_long_for_the_table(observation, method):
    assert_quantiles(method, observation, SIX_SIGMA, "two-sided")


@settings(max_examples=300)
@given(
    st.floats(0, 2).map(lambda power: round(LEAST_COUNT * 10**power)),
    st.sampled_from([0.5, 1, 1.5, 2, 5, 12.5, 40, 3000, 10**6]),
    st.floats(-3, 1.5),
    st.floats(-6.2, 6.2),
    st.floats(-1, 1),
)
def test_inverted_tails_against_the_sum(y, w, power, z, nudge):
    """Both tails to eight digits, also from a patch that was made for a point nearby."""
    m = 10**power * (w / y) ** 0.5
    t = y + z * y**0.5 / 2 - stats.gamma.isf(stats.norm.cdf(z), w) / m
    assume(t >= 0)
    expected = difference_tails(y, w, m, t)
    assume(min(expected) > 1e-12)
    patches = np.empty(PATCHES_SHAPE)
    invert(Difference(float(y), float(w), m, 1.0, 1.0), patches, 12.0, False)
    inverted_tails(patches, t + nudge * y**0.5)
    assert inverted_tails(patches, t)[:2] == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("level", [0.68, FIVE_SIGMA])
def test_one_count_targets(level):
    count, tail = np.array([1, 4, 60, 3000]), (1 - level) / 2
    garwood = np.array([stats.gamma.ppf(tail, count), stats.gamma.isf(tail, count + 1)])
    for target, asked, unit in (("theta", {"y": count, "w": 7}, 1), ("b", {"y": 7, "w": count}, 0.8)):
        asked |= {"m": 0.8, "level": level, "target": target}
        assert ends_of("im-conservative", **asked) * unit == pytest.approx(garwood, rel=1e-7)
        lower, upper = ends_of("im", **asked) * unit  # the mid-p limits
        assert stats.poisson.sf([count - 1, count], lower).mean(axis=0) == pytest.approx(tail, rel=1e-6)
        assert stats.poisson.cdf([count - 1, count], upper).mean(axis=0) == pytest.approx(tail, rel=1e-6)


@given(counts, st.floats(-7, 7), levels)
def test_a_known_background_shifts_the_interval_for_theta(y, deviations, level):
    b = min(max(y + deviations * (1 + y) ** 0.5, 0), 1e9)
    theta = ends_of("im", y=y, w=0, m=1, level=level, target="theta")
    known = ends_of("im", problem="known-background", y=y, b=b, level=level)
    assert known == pytest.approx(np.maximum(theta - b, 0), abs=5e-8 * (1 + y) ** 0.5 + 1e-14 * y)


@given(st.lists(observations(), min_size=2, max_size=6), levels)
def test_a_row_does_not_depend_on_its_batch(rows, level):
    y, w, m = zip(*rows, strict=True)
    alone = [ends_of("im", y=y, w=w, m=m, level=level) for y, w, m in rows]
    assert np.array_equal(ends_of("im", y=y, w=w, m=m, level=level).T, alone)


@pytest.mark.parametrize("target", ["q", "b", "theta"])
@pytest.mark.parametrize(
    ("y", "w", "m"), [(5, 2, 0.8), (0, 0, 0.8), (4, 300, 1), (3000, 3, 0.01), (1e8, 1e8, 2)]
)
def test_distribution(y, w, m, target):
    data, query = ib.Data(y=[y], w=[w], m=[m]), ib.Query(target=target)
    law = registry.get_method("im", "onoff").distribution(data, query)
    below = (
        law.mass_at_zero + np.r_[0, np.cumsum(np.diff(law.grid) * (law.density[1:] + law.density[:-1]) / 2)]
    )
    assert below[-1] == pytest.approx(1, abs=1e-3)
    if upper := ends_of("im", y=y, w=w, m=m, target=target)[1]:
        assert np.interp(upper, law.grid, below) == pytest.approx(0.975, abs=1e-3)


@settings(max_examples=100)
@given(st.floats(-3, 4.5), st.floats(-9, 9), st.booleans())
def test_gamma_tails_against_mpmath(power, deviations, whole):
    shape = float(np.ceil(10**power)) if whole else 10**power
    x = shape * np.exp(deviations / (1 + shape) ** 0.5)
    with mp.workdps(60):
        above = mp.gammainc(shape, x, mp.inf, regularized=True)
        below = mp.gammainc(shape, 0, x, regularized=True) if x < shape else 1 - above
    expected = pytest.approx((float(below), float(above)), rel=1e-10, abs=1e-290)
    assert gamma_tails(shape, x, poisson_term(shape, x)) == expected


@pytest.mark.parametrize("deviations", [-6, 0.1, 6])
def test_gamma_tails_at_the_largest_count(deviations):
    x = 1e9 + deviations * 1e9**0.5
    expected = pytest.approx(difference_tails(10**9, 0, 1, x), rel=1e-9, abs=0)
    assert gamma_tails(1e9, x, poisson_term(1e9, x)) == expected
