import shlex
from contextlib import suppress

import numpy as np
import pytest

import intervalbench as ib
from command_line import run
from intervalbench import Range
from intervalbench.testing import assert_coverage, assert_shorter
from toy_methods import Coin, Dipped, Fragile

BOX = {"q": Range(0, 10), "b": Range(0, 10), "m": 0.8}


def failure(claim, *methods, **asked):
    with pytest.raises(AssertionError) as caught:
        claim(*methods, **asked)
    return str(caught.value)


def rerun(message):
    return run(*shlex.split(message.splitlines()[-1])[1:], "--format", "csv").frame


def test_a_dip_fails_a_claim_that_a_grid_passes():
    where = {"b": 3, "m": 0.8, "level": 0.93}
    assert_coverage(Dipped(width=0), at_least=0.93, q=Range(0, 10), **where)
    assert_coverage(Dipped(), at_least=0.93, q="0:10:0.001", **where)
    message = failure(assert_coverage, Dipped(), at_least=0.93, q=Range(0, 10), **where)
    worst = ib.worst_case(Dipped(), q=Range(0, 10), **where)
    assert f"q={worst.q!r}, b=3" in message
    assert repr(worst.coverage) in message
    assert rerun(message).coverage.tolist() == pytest.approx([worst.coverage], abs=1e-12)


def test_at_least_allows_the_gap_and_no_more():
    worst = ib.worst_case("im", **BOX)
    assert_coverage("im", at_least=worst.coverage, below=worst.coverage + 1e-9, **BOX)
    assert "is false" in failure(assert_coverage, "im", at_least=worst.bound + 1.1e-5, **BOX)
    assert "is false" in failure(assert_coverage, "im", below=worst.coverage, **BOX)


def test_points_are_summed_exactly():
    assert_coverage("wald", at_least=0.94882, below=0.94883, q=[0, 2], b=3)
    message = failure(assert_coverage, "wald", at_least=0.95, q=[0, 2], b=3, target="q")
    assert "q=2, b=3, m=0.8" in message
    assert rerun(message).coverage.tolist() == pytest.approx([0.94882907])
    assert "no background" in failure(assert_coverage, Fragile(), at_least=0.95)


def test_simulated_claims():
    assert_coverage(Coin(0.95), at_least=0.9, q=[1, 2])
    assert_coverage(Coin(0.95, top=1.5), below=0.5, q=[1, 2])
    assert "is false" in failure(assert_coverage, Coin(0.95), below=0.9)
    message = failure(assert_coverage, Coin(0.8), at_least=0.9, q=[1, 2], seed=3)
    assert "error rate of 0.001 and a tolerance of 0." in message
    assert f"Coverage is {rerun(message).coverage.tolist()[0]!r} ±" in message


@pytest.mark.parametrize("claim", ["at_least", "below"])
def test_undecided_fails(claim):
    assert "undecided" in failure(assert_coverage, Coin(0.945), **{claim: 0.95}, max_replicates=300)


@pytest.mark.slow
@pytest.mark.parametrize(("chance", "claim"), [(0.699, "at_least"), (0.7, "below")])
def test_false_claims_pass_as_rarely_as_stated(chance, claim):
    passed = 0
    for seed in range(60):
        with suppress(AssertionError):
            assert_coverage(Coin(chance), **{claim: 0.7}, error_rate=0.1, seed=seed, max_replicates=400)
            passed += 1
    assert passed <= 6


@pytest.mark.parametrize("where", [BOX, {"q": [1, 2], "b": 0.5}], ids=["box", "points"])
def test_shorter_counts_only_beside_coverage(where):
    assert_shorter("mover", than="im-conservative", **where)
    assert "is false" in failure(assert_shorter, "im-conservative", than="mover", **where)
    message = failure(assert_shorter, "wald", than="im", **where)
    assert "undercovers" in message
    assert rerun(message).method.tolist() == ["wald", "im"]
    assert_shorter("wald", than="im", ignore_coverage=True, **where)


def test_a_rival_whose_worst_case_is_zero_excuses_nothing():
    assert "undercovers" in failure(assert_shorter, ib.from_function(lambda *_: (0, 1)), than="wald", **BOX)


@pytest.mark.parametrize("where", [BOX, {}], ids=["box", "points"])
def test_a_method_that_only_crashes_pins_no_shortfall(where):
    assert "ZeroDivisionError" in failure(
        assert_coverage, ib.from_function(lambda *_: 1 / 0), below=0.5, **where
    )


def test_a_pair_is_not_taken_for_two_points():
    with pytest.raises(ValueError, match="range or two points"):
        assert_coverage("im", at_least=0.95, q=(0, 10), b=(0, 10))


def test_simulated_lengths():
    assert_shorter(Coin(0.97, top=5), than="im")
    assert "undercovers" in failure(assert_shorter, Coin(0.8, top=5), than="im")
    assert "is false" in failure(assert_shorter, Coin(0.97, top=20), than="im")
    assert "undecided" in failure(assert_shorter, Coin(0.95, top=5), than="im", max_replicates=200)


@pytest.mark.parametrize(
    ("method", "asked", "message"),
    [
        ("im", {}, "State a claim"),
        ("im", {"at_least": 95}, "not 95"),
        (Coin(), {"at_least": 0.9, **BOX}, "list of points"),
    ],
)
def test_bad_claims(method, asked, message):
    with pytest.raises(ValueError, match=message):
        assert_coverage(method, **asked)


@pytest.mark.parametrize("seed", range(3))
def test_a_claim_that_is_false_by_a_little_does_not_pass(seed):
    message = failure(assert_coverage, Coin(0.9455), at_least=0.95, seed=seed, max_replicates=20_000)
    assert "is false" in message or "tolerance=" in message


def test_slack_is_the_user_s_own_choice():
    assert_coverage(Coin(0.9455), at_least=0.95, tolerance=0.03)
    assert "is false" in failure(assert_coverage, Coin(0.99), below=0.95, tolerance=0.1)


@pytest.mark.parametrize("where", [{"q": 10, "b": 3}, {"q": Range(9, 10), "b": 3}], ids=["point", "box"])
def test_shorter_allows_no_slack_in_coverage_unless_asked(where):
    asked = {"than": "im-conservative", "m": 0.8, "level": 0.9999994, **where}
    assert "undercovers" in failure(assert_shorter, "wald", **asked)
    assert_shorter("wald", tolerance=0.01, **asked)


def test_a_real_point_under_the_figure_fails_however_near():
    nearly = ib.from_function(lambda y, w, m, level: (0, 0 if y == 19 else np.inf), "nearly")
    where = {"q": Range(0, 2), "b": 3}
    assert "0.99999" in failure(assert_coverage, nearly, at_least=1.0, **where)
    assert_coverage(ib.from_function(lambda *_: (0, np.inf)), at_least=1.0, **where)


def test_the_higher_lower_limit_is_the_shorter():
    assert_shorter("mover", than="im-conservative", side="lower", q=8)
    assert "is false" in failure(assert_shorter, "im-conservative", than="mover", side="lower", q=8)


def test_rare_long_intervals_are_waited_for():
    class Rare(ib.IntervalMethod):
        name, randomized = "rare", True

        def interval(self, data, query):
            return ib.Intervals(
                0, [np.inf if query.rng(row).random() < 0.005 else 40 for row in range(len(data))]
            )

    for seed in range(10):
        failure(
            assert_shorter, Rare(), than=ib.from_function(lambda *_: (0, 42)), seed=seed, ignore_coverage=True
        )
