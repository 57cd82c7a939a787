"""buehler: against its definition computed with SciPy, its proofs, and its ends over all the limits."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import xlogy
from scipy.stats import gamma, norm, poisson

import intervalbench as ib
from whole_range import SIX_SIGMA, levels, observations

FIVE_SIGMA = 0.9999994266968563
SIDES = ["two-sided", "upper", "lower"]
BOX = {"q": ib.Range(0, 10), "b": ib.Range(0, 10)}
OUTSIDE = 0.004  # the share of the tail that the rectangle of plausible means takes


def signed_root(y, w, m, q):
    """Of the unbounded profile likelihood, with 1/6 added to each count. It rises with q."""
    y, w = y + 1 / 6, w + 1 / 6
    linear = y + w - (1 + m) * q
    b = (linear + np.sqrt(linear**2 + 4 * (1 + m) * w * q)) / (2 * (1 + m))
    drop = b + q - y - xlogy(y, (b + q) / y) + m * b - w - xlogy(w, m * b / w)
    return np.sign(q - y + w / m) * np.sqrt(2 * np.maximum(drop, 0))


def garwood(count, tail):
    return gamma.ppf(tail, count) if count else 0.0, gamma.isf(tail, count + 1)


def p_value(y, w, m, tail, sign, q):
    """The most probability, on a fine grid of plausible b, of outcomes as low (sign 1) or as high (-1)."""
    z, reach = sign * norm.isf(tail), 50 * (1 + 1 / m) * math.sqrt(y + w + 1)
    limit = brentq(lambda t: signed_root(y, w, m, t) - z, y - w / m - reach, y - w / m + reach, xtol=1e-12)
    thetas, offs = garwood(y, OUTSIDE * tail / 4), garwood(w, OUTSIDE * tail / 4)
    b = np.linspace(max(offs[0] / m, thetas[0] - q), min(offs[1] / m, thetas[1] - q), 700)[:, None]
    ys, ws = (np.arange(int(high + 10 * math.sqrt(high))) for _, high in (thetas, offs))
    as_extreme = sign * (signed_root(ys[:, None], ws, m, limit) - z) >= -1e-9
    return ((poisson.pmf(ys, b + q) @ as_extreme) * poisson.pmf(ws, m * b)).sum(axis=1).max()


@pytest.mark.parametrize(
    ("y", "w", "m", "level"),
    [
        (12, 1, 0.8, 0.95),
        (9, 0, 3, 0.95),
        (30, 9, 0.8, 0.68),
        (150, 2, 0.05, 0.95),
        (7, 150, 200, 0.95),
        (93, 599, 15, 0.9973),
        (70, 12, 2, FIVE_SIGMA),
        (700, 500, 1, 0.95),
    ],
)
def test_each_end_is_rejected_for_every_background_and_only_just(y, w, m, level):
    tail = (1 - level) / 2
    ends = ib.interval("buehler", y=y, w=w, m=m, level=level)
    for sign, end in ((-1, ends.lower), (1, ends.upper)):
        assert 0.985 < p_value(y, w, m, tail, sign, float(end)) / tail <= 1 - OUTSIDE


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("m", "level"),
    [(0.05, 0.68), (0.8, 0.95), (0.8, FIVE_SIGMA), pytest.param(10, FIVE_SIGMA, marks=pytest.mark.slow)],
)
def test_proved_on_the_default_box(m, level, side):
    assert ib.worst_case("buehler", **BOX, m=m, level=level, side=side).reaches(level)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("m", "b", "level"), [(0.05, (200, 220), FIVE_SIGMA), (0.8, (100, 105), 0.68), (200, (0, 1), 0.95)]
)
def test_proved_for_large_off_counts_and_backgrounds(m, b, level):
    assert ib.worst_case("buehler", q=ib.Range(0, 30), b=ib.Range(*b), m=m, level=level).reaches(level)


@pytest.mark.parametrize("measure", ["miss_low", "miss_high"])
def test_each_tail_is_controlled(measure):
    assert 0.024 < ib.worst_case("buehler", **BOX, m=3, measure=measure).miss_bound <= 0.025


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    "asked",
    [
        {"target": "b", "m": 3, **BOX},
        {"target": "theta", **BOX},
        {"problem": "known-background", "q": ib.Range(0, 30), "b": 3.5},
    ],
)
def test_proved_for_one_count(asked, side):
    assert ib.worst_case("buehler", side=side, **asked).reaches(0.95)


@pytest.mark.parametrize("level", [0.3, 0.95, SIX_SIGMA])
@pytest.mark.parametrize("count", [0, 1, 7, 25, 3000])
def test_one_count_gives_garwoods_limits_rounded_outwards(count, level):
    lower, upper = garwood(count, (1 - level) / 2)
    for asked, unit in (
        ({"target": "theta", "y": count, "w": 4}, 1),
        ({"target": "b", "y": 4, "w": count}, 2),
    ):
        ends = ib.interval("buehler", m=2, level=level, **asked)
        assert lower * (1 - 1e-7) <= ends.lower * unit <= lower
        assert upper < ends.upper * unit < upper * (1 + 1e-7)


@pytest.mark.parametrize(
    ("y", "b"),
    [(0, 0), (0, 50), (50, 0), (3, 9.5), (100, 100), (100, 300), (100, 302), (3, 1e9), (5000, 9000)],
)
def test_the_upper_limit_on_a_known_background_is_exact_cls(y, b):
    limit = float(ib.interval("buehler", problem="known-background", y=y, b=b, side="upper").upper)
    with mpmath.workdps(30):
        ratio = mpmath.gammainc(y + 1, mpmath.mpf(b) + limit) / mpmath.gammainc(y + 1, b)
    assert float(ratio) == pytest.approx(0.05, rel=1e-6)


def test_a_known_background_is_subtracted_from_garwoods_limits():
    ends = ib.interval("buehler", problem="known-background", y=20, b=3.5)
    assert (ends.lower + 3.5, ends.upper + 3.5) == pytest.approx(garwood(20, 0.025), rel=1e-7)


@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_a_deficit_gets_the_cls_limit(side):
    deficit = {"y": [81, 3, 13], "w": [610, 10_000, 150], "m": [5.99, 1, 1]}
    limits = ib.interval("cls", side="upper", **deficit).upper
    assert ib.interval("buehler", side=side, **deficit).upper == pytest.approx(limits)
    assert ib.interval("buehler", y=0, w=50, m=1, level=0.3).upper == pytest.approx(-math.log(0.7))


def test_backgrounds_that_the_on_count_rules_out_do_not_count():
    assert ib.interval("buehler", y=0, w=0, m=0.001).upper == pytest.approx(-math.log(0.025), rel=0.003)


@settings(max_examples=12)
@given(st.lists(observations(), min_size=6, max_size=6), levels, st.sampled_from(SIDES))
def test_the_upper_end_never_collapses_nor_lies_far_above_the_on_counts_own_limit(rows, level, side):
    y, w, m = np.array(rows).T
    side = side if level > 0.5 else "two-sided"
    tail = ib.Query(level, side=side).tail
    ends = ib.interval("buehler", y=y, w=w, m=m, level=level, side=side)
    own = ib.interval("im-conservative", y=y, w=w, m=m, level=level, side=side, target="theta")
    assert not ends.errors
    assert (ends.lower >= 0).all()
    assert (ends.lower < ends.upper).all()
    assert (ends.upper >= -math.log(1 - level) * (1 - 1e-12)).all()
    if side != "lower":
        # The rectangle ends at the on count's limit for a thousandth of the tail.
        further = norm.isf(tail / 1000) - norm.isf(tail)
        assert (ends.upper <= own.upper + further * np.sqrt(own.upper) + 3).all()
        assert (ends.upper <= 1.3 * own.upper).all()


@pytest.mark.parametrize(
    ("y", "w", "m"),
    [(20_000, 10_001, 1), (10_001, 10_001, 1000), (12_000, 100_000, 10), (4e5, 10_001, 0.05), (1e7, 9e6, 1)],
)
def test_at_large_counts_it_is_as_short_as_profile(y, w, m):
    exact, profile = (ib.interval(method, y=y, w=w, m=m) for method in ("buehler", "profile"))
    assert 1 < (exact.upper - exact.lower) / (profile.upper - profile.lower) < 1.005
