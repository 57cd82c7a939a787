import pickle
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pytest
from scipy.integrate import simpson
from scipy.optimize import linprog
from scipy.stats import binom, norm, poisson

import intervalbench as ib
from count_problems import Given, OneChance, TwoChances, TwoRates, clopper_pearson


def test_it_matches_the_linear_programmes_solved_directly():
    """The primal, by the simplex method, with the weight on one point."""
    y, w = np.arange(16)[:, None], np.arange(9)
    weight = (poisson.pmf(y, 2) * poisson.pmf(w, 0.5)).ravel()
    backgrounds = np.linspace(0, 4.5, 60)[:, None, None] ** 2

    def laws(q):
        return (poisson.pmf(y, q + backgrounds) * poisson.pmf(w, 0.5 * backgrounds)).reshape(60, -1)

    signals = np.linspace(0, 16, 65)
    direct = simpson([least_chance(weight, laws(q), 0.1) for q in signals], x=signals)
    bound = ib.length_bound(q=1, b=1, m=0.5, level=0.9)
    assert bound == pytest.approx(direct, abs=0.02)
    assert 0 < bound.error < 0.02
    assert pickle.loads(pickle.dumps(bound)).error == bound.error


def test_large_counts_approach_the_normal_bound():
    # Against a known truth each value gets a one-sided test, whose chance of accepting integrates to this.
    z = norm.ppf(0.95)
    expected = 2 * (z * 0.95 + norm.pdf(z)) * np.sqrt(400)
    assert ib.length_bound(problem="known-background", q=400, b=0) == pytest.approx(expected, rel=0.02)


def test_a_valid_method_is_longer():
    box = {"problem": "known-background", "q": ib.Range(0, 5), "b": 2, "level": 0.9}
    worst = ib.worst_case("feldman-cousins", **box)
    assert worst.bound >= 0.9 - 1e-5
    assert 0.8 * worst.mean_length < ib.length_bound(**box) < worst.mean_length


def least_chance(weight, laws, error):
    return weight.sum() + linprog(-weight, A_ub=laws, b_ub=np.full(len(laws), error), bounds=(0, 1)).fun


@pytest.mark.parametrize("side", ["two-sided", "upper", "lower"])
def test_one_binomial_count_on_each_side(side):
    x, chances = np.arange(11), np.linspace(0, 1, 81)
    laws = binom.pmf(x, 10, chances[:, None])
    binding = {"two-sided": np.equal, "upper": np.greater_equal, "lower": np.less_equal}[side]
    held = [least_chance(np.full(11, 1 / 11), laws[binding(chances, p)], 0.05) for p in chances]
    direct = simpson(held, x=chances)
    bound = ib.length_bound(problem=OneChance(), n=10, side=side)
    exact = Given(lambda data, query: clopper_pearson(data.x, data.n, query.tail))
    valid = ib.worst_case(exact, problem=OneChance(), n=10, side=side).mean_length
    assert bound == pytest.approx(1 - direct if side == "lower" else direct, abs=0.003)
    assert bound > valid if side == "lower" else bound < valid


def test_a_difference_of_chances():
    x, differences = np.arange(5), np.linspace(-1, 1, 41)

    def laws(difference):
        p2 = np.linspace(max(0, -difference), min(1, 1 - difference), 30)[:, None, None]
        return (binom.pmf(x[:, None], 4, np.clip(p2 + difference, 0, 1)) * binom.pmf(x, 4, p2)).reshape(
            30, -1
        )

    direct = simpson([least_chance(np.full(25, 1 / 25), laws(d), 0.05) for d in differences], x=differences)
    assert ib.length_bound(problem=TwoChances(), n1=4, n2=4) == pytest.approx(direct, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("box", [{}, {"p1": ib.Range(0, 0.1), "p2": ib.Range(0.8, 1)}])
def test_limits_on_a_difference_are_measured_with_their_sign(box):
    box = {"problem": "two-proportions", "n1": 4, "n2": 4, **box}
    upper, lower = (ib.length_bound(side=side, **box) for side in ("upper", "lower"))
    assert 0 < ib.worst_case("chan-zhang", side="upper", **box).mean_length - upper < 0.25
    assert 0 < lower - ib.worst_case("chan-zhang", side="lower", **box).mean_length < 0.25
    swapped = box | {"p1": box.get("p2", ib.Range(0, 1)), "p2": box.get("p1", ib.Range(0, 1))}
    assert ib.length_bound(side="lower", **swapped) == pytest.approx(-upper, abs=2e-3)


@pytest.mark.parametrize(
    ("n", "p", "side"),
    [(1, ib.Range(0, 1), "two-sided"), (1, ib.Range(0, 1), "upper"), (10**5, ib.Range(0.5, 0.501), "upper")],
)
def test_the_quadrature_never_lifts_it_over_a_valid_method(n, p, side):
    box = {"problem": "proportion", "n": n, "p": p, "side": side, "level": 0.99999}
    valid = ib.worst_case("clopper-pearson", **box).mean_length
    assert 0.99 * valid < ib.length_bound(**box) < valid


@pytest.mark.slow
def test_a_limit_on_rare_events_is_bounded_by_the_randomized_one():
    """A limit of -1 with the error rate's chance, and else of about 1e-8, is valid."""
    rare = ib.Range(0, 5e-9)
    bound = ib.length_bound(problem="two-proportions", n1=10**9, n2=10**9, p1=rare, p2=rare, side="upper")
    assert bound == pytest.approx(-0.05, abs=1e-7)


@pytest.mark.slow
def test_it_does_not_matter_which_group_is_the_precise_one():
    one = ib.length_bound(problem="two-proportions", n1=10**6, n2=10, p1=ib.Range(0, 5e-6))
    other = ib.length_bound(problem="two-proportions", n1=10, n2=10**6, p2=ib.Range(0, 5e-6))
    assert one == pytest.approx(other, rel=1e-4)


def test_a_sum_of_parameters_is_bounded_as_its_one_count_is():
    alone = ib.length_bound(problem="known-background", q=4, b=0)
    assert ib.length_bound(q=3, b=1, m=1e-3, target="theta") == pytest.approx(alone, rel=0.02)


@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_a_ratio_of_rates_has_no_finite_bound(side):
    box = {"ratio": ib.Range(0.5, 2), "rate": ib.Range(20, 30)}
    assert ib.length_bound(problem=TwoRates(), side=side, **box) == np.inf


def test_a_rate_that_cannot_vanish_leaves_the_bound_finite():
    class Running(TwoRates):
        parameters: ClassVar = TwoRates.parameters | {"rate": replace(TwoRates.parameters["rate"], low=1)}

    assert 1 < ib.length_bound(problem=Running(), ratio=1, rate=5) < 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"problem": TwoChances(), "target": "ratio"}, "linear in p1, p2"),
        ({"problem": "onoff-calibrated"}, "one nuisance parameter, not b, m"),
        (
            {"problem": type("Signed", (TwoChances,), {"signed": ("difference",)})(), "side": "upper"},
            "no bound",
        ),
        ({"level": 95}, "not 95"),
        ({"m": ib.Range(1, 2)}, "m cannot range"),
        ({"q": ib.Range(0, 900), "b": ib.Range(0, 900)}, "Take a smaller box"),
    ],
)
def test_what_it_cannot_bound_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ib.length_bound(**arguments)
