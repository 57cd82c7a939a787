import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import intervalbench as ib
from intervalbench.engine.measures import MEASURES
from toy_methods import Coin, Fragile


@given(st.floats(0, 30), st.floats(0, 30), st.floats(0.1, 3), st.sampled_from(["q", "b", "theta"]))
def test_exact_sums_match_a_plain_double_sum(q, b, m, target):
    row = ib.compare("mover", q=q, b=b, m=m, target=target, exact=True).summary.iloc[0]
    q, b, m = row.q, row.b, row.m
    y, w = np.indices((140, 190))
    ends, truth = ib.interval("mover", y=y, w=w, m=m, target=target), {"q": q, "b": b, "theta": q + b}[target]
    weights, length = stats.poisson.pmf(y, q + b) * stats.poisson.pmf(w, m * b), ends.upper - ends.lower
    assert row.coverage == pytest.approx(
        weights[(ends.lower <= truth) & (truth <= ends.upper)].sum(), abs=1e-12
    )
    assert row.length == pytest.approx((weights * length).sum(), abs=1e-10)
    assert row.median_length == np.quantile(length, 0.5, weights=weights, method="inverted_cdf")
    assert row.coverage_se == row.length_se == 0


@pytest.mark.parametrize("mean", [0, 1e-20, 0.3, 7, 1234.5, 1e6])
def test_a_window_leaves_out_almost_nothing(mean):
    first, terms = ib.Poisson(mean).window()
    last = first + len(terms) - 1
    with mp.workdps(40):
        below = mp.gammainc(first, mean, regularized=True) if first else 0
        above = 1 - mp.gammainc(last + 1, mean, regularized=True)
        expected = mp.exp(-mp.mpf(mean) - mp.loggamma(last + 1)) * mp.mpf(mean) ** last
    assert below + above < 2.1e-13
    assert terms[-1] == pytest.approx(float(expected), rel=1e-11, abs=0)


def test_simulation_agrees_within_its_own_error():
    asked = {"q": [0.5, 2, 9], "b": [0.5, 3], "target": ["q", "theta"]}
    exact = ib.compare(["im", "wald", Fragile()], **asked, exact=True)
    simulated = ib.compare(["im", "wald", Fragile()], **asked, replicates=200_000)
    for name in set(MEASURES) - {"median_length"}:
        gap = (simulated.summary[name] - exact.summary[name]).abs()
        assert (gap <= 4.5 * simulated.standard_errors[name] + 3e-5).all(), name
    for name in ("coverage", "length"):
        gap = (simulated.differences[name] - exact.differences[name]).abs()
        assert (gap <= 4.5 * simulated.differences[f"{name}_se"] + 3e-5).all()
        assert not exact.differences[f"{name}_se"].any()


def test_a_grid_shares_one_table():
    seen = []

    def counted(y, w, m, level):
        seen.append((y, w, m))
        return 0, y

    ib.compare(ib.from_function(counted), q="0:3:0.5", b="0:2:0.5", exact=True)
    assert len(seen) == len(set(seen)) < 1000


def test_distant_scenarios_need_no_outcomes_between_them():
    result = ib.compare("wald", q=[2, 1e7], b=3, exact=True)
    assert sum(len(block().data) for block in result.replay().blocks) < 2e6
    assert result.summary.coverage[1] == pytest.approx(0.95, abs=1e-3)


def test_known_background():
    row = ib.compare("wald", q=4, b=[1, 2], problem="known-background", exact=True).summary.iloc[1]
    y = np.arange(60)
    assert row.coverage == pytest.approx(stats.poisson.pmf(y, 6)[abs(y - 6) <= 1.959964 * np.sqrt(y)].sum())


def test_refusals():
    with pytest.raises(ValueError, match=r"coin is randomized.*replicates"):
        ib.compare(Coin(), exact=True)
    with pytest.raises(ValueError, match="no draws"):
        _ = ib.compare("wald", exact=True).draws
    with pytest.raises(ValueError, match="Simulate instead"):
        ib.compare("wald", b=1e8, exact=True)
