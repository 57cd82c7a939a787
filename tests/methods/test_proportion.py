"""The methods for one proportion, against R, SciPy, mpmath and their definitions."""

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intervalbench.methods import Jeffreys, ProportionIM
from scipy import stats

import intervalbench as ib
from intervalbench.testing import parametrize_with_checks
from whole_range import SIX_SIGMA, counts

METHODS = ["wald", "wilson", "agresti-coull", "jeffreys", "im", "clopper-pearson", "blaker"]
every_method = pytest.mark.parametrize("method", METHODS)
# Method, level, x, n, lower, upper. From R: exactci for blaker and im, which is good to 4e-4; else DescTools.
FROM_R = [
    ("wilson", 0.9, 0, 1, 0.0, 0.7301340512),
    ("agresti-coull", 0.9, 0, 1, 0.0, 0.7764549564),
    ("clopper-pearson", 0.9, 0, 1, 0.0, 0.95),
    ("jeffreys", 0.9, 0, 1, 0.0, 0.7714801862),
    ("blaker", 0.9, 0, 1, 0.0, 0.9),
    ("im", 0.9, 0, 1, 0.0, 0.9),
    ("wilson", 0.9, 1, 29, 0.007730807973, 0.1406830951),
    ("agresti-coull", 0.9, 1, 29, 0.0, 0.1507734717),
    ("clopper-pearson", 0.9, 1, 29, 0.001767171001, 0.1533920245),
    ("jeffreys", 0.9, 1, 29, 0.006100793237, 0.127096493),
    ("blaker", 0.9, 1, 29, 0.0036, 0.1489),
    ("im", 0.9, 1, 29, 0.003455399688, 0.1339911803),
    ("wilson", 0.9, 7, 7, 0.7212373045, 1.0),
    ("agresti-coull", 0.9, 7, 7, 0.6777559916, 1.0),
    ("clopper-pearson", 0.9, 7, 7, 0.6518363449, 1.0),
    ("jeffreys", 0.9, 7, 7, 0.7675352184, 1.0),
    ("blaker", 0.9, 7, 7, 0.6555, 1.0),
    ("im", 0.9, 7, 7, 0.7196597605, 1.0),
    ("wilson", 0.9, 2, 3000, 0.0002206399936, 0.002012527181),
    ("agresti-coull", 0.9, 2, 3000, 0.000114107769, 0.002119059405),
    ("clopper-pearson", 0.9, 2, 3000, 0.0001184665666, 0.002097095856),
    ("jeffreys", 0.9, 2, 3000, 0.0001909422181, 0.001843842481),
    ("blaker", 0.9, 2, 3000, 0.0002, 0.0021),
    ("im", 0.9, 2, 3000, 0.0001876057347, 0.001916503906),
    ("wilson", 0.99, 640, 1500, 0.3941663259, 0.4598128959),
    ("agresti-coull", 0.99, 640, 1500, 0.3941647443, 0.4598144776),
    ("clopper-pearson", 0.99, 640, 1500, 0.3937169726, 0.4600872346),
    ("jeffreys", 0.99, 640, 1500, 0.3940459644, 0.4597516856),
    ("blaker", 0.99, 640, 1500, 0.3939, 0.46),
    ("im", 0.99, 640, 1500, 0.3940557844, 0.4597600638),
]


def ends(method, x, n, level=0.95, side="two-sided"):
    found = ib.interval(method, problem="proportion", x=x, n=n, level=level, side=side)
    assert not found.errors
    return np.array([found.lower, found.upper])


def at_least(x, n, p):
    """P(X >= x), summed in 40 digits from the end that is nearer."""
    with mpmath.workdps(40):
        p = mpmath.mpf(float(p))
        few = x < n / 2
        some = range(x) if few else range(x, n + 1)
        total = sum(mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in some)
        return 1 - total if few else total


def blaker_accepts(x, n, p, level):
    """By the definition, for an array of chances."""
    outcomes = np.arange(n + 1)[:, None]
    smaller = np.minimum(stats.binom.cdf(outcomes, n, p), stats.binom.sf(outcomes - 1, n, p))
    return (stats.binom.pmf(outcomes, n, p) * (smaller <= smaller[x])).sum(axis=0) > 1 - level


@parametrize_with_checks(METHODS, problem="proportion")
def test_contract(method, check):
    check(method)


@pytest.mark.parametrize(("method", "level", "x", "n", "lower", "upper"), FROM_R)
def test_against_r(method, level, x, n, lower, upper):
    slack = 4e-4 if method in ("blaker", "im") else 1e-9
    assert ends(method, x, n, level) == pytest.approx([lower, upper], abs=slack)


def test_wald_against_the_normal_law():
    x = np.arange(1, 29)
    expected = np.clip(stats.norm.interval(0.95, x / 29, np.sqrt(x * (29 - x) / 29**3)), 0, 1)
    assert ends("wald", x, 29) == pytest.approx(expected)


@pytest.mark.parametrize("level", [0.01, 0.68, 0.95, SIX_SIGMA])
def test_beta_tails_against_scipy(level):
    rng = np.random.default_rng(0)
    n = np.floor(10 ** rng.uniform(0.4, 9, 400))
    x = np.floor(n ** rng.random(400)).clip(1, n - 1)
    tails = {
        "clopper-pearson": [(x, n - x + 1)],
        "jeffreys": [(x + 0.5, n - x + 0.5)],
        "im": [(x, n - x + 1), (x + 1, n - x)],
    }
    for method, shapes in tails.items():
        lower = ends(method, x, n, level)[0]
        below = np.mean([stats.beta.cdf(lower, a, b) for a, b in shapes], axis=0)
        assert below == pytest.approx((1 - level) / 2, rel=2e-5)


@pytest.mark.parametrize("level", [0.5, 0.95, SIX_SIGMA])
@pytest.mark.parametrize("n", [1, 2, 9, 60, 10**4, 10**9])
def test_clopper_pearson_is_rounded_outwards(n, level):
    tail = (1 - level) / 2
    for x in {0, 1, 2, 7, 30, n - 7, n - 1, n}:
        if 0 <= x <= n:
            lower, upper = ends("clopper-pearson", x, n, level)
            assert x == 0 or at_least(x, n, lower) <= tail < at_least(x, n, lower * (1 + 1e-9))
            assert upper == 1 or 1 - at_least(x + 1, n, upper) <= tail


@pytest.mark.parametrize("level", [0.2, 0.5, 0.75, 0.95, 0.9999])
@pytest.mark.parametrize("n", [1, 2, 3, 10, 31])
def test_blaker_is_the_hull_of_what_is_accepted(n, level):
    grid = np.linspace(0, 1, 400)
    for x, (lower, upper) in enumerate(ends("blaker", np.arange(n + 1), n, level).T):
        assert not blaker_accepts(x, n, grid[(grid < lower) | (grid > upper)], level).any()
        assert blaker_accepts(x, n, np.array([lower + 1e-8, upper - 1e-8]), level).all()


def test_blaker_does_not_stop_at_a_gap():
    lower, upper = ends("blaker", 1, 31)
    assert not blaker_accepts(1, 31, np.linspace(lower + 1e-8, upper - 1e-8, 2000), 0.95).all()


@pytest.mark.parametrize(("x", "n"), [(3, 10**5), (900, 3000), (40_000, 10**5)])
def test_blaker_at_large_counts(x, n):
    found, inwards = ends("blaker", x, n), np.array([1 + 1e-8, 1 - 1e-8])
    assert blaker_accepts(x, n, found * inwards, 0.95).all()
    assert not blaker_accepts(x, n, found, 0.95).any()


@given(
    st.lists(st.tuples(counts, counts), min_size=20, max_size=20),
    st.sampled_from([1e-17, 1e-6, 0.3, 0.68, 0.95, 0.9999, SIX_SIGMA]),
)
def test_everywhere_inside_the_limits(rows, level):
    x, n = np.minimum(*np.array(rows).T), np.maximum(*np.array(rows).T).clip(1)
    found = {method: ends(method, x, n, level) for method in METHODS}
    for method, (lower, upper) in found.items():
        assert ((lower >= 0) & (lower <= upper) & (upper <= 1)).all()
        assert (lower[x == 0] == 0).all()
        assert (upper[x == n] == 1).all()
        assert 1 - ends(method, n - x, n, level)[::-1] == pytest.approx(found[method], abs=1e-14)
    for inner in ("blaker", "im", "jeffreys"):
        assert (found["clopper-pearson"][0] <= found[inner][0] + 1e-15).all()
        assert (found["clopper-pearson"][1] >= found[inner][1] - 1e-15).all()


@every_method
def test_the_edges_are_hit_exactly(method):
    n = np.arange(1, 2000)
    assert (ends(method, 0, n)[0] == 0).all()
    assert (ends(method, n, n)[1] == 1).all()


@every_method
def test_a_root_near_zero_is_not_missed(method):
    """One success in very many trials is a Poisson count, so the ends scale with 1/n."""
    assert ends(method, 1, 1e9) * 1e9 == pytest.approx(ends(method, 1, 1e7) * 1e7, rel=1e-5)


@every_method
def test_whole_floats_are_counts_and_arrays_broadcast(method):
    grid = ends(method, [[5.0], [7.0]], [20, 30, 40])
    assert grid.shape == (2, 2, 3)
    assert (grid[:, 0, 0] == ends(method, 5, 20)).all()
    with pytest.raises(ValueError, match=r"such as 0\.95, not 95"):
        ends(method, 5, 20, 95)


@pytest.mark.parametrize("method", METHODS[:-1])
def test_a_limit_is_one_end_of_an_interval(method):
    lower, upper = ends(method, 7, 34, 0.9)
    assert ends(method, 7, 34, 0.95, "upper") == pytest.approx([0, upper])
    assert ends(method, 7, 34, 0.95, "lower") == pytest.approx([lower, 1])


@pytest.mark.parametrize(("x", "n"), [(0, 10), (7, 34), (3e8, 1e9)])
def test_distributions(x, n):
    data, query = ib.Data(x=[x], n=[n]), ib.Query(target="p", problem="proportion")
    posterior = Jeffreys().distribution(data, query)
    assert posterior.density == pytest.approx(stats.beta.pdf(posterior.grid, x + 0.5, n - x + 0.5), rel=1e-6)
    mixture = ProportionIM().distribution(data, query)
    assert np.trapezoid(mixture.density, mixture.grid) + mixture.mass_at_zero == pytest.approx(1, abs=0.01)
