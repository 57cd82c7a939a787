"""The figures for the exact methods for two proportions in docs/proportions.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.testing import assert_coverage

PAGE = (Path(__file__).parents[2] / "docs/proportions.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("### Exact intervals")[2]
PROBLEM = "two-proportions"
SQUARE = {"problem": PROBLEM, "p1": ib.Range(0, 1), "p2": ib.Range(0, 1)}
SIZES = [(10, 10), (20, 20), (50, 50), (5, 100)]
SERVED = [
    ("buehler", "difference"),
    ("buehler", "ratio"),
    ("chan-zhang", "difference"),
    ("agresti-min", "difference"),
]
EVERY_SIDE = [
    (method, target, side)
    for method, target in SERVED
    for side in ("two-sided", "upper", "lower")
    if method != "agresti-min" or side == "two-sided"
]


def mean_length(method, target, n1, n2):
    """Uniform chances make the counts uniform."""
    x1, x2 = np.indices((n1 + 1, n2 + 1))
    lower, upper = ib.interval(method, problem=PROBLEM, target=target, x1=x1, n1=n1, x2=x2, n2=n2)
    return np.mean(1 / (1 + lower) - 1 / (1 + upper) if target == "ratio" else upper - lower)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "target"), SERVED)
def test_the_table(method, target):
    row = re.search(rf"\| `{method}` \| `{target}` \|.*", SECTION)[0]
    lowest, *lengths = map(float, re.findall(r"0\.\d+", row))
    worst = ib.worst_case(method, target=target, n1=20, n2=20, **SQUARE)
    assert worst.coverage == pytest.approx(lowest, abs=5e-5)
    assert [mean_length(method, target, *sizes) for sizes in SIZES] == pytest.approx(lengths, abs=5e-5)


@pytest.mark.parametrize(("method", "target", "side"), EVERY_SIDE)
def test_the_level_holds(method, target, side):
    assert_coverage(method, at_least=0.95, target=target, side=side, n1=12, n2=[5, 12], **SQUARE)


@pytest.mark.slow
@pytest.mark.parametrize("level", [0.68, 0.9, 0.9999])
@pytest.mark.parametrize(("method", "target", "side"), EVERY_SIDE)
def test_other_levels_and_sizes_hold(method, target, side, level):
    asked = {"level": level, "target": target, "side": side}
    assert_coverage(method, at_least=level, n1=[1, 21], n2=[2, 30], **asked, **SQUARE)


@pytest.mark.slow
@pytest.mark.parametrize("target", ["difference", "ratio"])
def test_buehler_holds_for_large_groups(target):
    assert_coverage("buehler", at_least=0.95, target=target, n1=[3, 100], n2=150, **SQUARE)
    rare = {"p1": ib.Range(0, 3e-8), "p2": ib.Range(0, 3e-5), "n1": 10**9, "n2": 10**6}
    assert_coverage("buehler", at_least=0.95, problem=PROBLEM, target=target, side="upper", **rare)
