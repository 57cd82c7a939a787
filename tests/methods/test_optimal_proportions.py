"""`optimal` for one proportion and for a difference, against sums of SciPy's probabilities."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from intervalbench.methods.proportion import optimal as one_group
from intervalbench.methods.two_proportions.optimal import _grid as grid
from intervalbench.methods.two_proportions.optimal import method as two_groups
from scipy.stats import binom

import intervalbench as ib
from command_line import run
from intervalbench.testing import parametrize_with_checks
from whole_range import SIX_SIGMA, levels

ONE, TWO = {"problem": "proportion"}, {"problem": "two-proportions"}


def one_table(n, level=0.95):
    return np.array([*ib.interval("optimal", x=np.arange(n + 1), n=n, level=level, **ONE)])


def two_table(n1, n2, level=0.95):
    x1, x2 = np.indices((n1 + 1, n2 + 1))
    return np.array([*ib.interval("optimal", x1=x1, n1=n1, x2=x2, n2=n2, level=level, **TWO)])


def just_outside(lower, upper, least):
    """The truths next to each end, where the chance of a miss jumps up."""
    truths = np.append(np.nextafter(lower, -2), np.nextafter(upper, 2))
    return np.unique(truths[(truths >= least) & (truths <= 1)])


@parametrize_with_checks("optimal", **ONE)
def test_contract_for_one_proportion(method, check):
    check(method)


@pytest.mark.slow
@parametrize_with_checks("optimal", **TWO)
def test_contract_for_a_difference(method, check):
    check(method)


@given(st.integers(1, 60) | st.integers(1, 3000), levels | st.floats(1e-6, 0.999))
@example(1, 0.5)
@example(2, 0.75)
@example(1_000_000, SIX_SIGMA)
def test_one_proportion_holds_its_level_with_orderly_ends(n, level):
    lower, upper = ends = one_table(n, level)
    p = just_outside(lower, upper, 0)[:: 1 + n // 5000]
    first, beyond = np.searchsorted(upper, p), np.searchsorted(lower, p, "right")
    assert (binom.cdf(first - 1, n, p) + binom.sf(beyond - 1, n, p)).max() <= 1 - level
    estimate = np.arange(n + 1) / n
    assert ((lower <= estimate) & (estimate <= upper) & (lower < upper)).all()
    assert (np.diff(ends) >= 0).all()
    assert (lower[0], upper[-1]) == (0, 1)
    assert np.abs(lower + upper[::-1] - 1).max() < 1e-14


@pytest.mark.parametrize(("n", "level"), [(3, 0.95), (17, 0.68), (34, 0.9), (75, 0.99)])
def test_one_proportion_is_as_short_as_the_fewest_counts_allow(n, level):
    """No valid method accepts fewer counts at a p than the most probable ones that hold the level."""
    p = (np.arange(20_000)[:, None] + 0.5) / 20_000
    held = np.cumsum(-np.sort(-binom.pmf(np.arange(n + 1), n, p)), axis=1)
    least = ((held < level).sum(axis=1) + 1).mean() / (n + 1)
    assert np.diff(one_table(n, level), axis=0).mean() == pytest.approx(least, abs=2e-4)


def check_difference(n1, n2, level):
    lower, upper = ends = two_table(n1, n2, level)
    x1, x2 = np.arange(n1 + 1), np.arange(n2 + 1)
    positions = np.sin(np.linspace(0, np.pi / 2, 301))[:, None] ** 2  # not the construction's own
    for difference in just_outside(lower, upper, -1):
        p2 = max(-difference, 0) + positions * (1 - abs(difference))
        first, second = binom.pmf(x1, n1, (p2 + difference).clip(0, 1)), binom.pmf(x2, n2, p2.clip(0, 1))
        misses = (difference < lower) | (difference > upper)
        assert (first @ misses * second).sum(axis=1).max() <= 1 - level
    estimate = x1[:, None] / n1 - x2 / n2
    assert ((lower <= estimate) & (estimate <= upper) & (lower < upper)).all()
    assert (np.diff(ends, axis=1) >= 0).all()
    assert (np.diff(ends, axis=2) <= 0).all()
    assert (lower[0, -1], upper[-1, 0]) == (-1, 1)
    np.testing.assert_array_equal(two_table(n2, n1, level), -ends[::-1].transpose(0, 2, 1))
    np.testing.assert_array_equal(ends, -ends[::-1, ::-1, ::-1])  # counting failures changes the sign too


@pytest.mark.parametrize("case", [(10, 10, 0.95), (1, 40, 0.9), (7, 5, SIX_SIGMA), (3, 3, 0.01)])
def test_a_difference_holds_its_level_with_orderly_ends(case):
    check_difference(*case)


@pytest.mark.slow
@settings(max_examples=5)
@given(st.integers(1, 20), st.integers(1, 10), levels)
@example(1, 90, 0.95)
def test_a_difference_at_any_sizes_and_level(n1, n2, level):
    check_difference(n1, n2, level)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 2**32))
def test_the_margins_bound_any_event_between_grid_points(n1, n2, seed):
    rng, points = np.random.default_rng(seed), grid.make_points(n1 + n2, 0.05)
    event = rng.random((n1 + 1, n2 + 1)) < rng.random() ** 4
    event[rng.integers(n1 + 1), rng.integers(n2 + 1)] = True
    steps = rng.integers(len(points) - 1, size=2)
    differences, positions = (np.linspace(points[step], points[step + 1], 9) for step in steps)
    laws = (grid.probabilities(n1, n2, difference, positions) for difference in differences)
    cell = np.array([(event @ second * first).sum(axis=0) for first, second in laws])
    assert cell.max() <= cell[::8, ::8].max() * np.exp(2 * grid.largest_log_margin(n1 + n2, points))


def test_rows_of_several_sizes_get_their_own_tables():
    lower, upper = ib.interval("optimal", x1=[7, 1, 30], n1=[10, 1, 40], x2=[2, 9, 0], n2=[10, 40, 1], **TWO)
    alone = two_table(10, 10)[:, 7, 2], two_table(1, 40)[:, 1, 9], two_table(40, 1)[:, 30, 0]
    np.testing.assert_array_equal(np.transpose([lower, upper]), alone)
    lower, upper = ib.interval("optimal", x=[3, 3], n=[50, 10], **ONE)
    np.testing.assert_array_equal(np.transpose([lower, upper]), [one_table(50)[:, 3], one_table(10)[:, 3]])


@pytest.fixture
def no_tables(monkeypatch):
    def build(*_):
        pytest.fail("A table was built before the refusal.")

    monkeypatch.setattr(one_group, "_table", build)
    monkeypatch.setattr(two_groups, "_recent_table", build)


@pytest.mark.usefixtures("no_tables")
@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (ONE | {"x": 1, "n": [5, 1_000_001]}, "1,000,000, and here n reaches 1,000,001. Use blaker"),
        (ONE | {"x": 1, "n": np.arange(1, 15_000)}, "100,000,000 trials over all of them. Here 14,999 sizes"),
        (TWO | {"x1": 1, "n1": 5, "x2": 1, "n2": [5, 201]}, "200, and here n2 reaches 201. Use buehler"),
        (TWO | {"x1": 1, "n1": np.arange(1, 200), "x2": 1, "n2": 5}, "10,000 trials over all of them"),
        (ONE | {"x": 1, "n": 5, "side": "upper"}, "does not support the side 'upper'"),
        (TWO | {"x1": 1, "n1": 5, "x2": 1, "n2": 5, "side": "lower"}, "does not support the side 'lower'"),
        (TWO | {"x1": 1, "n1": 5, "x2": 1, "n2": 5, "target": "ratio"}, "ratio"),
    ],
)
def test_what_it_cannot_serve_is_refused_before_any_work(asked, message):
    with pytest.raises(ValueError, match=message):
        ib.interval("optimal", **asked)


@pytest.mark.usefixtures("no_tables")
def test_a_file_of_too_many_sizes_is_not_worked_through_in_parts(tmp_path):
    pd.DataFrame({"x1": 1, "n1": range(1, 300), "x2": 2, "n2": 50}).to_csv(tmp_path / "in.csv", index=False)
    options = "--problem two-proportions --method optimal --method wald --format csv"
    done = run("interval", tmp_path / "in.csv", *options.split())
    rows = done.frame.set_index("method")
    assert done.status != 0
    assert rows.loc["optimal", "error"].str.contains("a table for each sample size").all()
    assert rows.loc["wald", "upper"].notna().all()


def test_a_group_past_the_limit_fails_only_its_own_row_of_a_file():
    rows = pd.DataFrame({"x1": 7, "n1": [10, 5000], "x2": 2, "n2": 10})
    with pytest.warns(RuntimeWarning, match="failed on 1 of 2"):
        table = ib.interval_table(rows, methods="optimal", **TWO)
    assert table.upper[0] == two_table(10, 10)[1, 7, 2]
    assert "limited to counts of 200" in table.error[1]
