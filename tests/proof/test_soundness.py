"""No point is under the bound, by sums that share no code with the proof."""

from functools import reduce

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib
from count_problems import Efficiency, Given, OneChance, TwoChances, TwoRates
from intervalbench import Range
from intervalbench.proof.blocks import corner_weights
from intervalbench.proof.box import make_boxes
from intervalbench.proof.polynomials import CHEBYSHEV_NODES, HIGHEST, MAX_DEPTH, NODES, TOLERANCE, exceeds
from intervalbench.proof.search import _walk
from intervalbench.proof.worst_case import proof_gap

SIX_SIGMA = 1 - 1e-9
RATES = st.sampled_from([Range(0, 3), Range(0, 0.01), Range(0.5, 2), Range(2, 2), 0.0])
CHANCES = st.sampled_from([Range(0, 1), Range(0, 0.3), Range(0.2, 0.7), Range(0.9, 1), 0.4])
NEAR_ZERO = CHANCES | st.just(Range(0.01, 0.6))
TRIALS = st.sampled_from([1, 7, 30])


def cases(problem, targets, **values):
    return st.tuples(st.just(problem), st.sampled_from(targets), st.fixed_dictionaries(values))


CASES = st.one_of(
    cases(OneChance(), OneChance.targets, p=CHANCES, n=TRIALS),
    cases(TwoChances(), ["difference"], p1=CHANCES, p2=CHANCES, n1=TRIALS, n2=TRIALS),
    cases(TwoChances(), ["ratio"], p1=NEAR_ZERO, p2=NEAR_ZERO, n1=TRIALS, n2=TRIALS),
    cases(TwoRates(), ["ratio"], ratio=RATES, rate=RATES),
    cases(Efficiency(), Efficiency.targets, q=RATES, b=RATES, e=CHANCES),
)


class Sums:
    """Every outcome of a problem, with SciPy's probabilities."""

    def __init__(self, problem, box):
        self.problem, self.spans = problem, {n: v for n, v in box.items() if isinstance(v, Range)}
        self.fixed = box | {name: span.high for name, span in self.spans.items()}
        laws = problem.laws(self.fixed)
        self.names = list(laws)
        self.shape = [law.n + 1 if isinstance(law, ib.Binomial) else 50 for law in laws.values()]

    def chances(self, point):
        margins = (
            stats.binom.pmf(counts, law.n, law.p)
            if isinstance(law, ib.Binomial)
            else stats.poisson.pmf(counts, law.mean)
            for counts, law in zip(map(np.arange, self.shape), self.problem.laws(point).values(), strict=True)
        )
        return reduce(np.multiply.outer, margins)

    def truth(self, point, target):
        return float(self.problem.truth(point)[target])

    def random_point(self, rng):
        """On a face of the box as often as inside it."""
        shares = np.clip(rng.uniform(-0.3, 1.3, len(self.spans)), 0, 1)
        spans = zip(self.spans.items(), shares, strict=True)
        return self.fixed | {name: min(r.low + x * (r.high - r.low), r.high) for (name, r), x in spans}

    def points_beside(self, point, target, truth):
        """Just either side of where one parameter's move brings the truth to this value."""
        for name, span in self.spans.items():
            low, high = span.low, span.high
            below = self.truth(point | {name: low}, target) < truth
            if below != (self.truth(point | {name: high}, target) < truth):
                for _ in range(45):
                    middle = (low + high) / 2
                    same = (self.truth(point | {name: middle}, target) < truth) == below
                    low, high = (middle, high) if same else (low, middle)
                yield from (point | {name: low}, point | {name: high})


def odd_table(sums, target, level, rng):
    """Random ends, many tied. Only outcomes that are never likely miss, so that the miss suits the level."""
    points = [sums.random_point(rng) for _ in range(12)]
    truths = [t for t in (sums.truth(point, target) for point in points) if np.isfinite(t)] or [1.0]
    rare = np.max([sums.chances(point) for point in points], axis=0) < (1 - level) * rng.choice([0.1, 3, 1e3])
    values = [*truths, *rng.uniform(min(truths), max(truths), rng.choice([2, 200])), -np.inf, np.inf]
    ends = np.sort(rng.choice(values, (2, *sums.shape)), axis=0)
    odd = rare & (rng.random(sums.shape) < rng.choice([0.2, 0.9]))
    lower, upper = np.where(odd, ends[0], -np.inf), np.where(odd, ends[1], np.inf)
    empty, failed = (odd & (rng.random(sums.shape) < 0.05) for _ in range(2))
    return np.where(failed, np.nan, lower), upper, empty


def check_against_sums(case, level, side, measure, seed):
    problem, target, box = case
    sums, rng = Sums(problem, box), np.random.default_rng(seed)
    assume(sums.spans or np.isfinite(sums.truth(sums.fixed, target)))
    lower, upper, empty = odd_table(sums, target, level, rng)

    def ends(data, query):
        rows = tuple(getattr(data, name).astype(int) for name in sums.names)
        return ib.Intervals(lower[rows], upper[rows], empty=empty[rows])

    def coverage(point):
        truth = sums.truth(point, target)
        from_below = (lower <= truth) | (side == "upper") | (measure == "miss_low")
        from_above = (truth <= upper) | (side == "lower") | (measure == "miss_high")
        covers = from_below & from_above & ~empty & ~np.isnan(lower)
        return 1.0 if np.isnan(truth) else 1 - sums.chances(point)[~covers].sum()

    asked = {"problem": problem, "level": level, "target": target, "side": side, "measure": measure}
    worst = ib.worst_case(Given(ends), **asked, **box)
    assert coverage(worst.point) == pytest.approx(worst.coverage, abs=1e-12)
    assert all(span.low <= worst.point[name] <= span.high for name, span in sums.spans.items())
    assert 0 <= worst.coverage - worst.bound <= proof_gap(level)
    points = [sums.random_point(rng) for _ in range(25)]
    for truth in rng.choice(np.unique([lower, upper]), 6):
        points += sums.points_beside(sums.random_point(rng), target, truth)
    for reach in (1e-1, 1e-2, 1e-4):
        for name, span in sums.spans.items():
            near = np.clip(worst.point[name] + np.array([-reach, reach]), span.low, span.high)
            points += [worst.point | {name: value} for value in near]
    assert min(map(coverage, points)) >= worst.bound - 1e-14


ODD_METHODS = given(
    CASES,
    st.sampled_from([0.68, 0.95, 0.9999, SIX_SIGMA]),
    st.sampled_from(["two-sided", "two-sided", "upper", "lower"]),
    st.sampled_from(["coverage", "coverage", "coverage", "miss_low", "miss_high"]),
    st.integers(0, 10**6),
)


@ODD_METHODS
@settings(max_examples=40)
def test_no_point_is_under_the_bound(case, level, side, measure, seed):
    check_against_sums(case, level, side, measure, seed)


@pytest.mark.slow
@ODD_METHODS
@settings(max_examples=1000)
def test_no_point_is_under_the_bound_in_a_long_search(case, level, side, measure, seed):
    check_against_sums(case, level, side, measure, seed)


@pytest.mark.parametrize(
    ("problem", "target", "box"),
    [
        (OneChance(), "p", {"n": 400}),
        (TwoRates(), "ratio", {"ratio": Range(0, 2), "rate": Range(0, 7)}),
        (TwoChances(), "difference", {"n1": 40, "n2": 25}),
    ],
)
def test_interpolation_is_within_each_blocks_error_for_the_worst_set(problem, target, box):
    from scipy.interpolate import BarycentricInterpolator

    (whole,) = make_boxes(problem, box)
    sums, shares = Sums(problem, whole.fixed), []
    at_corner = BarycentricInterpolator(CHEBYSHEV_NODES, np.eye(NODES))(0.0)
    for block in whole.blocks(target, 1e-6)[::3]:
        parameters = corner_weights(CHEBYSHEV_NODES, block.axes) @ block.parameters.reshape(2**block.axes, -1)
        weights = reduce(np.kron, [at_corner] * block.axes)
        interpolated = sum(w * sums.chances(whole.at(x)) for w, x in zip(weights, parameters, strict=True))
        errors = interpolated - sums.chances(whole.at(block.parameters_at([0] * block.axes)))
        assert sum(block.errors) <= 1e-6
        shares.append(np.abs(errors).sum() / sum(block.errors))
    assert 0.001 < max(shares) <= 1


@given(st.integers(1, 3), st.floats(0, 1), st.floats(0, 1), st.integers(0, 1000))
@settings(max_examples=25)
def test_the_highest_value_of_a_polynomial_is_found(axes, one, other, seed):
    from numpy.polynomial.chebyshev import chebval

    coefficients = np.random.default_rng(seed).normal(size=(NODES,) * axes) / NODES**axes

    def on_grid(sides):
        return reduce(lambda tensor, side: chebval(2 * np.asarray(side) - 1, tensor), sides, coefficients)

    start, stop = sorted([one, other])
    state, cells = np.array([-np.inf, 1e-9, *[0.0] * axes]), np.empty((MAX_DEPTH, NODES**axes))
    assert exceeds(on_grid([CHEBYSHEV_NODES] * axes).ravel(), start, stop, True, state, cells)
    highest, _, *place = state
    assert start <= place[0] <= stop
    assert on_grid(place) == pytest.approx(highest, abs=1e-12)
    grid = on_grid([np.linspace(start, stop, 60), *[np.linspace(0, 1, 60)] * (axes - 1)])
    assert grid.max() <= state[HIGHEST] + state[TOLERANCE] <= highest + 1e-9


def test_a_run_of_pieces_is_bounded_over_its_whole_length():
    """Many ends of an outcome that never occurs, and a peak that only just passes the highest so far."""
    miss, pieces = 0.5 - (CHEBYSHEV_NODES - 0.7) ** 2, 1000
    state = np.array([0.5 - 1e-6, 1e-9, 0.0])
    never = (np.zeros((1, NODES)),) * 3
    ends = np.zeros(pieces, dtype=np.int64), np.ones(pieces, dtype=bool)
    cuts = np.linspace(0, 1, pieces + 1), np.arange(pieces + 1), np.ones(pieces, dtype=bool)
    assert _walk(miss, never, *ends, *cuts, state, np.empty((MAX_DEPTH, NODES))) in (699, 700)
    assert state[HIGHEST] == pytest.approx(0.5, abs=1e-9)
