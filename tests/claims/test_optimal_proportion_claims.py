"""The figures for `optimal` and the length bound in docs/proportions.md."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import milp
from scipy.stats import binom

import intervalbench as ib
from intervalbench.testing import assert_coverage

PAGE = (Path(__file__).parents[2] / "docs/proportions.md").read_text(encoding="utf-8")
slow = pytest.mark.slow


def figures(label):
    return [float(cell) for cell in re.search(rf"^\| {label} \|(.*)\|$", PAGE, re.MULTILINE)[1].split("|")]


@pytest.mark.parametrize("n", [10, 20, 50, 100])
def test_one_proportion(n):
    box = {"problem": "proportion", "p": ib.Range(0, 1), "n": n}
    length, least, bound = figures(f"`n = {n}`")
    assert_coverage("optimal", at_least=0.95, **box)
    assert ib.worst_case("optimal", **box).mean_length == pytest.approx(length, abs=5e-6)
    assert ib.length_bound(**box) == pytest.approx(bound, abs=5e-4)
    # Each p needs at least its most probable counts that hold the level, and all counts weigh the same.
    p = (np.arange(50_000)[:, None] + 0.5) / 100_000
    held = np.cumsum(-np.sort(-binom.pmf(np.arange(n + 1), n, p)), axis=1)
    assert ((held < 0.95).sum(axis=1) + 1).mean() / (n + 1) == pytest.approx(least, abs=1e-5)
    assert length < least + 2e-4


@pytest.mark.parametrize("n", [10, pytest.param(20, marks=slow), pytest.param(50, marks=slow)])
def test_a_difference(n):
    box = {"problem": "two-proportions", "n1": n, "n2": n}
    length, rival, _, bound = figures(f"{n} a group")
    worst = ib.worst_case("optimal", **box)
    assert worst.bound >= 0.95
    assert worst.mean_length == pytest.approx(length, abs=5e-4)
    assert ib.worst_case("agresti-min", **box).mean_length == pytest.approx(rival, abs=5e-4)
    assert ib.length_bound(**box) == pytest.approx(bound, abs=5e-4)


def fewest_accepted(n, difference, whole):
    """At one difference, a bound on the outcomes that a valid test accepts: the primal, by SciPy's solver."""
    x, p2 = np.arange(n + 1), (1 - difference) * np.sin(np.linspace(0, np.pi / 2, 41))[:, None, None] ** 2
    laws = binom.pmf(x[:, None], n, np.minimum(p2 + difference, 1)) * binom.pmf(x, n, p2)
    constraints = laws.reshape(len(p2), -1) / 0.05, -np.inf, 1
    rejected = milp(-np.ones((n + 1) ** 2), integrality=whole, bounds=(0, 1), constraints=constraints)
    return (n + 1) ** 2 + (rejected.mip_dual_bound if whole else rejected.fun)


@slow
@pytest.mark.parametrize("n", [10, 20, 50])
def test_the_bounds_for_a_difference_are_those_of_the_programmes(n):
    points = 150 if n < 50 else 50  # a small table's whole numbers jump further
    differences = (np.arange(points) + 0.5) / points  # the negative ones mirror these
    accepted = np.array([fewest_accepted(n, difference, whole=False) for difference in differences])
    bound = ib.length_bound(problem="two-proportions", n1=n, n2=n)
    assert 0 < 2 * accepted.mean() / (n + 1) ** 2 - bound < 5e-4
    # Without randomization the number is whole. Only small tables gain much from the integer programme.
    if n == 10:
        accepted = [fewest_accepted(n, difference, whole=True) for difference in differences]
    least = 2 * np.ceil(np.subtract(accepted, 1e-6)).mean() / (n + 1) ** 2
    assert least == pytest.approx(figures(f"{n} a group")[2], abs=5e-4)
