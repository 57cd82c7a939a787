from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib
from intervalbench import Range
from intervalbench.proof.worst_case import proof_gap
from toy_methods import Coin, Dipped, Fragile

BOX = {"q": Range(0, 10), "b": Range(0, 10), "m": 0.8}


@st.composite
def ranges(draw):
    low = draw(st.sampled_from([0, 0, 0.5, 3, 12]))
    return Range(low, low + draw(st.sampled_from([0, 0.01, 1, 6])))


@given(
    st.sampled_from(["im", "profile", "mover", "score", "bootstrap"]),
    ranges(),
    ranges(),
    st.sampled_from([0.2, 1, 4]),
    st.sampled_from([0.68, 0.95, 0.9999994266968563]),
    st.sampled_from(["q", "b", "theta"]),
    st.sampled_from(["two-sided", "upper"]),
)
@settings(max_examples=100)
def test_the_bound_holds_everywhere_and_is_reached(method, q, b, m, level, target, side):
    asked = {"m": m, "level": level, "target": target, "side": side}
    worst = ib.worst_case(method, q=q, b=b, **asked)
    assert 0 <= worst.coverage - worst.bound <= proof_gap(level)
    assert q.low <= worst.q <= q.high
    assert b.low <= worst.b <= b.high
    rng = np.random.default_rng(0)
    points = {
        name: [
            near,
            span.low,
            span.high,
            *rng.uniform(span.low, span.high, 25),
            *np.clip(near + rng.normal(0, 1e-3, 5), span.low, span.high),
        ]
        for name, span, near in (("q", q, worst.q), ("b", b, worst.b))
    }
    coverage = ib.compare(method, **points, **asked, exact=True).summary.coverage
    assert coverage[0] == pytest.approx(worst.coverage, abs=1e-12)
    assert coverage.min() >= worst.bound - 1e-12


def test_a_smooth_minimum_between_corners():
    @dataclass(frozen=True)
    class Blind(ib.IntervalMethod):
        name = "blind"

        def interval(self, data, query):
            return ib.Intervals(np.where((data.y == 7) & (data.w == 3), 99, 0), 100)

    worst = ib.worst_case(Blind(), **BOX)
    lowest = 1 - stats.poisson.pmf(7, 7) * stats.poisson.pmf(3, 3)
    assert worst.bound <= lowest <= worst.coverage <= worst.bound + 1e-5
    assert (worst.q, worst.b) == pytest.approx((3.25, 3.75), abs=0.1)


@pytest.mark.parametrize("width", [1e-6, 1e-11])
def test_a_narrow_dip_is_found(width):
    box = {"q": Range(0, 10), "b": Range(2, 3), "m": 0.8}
    assert ib.worst_case(Dipped(width=0), **box).bound > 0.93
    worst = ib.worst_case(Dipped(width=width), **box)
    assert 2.3 < worst.q < 2.3 + width
    assert worst.coverage == pytest.approx(1 - stats.poisson.pmf([5, 6], 2.4).sum())


def test_a_dip_too_narrow_to_name_still_lowers_the_bound():
    worst = ib.worst_case(Dipped(width=4.5e-16), q=Range(0, 10), b=3, m=0.8)
    assert worst.bound < 1 - stats.poisson.pmf([5, 6], 2.4).sum()


def midpoints(count):
    return (np.arange(count) + 0.5) / count


@pytest.mark.parametrize("target", ["q", "b", "theta"])
@pytest.mark.parametrize("b", [Range(0.5, 3), Range(2, 2)])
def test_box_means_match_a_fine_grid(target, b):
    worst = ib.worst_case("mover", q=Range(0, 6), b=b, m=2, target=target)
    q_count, b_count = (20_001, 1) if b.low == b.high else (31, 1501) if target == "b" else (301, 150)
    grid = {"q": 6 * midpoints(q_count), "b": b.low + (b.high - b.low) * midpoints(b_count)}
    summary = ib.compare("mover", **grid, m=2, target=target, exact=True).summary
    assert worst.mean_length == pytest.approx(summary.length.mean(), rel=1e-5)
    assert worst.mean_coverage == pytest.approx(summary.coverage.mean(), abs=3e-4)


def test_listed_values_are_each_proved():
    each = [ib.worst_case("mover", **BOX | {"m": m}) for m in (0.8, 3)]
    both = ib.worst_case("mover", **BOX | {"m": [0.8, 3]})
    assert (both.m, both.coverage, both.bound) == (3, each[1].coverage, each[1].bound)
    assert both.mean_length == pytest.approx((each[0].mean_length + each[1].mean_length) / 2)


def test_known_background():
    worst = ib.worst_case("profile", q=Range(0, 10), b=0, problem="known-background")
    assert worst.coverage == pytest.approx(0.839630, abs=1e-6)


def test_a_method_that_never_covers_ends_the_search_at_once():
    worst = ib.worst_case(ib.from_function(lambda *_: 1 / 0), **BOX)
    assert (worst.coverage, worst.bound) == pytest.approx((0, 0), abs=1e-12)
    assert np.isnan(worst.mean_length)


def test_failures_do_not_cover():
    worst = ib.worst_case(Fragile(), q=Range(0, 10), b=Range(1, 2), m=1)
    assert worst.coverage < 1 - np.exp(-1)
    assert "no background" in worst.failure


@pytest.mark.parametrize(
    ("method", "asked", "message"),
    [
        (Coin(), {}, "randomized"),
        ("wald", {"m": Range(1, 2)}, "m cannot range"),
        ("wald", {"b": Range(1, 2), "problem": "known-background"}, "b cannot range"),
        ("wald", {"q": Range(-1, 2)}, "not -1"),
        ("wald", {"b": Range(0, 1e6)}, "smaller box"),
        ("wald", {"q": (0, 10)}, r"Range\(0, 10\) or \[0, 10\]"),
        ("wald", {"signal": 1}, "Unknown parameter"),
    ],
)
def test_refusals(method, asked, message):
    with pytest.raises(ValueError, match=message):
        ib.worst_case(method, **asked)


@pytest.mark.parametrize(
    ("method", "level"), [("im", 0.95), ("mover", 0.95), ("profile", 0.68), ("im", 0.999)]
)
def test_calibration_finds_the_lowest_level_that_is_enough(method, level):
    tuned = ib.calibrate(method, **BOX, level=level)
    assert ib.worst_case(tuned.label, **BOX, level=level).bound >= level
    assert ib.worst_case(method, **BOX, level=tuned.nominal_level - 1e-4).bound < level


def test_a_calibrated_method_enters_comparisons_at_its_level_only():
    tuned = ib.calibrate("im", **BOX)
    summary = ib.compare([tuned, "im"], exact=True).summary
    assert summary.method[0] == f"calibrated(im, nominal={tuned.nominal_level})"
    assert summary.length[0] == ib.compare("im", level=tuned.nominal_level, exact=True).summary.length[0]
    with pytest.raises(ValueError, match=r"calibrated for the level 0\.95, not 0\.9"):
        ib.compare(tuned, level=0.9)


def test_no_level_is_enough_for_wald():
    with pytest.raises(ValueError, match="No nominal level is enough for wald"):
        ib.calibrate("wald", **BOX)
