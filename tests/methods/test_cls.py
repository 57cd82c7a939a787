"""Exact CLs: with a known background against mpmath, and with a measured one against a table of counts."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from intervalbench.methods._numerics.log_poisson import log_at_most
from intervalbench.methods.onoff.cls import CLs

import intervalbench as ib
from cls_oracle import cls
from intervalbench.limits import MAX_SUMMED_CLS_COUNT
from intervalbench.testing import assert_coverage, parametrize_with_checks
from whole_range import counts, levels, observations

SUMMED = "cls(asymptotic=False)"
one_sided_levels = levels.filter(lambda level: level > 0.5)


def limit(method=SUMMED, **asked):
    found = ib.interval(method, side="upper", **asked)
    assert not found.errors
    assert np.all(found.lower == 0)
    return found.upper


def known_limit(method="cls", **asked):
    return limit(method, problem="known-background", **asked)


def log_cdf(count, mean):
    """By quadrature of the gamma density over the range that matters, which serves any count."""
    with mpmath.workdps(30):
        count, mean = mpmath.mpf(count), mpmath.mpf(mean)
        peak = max(mean, count, 1)
        width = 1 / (1 - count / peak + 1 / mpmath.sqrt(peak))
        points = [max(peak + k * width, mean) for k in (-12, 0, 12, 80)]
        area = mpmath.quad(lambda t: (t / peak) ** count * mpmath.exp(peak - t), sorted(set(points)))
        return mpmath.log(area) + count * mpmath.log(peak) - peak - mpmath.loggamma(count + 1)


@pytest.mark.parametrize("count", [0, 3, 19, 400, 10**6])
def test_log_tails_on_both_sides_of_underflow(count):
    for mean in (count / 2, count + 1, *(count + k * (count**0.5 + k / 2) for k in (10, 20, 25, 30, 60))):
        assert log_at_most(float(count), float(mean)) == pytest.approx(float(log_cdf(count, mean)), abs=1e-10)


@pytest.mark.parametrize("method", ["cls", SUMMED])
def test_a_known_background_is_always_exact(method):
    assert known_limit(method, y=0, b=[0, 3, 1e9]) == pytest.approx(-math.log(0.05), rel=1e-12)
    assert known_limit(method, y=100, b=100) == pytest.approx(21.374, abs=5e-4)
    # Garwood's limits, half the chi-squared quantile with 2 y + 2 degrees of freedom.
    assert known_limit(method, y=[1, 5, 10], b=0, level=0.9) == pytest.approx(
        [3.890, 9.275, 15.407], abs=5e-4
    )


@settings(max_examples=40)
@given(counts, st.one_of(counts, st.none()), st.floats(-30, 30), one_sided_levels)
def test_a_known_background_over_the_whole_range(y, b, sigmas, level):
    if b is None:
        b = min(max(y + sigmas * math.sqrt(y + 1), 0), 1e9)
    q = float(known_limit(y=y, b=b, level=level))
    found = log_cdf(y, mpmath.mpf(b) + q) - log_cdf(y, b)
    assert float(found) == pytest.approx(math.log(1 - level), abs=1e-7)


@pytest.mark.slow
def test_a_known_background_keeps_the_level():
    box = {"q": ib.Range(0, 20), "b": [0, 0.5, 3, 100]}
    assert_coverage("cls", at_least=0.95, problem="known-background", side="upper", **box)


@parametrize_with_checks(SUMMED)
def test_contract_of_the_sums(method, check):
    check(method)


def assert_largest_accepted(y, w, m, level, found):
    assert cls(y, w, m, found * (1 - 1e-6)) > 1 - level
    assert max(cls(y, w, m, q) for q in found * (1 + np.geomspace(1e-6, 1, 40))) <= 1 - level


@settings(max_examples=40)
@given(st.integers(0, 25), st.integers(0, 25), st.floats(0.2, 20), one_sided_levels)
def test_sums_match_the_definition(y, w, m, level):
    assert_largest_accepted(y, w, m, level, limit(y=y, w=w, m=m, level=level))


@pytest.mark.parametrize(
    ("y", "w", "m", "level"),
    [(8, 2, 1, 0.95), (200, 0, 0.8, 0.95), (13, 150, 1, 0.68), (5, 0, 0.001, 0.95), (5, 1, 0.001, 0.95)],
)
def test_sums_where_other_packages_go_wrong(y, w, m, level):
    assert_largest_accepted(y, w, m, level, limit(y=y, w=w, m=m, level=level))


def test_sums_in_a_deficit_whose_p_values_underflow():
    found = limit(y=30, w=3000, m=1)
    below, above = (cls(30, 3000, 1, found * factor, shape=(80, 3500)) for factor in (1 - 1e-6, 1 + 1e-6))
    assert below > 0.05 > above


def test_sums_take_any_off_count_that_an_estimate_stands_for():
    """An ordinary one, one that says next to nothing, and a known background."""
    data = ib.Data(y=[9, 5, 100], w=[2.6, 1e-11, 100 * 2.0**100], m=[0.7, 1e-12, 2.0**100])
    ordinary, vague, known = CLs(asymptotic=False).interval(data, ib.Query(side="upper")).upper
    assert_largest_accepted(9, 2.6, 0.7, 0.95, ordinary)
    assert_largest_accepted(5, 1e-9, 1e-10, 0.95, vague)  # as vague as the table can resolve
    assert known == pytest.approx(21.374, abs=5e-4)


@pytest.mark.parametrize(("w", "rejected"), [(1, 8.7), (2, 7.6), (4, 5.863)])
def test_the_search_does_not_stop_at_a_gap(w, rejected):
    found = limit(y=8, w=w, m=0.8, level=0.68)
    assert cls(8, w, 0.8, rejected) < 0.32
    assert found > rejected
    assert_largest_accepted(8, w, 0.8, 0.68, found)


def test_no_count_on_the_source_gives_the_limit_of_no_background():
    assert limit(y=0, w=[0, 7, 1e5], m=[0.8, 1e-6, 1e6]) == pytest.approx(2.996, abs=5e-4)


@pytest.mark.parametrize(("y", "w", "m"), [(17_509, 125_799, 7.353), (10_000, 100_000, 1), (3, 10_000, 1)])
def test_sums_meet_the_asymptotic_limit_at_large_counts(y, w, m):
    assert limit(y=y, w=w, m=m) == pytest.approx(limit("cls", y=y, w=w, m=m), rel=1e-3)


@pytest.mark.slow
def test_the_coverage_in_the_manual():
    worst = ib.worst_case(SUMMED, q=ib.Range(0, 10), b=ib.Range(0, 10), m=0.8, side="upper")
    assert (round(worst.coverage, 3), round(worst.mean_length, 2)) == (0.950, 12.81)
    assert_coverage(SUMMED, at_least=0.9415, below=0.9425, q=ib.Range(0, 10), b=0.236, m=10, side="upper")


@pytest.mark.slow
@settings(max_examples=40)
@given(observations().filter(lambda row: max(row[:2]) <= MAX_SUMMED_CLS_COUNT), one_sided_levels)
def test_sums_answer_everywhere_inside_the_limits(observation, level):
    y, w, m = observation
    asked = {"y": y, "w": w, "m": m, "level": level}
    assert max(y - w / m, 0) < limit(**asked) < 10 * limit("cls", **asked)


@pytest.mark.parametrize("name", ["y", "w"])
def test_sums_refuse_counts_past_their_limit(name):
    with pytest.raises(ib.Refusal, match=f"limited to counts of 500,000, and here {name} .* Use cls,"):
        limit(**{"y": 5, "w": 2, "m": 1} | {name: [3, MAX_SUMMED_CLS_COUNT + 1]})
