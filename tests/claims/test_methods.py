"""The figures in docs/methods.md, docs/comparing.md and docs/exact.md, the unflattering ones too."""

import re
from pathlib import Path

import pytest

import intervalbench as ib
from intervalbench.testing import assert_coverage, assert_shorter

BOX = {"q": ib.Range(0, 10), "b": ib.Range(0, 10), "m": 0.8}
PAGE = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
SLOW = ("optimal", "neyman", "feldman-cousins")


def table(heading):
    """Each method's figures at m = 0.8 and at m = 10, as they are printed."""
    section = PAGE.split(f"### {heading}\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| `(\S+)` ((?:\| [\d.]+ ){6})", section, re.MULTILINE)
    figures = {method: re.findall(r"[\d.]+", cells) for method, cells in rows}
    return {method: {0.8: six[:3], 10: six[3:]} for method, six in figures.items()}


TABLES = {"two-sided": table("For an interval"), "upper": table("For an upper limit")}


def test_the_tables_were_found():
    assert [len(rows) for rows in TABLES.values()] == [16, 10]


@pytest.mark.parametrize(
    ("side", "method", "m"),
    [
        pytest.param(side, method, m, marks=[pytest.mark.slow] * (method in SLOW))
        for side, rows in TABLES.items()
        for method in rows
        for m in (0.8, 10)
    ],
)
def test_the_tables_of_methods(side, method, m):
    worst = ib.worst_case(method, **BOX | {"m": m}, side=side)
    found = [f"{worst.coverage:.3f}", f"{worst.mean_coverage:.3f}", f"{worst.mean_length:.2f}"]
    assert found == TABLES[side][method][m]


def test_which_upper_limits_are_zero_in_a_deficit():
    limits = {name: ib.interval(name, y=3, w=300, m=10, side="upper").upper for name in TABLES["upper"]}
    assert {name for name, limit in limits.items() if limit > 0} == {"buehler", "bayes", "cls", "profile"}


def test_buehler_costs_less_length_than_im_conservative():
    assert_shorter("buehler", than="im-conservative", **BOX)
    assert ib.worst_case("buehler", **BOX).mean_length <= 13.2
    assert ib.worst_case("buehler", **BOX, side="upper").mean_length <= 12.8


@pytest.mark.parametrize(
    ("method", "coverage", "length", "lowest", "q", "b", "mean_length"),
    [
        # From slow direct implementations, summed over the sample space.
        ("im", 0.96042979, 8.23285695, 0.928991, 2.670310, 0, 12.448),
        ("bayes", 0.96991647, 8.24326535, 0.925985, 7.347088, 0, 12.159),
        ("wald", 0.94882907, 7.55977234, 0, 0, 0, 11.775),
        ("profile", 0.95091576, 8.26978301, 0.839630, 1.920729, 0, 12.428),
        ("mover", 0.97326859, 8.92051157, 0.953366, 4.340101, 10, 13.153),
        ("im-conservative", 0.98267550, 9.28738282, 0.966947, 8.649679, 10, 13.704),
    ],
)
def test_independent_figures(method, coverage, length, lowest, q, b, mean_length):
    row = ib.compare(method, q=2, b=3, m=0.8, exact=True).summary.iloc[0]
    assert (row.coverage, row.length) == pytest.approx((coverage, length), abs=1e-8)
    simulated = ib.compare(method, q=2, b=3, m=0.8, replicates=200_000).summary.iloc[0]
    assert abs(simulated.coverage - coverage) < 3.5 * simulated.coverage_se
    assert abs(simulated.length - length) < 3.5 * simulated.length_se
    worst = ib.worst_case(method, **BOX)
    assert (worst.coverage, worst.q, worst.b) == pytest.approx((lowest, q, b), abs=1e-6)
    assert worst.mean_length == pytest.approx(mean_length, abs=1e-3)


def test_im_for_the_other_targets():
    coverage = ib.compare("im", q=2, b=3, m=0.8, target=["b", "theta"], exact=True).summary.coverage
    assert coverage.tolist() == pytest.approx([0.96432749, 0.92774426], abs=1e-8)


def test_im_is_close_to_nominal_on_average_but_not_guaranteed():
    assert_coverage("im", at_least=0.92, below=0.95, **BOX)
    assert ib.worst_case("im", **BOX).mean_coverage == pytest.approx(0.95, abs=0.006)


def test_mover_holds_only_for_some_m():
    assert_coverage("mover", at_least=0.95, **BOX | {"m": [0.2, 0.3, 0.5, 0.8]})
    assert_coverage("mover", at_least=0.9195, below=0.9205, **BOX | {"m": 0.05})
    assert_coverage("mover", at_least=0.8565, below=0.8575, **BOX | {"m": 20})
    assert_shorter("mover", than="im-conservative", **BOX)


def test_im_conservative_is_safe():
    assert_coverage(
        "im-conservative", at_least=0.95, q=ib.Range(0, 30), b=ib.Range(0, 30), m=[0.2, 0.8, 3, 20]
    )
    assert_coverage("im-conservative", at_least=0.95, q=[0, 50, 500], b=[100, 2000], m=0.8)


@pytest.mark.parametrize("method", ["wald", "profile"])
def test_approximations_hold_at_large_counts(method):
    assert_coverage(method, at_least=0.947, q=[0, 50, 500], b=2000, m=0.8)


def test_rstar_is_close_when_zero_counts_are_rare():
    assert_coverage("rstar", at_least=0.94, q=ib.Range(0, 10), b=ib.Range(10, 20), m=0.8)


def test_a_central_interval_never_holds_zero():
    assert_coverage("bayes(kind=central)", below=1e-9, q=0, b=3, m=0.8)
