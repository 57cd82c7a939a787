"""Expected limits and discovery signals, against plain sums with SciPy's probabilities."""

import time
from dataclasses import dataclass

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import optimize, stats

import intervalbench as ib
from intervalbench.engine import exact
from intervalbench.registry.lookup import get_problem

BANDS = ["minus_2", "minus_1", "median", "plus_1", "plus_2"]
Y, W = np.indices((150, 220))


def chances(q, b, m):
    return stats.poisson.pmf(Y, q + b) * stats.poisson.pmf(W, m * b)


@pytest.mark.parametrize("method", ["profile", "im-conservative"])
def test_against_plain_sums(method):
    frame = ib.sensitivity(
        method, b=[0, 0.7, 10], m=[0.5, 10], level=[0.9, 0.95], discovery_sigma=3, discovery_power=0.9
    )
    assert len(frame) == 12
    for row in frame.itertuples():
        limits = ib.interval(method, y=Y, w=W, m=row.m, side="upper", level=row.level).upper
        weights = chances(0, row.b, row.m)
        for band, chance in zip(BANDS, stats.norm.cdf([-2, -1, 0, 1, 2]), strict=True):
            limit = getattr(row, band)
            assert weights[limits < limit - 1e-9].sum() < chance <= weights[limits <= limit + 1e-9].sum()
        assert row.mean == pytest.approx((limits * weights).sum(), rel=1e-9)
        found = ib.significance(method, y=Y, w=W, m=row.m).sigma >= 3
        assert chances(row.discovery, row.b, row.m)[found].sum() == pytest.approx(0.9, abs=1e-5)


def test_a_known_background_has_closed_forms():
    frame = ib.sensitivity("im-conservative", problem="known-background", b=[0, 100])
    assert frame.loc[0, [*BANDS, "mean"]].tolist() == pytest.approx([np.log(20)] * 6)
    assert frame["median"][1] == pytest.approx(stats.gamma.ppf(0.95, 101) - 100)
    short = stats.poisson.isf(stats.norm.sf(5), 100)  # the largest count that is no discovery
    mean = optimize.brentq(lambda mean: stats.poisson.sf(short, mean) - 0.5, 100, 200)
    assert frame["discovery"].tolist() == pytest.approx([np.log(2), mean - 100], rel=1e-5)


def test_the_default_is_what_own_data_get():
    (row,) = ib.sensitivity(b=3, m=2).itertuples()
    assert (row.method, row.test) == (get_problem("onoff").own_data_method("upper"), "im-conservative")
    assert row.discovery == pytest.approx(ib.sensitivity(row.test, b=3, m=2)["discovery"][0], rel=1e-5)


def test_a_method_without_a_test_has_no_discovery():
    frame = ib.sensitivity(["mover", "wald"], b=3)
    assert frame["discovery"].isna().tolist() == [True, False]


def test_a_power_that_the_background_reaches_needs_no_signal():
    assert ib.sensitivity("wald", b=9, discovery_sigma=0, discovery_power=0.1)["discovery"][0] == 0


def test_strips_give_the_same_as_one_table(monkeypatch):
    whole = ib.sensitivity("profile", b=[20, 21], m=2).select_dtypes("number")
    monkeypatch.setattr(exact, "BLOCK", 2000)
    strips = ib.sensitivity("profile", b=[20, 21], m=2).select_dtypes("number")
    assert strips.to_numpy() == pytest.approx(whole.to_numpy(), rel=1e-6)


@dataclass(frozen=True)
class Fragile(ib.IntervalMethod):
    name = "fragile"
    sides = ("upper", "lower")

    def interval(self, data, query):
        return ib.Intervals(0, np.where(data.w == 40, np.nan, data.y + 3))

    def significance(self, data, query):
        return np.where(data.w == 40, np.nan, data.y - data.w)


def test_a_failed_outcome_never_vanishes():
    with pytest.warns(RuntimeWarning, match="fragile failed"):
        frame = ib.sensitivity(Fragile(), b=[1, 20], m=1)
    assert frame[["median", "mean", "discovery"]].isna().to_numpy().tolist() == [[False] * 3, [True] * 3]


@pytest.mark.parametrize(
    ("method", "asked", "message"),
    [
        ("profile", {"q": 1}, "Leave out q"),
        ("profile", {"discovery_power": 50}, "discovery_power"),
        ("profile", {"discovery_sigma": [3, 5]}, "one number"),
        ("profile", {"b": 1e7}, "Take smaller counts"),
        (None, {"problem": "onoff-efficiency"}, "Name a method"),
        ("im-sampled", {}, "randomized"),
        ("profile", {"problem": "estimated-background"}, "cannot be listed"),
    ],
)
def test_refusals(method, asked, message):
    with pytest.raises(ValueError, match=message):
        ib.sensitivity(method, **asked)


def test_the_figure_draws_the_table():
    frame = ib.sensitivity("profile", b=[1, 3], m=[1, 2, 4])
    assert len(ib.plot_sensitivity(frame).axes) == 2
    assert len(ib.plot_sensitivity(frame, along="b").axes) == 3
    axes, rows = Figure().subplots(), frame[frame["b"] == 3]
    assert ib.plot_sensitivity(rows, ax=axes) is axes.figure
    assert [line.get_ydata().tolist() for line in axes.lines] == rows[
        ["median", "discovery"]
    ].T.values.tolist()
    heights = axes.collections[1].get_paths()[0].vertices[:, 1]
    assert set(heights) == {*rows["minus_2"], *rows["plus_2"]}
    for bad, message in [
        ({"ax": axes}, "2 panels"),
        ({"along": "x"}, "Unknown"),
        ({"along": "level"}, "one"),
    ]:
        with pytest.raises(ValueError, match=message):
            ib.plot_sensitivity(frame, **bad)


def test_hours_of_work_are_refused_after_a_small_sample(monkeypatch):
    rows = []

    class Slow(ib.IntervalMethod):
        name, sides = "slow", ("upper",)

        def interval(self, data, query):
            rows.append(len(data))
            return ib.Intervals(0.0 * data.y, data.y + 1.0)

    monkeypatch.setattr(time, "process_time", lambda: 0.01 * sum(rows))
    with pytest.raises(ValueError, match=r"take slow about [\d,]+ minutes; the limit is 10. Name a faster"):
        ib.sensitivity(Slow(), b=15800, m=7.6)
    assert sum(rows) < 1000
    assert ib.sensitivity(Slow(), b=3, m=1)["median"][0] == 4


def test_an_infinite_band_reaches_the_top_of_the_axes():
    frame = ib.sensitivity("profile", b=[1, 2, 3], m=2)
    frame.loc[0, ["plus_1", "plus_2"]] = np.inf
    (axes,) = ib.plot_sensitivity(frame).axes
    top = axes.get_ylim()[1]
    assert frame["discovery"].max() < top < np.inf
    assert [[1, top] in band.get_paths()[0].vertices.tolist() for band in axes.collections] == [True, True]
