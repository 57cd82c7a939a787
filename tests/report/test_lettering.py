"""No label overlaps another or leaves the page, and users' text stays text."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import intervalbench as ib
from intervalbench.report.page import FIGURES
from intervalbench.report.style import WIDTH
from rendered import drawn_texts, flaws

NARROW = 3.4  # inches: one column of a journal, or a phone
NAMES = {
    "Proposed interval with a padded upper end (tuned on the default box)": "mover",
    r"_first $x^2$ \alpha_1 $\nonsense$": "wald",
    "Profile likelihood ratio, after Rolke, López and Conrad": "profile",
    "W" * 40: "score",
}
MANY = ["wald", "mover", "im", "profile", "score", *(f"bayes(b_prior=gamma({k}, 0.5))" for k in range(1, 10))]
STUDIES = {
    "long names": {"methods": NAMES, "q": [0, 1, 2], "b": [1, 3], "replicates": 100},
    "many methods": {"methods": MANY, "q": [0, 1, 2], "b": [1, 3], "replicates": 100},
    "five sigma": {
        "methods": ["wald", "mover"],
        "q": "0:20:5",
        "b": [1, 3, 10],
        "level": 1 - 5.7e-7,
        "exact": True,
    },
    "ratio": {
        "problem": "two-proportions",
        "target": "ratio",
        "p1": "0.1:1:0.1",
        "p2": [0.1, 0.5],
        "exact": True,
    },
}


def test_the_check_finds_overlaps_and_text_off_the_page():
    page = Figure((4, 3), layout="constrained")
    axes = page.subplots()
    assert not flaws(page)
    axes.set_xticks([0, 0.01, 1], ["0", "0.01", "1"])
    page.text(0.95, 0.5, "too far right")
    assert flaws(page) == ["too far right", ("0", "0.01")]


@pytest.mark.parametrize("q", [[0, 0.01, 0.1, 1, 10], [0.01, 0.1, 1, 10, 100, 1000]])
def test_ticks_of_values_that_grow_by_factors(q):
    result = ib.compare("wald", q=q, b=[1, 3, 10], replicates=100)
    assert not flaws(ib.plot_coverage(result))
    assert not flaws(ib.plot_coverage_map(result, figwidth=NARROW))
    assert {f"{value:g}" for value in q} <= {text for text, _ in drawn_texts(ib.plot_length(result, b=3))}


@pytest.mark.parametrize("figwidth", [WIDTH, pytest.param(NARROW, marks=pytest.mark.slow)])
@pytest.mark.parametrize("level", [0.68, 0.95])
def test_the_trade_off_of_weak_signals(level, figwidth):
    """reports/weak-signals, with quadrature for the sampler of the same posterior."""
    methods = {"im": "im", "bayes-pymc": "bayes", "wald": "wald", "profile": "profile"}
    result = ib.compare(methods, q="0:10:0.5", b=[0.5, 3, 10], m=0.8, level=level, seed=1)
    figure = ib.plot_tradeoff(result, figwidth=figwidth)
    assert not flaws(figure)
    assert set(methods) <= {text.get_text() for text in figure.axes[0].texts}


@pytest.mark.slow
@pytest.mark.parametrize("study", STUDIES)
def test_no_figure_of_a_report_has_a_flaw(study):
    result = ib.compare(**STUDIES[study])
    for kind, (_, plot) in FIGURES.items():
        for figwidth in (WIDTH, NARROW):
            assert not flaws(plot(result, figwidth=figwidth)), (kind, figwidth)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_no_figure_of_a_random_grid_has_a_flaw(seed):
    rng = np.random.default_rng(seed)
    q, b = (10 ** rng.uniform(-3, 3, rng.integers(3, 8)) for _ in range(2))
    result = ib.compare(["wald", "mover"], q=q, b=b[:4], level=rng.choice([0.68, 0.95, 0.999]), replicates=50)
    for plot in (ib.plot_coverage, ib.plot_coverage_map, ib.plot_tradeoff):
        assert not flaws(plot(result, figwidth=rng.uniform(NARROW, WIDTH)))


@pytest.fixture(scope="module")
def named():
    return ib.compare({r"_a$\bad{$": "wald", "Ours\x01": "mover"}, q=[0, 1, 2], b=[1, 3], replicates=50)


@pytest.mark.parametrize("kind", FIGURES)
def test_a_display_name_is_drawn_as_typed(named, kind):
    """A user's axes are saved under matplotlib's own settings. As mathematics, the name would not parse."""
    page = Figure((9, 3))
    axes = page.subplots(1, 1 if kind in ("tradeoff", "length-distribution") else 2)
    FIGURES[kind][1](named, ax=axes)
    drawn = " ".join(text for text, _ in drawn_texts(page)) + page.caption
    assert r"_a$\bad{$" in drawn.removesuffix(page.caption)
    assert "Ours" in drawn
    assert "wald" not in drawn
    assert "mover" not in drawn


def test_a_control_character_leaves_an_svg_readable(named):
    assert ElementTree.fromstring(ib.plot_length(named, b=1).rendered("svg")).tag.endswith("svg")


def test_distributions_and_sensitivities_show_names_on_given_axes():
    page = Figure((12, 3), layout="constrained")
    *three, last = page.subplots(1, 4)
    ib.plot_distributions({"$Ours": "wald"}, y=5, w=2, m=0.8, ax=three)
    ib.plot_sensitivity(ib.sensitivity({"_Theirs": "profile"}, b=[1, 3], m=10), ax=last)
    assert {"$Ours", "_Theirs, m=10, 95% limit"} <= {text for text, _ in drawn_texts(page)}
    assert not flaws(page)
