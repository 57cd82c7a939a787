import matplotlib as mpl
import numpy as np
import pytest

import intervalbench as ib
from command_line import run
from intervalbench.engine.sample import SAMPLE_SIZE

METHODS = ["wald", "mover"]


@pytest.fixture(scope="module")
def grid():
    return ib.compare(METHODS, q=[0, 2, 5], b=[1, 3], level=[0.68, 0.95], replicates=2000)


def test_coverage_is_drawn_with_its_level_and_bands(grid):
    (axes,) = ib.plot_coverage(grid, level=0.95, b=3).axes
    rows = grid.summary.query("level == 0.95 and b == 3")
    *curves, nominal = axes.lines
    for curve, band, method in zip(curves, axes.collections, METHODS, strict=True):
        own = rows[rows["method"] == method]
        np.testing.assert_array_equal(curve.get_xydata(), own[["q", "coverage"]])
        corners = band.get_paths()[0].vertices
        assert np.ptp(corners[corners[:, 0] == 2, 1]) == pytest.approx(
            3.92 * own["coverage_se"].iloc[1], rel=0.03
        )
    assert nominal.get_ydata()[0] == 0.95


def test_maps_share_a_scale_centred_on_the_level(grid):
    images = [axes.images[0] for axes in ib.plot_coverage_map(grid).axes[:2]]
    assert images[0].get_clim() == images[1].get_clim()
    assert np.mean(images[0].get_clim()) == pytest.approx(0.68)
    expected = grid.summary.query("level == 0.68 and method == 'mover'").pivot_table("coverage", "b", "q")
    np.testing.assert_array_equal(images[1].get_array(), expected)


def test_a_method_keeps_its_colour(grid):
    both, alone = (ib.plot_length(grid, b=1, method=shown).axes[0].lines for shown in (METHODS, "mover"))
    difference = ib.plot_differences(grid, versus="wald").axes[0].lines[0]
    assert both[0].get_color() != both[1].get_color() == alone[0].get_color() == difference.get_color()


def test_differences_are_turned_towards_their_reference(grid):
    lengths = grid.summary.query("level == 0.68").groupby("method")["length"].mean()
    for versus, other in (METHODS, METHODS[::-1]):
        mark = ib.plot_differences(grid, versus=versus).axes[1].lines[2]
        assert mark.get_xdata()[0] == pytest.approx(lengths[other] - lengths[versus])


@pytest.mark.parametrize("how", [{"exact": True}, {"replicates": 3000}, {"exact": True, "side": "upper"}])
def test_the_sample_behind_zip_and_length_plots_agrees_with_the_summary(how):
    result = ib.compare("wald", q=[0, 2, 5], **how)
    sample, row = result.table("sample"), result.summary.iloc[1]
    assert set(sample["q"]) == {2}
    assert sample["covered"].mean() == pytest.approx(row["coverage"], abs=1 / SAMPLE_SIZE)
    assert sample["covered"].is_monotonic_decreasing
    assert sample["length"].mean() == pytest.approx(row["length"], rel=2e-3)
    assert "q=5, b=3" in ib.plot_zip(result, q=5).caption


def test_a_long_label_breaks_between_its_words_and_stays_whole():
    long = "bayes(kind=central, b_prior=gamma(2, 0.5))"
    figure = ib.plot_zip(ib.compare([long, *METHODS, "im", "score"], replicates=10))
    lines = figure.axes[0].get_title("left").split("\n")
    assert lines == ["bayes(kind=", "central,", "b_prior=gamma(2,", "0.5))"]


def test_what_a_study_lacks_is_said(grid):
    with pytest.raises(ValueError, match="needs a grid over two"):
        ib.plot_coverage_map(grid, b=3)
    with pytest.raises(ValueError, match=r"value of b in these results: 4.*Valid: 1, 3"):
        ib.plot_coverage(grid, b=4)
    with pytest.raises(ValueError, match="Did you mean 'level'"):
        ib.plot_zip(grid, levels=0.95)


def test_figures_save_in_three_formats_and_leave_the_user_s_style(grid, tmp_path):
    settings, figure = dict(mpl.rcParams), ib.plot_tradeoff(grid)
    for form, start in (("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")):
        figure.savefig(tmp_path / f"figure.{form}")
        assert (tmp_path / f"figure.{form}").read_bytes().startswith(start)
    assert b"Type3" not in (tmp_path / "figure.pdf").read_bytes()
    assert dict(mpl.rcParams) == settings


def test_distributions_stand_over_their_intervals(tmp_path):
    figure = ib.plot_distributions(["im", "wald"], y=5, w=2, m=0.8)
    for top, bottom, target in zip(figure.axes[:3], figure.axes[3:], ("q", "b", "theta"), strict=True):
        assert (bottom.get_xlabel(), len(top.lines)) == (target, 1)
        for bar, method in zip(bottom.lines, ("im", "wald"), strict=True):
            ends = ib.interval(method, y=5, w=2, m=0.8, target=target)
            assert bar.get_xdata().tolist() == [ends.lower, ends.upper]
    words = ["interval", "--method", "im", "--w", 0, "--m", 0.8, "--plot"]
    assert run(*words, tmp_path / "a.svg", "--y", 0).status == 0
    assert (tmp_path / "a.svg").read_bytes().startswith(b"<?xml")
    assert "one observation, not 2" in run(*words, tmp_path / "b.svg", "--y", "1,2").err
    assert "Valid: .pdf" in run(*words, tmp_path / "c.doc", "--y", 1).err
