"""The sampled inferential model, and its solver."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intervalbench.methods import IM, IMSampled
from intervalbench.methods._numerics.weighted import solve_means
from scipy import optimize, stats

import intervalbench as ib
from mixture_oracle import difference_tails
from whole_range import counts


@pytest.mark.parametrize("count", [0, 1, 2, 5, 19, 20, 300])
def test_roots_match_brentq(count):
    def excess(t, weight, u):
        return np.dot([weight, 1 - weight], stats.poisson.cdf([count - 1, count], t)) - u

    pairs = np.random.default_rng(count).random((2, 20))
    expected = [
        optimize.brentq(excess, 0, 1e3, tuple(pair)) if excess(0, *pair) > 0 else 0 for pair in pairs.T
    ]
    assert solve_means(*pairs, float(count)) == pytest.approx(expected, rel=1e-7)


@settings(max_examples=30)
@given(counts.filter(bool), st.floats(0, 1 - 1e-16), st.floats(1e-12, 1 - 1e-12))
def test_roots_solve_the_equation_at_any_size(count, weight, u):
    (root,) = solve_means(np.array([weight]), np.array([u]), float(count))
    tails = [difference_tails(shape, 0, 1, root) for shape in (count, count + 1)]
    assert np.dot([weight, 1 - weight], tails) == pytest.approx([1 - u, u], rel=1e-6, abs=0)


@pytest.mark.parametrize("zeros", ["weighted", "unweighted"])
@pytest.mark.parametrize("target", ["q", "b", "theta"])
@pytest.mark.parametrize(("y", "w", "m"), [(12, 1, 0.8), (0, 0, 0.8), (3, 0, 5), (1e9, 1e8, 0.2)])
def test_converges_on_im(y, w, m, target, zeros):
    """Each end lies between the exact quantiles four standard errors to either side of its probability."""
    asked, draws = {"y": y, "w": w, "m": m, "target": target}, 60_000
    sampled = ib.interval(IMSampled(draws, zeros), level=0.9, **asked)
    error = 4 * (0.05 * 0.95 / draws) ** 0.5
    inner, outer = (ib.interval(IM(zeros), level=0.9 + 2 * shift, **asked) for shift in (-error, error))
    assert outer.lower <= sampled.lower <= inner.lower
    assert inner.upper <= sampled.upper <= outer.upper


def test_few_draws_leave_the_right_tail_on_average():
    ends = ib.interval("im-sampled(draws=19)", y=[4] * 2000, w=0, m=1, target="theta", side="upper")
    assert not ends.lower.any()
    assert stats.poisson.cdf([[3], [4]], ends.upper).mean() == pytest.approx(0.05, abs=0.004)


def test_each_row_has_its_own_seeded_stream():
    first, again, other = (
        ib.interval("im-sampled", y=[5, 5], w=2, m=0.8, seed=seed).upper for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert len({*first, *other}) == 4


def test_a_tail_that_the_draws_cannot_reach_is_refused():
    with pytest.raises(ib.Refusal, match=r"at least 199,999\. Use im"):
        ib.interval("im-sampled", y=5, w=2, m=0.8, level=0.99999)


@pytest.mark.parametrize("draws", [0, -5, 1e12, 2.5])
def test_bad_draws(draws):
    with pytest.raises(ValueError, match="draws of im-sampled must be"):
        IMSampled(draws)


@pytest.mark.parametrize(("y", "w"), [(5, 2), (0, 0), (0, 500)])
def test_distribution(y, w):
    data = ib.Data(y=[y], w=[w], m=[0.8])
    sampled, exact = (method.distribution(data, ib.Query()) for method in (IMSampled(100_000), IM()))
    assert sampled.mass_at_zero == pytest.approx(exact.mass_at_zero, abs=0.006)
    assert sampled.density == pytest.approx(np.interp(sampled.grid, exact.grid, exact.density), abs=0.02)
