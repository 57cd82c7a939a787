import pytest

import intervalbench as ib
from count_problems import Given, OneChance, clopper_pearson
from intervalbench import Range

BOX = {"q": Range(0, 10), "b": Range(0, 10), "m": 0.8}


@pytest.mark.parametrize(
    ("method", "level"), [("im", 0.95), ("mover", 0.95), ("profile", 0.68), ("im", 0.999)]
)
def test_calibration_finds_the_lowest_level_that_is_enough(method, level):
    tuned = ib.calibrate(method, **BOX, level=level)
    assert ib.worst_case(tuned.label, **BOX, level=level).reaches(level)
    assert ib.worst_case(method, **BOX, level=tuned.nominal_level - 1e-4).coverage < level


def test_a_calibrated_method_enters_comparisons_at_its_level_only():
    tuned = ib.calibrate("im", **BOX)
    summary = ib.compare([tuned, "im"], exact=True).summary
    assert summary.method[0] == tuned.label
    assert summary.length[0] == ib.compare("im", level=tuned.nominal_level, exact=True).summary.length[0]
    with pytest.raises(ValueError, match=r"calibrated for the level 0\.95, not 0\.9"):
        ib.compare(tuned, level=0.9)


def test_no_level_is_enough_for_wald():
    with pytest.raises(ValueError, match="No nominal level is enough for wald"):
        ib.calibrate("wald", **BOX)


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"side": "upper"}, "the side two-sided, not upper"),
        ({"target": "b"}, "the target q, not b"),
        ({"problem": "known-background"}, "the problem onoff, not known-background"),
        ({"m": [0.8, 2]}, r"m = 0\.8, 3, not 2"),
    ],
)
def test_a_calibrated_method_refuses_what_was_not_proved(asked, message, by_label):
    tuned = ib.calibrate("im", q=Range(0, 3), b=1, m=[0.8, 3])
    method = tuned.label if by_label else tuned
    assert ib.compare(method, b=1, m=[0.8, 3], exact=True).summary.coverage.min() >= 0.95
    with pytest.raises(ValueError, match=message):
        ib.compare(method, **asked, exact=True)
    bare = f"calibrated(im, nominal={tuned.nominal_level})"
    assert set(ib.compare(bare, **asked, exact=True).summary.method) == {bare}


@pytest.mark.parametrize("known", ["0.8", "m", "values(m=high)"])
def test_known_values_must_be_readable(known):
    with pytest.raises(ValueError, match=r"like values\(m=0\.8\)|Cannot read"):
        ib.interval(f"calibrated(im, nominal=0.96, known={known})", y=1, w=1, m=0.8)


@pytest.mark.parametrize("side", ["upper", "lower"])
def test_exact_limits_touch_their_level_and_need_no_more(side):
    exact = Given(lambda data, query: clopper_pearson(data.x, data.n, query.tail))
    assert ib.calibrate(exact, problem=OneChance(), n=20, side=side).nominal_level == 0.95
