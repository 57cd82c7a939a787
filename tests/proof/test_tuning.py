import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binom, poisson

import intervalbench as ib
from command_line import run
from count_problems import OneChance
from intervalbench import IntervalMethod, Intervals, Range

PLUGIN = """
from dataclasses import dataclass
from statistics import NormalDist
import numpy as np
from intervalbench import IntervalMethod, Intervals, from_function

@dataclass(frozen=True)
class Padded(IntervalMethod):
    name = "padded"
    pad: float
    scale: float = 1.0

    def interval(self, data, query):
        estimate = data.y - data.w / data.m
        half = self.scale * query.z * np.sqrt(data.y + data.w / data.m**2 + self.pad)
        return Intervals(estimate - half, estimate + half)

def plain(y, w, m, level, pad=1, *, steps: int = 0):
    half = NormalDist().inv_cdf((1 + level) / 2) * (y + w / m**2 + pad + steps) ** 0.5
    return y - w / m - half, y - w / m + half

wrapped = from_function(plain)
"""
SMALL = {"q": Range(0, 4), "b": Range(0, 2), "m": 0.8}
ONE_COUNT = {"problem": "known-background", "q": Range(0, 10), "b": 0}
# [0, y + c] misses when y < q - c. The chance is greatest as q passes y + c, for the largest y under 10 - c.
LEAST = next(
    c
    for c in np.arange(8000) / 1000
    if poisson.cdf(np.arange(np.ceil(10 - c)), np.arange(np.ceil(10 - c)) + c).max() <= 0.05
)


@pytest.fixture
def padded(tmp_path):
    (tmp_path / "padded.py").write_text(PLUGIN)
    return ib.load_plugin(tmp_path / "padded.py").methods[0].found


def command(folder, *words):
    return run("tune", "--plugin", folder / "padded.py", "--q", "0:4", "--b", "0:2", *words)


def plus(extra, kind=float):
    """The intervals [0, y + extra(c)], whose mean length rises with that extra."""

    @dataclass(frozen=True)
    class Plus(IntervalMethod):
        name, problems, sides = "plus", ("known-background",), ("two-sided", "upper")
        c: kind = 0

        def interval(self, data, query):
            return Intervals(0, data.y + extra(self.c))

    return Plus


def best(method, values, **asked):
    return ib.tune(method, options={"c": values}, **ONE_COUNT | asked).method.c


@pytest.mark.parametrize("side", ["two-sided", "upper"])
def test_the_value_agrees_with_poisson_tails(side):
    assert LEAST <= best(plus(lambda c: c), Range(0, 8), side=side) < LEAST + 0.002


def test_a_value_that_is_small_beside_its_range_is_refined_further():
    assert best(plus(lambda c: c), Range(0, 100_000)) == pytest.approx(LEAST, rel=0.01)


def test_validity_may_fall_as_the_option_rises():
    assert 10 - LEAST - 0.005 < best(plus(lambda c: 10 - c), Range(0, 10)) <= 10 - LEAST


def test_the_least_length_may_lie_inside_the_valid_values():
    assert best(plus(lambda c: 6 + abs(c - 2.346)), Range(0, 8)) == 2.346


def test_a_better_value_is_found_far_from_the_best_of_the_grid():
    """On the grid the left branch is the shorter, but only the right one comes down to the least extra."""
    method = plus(lambda c: LEAST + 0.05 + abs(c - 1) if c < 4 else LEAST + (c - 6.1))
    assert best(method, Range(0, 8)) == pytest.approx(6.1, abs=0.003)


def test_a_window_between_the_points_of_the_grid_is_found():
    method = plus(lambda c: LEAST + 0.03 - abs(c - 3.07))
    assert abs(best(method, Range(0, 8)) - 3.07) == pytest.approx(0.03, abs=0.003)


@pytest.mark.parametrize("kind", [int, int | None, "int"])
def test_a_whole_option_gets_whole_values(kind):
    found = best(plus(lambda c: range(10**6)[c] / 1000, kind), Range(0.5, 9000.5))
    assert (found, type(found)) == (round(LEAST * 1000), int)


def test_a_list_is_tried_as_it_stands():
    assert best(plus(lambda c: c), [9, 1, 6.5, 7]) == 6.5


def test_of_lower_limits_the_highest_is_taken_in_any_problem():
    @dataclass(frozen=True)
    class Less(IntervalMethod):
        name, problems, targets, sides = "less", (OneChance.name,), ("p",), ("lower",)
        c: float = 0

        def interval(self, data, query):
            return Intervals(data.x / data.n - self.c, np.inf)

    asked = {"problem": OneChance(), "n": 20, "side": "lower", "level": 0.9}
    tuned = ib.tune(Less, options={"c": Range(0, 1)}, **asked)
    assert ib.worst_case(tuned, **asked).reaches(0.9)
    assert ib.worst_case(Less(tuned.method.c - 0.001), **asked).coverage < 0.9


@pytest.mark.parametrize("way", ["construction", "refusal", "one outcome"])
def test_values_at_which_the_method_fails_are_not_valid(way):
    @dataclass(frozen=True)
    class Fragile(plus(lambda c: c)):
        def __post_init__(self):
            if way == "construction" and self.c < 7:
                raise ZeroDivisionError("too small")

        def interval(self, data, query):
            if way == "refusal" and self.c < 7:
                raise ib.Refusal("too small")
            rare = (data.y == 35) & (self.c < 7)
            return Intervals(0, data.y + self.c, errors=["too small" * int(one) for one in rare])

    with pytest.warns(RuntimeWarning, match=r"plus failed at \d+ of the values.* At c=0: .*too small"):
        assert best(Fragile, Range(0, 8)) == 7


def test_a_fault_of_the_machine_stops_the_search():
    with pytest.raises(OSError, match="no-such-file"):
        best(plus(lambda c: c if c > 1 else Path("no-such-file").read_text()), Range(0, 8))


@pytest.mark.parametrize(
    ("extra", "span", "value", "message"),
    [
        (lambda c: c, Range(6.03, 8), 6.03, r"c=6\.03, is at the edge of its range"),
        (lambda c: 10 - c, Range(0, 3), 3, "c=3, is at the edge of its range"),
        (lambda c: c, Range(0, 1e9), 50, "found only to within 50"),
        (lambda c: 7, Range(0, 8), 0, "the same mean length"),
        (lambda c: np.inf, Range(0, 8), 0, "an infinite mean length"),
    ],
)
def test_it_says_when_the_best_value_is_in_doubt(extra, span, value, message):
    with pytest.warns(RuntimeWarning, match=message):
        assert best(plus(extra), span) == value


def test_it_says_when_no_value_is_enough():
    with pytest.raises(ValueError, match=r"No value of c is enough for plus.* step 0\.05.* nearest is c=2\."):
        best(plus(lambda c: c), Range(0, 2))


def test_other_options_stay_however_the_method_is_given(padded):
    ways = [padded(0, scale=1.1), "padded(scale=1.1)", "padded(7, 1.1)", "padded(pad=7, scale=1.1)"]
    (tuned,) = {ib.tune(way, options={"pad": "0:8"}, **SMALL) for way in ways}
    assert tuned.method.scale == 1.1
    assert tuned.method.pad < ib.tune(padded, options={"pad": Range(0, 8)}, **SMALL).method.pad


@pytest.mark.slow
def test_a_functions_parameters_after_the_level_are_its_options(padded, tmp_path, monkeypatch):
    pad = ib.tune(padded, options={"pad": Range(0, 8)}, **SMALL).method.pad
    tuned = ib.tune("plain", options={"pad": Range(0, 8)}, **SMALL)
    assert tuned.method.label == f"plain(pad={pad})"
    whole = ib.tune("plain(pad=0)", options={"steps": Range(0, 8)}, **SMALL)
    assert whole.method.label == f"plain(pad=0, steps={np.ceil(pad):.0f})"
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    result = ib.run({"methods": [tuned.label], "plugins": [tmp_path / "padded.py"]}, tmp_path / "out")
    assert result.summary.length[0] == pytest.approx(ib.compare(padded(pad)).summary.length[0])
    assert result.manifest["from_python"] == []
    with pytest.raises(ValueError, match="Unknown option of plain: 'level'"):
        ib.compare("plain(level=0.5)")


def test_a_difference_of_proportions_is_tuned_to_where_a_dense_grid_first_holds():
    @dataclass(frozen=True)
    class Fixed(IntervalMethod):
        name, problems, targets = "fixed", ("two-proportions",), ("difference",)
        c: float = 0

        def interval(self, data, query):
            estimate = data.x1 / data.n1 - data.x2 / data.n2
            return Intervals(estimate - self.c, estimate + self.c)

    def lowest(c):
        p = np.linspace(0, 1, 601)
        x1, x2, p1, p2 = np.ix_(np.arange(4), np.arange(3), p, p)
        covered = abs(x1 / 3 - x2 / 2 - (p1 - p2)) <= c
        return (binom.pmf(x1, 3, p1) * binom.pmf(x2, 2, p2) * covered).sum(axis=(0, 1)).min()

    found = ib.tune(Fixed, options={"c": Range(0, 2)}, problem="two-proportions", n1=3, n2=2).method.c
    assert lowest(found - 0.005) < 0.95 <= lowest(found)


def test_the_result_is_a_method_anywhere_and_keeps_its_conditions(padded, tmp_path):
    tuned = ib.tune(padded, options={"pad": Range(0, 8)}, **SMALL | {"m": [0.8, 3]})
    assert len(str(tuned.method.pad)) <= 5
    assert pickle.loads(pickle.dumps(tuned)) == tuned
    for method in (tuned, tuned.label):
        ib.testing.assert_coverage(method, at_least=0.95, **SMALL)
        assert ib.interval(method, y=5, w=2, m=3).upper == ib.interval(tuned.method, y=5, w=2, m=3).upper
        for asked, message in [({"level": 0.9}, "the level 0.95, not 0.9"), ({"m": 2}, "m = 0.8, 3, not 2")]:
            with pytest.raises(ValueError, match=f"is tuned for {message}. Tune it again"):
                ib.compare(method, **asked, exact=True)


@pytest.mark.slow
def test_workers_run_a_tuned_method(padded, tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    tuned = ib.tune(padded, options={"pad": Range(0, 8)}, **SMALL)
    study = {"methods": [tuned.label], "plugins": [tmp_path / "padded.py"], "scenarios": {"q": [1, 2]}}
    summary = ib.run(study, tmp_path / "out", jobs=2).summary
    assert summary.equals(ib.compare(tuned, q=[1, 2]).summary)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("padded", {}, "Give one option"),
        ("padded", {"pad": Range(0, 1), "scale": Range(1, 2)}, "Give one option"),
        ("padded", {"pod": Range(0, 1)}, "Did you mean 'pad'"),
        ("padded", {"pad": (0, 8)}, r"Write Range\(0, 8\) or \[0, 8\]"),
        ("padded", {"pad": []}, "from 1 to 10,000 values"),
        ("padded", {"pad": [1, np.nan]}, "must be a number"),
        ("padded", {"scale": Range(1, 2)}, "needs a value for pad"),
        ("paded", {"pad": Range(0, 1)}, "Did you mean 'padded'"),
        ("bayes", {"kind": Range(0, 1)}, "numeric option"),
        (ib.from_function(lambda *_: (0, 1)), {"pad": Range(0, 1)}, "no numeric option"),
        ("im-sampled", {"draws": Range(100, 200)}, "randomized"),
        ("im-sampled", {"draws": Range(0.2, 0.8)}, "is a whole number; 0.2:0.8 has none"),
    ],
)
def test_bad_input_is_refused(padded, method, options, message):
    with pytest.raises(ValueError, match=message):
        ib.tune(method, options=options)


def test_the_command_prints_the_method_that_python_returns(padded, tmp_path):
    words = [tmp_path, "--method", "Mine=padded"]
    tuned = ib.tune(padded, options={"pad": Range(0, 8)}, **SMALL)
    done = command(*words, "--option", "pad=0:8")
    assert (done.status, done.out.splitlines()[-1]) == (0, tuned.label)
    assert f"Mine    {tuned.method.pad}" in done.out
    assert "a grid with the step 0.2, refined to 0.002." in " ".join(done.out.split())
    done = command(*words, "--option", "pad=0:2", "--level", "0.95,0.9999", "--format", "csv")
    assert done.frame["value"].notna().tolist() == [False, True]
    assert "For level=0.95: No value of pad is enough" in done.err
    assert run("tune", "--option", "pad=0:8").status == 2


def test_a_papers_table_has_the_proved_value_with_every_digit(padded, tmp_path):
    words = ["--method", "Mine=padded", "--option", "pad=1,5.000000000001", "--format", "markdown"]
    done = command(tmp_path, *words, "--out", tmp_path / "tuned.md")
    assert "| Method | pad | Proved at least |" in done.out
    assert "| Mine | 5.000000000001 |" in done.out
    assert (tmp_path / "tuned.md").read_text(encoding="utf-8") == done.out
    assert ("as listed" in done.out, "as listed" in done.err) == (True, False)
