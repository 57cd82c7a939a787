"""What a reader looks for: the jumps, the dips and the shortfalls."""

import shutil

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from scipy import stats

import intervalbench as ib
from intervalbench.engine import jumps
from intervalbench.study.folder import INTERVALS


def curve_of(result, **options):
    return ib.plot_coverage(result, **options).axes[0].lines[0].get_xydata().T


def test_wilson_s_curve_is_that_of_a_brute_force_sum():
    n, z = 30, stats.norm.ppf(0.975)
    x = np.arange(n + 1)[:, None]
    centre, half = (x + z**2 / 2) / (n + z**2), z * np.sqrt(x * (n - x) / n + z**2 / 4) / (n + z**2)
    p = np.random.default_rng(0).uniform(0, 1, 5000)
    chance = stats.binom.pmf(x, n, p)
    result = ib.compare("wilson", problem="proportion", p=[0, 0.5, 1], n=n, exact=True)
    for measure, event in (("coverage", abs(p - centre) <= half), ("miss_low", centre + half < p)):
        drawn = np.interp(p, *curve_of(result, measure=measure))
        np.testing.assert_allclose(drawn, (chance * event).sum(axis=0), atol=1e-3)  # chords between nodes
    # The deepest dip is just under the lower end for one success, where only none covers.
    assert curve_of(result)[1].min() == pytest.approx((1 - (centre - half)[1, 0]) ** n, abs=1e-6)


@pytest.mark.parametrize(
    ("method", "along", "ends", "others"),
    [
        ("im", "q", [0, 6], {"b": 1}),
        ("wald", "q", [0, 6], {"b": 2, "true_m_factor": 1.2, "side": "upper"}),
        ("wald", "b", [0.5, 4], {"target": "theta"}),
        ("wald", "p2", [0.02, 0.9], {"problem": "two-proportions", "target": "ratio", "p1": 0.3}),
        ("wald", "p2", [0, 1], {"problem": "two-proportions", "p1": 0.3}),
    ],
)
def test_a_curve_agrees_with_a_finer_study(method, along, ends, others):
    between = np.sort(np.random.default_rng(1).uniform(*ends, 300))
    coarse, fine = (ib.compare(method, exact=True, **others, **{along: grid}) for grid in (ends, between))
    places, heights = curve_of(coarse)
    order = slice(None, None, 1 if places[0] < places[-1] else -1)
    drawn = np.interp(between, places[order], heights[order])
    np.testing.assert_allclose(drawn, fine.summary["coverage"], atol=1e-3)


def test_a_curve_that_is_too_dear_is_joined_and_says_so(monkeypatch):
    monkeypatch.setattr(jumps, "_MOST_TERMS", 100)
    figure = ib.plot_coverage(ib.compare({"Plain": "wald"}, q=[0, 5], exact=True))
    assert figure.axes[0].lines[0].get_xdata().tolist() == [0, 5]
    assert figure.caption.endswith("hide any jumps that could not be computed, for Plain.")


def test_a_stored_study_has_its_jumps_while_it_has_its_intervals(tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    ib.run({"methods": "wald", "exact": True, "scenarios": {"q": [0, 3, 6]}}, tmp_path)
    expected = curve_of(ib.compare("wald", q=[0, 3, 6], exact=True))
    np.testing.assert_allclose(curve_of(ib.load(tmp_path)), expected)
    intervals = tmp_path / INTERVALS
    shutil.rmtree(intervals) if intervals.is_dir() else intervals.unlink()
    assert "could not be computed" in ib.plot_coverage(ib.load(tmp_path)).caption


def heights_in(axes, values):
    """From 0 at the foot of the axes to 1 at the top."""
    axes.get_ylim()  # which settles the limits
    return (axes.transData - axes.transAxes).transform([(1, value) for value in values])[:, 1]


def test_no_dip_is_cut_off_and_none_flattens_another_panel():
    result = ib.compare(["wald", "mover"], q="0:10:0.1", b=[0, 10], exact=True)
    collapsing, calm = ib.plot_coverage(result).axes
    dips = result.summary.groupby("b")["coverage"].min()
    assert dips[0] < 0.1
    assert 0 < heights_in(collapsing, [dips[0]])[0] < 0.2
    assert np.ptp(heights_in(collapsing, [0.93, 0.95])) > 0.05
    assert np.ptp(heights_in(calm, [0.945, 0.95])) > 0.05


def test_at_five_sigma_a_curve_can_be_told_from_the_level():
    miss = 2 * stats.norm.sf(5)
    (axes,) = ib.plot_coverage(ib.compare(["mover", "wald"], q=[0, 10, 20], level=1 - miss, exact=True)).axes
    assert np.diff(heights_in(axes, 1 - miss * np.array([3, 1, 1 / 3]))).min() > 0.05


def colours_of(axes):
    image = axes.images[0]
    return image.to_rgba(image.get_array())[..., :3]


def test_the_map_shows_every_shortfall_of_im():
    """The grid of reports/coverage-map."""
    result = ib.compare("im", q="0:10:0.1", b="0:10:0.1", m=0.8, exact=True)
    red, _, blue = colours_of(ib.plot_coverage_map(result).axes[0]).T
    short = result.below_level.to_numpy().reshape(101, 101)
    assert short.sum() == 1199
    assert (red - blue)[short].min() > 0.2
    assert (red - blue)[~short].max() < 0


def test_a_map_shows_the_worst_over_other_parameters_on_one_scale():
    result = ib.compare(["wald", "mover"], q=[0, 1, 3], b=[1, 3], m=[0.5, 2], exact=True)
    rows = result.summary.query("method == 'mover'")
    for measure, worst in (("coverage", "min"), ("miss_high", "max"), ("length", "max")):
        figure = ib.plot_coverage_map(result, along=["b", "q"], measure=measure)
        wald, mover = (axes.images[0] for axes in figure.axes[:2])
        assert wald.get_clim() == mover.get_clim()
        np.testing.assert_array_equal(mover.get_array(), rows.pivot_table(measure, "q", "b", worst))


def test_chance_alone_makes_a_cell_grey_and_never_red():
    class Coin(ib.IntervalMethod):
        name, randomized = "coin", True

        def interval(self, data, query):
            return ib.Intervals(0, np.where(data.y % 20 == 0, 0, np.inf))

    result = ib.compare(Coin(), q=[1, 2, 3, 4], b=[300, 400, 500], m=[1, 2], replicates=200)
    (axes, _), rows = ib.plot_coverage_map(result, along=["q", "b"]).axes, result.judged
    low = rows.pivot_table("coverage", "b", "q", "min") < 0.95 - 1e-9
    short = rows.assign(short=result.below_level).pivot_table("short", "b", "q", "max")
    assert (low & ~short).any(axis=None)
    np.testing.assert_array_equal(np.ma.getmaskarray(axes.images[0].get_array()), low & ~short)
    assert np.ptp(to_rgb(axes.get_facecolor())) < 0.05
