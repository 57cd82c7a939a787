"""The figures for the closed forms, and for one proportion, in docs/proportions.md."""

import re
from pathlib import Path

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.testing import assert_coverage

PAGE = (Path(__file__).parents[2] / "docs/proportions.md").read_text(encoding="utf-8")
METHODS = ["clopper-pearson", "blaker", "agresti-coull", "im", "jeffreys", "wilson", "wald"]
WHOLE = {"problem": "proportion", "p": ib.Range(0, 1)}


def figures(start):
    """The last two cells of the first row that starts so."""
    return map(float, re.search(rf"\| {re.escape(start)} \|.*\| ([\d.]+) \| ([\d.]+) \|", PAGE).groups())


@pytest.mark.parametrize("method", METHODS)
def test_the_table(method):
    lowest, length = figures(f"`{method}`")
    worst = ib.worst_case(method, n=50, **WHOLE)
    assert worst.coverage == pytest.approx(lowest, abs=5e-5)
    lower, upper = ib.interval(method, problem="proportion", x=np.arange(51), n=50)
    assert np.mean(upper - lower) == pytest.approx(length, abs=5e-5)  # a uniform p makes x uniform


@pytest.mark.parametrize(
    ("method", "target"),
    [
        *((method, "difference") for method in ("agresti-caffo", "miettinen-nurminen", "newcombe", "wald")),
        *((method, "ratio") for method in ("miettinen-nurminen", "wald")),
    ],
)
def test_the_table_for_two_groups(method, target):
    lowest, length = figures(f"`{method}` | `{target}`")
    asked = {"problem": "two-proportions", "target": target, "n1": 20, "n2": 20}
    assert ib.worst_case(method, **asked).coverage == pytest.approx(lowest, abs=5e-5)
    x1, x2 = np.indices((21, 21))
    lower, upper = ib.interval(method, x1=x1, x2=x2, **asked)
    lengths = 1 / (1 + lower) - 1 / (1 + upper) if target == "ratio" else upper - lower
    assert lengths.mean() == pytest.approx(length, abs=5e-5)


def test_a_grid_flatters_wilson():
    grid = ib.compare("wilson", problem="proportion", p="0.001:0.999:0.001", n=50, exact=True)
    assert grid.summary.coverage.min() == pytest.approx(0.8605, abs=5e-5)


@pytest.mark.parametrize("level", [0.68, 0.95, 0.999])
@pytest.mark.parametrize(
    ("method", "side"),
    [("blaker", "two-sided"), *(("clopper-pearson", side) for side in ("two-sided", "upper", "lower"))],
)
def test_the_exact_methods_hold_their_level(method, side, level):
    assert_coverage(method, at_least=level, level=level, side=side, n=[1, 2, 7, 50, 301], **WHOLE)
