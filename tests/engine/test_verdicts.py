"""A verdict on a simulation rests on exact sums wherever they can be had, and says so where not."""

import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import intervalbench as ib
from command_line import run
from intervalbench.engine import brackets
from toy_methods import Coin, Fragile


def test_wald_is_not_ranked_on_the_first_screen():
    screen = run("compare", "--method", "im", "--method", "wald", "--method", "profile").out
    assert "   -  wald     0.9478 ± 0.0022 *" in screen
    assert "   1  im " in screen
    assert "at most 0.9489 for wald" in " ".join(screen.split())


@settings(max_examples=25)
@given(
    st.floats(0, 30),
    st.floats(0, 30),
    st.sampled_from([0.68, 0.95, 0.9999994]),
    st.sampled_from(["two-sided", "upper", "lower"]),
    st.sampled_from([1, 50, 5000]),
)
def test_a_simulation_gives_the_verdicts_of_exact_sums(q, b, level, side, replicates):
    methods = ["im", "wald", "profile"] + [Fragile()] * (side == "two-sided" and b > 8)
    asked = {"q": [q, 2], "b": b, "level": level, "side": side}
    exact, simulated = (
        ib.compare(methods, **asked, exact=True),
        ib.compare(methods, **asked, replicates=replicates),
    )
    assert simulated.verdicts.verdict.tolist() == exact.verdicts.verdict.tolist()
    assert (simulated.verdicts.at_least <= exact.summary.coverage + 1e-12).all()
    assert (simulated.verdicts.at_most >= exact.summary.coverage - 1e-12).all()


def test_im_falls_short_in_four_scenarios_of_the_weak_signals():
    result = ib.compare("im", q="0:10:0.5", b=[0.5, 3, 10], m=0.8, seed=1)
    assert result.below_level.sum() == 4
    assert "im falls short in 4 of 63 scenarios" in ib.findings(result)


def test_a_shortfall_is_told_though_the_simulation_lies_above_the_level():
    result = next(
        one for seed in range(50) if (one := ib.compare("wald", seed=seed)).summary.coverage[0] > 0.95
    )
    assert "covers at most 0.9489 by exact sums" in ib.findings(result)
    assert "| falls short |" in (table := ib.format_table(ib.overview(result)))
    assert "| 0.9489 |" in table


def test_a_simulation_alone_never_says_holds():
    result = ib.compare(Coin(0.99), replicates=500)
    assert result.verdicts.verdict.tolist() == ["no shortfall found"]
    assert not ib.overview(result).holds_level.any()
    assert "hold" not in (answer := ib.findings(result))
    assert f"as low as {np.floor(result.verdicts.at_least[0] * 1e4) / 1e4:.4f} for coin" in answer


def test_a_slow_method_costs_at_most_as_much_again(monkeypatch):
    monkeypatch.setattr(brackets, "SPARE_SECONDS", 0.05)
    calls = []

    def slow(y, w, m, level):
        calls.append((y, w))
        time.sleep(0.005)
        return ib.interval("wald", y=y, w=w, m=m)

    result = ib.compare(ib.from_function(slow), b=300, replicates=100)
    assert len(calls) <= 2 * 100 + 40
    assert result.verdicts.verdict.tolist() == ["no shortfall found"]


def test_a_refusal_of_counts_that_were_never_drawn_leaves_the_verdict_open():
    def small(y, w, m, level):
        if y > 9:
            raise ib.Refusal("too large")
        return 0, 100

    result = ib.compare(ib.from_function(small), replicates=3)
    assert result.verdicts.verdict.tolist() == ["no shortfall found"]


def test_a_verdict_is_about_the_method_as_it_was_when_it_was_compared():
    top = 100
    result = ib.compare(ib.from_function(lambda *_: (0, top)), replicates=5)
    top = 0
    assert result.verdicts.verdict.tolist() == ["holds"]


def test_a_lower_limit_is_ranked_highest_first_and_gives_the_size_of_the_test():
    result = ib.compare(["im-conservative", "mover"], q=[0, 8], side="lower", exact=True)
    at_zero = result.summary[result.summary.q == 0]
    assert at_zero.excludes_zero.tolist() == pytest.approx((1 - at_zero.coverage).tolist())
    assert not result.summary.degenerate.any()
    table = ib.overview(result)
    assert table.holds_level.all()
    assert table.mean_length.is_monotonic_decreasing
    assert f"{table.method[0]} is highest" in ib.findings(result)


def test_a_lower_limit_is_scored_on_one_tail():
    result = ib.compare("wald", q=8, side="lower", level=0.9, replicates=500)
    lower = result.draws.lower
    assert result.summary.length[0] == pytest.approx(lower.mean())
    assert result.summary.interval_score[0] == pytest.approx((10 * (lower - 8).clip(lower=0) - lower).mean())


@pytest.mark.parametrize("side", ["upper", "lower"])
def test_a_limit_on_a_target_that_can_be_negative_is_not_cut_at_zero(side):
    result = ib.compare("least-squares", problem="robust-regression", slope=-30, side=side, replicates=20)
    assert result.summary.length[0] == pytest.approx(result.draws[side].mean())
    assert result.summary.length[0] < -20
