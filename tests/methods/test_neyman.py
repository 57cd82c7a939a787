"""`neyman`, and the sweep that it shares with `optimal`."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from intervalbench.methods._numerics.count_laws import log_margin
from intervalbench.methods.onoff.constructions import _grid as grids
from intervalbench.methods.onoff.constructions import _sweep as sweep
from scipy.stats import poisson

import intervalbench as ib
from intervalbench.testing import assert_coverage

FIVE_SIGMA = 0.9999994266968563


def table(method, size, **arguments):
    return ib.interval(method, y=np.arange(size[0])[:, None], w=np.arange(size[1]), **arguments)


def miss(ends, q, b, m):
    """By SciPy's probabilities, apart from the engines."""
    on, off = (
        poisson.pmf(np.arange(n), mean) for n, mean in zip(ends.lower.shape, (q + b, m * b), strict=True)
    )
    return on @ ((q < ends.lower) | (q > ends.upper)) @ off


def assert_monotone_intervals(ends):
    assert (ends.upper > ends.lower).all()
    for end in (ends.lower, ends.upper):
        assert (np.diff(end, axis=0) >= 0).all()
        assert (np.diff(end, axis=1) <= 0).all()


class Shuffled:
    """An ordering that holds nothing back, so that only the sweep's own checks keep it valid."""

    def __init__(self, grid):
        self.rng = np.random.default_rng(0)

    def rank(self, q, on, y, w):
        return self.rng.random(len(y))


def rejection(built, q, b):
    """The probability that the sweep's last cell rejects, at each of the backgrounds `b`, by SciPy."""
    w, top = np.arange(grids.SIZE)[:, None], grids.SIZE - 1
    low, high = built.low[:, None], built.high[:, None]
    tails = poisson.cdf(low - 1, q + b) + poisson.sf(high, q + b) - poisson.sf(top, q + b)
    return (poisson.pmf(w, built.grid.m * b) * tails).sum(axis=0)


def swept(m, error_rate, cells):
    """The sweep after that many cells, and the last one's ends."""
    built, edges = sweep.Sweep(m, error_rate, Shuffled), sweep.cell_edges()[: cells + 1]
    for left, right in pairwise(edges):
        built.add_cell(left, right)
    return built, edges[-2:]


def manuals_factor(means):
    """docs/constructions.md: how far a probability can pass its ends, between neighbours along axis 0."""
    step = np.diff(means, axis=0)
    return np.exp(np.minimum(step, step**2 / (8 * means[:-1] + 1e-300)))


@pytest.mark.parametrize("left_out", [1e-8, grids._LEFT_OUT, 0.1])
@pytest.mark.parametrize(("m", "cells"), [(0.8, 1), (30, 1), (30, 12), (1000, 60)])
def test_the_grid_points_keep_the_margins_that_the_guarantee_needs(m, cells, left_out, monkeypatch):
    """The manual's argument, checked on the staircases. With wide windows, no margin hides behind theirs."""
    monkeypatch.setattr(grids, "_LEFT_OUT", left_out)
    built, cell = swept(m, 0.1, cells)
    b = built.grid.b
    at_points = np.maximum(*(rejection(built, q, b) for q in cell)) * manuals_factor(cell[:, None] + b)[0]
    bound = np.maximum(at_points[1:], at_points[:-1]) * manuals_factor((1 + m) * b)
    assert 0.1 * (1 - 5 * left_out) - 0.002 < bound.max() <= 0.1


@pytest.mark.parametrize("m", [0.8, 30])
def test_any_ordering_leaves_rising_staircases_around_the_estimate(m):
    built, _ = swept(m, 0.9, 60)
    history, edges = np.array(built.history), sweep.cell_edges()[:61, None]
    assert (np.diff(history, axis=0) >= 0).all()
    assert (np.diff(history, axis=2) >= 0).all()
    mean = np.minimum(edges + np.arange(grids.SIZE) / m, grids.SIZE)
    assert (history[:, 0] <= np.ceil(mean[:-1])).all()
    assert (history[:, 1] >= np.minimum(np.floor(mean[1:]), grids.SIZE - 1)).all()


def test_coverage_holds_between_the_backgrounds_of_a_coarse_grid(monkeypatch):
    monkeypatch.setattr(grids, "_MOST_MARGIN", 0.3)
    monkeypatch.setattr(grids, "_LEAST_MARGIN", 0.3)
    built, cell = swept(3, 0.1, 5)
    assert 0.05 < rejection(built, cell.mean(), np.linspace(0, 40, 300)).max() <= 0.1


@pytest.mark.parametrize("m", [1e-6, 0.8, 1e6])
def test_beyond_the_last_background_the_whole_table_is_improbable(m):
    b = grids.make_grid(m, 1e-9).b[-1]
    assert poisson.cdf(grids.SIZE - 1, [b, m * b]).prod() <= 1e-9


@given(st.sets(st.integers(0, 25), min_size=1), st.floats(0, 20), st.floats(0, 3), st.floats(0, 1))
def test_no_event_bulges_past_the_margin(counts, mean, width, share):
    left, inside, right = (poisson.pmf(list(counts), mean + width * x).sum() for x in (0, share, 1))
    assert inside <= max(left, right) * np.exp(log_margin(mean, mean + width)) * (1 + 1e-9) + 1e-300


@given(st.floats(0, 8), st.floats(0, 60))
def test_coverage_holds_anywhere(q, b):
    ends = table("neyman", (25, 120), m=0.8)
    assert miss(ends, q, b, 0.8) <= 0.05


@pytest.mark.parametrize("method", ["neyman", "optimal"])
def test_coverage_is_proved_on_a_box(method):
    assert_coverage(method, at_least=0.95, q=ib.Range(0, 3), b=ib.Range(0, 5), m=0.8)


def test_ends_are_monotone_and_close_to_the_profile_construction():
    ends, profiled = table("neyman", (25, 40), m=0.8), table("feldman-cousins", (25, 40), m=0.8)
    assert_monotone_intervals(ends)
    assert np.abs(ends.upper - profiled.upper).mean() < 0.15
    assert np.abs(ends.lower - profiled.lower).mean() < 0.15


def test_an_interval_does_not_depend_on_what_was_asked_before():
    later = table("neyman", (25, 40), m=0.8)
    sweep.RECENT.clear()
    first = ib.interval("neyman", y=1, w=[2, 0], m=[0.8, 3])
    assert (first.lower[0], first.upper[0]) == (later.lower[1, 2], later.upper[1, 2])
    assert first.upper[1] == ib.interval("neyman", y=1, w=0, m=3).upper
    assert ib.interval("neyman", y=3, w=2, m=0.8).upper == later.upper[3, 2]


def test_an_interrupted_table_is_not_resumed(monkeypatch):
    expected = ib.interval("neyman", y=0, w=9, m=2).upper
    sweep.RECENT.clear()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(sweep, "move_inwards", interrupt)
        with pytest.raises(KeyboardInterrupt):
            ib.interval("neyman", y=0, w=9, m=2)
    assert sweep.RECENT._sweep.cache_info().currsize == 0
    assert ib.interval("neyman", y=0, w=9, m=2).upper == expected


@pytest.mark.parametrize("method", ["neyman", "optimal"])
def test_counts_past_the_limit_are_refused(method):
    with pytest.raises(ib.Refusal, match=r"1,000.*y reaches 1,001.*buehler"):
        ib.interval(method, y=[3, 1001], w=0, m=1)


@pytest.mark.slow
def test_any_ordering_is_valid():
    class Arbitrary(ib.IntervalMethod):
        name = "arbitrary"

        def interval(self, data, query):
            return sweep.construct(self.name, data, query.level, Shuffled)

    assert_coverage(Arbitrary(), at_least=0.9, level=0.9, q=ib.Range(0, 5), b=ib.Range(0, 5), m=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "m", "level"),
    [("neyman", 1e-6, 0.9), ("neyman", 2, FIVE_SIGMA), ("optimal", 1e6, 0.5), ("optimal", 0.03, 1 - 1e-9)],
)
def test_the_whole_table_is_valid_and_monotone(method, m, level):
    ends = table(method, (1001, 1001), m=m, level=level)
    assert_monotone_intervals(ends)
    rng = np.random.default_rng(1)
    # Misses are likeliest just beside an end.
    signals = np.concatenate([rng.choice(ends.upper.ravel(), 60) + 1e-9, rng.uniform(0, 3, 60) ** 5])
    misses = [miss(ends, q, rng.uniform() ** 3 * 1100 / max(m, 1), m) for q in signals]
    assert 0.9 * (1 - level) < max(misses) <= 1 - level
