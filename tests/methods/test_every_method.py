"""The contract, and each kind of fault seen in other packages, over every on/off method that ships."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intervalbench as ib
from intervalbench.registry import lookup as registry
from intervalbench.testing import parametrize_with_checks
from whole_range import levels, observations

FIVE_SIGMA = 0.9999994266968563
VARIANTS = ["profile(bounded=False)", "bayes(kind=central)", "im(zeros=unweighted)"]
SLOW = {"neyman", "optimal", "bayes-pymc"}


def shipped(problem):
    return [name for name, entry in registry.methods_for(problem).items() if entry.default]


QUICK = [name for name in shipped("onoff") if name not in SLOW] + VARIANTS
every_method = pytest.mark.parametrize(
    "method",
    [
        *QUICK,
        *(
            pytest.param(name, marks=[pytest.mark.slow] + [pytest.mark.pymc] * ("pymc" in name))
            for name in sorted(SLOW)
        ),
    ],
)


def ends(method, y, w, m, level=0.95):
    side = registry.get_method(method, "onoff").sides[0]
    found = ib.interval(method, y=y, w=w, m=m, level=level, side=side)
    assert not found.errors
    return found


def test_every_shipped_file_loads():
    assert {source.origin: source.error for source in registry.sources() if source.error} == {}


@parametrize_with_checks([*QUICK, "calibrated(im, nominal=0.93, level=0.9)"])
def test_contract(method, check):
    check(method)


@pytest.mark.slow
@parametrize_with_checks(["neyman", "optimal"])
def test_contract_of_constructions(method, check):
    check(method)


@pytest.mark.slow
@pytest.mark.pymc
@parametrize_with_checks("bayes-pymc")
def test_contract_of_pymc(method, check):
    check(method)


@parametrize_with_checks(shipped("known-background"), problem="known-background")
def test_contract_with_a_known_background(method, check):
    check(method)


@every_method
def test_a_root_near_zero_is_not_missed(method):
    found = ends(method, 8, 2, 1)
    assert -1 < found.lower < 1.2
    assert 11.5 < found.upper < 15.5


@every_method
def test_zero_counts_at_five_sigma(method):
    if method == "im-sampled":  # too few draws to reach the quantile
        with pytest.raises(ib.Refusal, match="draws"):
            ends(method, 0, 0, 0.8, FIVE_SIGMA)
        return
    found = ends(method, 0, 0, 0.8, FIVE_SIGMA)
    collapses = method in ("wald", "bootstrap")  # by their definitions
    assert found.upper == 0 if collapses else 7 < found.upper < 30


@every_method
def test_no_fixed_search_range(method):
    for y, low, high in ((50, 60, 72), (200, 222, 245)):
        assert low < ends(method, y, 0, 0.8).upper < high


@every_method
def test_no_stop_at_a_gap(method):
    """A search that stops early shows as an upper end that falls when the level rises."""
    y, w = np.indices((3, 8)).reshape(2, -1)
    uppers = [ends(method, y, w, 2, level).upper for level in (0.68, 0.9, 0.95)]
    assert (np.diff(uppers, axis=0) >= 0).all()


@every_method
def test_a_deficit_does_not_underflow(method):
    for y, w, level in ((13, 150, 0.68), (3, 10_000, 0.95)):
        try:
            upper = ends(method, y, w, 1, level).upper
        except ib.Refusal:
            assert w > 1000
        else:
            assert upper < 0 if "bounded" in method else 0 <= upper < 6


@every_method
def test_an_extreme_ratio_does_not_derail_the_solver(method):
    upper = ends(method, 5, 0, 0.001).upper
    # Unweighted, a count of 0 stands for a background near 1/m, which leaves no room for a signal.
    assert upper == 0 if "unweighted" in method else 7 < upper < 16


@every_method
def test_the_level_is_used_and_must_be_a_probability(method):
    assert ends(method, 9, 2, 0.8, 0.68).upper < ends(method, 9, 2, 0.8, 0.95).upper
    with pytest.raises(ValueError, match=r"such as 0\.95, not 95"):
        ends(method, 9, 2, 0.8, 95)


@every_method
def test_whole_floats_are_counts_and_arrays_broadcast(method):
    grid = ends(method, [[5.0], [7.0]], [2, 3, 4], 0.8)
    assert grid.upper.shape == (2, 3)
    assert grid.upper[0, 0] == ends(method, 5, 2, 0.8).upper


@pytest.mark.parametrize("method", ["im", "bayes", "wald", "profile", "score", "mover", "rstar", "cls"])
@given(st.lists(observations(), min_size=30, max_size=30), levels)
def test_no_failure_inside_the_limits(method, rows, level):
    y, w, m = np.array(rows).T
    chosen = registry.get_method(method, "onoff")
    for target in chosen.targets:
        for side in chosen.sides if level > 0.5 else set(chosen.sides) & {"two-sided"}:
            found = ib.interval(chosen, y=y, w=w, m=m, level=level, target=target, side=side)
            assert np.isfinite(found.lower if side == "lower" else found.upper).all()
            assert (found.lower <= found.upper).all()


@pytest.mark.parametrize("problem", list(registry.problems()))
def test_labels_read_back(problem):
    for name in shipped(problem):
        method = registry.get_method(name, problem)
        assert registry.get_method(method.label, problem) == method
