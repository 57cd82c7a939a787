import matplotlib as mpl
import numpy as np
import pytest
from intervalbench.methods.count_regression import predictive
from matplotlib.figure import Figure

import intervalbench as ib
from command_line import run
from intervalbench.engine.sample import SAMPLE_SIZE
from intervalbench.report import style
from intervalbench.report.page import FIGURES
from rendered import drawn_texts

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
    figure = ib.plot_zip(ib.compare({long: "wald", "Other": "mover"}, replicates=10), figwidth=3.2)
    lines = figure.axes[0].get_title("left").split("\n")
    assert len(lines) > 1
    assert all(line[-1] in "(=,)" for line in lines)
    assert "".join(lines).replace(" ", "") == long.replace(" ", "")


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
        ib.save_figure(figure, tmp_path / f"figure.{form}")
        assert (tmp_path / f"figure.{form}").read_bytes().startswith(start)
    figure.savefig(tmp_path / "own.pdf")
    assert all(b"Type3" not in (tmp_path / name).read_bytes() for name in ("figure.pdf", "own.pdf"))
    assert dict(mpl.rcParams) == settings
    with pytest.raises(ValueError, match=r"Valid: \.pdf"):
        ib.save_figure(figure, tmp_path / "figure.doc")
    with pytest.raises(ValueError, match="Give the figure"):
        ib.save_figure(grid, tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_figure_saved_twice_gives_the_same_bytes(grid, tmp_path):
    figure = ib.plot_coverage(grid)
    for name in ("one.svg", "other.svg"):
        ib.save_figure(figure, tmp_path / name)
    assert (tmp_path / "one.svg").read_bytes() == (tmp_path / "other.svg").read_bytes()


@pytest.mark.parametrize("kind", FIGURES)
def test_every_figure_draws_on_given_axes(grid, kind):
    plot, page = FIGURES[kind][1], Figure()
    count = 1 if kind in ("tradeoff", "length-distribution") else 2
    *axes, spare = page.subplots(1, count + 1)
    with pytest.raises(ValueError, match=f"ax needs .* axes, not {count + 1}"):
        plot(grid, ax=[*axes, spare])
    assert not any(one.has_data() for one in page.axes)
    assert plot(grid, ax=axes) is page
    assert [one.has_data() for one in (*axes, spare)] == [True] * count + [False]


def test_a_tail_is_drawn_along_another_parameter(grid):
    axes = Figure().subplots()
    ib.plot_coverage(grid, along="b", measure="miss_low", q=2, ax=axes)
    rows = grid.summary.query("level == 0.68 and q == 2 and method == 'mover'")
    np.testing.assert_array_equal(axes.lines[1].get_xydata(), rows[["b", "miss_low"]])
    assert axes.lines[2].get_ydata()[0] == pytest.approx(0.16)


def test_on_one_axes_everything_makes_lines(grid):
    axes = Figure().subplots()
    ib.plot_coverage(grid, measure="power", method="wald", level=[0.68, 0.95], ax=axes)
    names = [text.get_text() for text in axes.get_legend().get_texts()]
    assert names == ["wald, 68%, b=1", "wald, 68%, b=3", "wald, 95%, b=1", "wald, 95%, b=3"]
    rows = grid.summary.query("level == 0.95 and b == 1 and method == 'wald'")
    np.testing.assert_array_equal(axes.lines[2].get_ydata(), rows["excludes_zero"])


def test_each_method_and_level_can_have_a_panel(grid):
    figure = ib.plot_coverage(grid, level=[0.68, 0.95], b=3, panels=["method", "level"])
    titles = [axes.get_title("left") for axes in figure.axes]
    assert titles == ["wald, 68%", "wald, 95%", "mover, 68%", "mover, 95%"]
    assert [axes.lines[-1].get_ydata()[0] for axes in figure.axes] == pytest.approx([0.68, 0.95] * 2)
    assert figure.axes[0].get_ylim() == figure.axes[2].get_ylim() != figure.axes[1].get_ylim()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"along": "bb"}, "Did you mean 'b'"),
        ({"measure": "powr"}, "Did you mean 'power'"),
        ({"panels": "q"}, "column to make panels of: 'q'"),
        ({"ax": "left"}, "ax takes matplotlib axes"),
        ({"figwidth": 0}, "figwidth"),
        ({"method": "im"}, "do not hold the method 'im'"),
    ],
)
def test_bad_options_are_named(grid, options, message):
    with pytest.raises(ValueError, match=message):
        ib.plot_coverage(grid, **options)


def test_any_text_that_names_a_method_selects_it():
    result = ib.compare({"Proposed": "mover", "Other": "wald"}, q=[0, 2], replicates=50)
    for method in ("Proposed", "mover", "mover()"):
        assert [text.get_text() for text in ib.plot_length(result, method=method).legends[0].texts] == [
            "Proposed"
        ]
    assert "from Other" in ib.plot_differences(result, versus="wald()").caption


def test_a_ratio_that_is_infinite_is_not_drawn_as_if_it_were_finite():
    result = ib.compare("wald", problem="two-proportions", target="ratio", p1=0.5, p2=[0, 0.2], exact=True)
    with pytest.raises(ValueError, match="true ratio is infinite"):
        ib.plot_zip(result, p2=0)
    assert ib.plot_zip(result, p2=0.2).axes[0].has_data()


def test_distributions_stand_over_their_intervals(tmp_path):
    figure = ib.plot_distributions(["im", "wald"], y=5, w=2, m=0.8)
    for axes, target in zip(figure.axes, ("q", "b", "theta"), strict=True):
        density, _floor, *bars = axes.lines
        assert axes.get_xlabel() == target
        for bar, method in zip(bars, ("im", "wald"), strict=True):
            assert max(bar.get_ydata()) < 0 <= min(density.get_ydata())
            ends = ib.interval(method, y=5, w=2, m=0.8, target=target)
            assert bar.get_xdata().tolist() == [ends.lower, ends.upper]
    words = ["interval", "--method", "im", "--w", 0, "--m", 0.8, "--plot"]
    assert run(*words, tmp_path / "a.svg", "--y", 0).status == 0
    assert (tmp_path / "a.svg").read_bytes().startswith(b"<?xml")
    assert "one observation, not 2" in run(*words, tmp_path / "b.svg", "--y", "1,2").err
    assert "Valid: .pdf" in run(*words, tmp_path / "c.doc", "--y", 1).err


def test_a_predictive_check_draws_on_given_axes(monkeypatch):
    shown, copies = ib.Data(x=np.arange(3.0), y=np.array([1, 0, 4])), np.array([[1.0, 1, 3], [0, 2, 5]])
    monkeypatch.setattr(predictive, "replicate", lambda *_: (shown, copies))
    page = Figure()
    axes = page.subplots(1, 2)
    assert predictive.plot_predictive(shown.x, shown.y, ax=axes) is page
    assert axes[0].lines[1].get_ydata().tolist() == [1, 0, 4]
    with pytest.raises(ValueError, match="needs 2 axes, not 1"):
        predictive.plot_predictive(shown.x, shown.y, ax=axes[0])


def test_the_command_draws_what_it_printed(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(style, "save_figure", lambda figure, _: figures.append(figure))
    counts = {"x1": 3, "n1": 6, "x2": 0, "n2": 5}
    words = [word for name, value in counts.items() for word in (f"--{name}", value)]
    run("interval", "--problem", "two-proportions", *words, "--target", "ratio", "--plot", tmp_path / "a.pdf")
    (axes,) = figures[0].axes
    assert [text.get_text() for text in axes.get_yticklabels()] == ["buehler"]
    bar, arrow = axes.lines
    assert bar.get_xdata()[0] == ib.interval(problem="two-proportions", target="ratio", **counts).lower
    assert arrow.get_marker() == ">"


@pytest.mark.slow
def test_the_length_bound_is_rounded_down_and_clear_of_the_marks():
    asked = {"problem": "proportion", "n": 40}
    assert 0.23605 < ib.length_bound(**asked) < 0.2361
    printed = run("calibrate", "--problem", "proportion", "--n", 40, "--method", "blaker").out
    assert "bound: 0.2360." in printed
    figure = ib.plot_tradeoff(ib.compare(["wald", "jeffreys", "blaker"], p="0:1:0.001", exact=True, **asked))
    note, (axes,) = dict(drawn_texts(figure))["length bound 0.2360"], figure.axes
    marks = [line.get_window_extent() for line in axes.lines if len(line.get_xdata()) == 1]
    assert len(marks) == 3
    assert not note.count_overlaps(marks)


def test_a_few_huge_ends_do_not_squeeze_a_zip_plot():
    result = ib.compare(
        "miettinen-nurminen",
        problem="two-proportions",
        target="ratio",
        p1=0.5,
        p2=0.3,
        n1=15,
        n2=15,
        exact=True,
    )
    assert ib.plot_zip(result).axes[0].get_xlim()[1] < 30
