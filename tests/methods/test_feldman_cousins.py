import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intervalbench.methods.onoff.constructions import _profile as search
from scipy.special import xlogy
from scipy.stats import poisson

import intervalbench as ib


def unified(**arguments):
    return ib.interval("feldman-cousins", **arguments)


def unified_known(**arguments):
    return unified(problem="known-background", **arguments)


def profiled(y, w, m, q):
    a = y + w - (1 + m) * q
    return np.maximum(a + np.sqrt(a * a + 4 * (1 + m) * w * q), 0) / (2 * (1 + m))


def ratio(y, w, m, q):
    def log_likelihood(q):
        b = profiled(y, w, m, q)
        return xlogy(y, q + b) + xlogy(w, m * b) - q - (1 + m) * b

    return 2 * (log_likelihood(np.maximum(y - w / m, 0)) - log_likelihood(q))


def p_value(y, w, m, q):
    """The definition, summed over a plain table."""
    ys, ws = np.arange(110)[:, None], np.arange(70)
    b = profiled(y, w, m, q)
    extreme = ratio(ys, ws, m, q) >= ratio(y, w, m, q) - 1e-11
    return (poisson.pmf(ys, q + b) * poisson.pmf(ws, m * b) * extreme).sum()


# Feldman and Cousins (1998), Phys. Rev. D 57, 3873, tables II to IX.
@pytest.mark.parametrize(
    ("level", "y", "b", "end", "published"),
    [
        (0.6827, 2, 0, "lower", 0.74),
        (0.6827, 2, 1, "upper", 3.25),
        (0.6827, 4, 0.5, "lower", 1.84),
        (0.6827, 2, 9, "upper", 0.21),
        # These four hold only once the upper limit is forced not to rise with b.
        (0.6827, 0, 1.5, "upper", 0.41),
        (0.6827, 10, 14, "upper", 1.03),
        (0.9, 0, 2, "upper", 1.26),
        (0.9, 4, 11, "upper", 1.45),
    ],
)
def test_known_background_matches_the_published_tables(level, y, b, end, published):
    assert getattr(unified_known(y=y, b=b, level=level), end) == pytest.approx(published, abs=0.006)


def test_the_search_passes_gaps_and_has_no_fixed_range():
    assert unified_known(y=0, b=3).upper == pytest.approx(1.625, abs=0.01)  # the first gap opens at 1.285
    assert unified_known(y=50, b=0).upper == pytest.approx(65.4, abs=0.6)
    assert unified(y=200, w=0, m=0.8).upper == pytest.approx(229, abs=1)


@pytest.mark.parametrize("level", [0.3, 0.6827, 0.9, 0.999])
@pytest.mark.parametrize("y", [0, 3, 12])
def test_the_upper_limit_falls_with_b_and_never_jumps(y, level):
    steps = np.diff(unified_known(y=y, b=np.arange(0, 30, 0.02), level=level).upper)
    assert steps.max() < 1e-7
    assert steps.min() > -0.02 - 1e-6


@settings(max_examples=12)
@given(st.integers(0, 20), st.integers(0, 12), st.sampled_from([0.2, 0.8, 3, 20]), st.floats(0.6, 0.99))
def test_the_ends_are_accepted_and_nothing_beyond_them_is(y, w, m, level):
    ends = unified(y=y, w=w, m=m, level=level)
    for end, outwards in ((ends.lower, -1), (ends.upper, 1)):
        assert p_value(y, w, m, end - outwards * 1e-6) > 1 - level
        beyond = end + outwards * np.geomspace(1e-6, 3, 60)
        assert all(p_value(y, w, m, q) <= 1 - level for q in beyond[beyond >= 0])


def test_a_cells_bound_holds_where_a_probability_peaks_inside_it():
    """The event W = 9, whose mean m b(q) passes through 9 at the estimate, q = 11."""
    every_y = np.array([[0.0], [1.0]])  # the tails y <= 0 and y >= 1
    one, other = (search._test(20.0, 9.0, 1.0, q, every_y, 1e-12, False) for q in (8.0, 15.0))
    at_ends = poisson.pmf(9, [one.b, other.b]).max()
    assert at_ends < poisson.pmf(9, 9) <= search._most_between(one, other, 9, 1.0, False) < 2 * at_ends


def test_large_counts_approach_the_normal_interval():
    ends = unified(y=1_100_000, w=1_000_000, m=1)
    half = 1.959964 * np.sqrt(2.1e6)
    assert (ends.lower, ends.upper) == pytest.approx((1e5 - half, 1e5 + half), abs=1)


def test_a_deep_deficit_keeps_the_limit_of_a_one_sided_test():
    # There D(q) is 2 q (1 - y / b), and the critical value tends to 1.645 squared.
    assert unified(y=3, w=10_000, m=1).upper == pytest.approx(1.6449**2 / 2, rel=0.01)


def test_counts_past_the_limit_are_refused():
    with pytest.raises(ib.Refusal, match=r"10,000,000.*w reaches 20,000,000.*buehler"):
        unified(y=1, w=[1, 2e7], m=1)
