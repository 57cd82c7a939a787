import numpy as np
import pytest
from scipy import stats

import intervalbench as ib


def totals(result):
    rows = result.outcomes
    weighted = rows[["covered", "length"]].mul(rows["probability"], axis=0).assign(all=rows["probability"])
    return weighted.groupby([rows[key] for key in result.key_columns], sort=False, dropna=False).sum()


@pytest.mark.parametrize(
    "asked",
    [
        {"methods": ["im", "wald"], "q": [0, 2], "m": [0.8, 3], "level": [0.9, 0.95], "exact": True},
        {"methods": ["profile"], "side": "upper", "b": [0, 4], "exact": True},
        {"methods": ["im-sampled", "wald"], "q": [0, 2], "replicates": 40},
        {"methods": ["wald"], "problem": "estimated-background", "replicates": 40},
    ],
)
def test_outcomes_add_up_to_the_summary(asked):
    result = ib.compare(**asked)
    expected = result.summary[["coverage", "length"]].assign(all=1.0)
    np.testing.assert_allclose(totals(result), expected, rtol=1e-9)


def test_an_outcome_has_its_probability_and_its_interval():
    rows = ib.compare("im", q=2, b=3, m=0.8, exact=True).outcomes
    assert not rows.duplicated(["y", "w"]).any()
    expected = stats.poisson.pmf(rows["y"], 5) * stats.poisson.pmf(rows["w"], 2.4)
    np.testing.assert_allclose(rows["probability"], expected, rtol=1e-10)
    lower, upper = ib.interval("im", y=rows["y"], w=rows["w"], m=0.8)
    np.testing.assert_allclose(rows[["lower", "upper"]].T, [lower, upper])
    assert rows["covered"].tolist() == ((lower <= 2) & (upper >= 2)).tolist()


def test_a_simulated_outcome_has_its_share_of_the_draws():
    result = ib.compare("wald", replicates=500)
    shares = result.draws.value_counts(["y", "w"], normalize=True).sort_index()
    np.testing.assert_allclose(result.outcomes["probability"], shares)


def test_too_many_outcomes_are_refused(monkeypatch):
    monkeypatch.setattr("intervalbench.engine.singles.MAX_TABLE_ROWS", 10_000)
    assert len(ib.compare("wald", b=100, replicates=1).outcomes) == 1
    with pytest.raises(ValueError, match="rows of outcomes; the limit"):
        ib.compare("wald", b=100, exact=True).outcomes  # noqa: B018
