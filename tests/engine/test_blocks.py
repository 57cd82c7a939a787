"""Exact sums come out the same however they are cut into blocks."""

import tracemalloc

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import intervalbench as ib
from intervalbench.engine import exact


class Odd(ib.IntervalMethod):
    """Fails, is empty or is infinite on some outcomes, and tells a figure."""

    name = "odd"

    def interval(self, data, query):
        upper = np.where(data.w % 11 == 0, np.inf, np.where(data.y % 7 == 0, np.nan, data.y + np.sin(data.w)))
        return ib.Intervals(-2, upper, empty=data.y % 13 == 1, diagnostics={"y": data.y})


@pytest.mark.parametrize("block", [700, 5000, 15_000])
@pytest.mark.parametrize(
    "where", [{"q": [0, 3, 60], "b": [1, 40, 45]}, {"q": 2, "b": [3, 90], "m": [0.8, 3]}]
)
def test_blocks_change_no_figure(monkeypatch, block, where):
    def tables():
        result = ib.compare(["wald", "profile", Odd()], level=[0.68, 0.95], exact=True, **where)
        return result, [
            result.summary,
            result.differences,
            result.diagnostics,
            result.failures[result.key_columns],
        ]

    whole, expected = tables()
    monkeypatch.setattr(exact, "BLOCK", block)
    cut, found = tables()
    assert len(cut.replay().blocks) > len(whole.replay().blocks) == 1
    for one, other in zip(found, expected, strict=True):
        assert_frame_equal(one, other, rtol=1e-11, atol=1e-13)
    means = [result.table("sample").groupby(["method", "level"]).covered.mean() for result in (cut, whole)]
    np.testing.assert_allclose(*means, atol=0.01)


def test_a_study_in_blocks_resumes_and_loads(monkeypatch, tmp_path):
    monkeypatch.setattr(exact, "BLOCK", 3000)
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    where = {"q": [0, 30], "b": [2, 50]}
    for _ in range(2):
        ib.run({"methods": "wald", "exact": True, "scenarios": where}, tmp_path)
        assert_frame_equal(ib.load(tmp_path).summary, ib.compare("wald", exact=True, **where).summary)
    assert ib.plot_zip(ib.load(tmp_path), q=30, b=50).axes


@pytest.mark.slow
def test_memory_does_not_grow_with_the_outcomes():
    tracemalloc.start()
    try:
        result = ib.compare(["wald", "mover"], b=4e4, exact=True)  # eight million outcomes
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300e6
    assert result.summary.coverage[0] == pytest.approx(0.95, abs=1e-4)
