"""The findings for an estimated background and a measured efficiency, and the defaults that rest on them."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.registry.lookup import forget_plugins, get_problem

REPORTS = Path(__file__).parents[2] / "reports"
CLOSED = {"im-floored": "floored-closed", "bayes-pymc": "bayes-closed"}
SIDES = ("two-sided", "upper", "lower")


def lowest_on_page(problem, side):
    page = (REPORTS / problem / "README.md").read_text("utf-8")
    table = re.search("<!-- sides -->(.*?)<!-- end -->", page, re.DOTALL)[1]
    header, _, *rows = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in table.strip().splitlines()
    )
    return {row[0]: float(row[header.index(side)]) for row in rows if row[header.index(side)]}


@pytest.fixture
def report_plugins():
    for name in ("closed_forms.py", "ignored.py"):
        ib.load_plugin(REPORTS / "onoff-efficiency" / name)
    yield
    forget_plugins()


@pytest.mark.parametrize("problem", ["estimated-background", "onoff-efficiency"])
@pytest.mark.parametrize("side", SIDES)
def test_the_default_is_the_method_that_came_nearest(problem, side):
    lowest = lowest_on_page(problem, side)
    default = get_problem(problem).own_data_method(side)
    assert lowest[default if default in lowest else CLOSED[default]] == max(lowest.values())


@pytest.mark.parametrize(
    ("method", "asked"),
    [
        ("im-floored", {"problem": "estimated-background", "b_estimate": 3, "b_error": 1, "side": "upper"}),
        ("im-floored", {"problem": "onoff-efficiency", "w": 3, "m": 1, "z": 25, "k": 25}),
    ],
)
def test_the_default_says_that_it_has_no_guarantee(method, asked):
    with pytest.warns(RuntimeWarning, match="No method is guaranteed"):
        found = ib.interval(y=9, **asked)
    assert found.upper == ib.interval(method, y=9, **asked).upper


@pytest.mark.slow
@pytest.mark.parametrize("side", SIDES)
def test_the_lowest_coverage_with_an_estimated_background(side):
    """Each method is at its worst on the least background or on the greatest."""
    summary = runpy.run_path(str(REPORTS / "estimated-background" / "build.py"))["summary"]
    found = summary(side, [(0.5, 0.05), (0.5, 0.15), (100, 10), (100, 50)]).groupby("method").coverage.min()
    assert found.to_dict() == pytest.approx(lowest_on_page("estimated-background", side), abs=0.004)


def test_the_caveat_gives_the_lowest_coverage_found():
    lowest = [lowest_on_page("estimated-background", side)["im-floored"] for side in ("two-sided", "upper")]
    said = re.findall(r"0\.\d+", get_problem("estimated-background").own_data_caveat)
    assert said == [f"{coverage:.2f}" for coverage in lowest]


@pytest.mark.parametrize(
    ("unfloored", "efficiency", "asked"),
    [
        ("im-conservative", 1, {"problem": "estimated-background", "b_estimate": 10, "b_error": 1}),
        ("im-sampled", 0.5, {"problem": "onoff-efficiency", "w": 100, "m": 10, "z": 25, "k": 50}),
    ],
)
def test_no_deficit_collapses_the_default(unfloored, efficiency, asked):
    y = np.arange(30)
    with pytest.warns(RuntimeWarning, match="No method is guaranteed"):
        found = ib.interval(y=y, **asked)
    plain = ib.interval(unfloored, y=y, **asked)
    assert plain.upper[3] == 0
    assert found.upper.min() == pytest.approx(-np.log(0.025) / efficiency)  # the limit from no counts
    assert (found.upper >= plain.upper).all()
    assert (found.lower == plain.lower).all()


@pytest.mark.slow
@pytest.mark.usefixtures("report_plugins")
@pytest.mark.parametrize(
    ("side", "method", "q", "b", "m", "k"),
    [
        ("two-sided", "floored-closed", 9.75, 0.5, 3, 25),
        ("upper", "floored-closed", 6.75, 0.5, 0.2, 4),
        ("lower", "floored-closed", 0.25, 10, 0.8, 25),
        ("two-sided", "im-closed", 0.5, 10, 0.8, 25),
        ("two-sided", "bayes-closed", 10, 0.5, 3, 4),
        ("two-sided", "profile", 4, 0.5, 0.8, 4),
        ("two-sided", "wald", 0.25, 0.5, 0.2, 25),
        ("upper", "im-closed", 6.75, 0.5, 0.2, 4),
        ("upper", "bayes-closed", 10, 0.5, 0.2, 25),
        ("upper", "profile", 1.75, 0.5, 0.8, 25),
        ("upper", "wald", 0.25, 0.5, 0.2, 25),
        ("lower", "im-closed", 0.25, 10, 0.8, 25),
        ("lower", "bayes-closed", 0, 0.5, 0.2, 25),
        ("lower", "profile", 0.25, 10, 0.2, 25),
        ("lower", "wald", 0, 3, 0.2, 25),
    ],
)
def test_the_lowest_coverage_with_a_measured_efficiency(side, method, q, b, m, k):
    summary = ib.compare(
        method, problem="onoff-efficiency", side=side, q=q, b=b, m=m, k=k, exact=True
    ).summary
    assert summary.coverage[0] == pytest.approx(lowest_on_page("onoff-efficiency", side)[method], abs=6e-4)


@pytest.mark.usefixtures("report_plugins")
def test_ignoring_the_efficiencys_error_leaves_a_limit_covering_78_percent():
    asked = {"problem": "onoff-efficiency", "side": "upper", "q": 100, "b": 3, "m": 3, "exact": True}
    ignored, profiled = ib.compare(["error-ignored", "profile"], **asked).summary.coverage
    assert (ignored, profiled) == pytest.approx((0.78, 0.95), abs=0.005)


@pytest.mark.slow
@pytest.mark.usefixtures("report_plugins")
@pytest.mark.parametrize(
    ("closed", "sampled"),
    [
        ("floored-closed", "im-floored(draws=100000)"),
        ("im-closed", "im-sampled(draws=100000)"),
        pytest.param("bayes-closed", "bayes-pymc(draws=10000)", marks=pytest.mark.pymc),
    ],
)
@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_the_closed_forms_are_the_shipped_methods(closed, sampled, side):
    asked = {
        "problem": "onoff-efficiency",
        "y": [10, 1],
        "w": 3,
        "m": 2.5,
        "z": [25, 9],
        "k": 25,
        "side": side,
    }
    found, expected = (np.array([*ib.interval(method, **asked)]) for method in (closed, sampled))
    assert found == pytest.approx(expected, abs=0.03 * expected.max())
