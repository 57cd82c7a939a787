import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib
from count_problems import Efficiency, Given, OneChance, TwoChances, clopper_pearson, newcombe, wilson
from intervalbench import Range
from intervalbench.proof.worst_case import prepare, proof_gap, worst_over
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
    st.sampled_from(["two-sided", "upper", "lower"]),
)
@settings(max_examples=40)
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
    blind = Given(lambda data, query: (np.where((data.y == 7) & (data.w == 3), 99, 0), 100))
    worst = ib.worst_case(blind, **BOX)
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
    assert worst.coverage == pytest.approx(1 - stats.poisson.pmf(5, 2.4))
    assert not worst.reaches(0.93)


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
        (
            "wald",
            {"problem": "onoff-calibrated", "q": Range(0, 200), "m": Range(0.1, 5), "level": 1 - 1e-9},
            "too many terms",
        ),
        ("wald", {"measure": "length"}, "Unknown measure"),
        ("wald", {"signal": 1}, "Unknown parameter"),
    ],
)
def test_refusals(method, asked, message):
    with pytest.raises(ValueError, match=message):
        ib.worst_case(method, **asked)


@pytest.mark.parametrize(
    ("method", "asked", "lowest"),
    [
        ("im", {"q": Range(0, 100), "b": Range(90, 100), "m": 1}, 0.9498306),
        pytest.param(
            "im", {"q": Range(0, 100), "b": Range(900, 1000), "m": 1}, 0.9499773, marks=pytest.mark.slow
        ),
        pytest.param(
            "profile",
            {"q": Range(0, 300), "b": Range(1000, 1500), "m": 5.2, "side": "upper"},
            0.9495337,
            marks=pytest.mark.slow,
        ),
    ],
)
def test_real_backgrounds(method, asked, lowest):
    worst = ib.worst_case(method, **asked)
    assert worst.bound <= lowest == pytest.approx(worst.coverage, abs=3e-7)
    there = ib.compare(method, **asked | worst.point, exact=True).summary.coverage[0]
    assert there == pytest.approx(worst.coverage, abs=1e-12)


def test_a_measured_ratio_can_range_too():
    box = {"problem": "onoff-calibrated", "q": Range(1, 3), "b": Range(1, 2), "k": 4}
    worst = ib.worst_case("profile", **box, m=Range(0.5, 1.5))
    assert worst.bound <= ib.worst_case("profile", **box, m=[0.5, 0.9, 1.5]).coverage
    assert worst.coverage == pytest.approx(ib.worst_case("profile", **box, m=worst.m).coverage, abs=1e-6)


WILSON = Given(lambda data, query: wilson(data.x, data.n, query.z))
CLOPPER_PEARSON = Given(lambda data, query: clopper_pearson(data.x, data.n, query.tail))


@pytest.mark.parametrize(("method", "lowest"), [(WILSON, 0.8375), (CLOPPER_PEARSON, 0.9508)])
def test_one_proportion(method, lowest):
    worst = ib.worst_case(method, problem=OneChance(), n=50)
    assert worst.coverage == pytest.approx(lowest, abs=6e-5)
    assert worst.remark is None
    lower, upper = method.ends(ib.Data(x=np.arange(51), n=[50] * 51), ib.Query())
    beta = stats.beta(np.arange(51) + 1, 51 - np.arange(51))
    assert worst.mean_coverage == pytest.approx(np.mean(beta.cdf(upper) - beta.cdf(lower)), abs=1e-7)
    assert worst.mean_length == pytest.approx(np.mean(upper - lower), abs=1e-10)


@pytest.mark.parametrize("target", TwoChances.targets)
def test_means_over_the_square_weigh_every_outcome_alike(target):
    worst = ib.worst_case(Given(newcombe), problem=TwoChances(), n1=12, n2=30, target=target)
    x1, x2 = np.indices((13, 31)).reshape(2, -1)
    lower, upper = newcombe(ib.Data(x1=x1, x2=x2, n1=0 * x1 + 12, n2=0 * x2 + 30), ib.Query())
    assert worst.mean_length == pytest.approx(np.mean(upper - lower), abs=1e-10)
    p2 = midpoints(2000)[:, None]
    p1 = [p2 + end if target == "difference" else p2 * end for end in (lower, upper)]
    held = np.diff(stats.beta.cdf(p1, x1 + 1, 13 - x1), axis=0) * stats.beta.pdf(p2, x2 + 1, 31 - x2)
    assert worst.mean_coverage == pytest.approx(held.mean(), abs=1e-5)


def test_means_over_three_ranges():
    method = Given(lambda data, query: (0, data.y + data.w * data.z))
    worst = ib.worst_case(
        method, problem=Efficiency(), q=Range(0, 8), b=Range(1, 3), e=Range(0.2, 1), target="total"
    )
    assert worst.mean_length == pytest.approx((0.6 * 4 + 2) + 1 * (6 * 0.6), rel=1e-10)


@pytest.mark.parametrize(("side", "measure"), [("upper", "miss_low"), ("lower", "miss_high")])
@pytest.mark.parametrize("level", [0.95, 1 - 2e-9])
def test_each_tail_of_an_exact_interval_touches_its_share(side, measure, level):
    asked = {"problem": OneChance(), "n": 40}
    tail = ib.worst_case(CLOPPER_PEARSON, **asked, level=level, measure=measure)
    assert tail.miss == pytest.approx((1 - level) / 2, rel=1e-3)
    assert tail.miss <= tail.miss_bound
    limit = ib.worst_case(CLOPPER_PEARSON, **asked, level=(1 + level) / 2, side=side)
    assert limit.reaches((1 + level) / 2)
    assert not limit.reaches((1 + level) / 2 + 1e-10)


def test_the_tails_are_those_of_compare():
    for measure in ("miss_low", "miss_high"):
        worst = ib.worst_case("im", **BOX, measure=measure)
        assert ib.compare("im", **worst.point, exact=True).summary[measure][0] == pytest.approx(worst.miss)
        assert f"{measure} {worst.miss:.7g}" in repr(worst)


def test_a_false_alarm_rate_is_the_miss_of_a_lower_limit_at_no_signal():
    nominal = stats.norm.sf(5)
    worst = ib.worst_case("profile", q=0, b=Range(0, 20), m=5, side="lower", level=1 - nominal)
    assert (worst.miss / nominal, worst.b) == pytest.approx((2.6, 1.34), rel=0.02)
    assert worst.miss_bound < 1.001 * worst.miss


@pytest.mark.parametrize(("errors", "edge"), [((7e-18, 0), 0), ((0, 1e-16), 1)])
def test_an_end_that_misses_the_edge_by_rounding_is_named(errors, edge):
    def rounded(data, query):
        lower, upper = wilson(data.x, data.n, query.z)
        return lower + errors[0], upper - errors[1]

    worst = ib.worst_case(Given(rounded), problem=OneChance(), n=50)
    assert (worst.coverage, worst.p) == (0, edge)
    assert f"rounding alone: an end is {errors[0] or 1 - errors[1]} where p can be {edge}" in repr(worst)


def test_a_real_collapse_at_the_edge_is_not_blamed_on_rounding():
    assert ib.worst_case("wald", **BOX).remark is None
    assert (
        ib.worst_case(Given(lambda data, query: (1e-6 + 0 * data.x, 1)), problem=OneChance()).remark is None
    )


def test_a_point_under_a_figure_counts_though_the_bound_is_within_the_gap():
    rare = Given(lambda data, query: (np.where(data.x == 10, 0.9, 0), 1))
    worst = ib.worst_case(rare, problem=OneChance(), p=Range(0, 0.28))
    assert worst.miss == pytest.approx(0.28**10)
    assert worst.bound > 1 - worst.gap
    assert not worst.reaches(1)
    assert worst.reaches(1 - 0.28**10)


def test_a_finer_gap_can_be_asked_for():
    asked = prepare("im", "onoff", 0.95, None, "two-sided", BOX)
    worst = worst_over(*asked, gap=1e-10)
    assert 0 < worst.coverage - worst.bound <= 1e-10
    with pytest.raises(ValueError, match="gap"):
        worst_over(*asked, gap=0)


@pytest.mark.slow
def test_a_ridge_of_equal_lows_ends_the_search_with_a_true_bound():
    blind = Given(lambda data, query: (np.where(data.y == 1, 99, 0), 100))
    box = {"q": Range(0.9, 1), "b": Range(0.2, 0.3), "e": Range(0.7, 0.9)}
    worst = ib.worst_case(blind, problem=Efficiency(), **box, level=1 - 1e-9)
    assert worst.miss == pytest.approx(np.exp(-1), abs=1e-6)
    assert np.exp(-1) <= worst.miss_bound < np.exp(-1) + 1e-6
