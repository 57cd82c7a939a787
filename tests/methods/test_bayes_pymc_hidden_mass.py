"""A prior's point masses and narrow components are served rightly, or refused."""

import numpy as np
import pytest
from intervalbench.methods import BayesPyMC
from scipy import special, stats

import intervalbench as ib

pytestmark = pytest.mark.pymc

SEEN = {"y": 5, "w": 4, "m": 0.8}
LOG_PLACE = 1.0001  # of each spike: between two points of the scan


def method_with(make, **options):
    import pymc as pm

    return BayesPyMC(prior=lambda: make(pm), **options)


POINT_MASSES = {
    "censored": lambda pm: pm.Censored("q", pm.Normal.dist(0, 10), lower=0, upper=None),
    "slight": lambda pm: pm.Censored("b", pm.Normal.dist(3, 1), lower=None, upper=9),
    # Its mass at 0 equals its density beside 0, so no value of `logp` gives it away.
    "hurdle": lambda pm: pm.HurdleGamma("q", psi=0.5, alpha=1, beta=1),
    "dirac": lambda pm: pm.Mixture("q", [0.5, 0.5], [pm.DiracDelta.dist(2.5), pm.HalfNormal.dist(4)]),
    "clipped": lambda pm: pm.CustomDist("q", dist=lambda size: 2 * pm.Normal.dist(size=size).clip(0, np.inf)),
    "rounded": lambda pm: pm.CustomDist("q", dist=lambda size: pm.Normal.dist(4, 3, size=size).round()),
    "by hand": lambda pm: pm.CustomDist("q", logp=lambda x: np.log(0.5) - pm.math.switch(x > 0, x, 0)),
    "potential": lambda pm: pm.Potential(
        "p", pm.logp(pm.HurdleLogNormal.dist(0.5, sigma=1), pm.HalfFlat("q"))
    ),
}


@pytest.mark.parametrize("inference", ["quadrature", "nuts", "advi"])
@pytest.mark.parametrize("case", POINT_MASSES)
def test_a_point_mass_is_refused(case, inference):
    with pytest.raises(ib.Refusal, match="point mass"):
        ib.interval(method_with(POINT_MASSES[case], inference=inference), **SEEN)


def test_a_point_mass_in_a_hyperprior_is_refused():
    method = method_with(lambda pm: pm.Normal("q", pm.HurdleGamma("centre", 0.5, 2, 1)), inference="nuts")
    with pytest.raises(ib.Refusal, match="centre has a point mass"):
        ib.interval(method, **SEEN)


@pytest.mark.slow
def test_the_way_that_the_refusal_suggests_serves_a_mass_at_zero():
    def clipped(pm):
        pm.Deterministic("q", pm.math.maximum(pm.Normal("x", 0, 10), 0))

    found = ib.interval(method_with(clipped, inference="nuts", draws=20_000), side="upper", **SEEN)
    assert found.upper == pytest.approx(4.398, abs=0.15)


def below(limit, spike_at):
    """P(q < limit), when half of the prior is a spike, and half is exponential with the mean 10."""
    y, w, m = SEEN.values()
    k = np.arange(y + 1)  # of the on counts are signal
    background = stats.nbinom.pmf(y - k, w + 0.5, m / (1 + m))
    spike, slab = stats.poisson.pmf(k, spike_at) @ background, stats.nbinom.pmf(k, 1, 1 / 11) * background
    return (spike * (limit > spike_at) + slab @ special.gammainc(1 + k, 1.1 * limit)) / (spike + slab.sum())


def on_a_slab(pm, spike):
    pm.Mixture("q", [0.5, 0.5], [spike, pm.Exponential.dist(0.1)])


def with_a_bump(pm, bump):
    q = pm.HalfFlat("q")
    pm.Potential("prior", pm.math.log(0.1 * pm.math.exp(-0.1 * q) + bump(pm.math.log(q) - LOG_PLACE) / q))


def power_of_two(sharpness):
    return lambda u: 2 ** -((sharpness * u) ** 2) * sharpness * np.sqrt(np.log(2) / np.pi)


# Only one of them has its place among the numbers that it is stated with.
SPIKES = {
    "lognormal": lambda pm: on_a_slab(pm, pm.LogNormal.dist(LOG_PLACE, 1e-6)),
    "stated": lambda pm: on_a_slab(pm, pm.Normal.dist(np.exp(LOG_PLACE), 2e-7)),
    "bump": lambda pm: with_a_bump(pm, lambda u: pm.math.exp(-np.pi * (1e6 * u) ** 2) * 1e6),
    "quotient": lambda pm: with_a_bump(
        pm, lambda u: 1e6 / special.beta(0.5, 7.5) / (1 + (1e6 * u) ** 2) ** 8
    ),
    "smooth steps": lambda pm: with_a_bump(
        pm, lambda u: (pm.math.tanh(1e6 * u + 1) - pm.math.tanh(1e6 * u - 1)) * 2.5e5
    ),
    "power": lambda pm: with_a_bump(pm, power_of_two(1e6)),
    "band": lambda pm: with_a_bump(pm, lambda u: (abs(u) < 1e-6) * 5e5),
    "two steps": lambda pm: with_a_bump(pm, lambda u: (u > 0) * (u < 2.0**-20) * 2.0**20),
}


@pytest.mark.parametrize("case", SPIKES)
def test_quadrature_finds_a_narrow_component(case):
    ends = ib.interval(method_with(SPIKES[case], kind="central"), **SEEN)
    assert [below(end, np.exp(LOG_PLACE)) for end in ends] == pytest.approx([0.025, 0.975], abs=2e-6)


def test_the_scan_finds_a_component_that_the_graph_does_not_show(monkeypatch):
    monkeypatch.setattr("intervalbench.methods.onoff.bayes_pymc._components._signposts", lambda _: ([], []))
    ends = ib.interval(method_with(lambda pm: with_a_bump(pm, power_of_two(5e3)), kind="central"), **SEEN)
    assert [below(end, np.exp(LOG_PLACE)) for end in ends] == pytest.approx([0.025, 0.975], abs=2e-6)


def moving(pm):
    pm.NormalMixture("q", [0.5, 0.5], mu=[pm.Gamma("b", 2, 1) / 2, 0], sigma=[1e-4, 10])


def moving_steps(pm):
    q, b = pm.HalfFlat("q"), pm.HalfFlat("b")
    pm.Potential("band", 10 * (q > b) * (q < b + 1e-4))


def moving_band(pm):
    pm.Potential("band", pm.math.switch(abs(pm.HalfFlat("q") - pm.HalfFlat("b")) < 1e-4, 10, 0))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (moving, "depends on both q and b"),
        (moving_steps, "depends on both q and b"),
        (moving_band, "depends on both q and b"),
        (lambda pm: on_a_slab(pm, pm.LogNormal.dist(1, 1e-12)), "peak at 2.71828 is too narrow"),
    ],
)
def test_quadrature_refuses_what_it_could_miss(make, message):
    with pytest.raises(ib.Refusal, match=message):
        ib.interval(method_with(make), **SEEN)


@pytest.mark.parametrize("inference", ["nuts", "advi"])
@pytest.mark.parametrize(
    "make",
    [
        SPIKES["lognormal"],
        moving,
        lambda pm: on_a_slab(pm, pm.HalfNormal.dist(1e-4)),
        lambda pm: pm.NormalMixture("q", [0.5, 0.5], mu=[1, 8], sigma=[0.2, 0.2]),
        lambda pm: pm.Deterministic("q", pm.NormalMixture("x", [0.5, 0.5], [1, 8], [1, 1], shape=2).sum()),
    ],
)
def test_gradients_refuse_a_component_that_they_could_miss(make, inference):
    with pytest.raises(ib.Refusal, match="narrow or separate component"):
        ib.interval(method_with(make, inference=inference), **SEEN)


@pytest.mark.parametrize(
    "make",
    [
        lambda pm: pm.Potential("earlier", pm.logp(pm.Poisson.dist(pm.HalfFlat("b")), 3)),
        lambda pm: pm.Censored(
            "seen", pm.Normal.dist(pm.Gamma("b", 2, 1)), lower=0, upper=4, observed=[4, 2]
        ),
        lambda pm: pm.NormalMixture("q", [0.9, 0.1], mu=[5, 5], sigma=[1, 5]),
        lambda pm: pm.Truncated("q", pm.StudentT.dist(3, mu=5, sigma=0.3), lower=0),
        lambda pm: pm.TruncatedNormal("q", pm.InverseGamma("b", 2, 3), 3, lower=0),
        lambda pm: pm.SkewNormal("q", mu=pm.Gamma("b", 2, 1), sigma=2, alpha=3),
        lambda pm: pm.Gumbel("q", pm.Wald("b", 2, 3), 3),
    ],
)
def test_an_ordinary_prior_is_not_refused(make):
    method_with(make, inference="nuts").check_supports(ib.Query())
    assert 3 < ib.interval(method_with(make), **SEEN).upper < 12


def test_a_mixture_with_free_weights_may_be_sampled():
    def make(pm):
        pm.Mixture("b", pm.Dirichlet("weights", [1.0, 1]), [pm.Gamma.dist(2, 1), pm.Gamma.dist(9, 2)])

    assert method_with(make, inference="nuts").check_supports(ib.Query()) is None
