from dataclasses import dataclass
from typing import Any

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib
from count_problems import Given, OneChance, wilson
from intervalbench import Binomial, Poisson, Range
from intervalbench.laws import LEFT_OUT

ORDERS = np.arange(13)


@given(
    st.sampled_from([0, 1, 2, 17, 1000, 10**7]),
    st.sampled_from([0, 1e-9, 0.5, 1 - 1e-9, 1]) | st.floats(0.01, 1),
)
def test_the_binomial_window_is_scipys(n, p):
    first, probabilities = Binomial(n, p).window()
    counts = first + np.arange(len(probabilities))
    assert probabilities == pytest.approx(stats.binom.pmf(counts, n, p), rel=1e-9)
    assert max(stats.binom.cdf(first - 1, n, p), stats.binom.sf(counts[-1], n, p)) <= 1.001 * LEFT_OUT


def test_probabilities_have_a_column_for_each_value():
    counts, values = np.arange(3, 60), np.array([0, 0.02, 0.7, 1])
    for law, oracle in (
        (Binomial(40, values), stats.binom(40, values)),
        (Poisson(30 * values), stats.poisson(30 * values)),
    ):
        assert law.probabilities(counts) == pytest.approx(oracle.pmf(counts[:, None]), rel=1e-12, abs=1e-19)


@pytest.mark.parametrize(
    ("n", "low", "high"),
    [(None, 0, 1), (None, 0.3, 2), (None, 40, 41), (5, 0.1, 0.4), (30, 0.9, 1), (90, 0.4, 0.55)],
)
def test_derivative_bounds_hold_and_are_not_idle(n, low, high):
    """By the binomial theorem for differences, in 40 digits."""

    def total(value, order):
        with mpmath.workdps(40):
            value = mpmath.mpf(value)
            if n is None:
                terms = [value**k * mpmath.exp(-value) / mpmath.factorial(k) for k in range(150)]
            else:
                left = n - order
                terms = [
                    mpmath.binomial(left, k) * value**k * (1 - value) ** (left - k) for k in range(left + 1)
                ]
            differences = np.diff([0] * order + terms + [0] * order + [0], order)
            return float(sum(map(abs, differences)) * (1 if n is None else mpmath.ff(n, order)))

    bounds = (Poisson(low) if n is None else Binomial(n, low)).derivative_bounds(low, high, ORDERS)
    exact = np.array([max(total(value, order) for value in (low, high)) for order in ORDERS.tolist()])
    assert (exact <= bounds * (1 + 1e-12)).all()
    assert (exact >= bounds / 4).all()


def test_binomial_draws_follow_the_law_and_extend_one_another():
    few, many = (Binomial(50, 0.3).sample(size, np.random.default_rng(1)) for size in (100, 20_000))
    assert (few == many[:100]).all()
    assert (many.mean(), many.var()) == pytest.approx((15, 10.5), rel=0.03)


def test_binomial_counts_are_simulated_and_summed_alike():
    method, asked = (
        Given(lambda data, query: wilson(data.x, data.n, query.z)),
        {"p": [0.02, 0.6], "n": [5, 80]},
    )
    drawn, exact = (
        ib.compare(method, problem=OneChance(), exact=flag, **asked).summary for flag in (False, True)
    )
    assert (abs(drawn.coverage - exact.coverage) < 4 * drawn.coverage_se).all()


@pytest.mark.parametrize(("n", "p"), [(2.5, 0.5), (-1, 0.5), (2e9, 0.5), (3, 1.1), (3, np.nan)])
def test_a_binomial_law_that_does_not_exist_is_refused(n, p):
    with pytest.raises(ValueError, match=r" x\) must be"):
        Binomial(np.array([1, n]), p).check("x")


def with_law(law):
    return type("WithLaw", (OneChance,), {"laws": lambda self, scenario: {"x": law(scenario["p"])}})()


@dataclass(frozen=True)
class Toss(ib.CountLaw):
    mean: Any

    def sample(self, size, rng):
        return (rng.random(size) < self.mean).astype(int)

    def window(self):
        return 0, np.array([1 - self.mean, self.mean])


class SmoothToss(Toss, ib.SmoothLaw):
    def probabilities(self, counts):
        return np.where(counts[:, None] == 1, self.mean, 1 - self.mean)

    def derivative_bounds(self, low, high, orders):
        return np.select([orders == 0, orders == 1], [1.0, 2.0])


class Halved(Poisson):
    def window(self):
        return Poisson(self.mean / 2).window()


HALVES = Given(lambda data, query: (data.x * 0.3, 0.9 + data.x))


def test_a_law_of_ones_own_is_proved():
    worst = ib.worst_case(HALVES, problem=with_law(SmoothToss), p=Range(0, 1))
    assert (worst.p, worst.coverage, worst.mean_length) == pytest.approx((0.3, 0.7, 1.25))


@pytest.mark.parametrize(
    ("law", "message"), [(Toss, "another SmoothLaw"), (Halved, "agrees with its window")]
)
def test_a_law_that_does_not_give_what_the_proof_needs_is_refused(law, message):
    with pytest.raises(ValueError, match=message):
        ib.worst_case(HALVES, problem=with_law(law))
