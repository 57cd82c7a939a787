"""The shape of the laws and of the truth is established, or the proof is refused."""

import math
from typing import ClassVar

import numpy as np
import pytest
from scipy import stats

import intervalbench as ib
from count_problems import COUNT, RATE, Given, TwoChances, newcombe
from intervalbench import Binomial, Poisson, Range

UP_TO_EIGHT = Given(lambda data, query: (np.where(data.x > 8, 99, -99), 100))


def problem(mean=lambda a, c: a, truth=lambda a, c: a, law=Poisson):
    class Shaped(ib.CountProblem):
        name = "shaped"
        parameters: ClassVar = dict.fromkeys("acde", RATE)
        observed: ClassVar = {"x": COUNT}
        targets = ("t", "logarithm")
        default_box: ClassVar = {"a": Range(0, 2), "c": Range(1, 3)}

        def laws(self, scenario):
            return {"x": law(mean(scenario["a"], scenario["c"]))}

        def truth(self, scenario):
            return {"t": truth(scenario["a"], scenario["c"]), "logarithm": np.log(scenario["c"])}

    return Shaped()


def in_place(a, c):
    total = np.zeros(np.shape(a))
    total += a
    return total


HIDDEN = {
    "a bump": lambda a, c: a + 9 * np.exp(-1e4 * (a - 1) ** 2),
    "a bump between two comparisons": lambda a, c: a + 9 * (abs(a - 1) < 0.01),
    "a branch": lambda a, c: np.where(a == 1, 9, a),
    "a kink": lambda a, c: np.maximum(a, 1),
    "a conversion": lambda a, c: np.asarray(a, dtype=float),
    "a function of floats": lambda a, c: np.vectorize(math.sqrt)(a),
    "a write into an array": in_place,
    "a square": lambda a, c: a * a,
    "a root": lambda a, c: a**0.5,
    "a polynomial that is 0 at five points": lambda a, c: a + a * (a - 0.6) * (a - 1) * (a - 1.2) * (a - 2),
}


@pytest.mark.parametrize("part", ["mean", "truth"])
@pytest.mark.parametrize("shape", HIDDEN)
def test_what_cannot_be_established_is_refused(part, shape):
    with pytest.raises(ValueError, match=r"cannot (follow|establish)"):
        ib.worst_case(UP_TO_EIGHT, problem=problem(**{part: HIDDEN[shape]}))


@pytest.mark.parametrize(
    ("mean", "largest"),
    [
        (lambda a, c: a * c, 6),
        (lambda a, c: np.float64(0.5) * (a + 1) * (c - 1) / 2, 1.5),
        (lambda a, c: np.asarray(a) + np.multiply(c, 2), 8),
        (lambda a, c: sum([a, -c, 4]), 5),
        (lambda a, c: (a + c) * (a - c) - a * a + c * c + 3, 3),
    ],
)
def test_plain_arithmetic_is_followed_whatever_another_target_does(mean, largest):
    worst = ib.worst_case(UP_TO_EIGHT, problem=problem(mean))
    assert worst.coverage == pytest.approx(stats.poisson.cdf(8, largest), abs=1e-12)


def test_any_function_of_a_parameter_that_does_not_range_is_served():
    worst = ib.worst_case(UP_TO_EIGHT, problem=problem(lambda a, c: a * np.exp(c)), c=1, target="logarithm")
    assert worst.coverage == pytest.approx(stats.poisson.cdf(8, 2 * math.e), abs=1e-12)


@pytest.mark.parametrize("truth", [lambda a, c: 1 / c, lambda a, c: -1 / -c])
def test_a_truth_may_fall_as_its_parameter_rises(truth):
    method = Given(lambda data, query: (np.where(data.x > 2, 0.5, 0), 1))
    worst = ib.worst_case(method, problem=problem(lambda a, c: 4 - c, truth))
    assert (worst.c, worst.coverage) == pytest.approx((2, stats.poisson.cdf(2, 2)))


@pytest.mark.parametrize(
    ("shape", "box", "message"),
    [
        ({"mean": lambda a, c: a / c}, {}, "linear in each"),
        ({"truth": lambda a, c: a * c}, {}, "cannot establish that for t"),
        ({"mean": lambda a, c: a * c, "truth": lambda a, c: a + c}, {}, "multiplies a by c"),
        ({"truth": lambda a, c: np.divide(1, a - 1)}, {}, "through infinity"),
        ({"truth": lambda a, c: np.divide(a - 1, 0 * c)}, {}, "through infinity"),
        ({"truth": lambda a, c: np.divide(0 * a, 0 * c)}, {}, "has no value"),
        ({"truth": lambda a, c: np.divide(a - 1, c - 1)}, {}, "0/0 to be a corner"),
        ({"mean": lambda a, c: a - c}, {}, "at least 0"),
        ({"law": lambda mean: Binomial(5 * mean, 0.5)}, {}, "only p may depend"),
        ({}, {"d": Range(0, 1), "e": Range(0, 1)}, "At most 3"),
    ],
)
def test_other_refusals(shape, box, message):
    with pytest.raises(ValueError, match=message):
        ib.worst_case(UP_TO_EIGHT, problem=problem(**shape), **box)


def test_a_box_within_rounding_of_a_ratios_origin_is_refused():
    with pytest.raises(ValueError, match="well outside it"):
        ib.worst_case(Given(newcombe), problem=TwoChances(), target="ratio", p2=Range(1e-30, 0.9))
