"""Quadrature under priors without a closed form, against a fixed product rule that is told their breaks."""

from itertools import pairwise

import numpy as np
import pytest
from intervalbench.methods import BayesPyMC
from intervalbench.methods.onoff.bayes_pymc._density import density_of
from intervalbench.methods.priors import Histogram
from scipy import special, stats

import intervalbench as ib

pytestmark = pytest.mark.pymc

M = 0.8
NODES, WEIGHTS = np.polynomial.legendre.leggauss(60)


def rule(breaks, top):
    """Points and weights on [0, top], gathered at each break so that a square root there does no harm."""
    edges = np.unique(np.clip([0, *breaks, top], 0, top))
    angle = (NODES + 1) * np.pi / 4
    points = [a + (b - a) * np.sin(angle) ** 2 for a, b in pairwise(edges)]
    return np.ravel(points), np.ravel([(b - a) * np.sin(2 * angle) * WEIGHTS for a, b in pairwise(edges)])


def mass_below(limit, target, prior, breaks, y, w):
    """The unnormalized posterior probability that the target is below `limit`."""
    if limit == 0:
        return 0.0
    total = 0.0
    outer = [*breaks, *(limit - np.array(breaks))] if target == "theta" else breaks
    for q, weight in zip(*rule(outer, 70 if target == "b" else limit), strict=True):
        b, weights = rule([*breaks, q], {"q": 70, "b": limit, "theta": limit - q}[target])
        total += weight * weights @ (prior(q, b) * (q + b) ** y * b**w * np.exp(-q - (1 + M) * b))
    return total


def uniform():
    import pymc as pm

    pm.Uniform("q", 2, 6)
    pm.Uniform("b", 0, 4)


def spike_and_slab():
    import pymc as pm

    pm.NormalMixture("q", w=[0.3, 0.7], mu=[4, 0], sigma=[0.001, 10])


def ordered():
    import pymc as pm

    b = pm.Exponential("b", 0.25)
    pm.Uniform("q", 0, b)


def with_earlier_counts():
    import pymc as pm

    pm.modelcontext(None).add_coord("night", ["first", "second", "third"])
    m = pm.Data("m", [1.0, 2.0, 0.5], dims="night")
    b = pm.Gamma("b", 2, pm.Data("rate", 1.0))
    pm.Poisson("w", m * b, observed=pm.Data("y", [2, 7, 1], dims="night"), dims="night")


def interpolated():
    import pymc as pm

    pm.Interpolated("b", np.array([1.0, 2, 3.5, 6]), np.array([0.0, 3, 1, 0]))


def triangular():
    import pymc as pm

    pm.Triangular("q", lower=0, c=3, upper=20)


def bins(x):
    return np.select([x < 1, x < 2, x < 3.5, x < 8], [0, 3, 0, 1 / 4.5])


CASES = {
    "uniform": ({"prior": uniform}, lambda q, b: (2 < q < 6) * (b < 4), [2, 4, 6]),
    "histogram-b": (
        {"b_prior": "histogram([1, 2, 3.5, 8], [3, 0, 1])"},
        lambda q, b: bins(b),
        [1, 2, 3.5, 8],
    ),
    "histogram-q": (
        {"q_prior": "histogram([1, 2, 3.5, 8], [3, 0, 1])"},
        lambda q, b: bins(q) / np.sqrt(b),
        [1, 2, 3.5, 8],
    ),
    "hierarchical": (
        {"b_prior": "hierarchical(2, gamma(3, 4))"},
        lambda q, b: stats.betaprime.pdf(b, 2, 3, scale=4),
        [10],
    ),
    "spike": (
        {"prior": spike_and_slab},
        lambda q, b: (300 * np.exp(-(((q - 4) / 0.001) ** 2) / 2) + 0.07 * np.exp(-q * q / 200)) / np.sqrt(b),
        [3.99, 4.01, 10],
    ),
    "interpolated": (
        {"prior": interpolated},
        lambda q, b: np.interp(b, [1, 2, 3.5, 6], [0, 3, 1, 0]),
        [1, 2, 3.5, 6],
    ),
    "triangular": (
        {"prior": triangular},
        lambda q, b: np.interp(q, [0, 3, 20], [0, 1, 0]) / np.sqrt(b),
        [3, 20],
    ),
    "ordered": ({"prior": ordered}, lambda q, b: (q < b) * np.exp(-b / 4) / b, [10]),
}
QUICK = ("uniform", "histogram-b", "hierarchical")


@pytest.mark.parametrize(
    ("case", "target"),
    [
        pytest.param(case, target, marks=[] if target == "q" and case in QUICK else pytest.mark.slow)
        for case in CASES
        for target in ("q", "b", "theta")
    ],
)
def test_ends_leave_the_stated_probability(case, target):
    options, prior, breaks = CASES[case]
    for y, w in ((7, 2), (0, 9)):
        central, shortest = (
            ib.interval(BayesPyMC(kind=kind, **options), y=y, w=w, m=M, level=0.9, target=target)
            for kind in ("central", "shortest")
        )
        limit = ib.interval(BayesPyMC(**options), y=y, w=w, m=M, level=0.9, target=target, side="lower")
        limits = (central.lower, central.upper, shortest.lower, shortest.upper, limit.lower, 70)
        below = np.array([mass_below(x, target, prior, [*breaks, x / 2, x], y, w) for x in limits])
        below /= below[-1]
        assert [below[0], below[1], below[3] - below[2]] == pytest.approx([0.05, 0.95, 0.9], abs=2e-6)
        assert (below[4], limit.upper) == pytest.approx((0.1, np.inf), abs=2e-6)
        assert shortest.upper - shortest.lower <= central.upper - central.lower


@pytest.mark.parametrize(
    ("weights", "means", "deviations", "y", "w"),
    [
        ([0.5, 0.5], [10, 10], [0.1, 8], 20, 10),  # a spike on a slab
        ([0.99, 0.01], [0.01, 20], [0.001, 6], 35, 10),  # a second mode, beyond a deep valley
        ([0.5, 0.5], [5, 10], [1, 1], 3000, 2),  # data so far out that each component's density underflows
    ],
)
def test_no_component_of_a_mixture_is_lost(weights, means, deviations, y, w):
    """Under gammas, the posterior is a mixture of gammas too: k of the y counts are signal."""
    import pymc as pm

    shape, rate = (
        (np.divide(means, deviations) ** 2)[:, None],
        np.divide(means, np.square(deviations))[:, None],
    )

    def prior():
        pm.Mixture(
            "q",
            w=weights,
            comp_dists=[pm.Gamma.dist(*pair) for pair in zip(shape.flat, rate.flat, strict=True)],
        )

    k = np.arange(y + 1)
    logs = np.log(weights)[:, None] + stats.nbinom.logpmf(k, shape, rate / (1 + rate))
    shares = special.softmax(logs + stats.nbinom.logpmf(y - k, w + 0.5, M / (1 + M)))
    ends = ib.interval(BayesPyMC(prior=prior, kind="central"), y=y, w=w, m=M)
    below = [np.sum(shares * special.gammainc(shape + k, (1 + rate) * end)) for end in ends]
    assert below == pytest.approx([0.025, 0.975], abs=2e-6)


@pytest.mark.parametrize("level", [0.3, 0.6, 0.9])
def test_no_interval_across_the_gaps_of_a_histogram_is_shorter(level):
    """With y = 0, the posterior of q is its prior times exp(-q)."""
    rng, edges = np.random.default_rng(0), np.linspace(0, 3, 13)
    grid = np.linspace(0, 3, 12_001)
    for _ in range(3):
        weights = rng.exponential(size=12) ** 2 * (rng.random(12) < 0.6) * np.exp(edges[1:])
        ends = ib.interval(BayesPyMC(q_prior=Histogram(edges, weights)), y=0, w=2, m=M, level=level)
        below = np.append(0, np.cumsum(weights.repeat(1000) * -np.diff(np.exp(-grid))))
        below /= below[-1]
        assert np.diff(np.interp([*ends], grid, below)) == pytest.approx(level, abs=1e-6)
        shorter = (ends.upper - ends.lower) * (1 - 1e-5)
        assert (np.interp(grid + shorter, grid, below) - below).max() < level


def test_an_interval_reaches_the_edge_of_the_prior_exactly():
    ends = ib.interval(BayesPyMC(prior=uniform), y=[0, 40, 1e6], w=1, m=M)
    assert (ends.lower[0], ends.upper[1], ends.upper[2]) == (2, 6, 6)


def test_a_prior_may_use_data_and_coordinates_under_any_names():
    ours = ib.interval(BayesPyMC(prior=with_earlier_counts), y=9, w=2, m=M)
    exact = ib.interval("bayes(b_prior=gamma(12, 4.5))", y=9, w=2, m=M)
    assert (ours.lower, ours.upper) == pytest.approx((exact.lower, exact.upper), rel=1e-6)


def test_a_changed_value_inside_the_prior_is_noticed():
    import pymc as pm

    rate = [1.0]
    method = BayesPyMC(prior=lambda: pm.Exponential("q", pm.Data("rate", rate[0])))
    for rate[0] in (1.0, 3.0):
        assert ib.interval(method, y=0, w=2, m=M).upper == pytest.approx(-np.log(0.05) / (1 + rate[0]))


def test_a_changed_spline_inside_a_potential_is_noticed():
    import pymc as pm

    heights = np.ones(3)

    def prior():
        pm.Potential(
            "p", pm.logp(pm.Interpolated.dist(np.array([0.0, 2, 4]), heights), pm.Uniform("q", 0, 4))
        )

    level = ib.interval(BayesPyMC(prior=prior), y=0, w=2, m=M).upper
    heights[2] = 30
    assert ib.interval(BayesPyMC(prior=prior), y=0, w=2, m=M).upper > level + 0.5


@pytest.mark.parametrize("prior", [with_earlier_counts, interpolated, spike_and_slab])
def test_an_unchanged_prior_function_is_prepared_once(prior):
    before = density_of.cache_info().misses
    for y in (3, 4):
        ib.interval(BayesPyMC(prior=prior), y=y, w=2, m=M)
    assert density_of.cache_info().misses - before <= 1


@pytest.mark.parametrize("target", ["q", "b", "theta"])
def test_an_improper_posterior_fails_its_own_rows(target):
    import pymc as pm

    def haldane():
        pm.Potential("inverse", -pm.math.log(pm.HalfFlat("b")))

    with pytest.warns(RuntimeWarning, match="may be improper"):
        ends = ib.interval(BayesPyMC(prior=haldane), y=4, w=[0, 2], m=M, target=target)
    assert list(ends.errors) == [0]
    assert np.isnan(ends.upper).tolist() == [True, False]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda pm: pm.Uniform("q", -2, -1), "no mass"),
        (lambda pm: pm.Potential("huge", 1e14 - pm.HalfFlat("b")), "rounding errors"),
        (lambda pm: pm.Potential("pole", -pm.math.log(abs(pm.HalfFlat("b") - 2))), "does not settle"),
    ],
)
def test_no_answer_without_a_settled_integral(make, message):
    import pymc as pm

    with pytest.warns(RuntimeWarning, match=message):
        assert np.isnan(ib.interval(BayesPyMC(prior=lambda: make(pm)), y=4, w=2, m=M).upper)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda pm: pm.Gamma("b", 2, pm.Exponential("rate", 1)), "has rate, b, q.*inference='nuts'"),
        (lambda pm: pm.HalfNormal("signal", 3), "named 'q' or 'b'.*makes: signal"),
        (lambda pm: pm.HalfNormal("q", 3, shape=2), "single number"),
        (lambda pm: pm.Poisson("q", 3), "must be continuous"),
        (lambda pm: pm.Potential("ripple", pm.math.sin(1e5 * pm.HalfFlat("b"))), "valleys"),
        (lambda pm: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_prior_that_cannot_serve_is_refused(make, message):
    import pymc as pm

    with pytest.raises(ValueError, match=message):
        ib.interval(BayesPyMC(prior=lambda: make(pm)), y=4, w=2, m=M)
