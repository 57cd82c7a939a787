"""Bad input gets one ValueError, with the bad value and what would be valid."""

from contextlib import suppress
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import intervalbench as ib
from command_line import run
from intervalbench.options import value_text
from intervalbench.parameters import parse_values
from intervalbench.registry.lookup import get_method
from intervalbench.registry.specs import parse_spec
from toy_methods import Coin, Fragile

DATA = {"y": 5, "w": 2, "m": 0.8}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": -1}, r"y .* whole number from 0 to 1e\+09, not -1\."),
        ({"y": 2.5}, r"whole number .* not 2\.5"),
        ({"w": np.nan}, r"w .* not nan"),
        ({"w": [1, 2, -3]}, "not -3 at index 2"),
        ({"w": [1, 2.5]}, r"not 2\.5 at index 1"),
        ({"w": np.ma.masked_array([1, 2], [0, 1])}, "not nan at index 1"),
        ({"y": 2e9}, "not 2000000000"),
        ({"y": 10**400}, "whole number"),
        ({"y": "five"}, "not 'five'"),
        ({"m": 0}, r"from 1e-06 to 1e\+06, not 0"),
        ({"m": np.inf}, "not inf"),
        ({"m": None}, "Two counts cannot determine q, b and m together"),
        ({"y": [1, 2], "w": [1, 2, 3]}, "do not broadcast"),
        ({"alpha": 0.1}, "'alpha'. Valid: y, w, m"),
        ({"level": 95}, r"such as 0\.95, not 95"),
        ({"level": np.nan}, "not nan"),
        ({"level": 1 - 1e-12}, "six sigma"),
        ({"level": 0.4, "side": "upper"}, r"above 0\.5"),
        ({"target": "thetta"}, "Did you mean 'theta'. Valid: q, b, theta"),
        ({"side": "left"}, "Valid: two-sided, upper, lower"),
        ({"problem": "on-off"}, "Did you mean 'onoff'"),
        ({"seed": -1}, "not -1"),
    ],
)
def test_bad_data(change, message):
    with pytest.raises(ValueError, match=message):
        ib.interval("wald", **DATA | change)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("walt", "Did you mean 'wald'"),
        ("profile(bound=False)", "Valid: bounded"),
        ("profile(bounded=maybe)", "True or False, not 'maybe'"),
        ("profile(False, True)", "Too many"),
        ("profile(bounded=True, bounded=False)", "twice"),
        ("bayes(kind=widest)", "shortest or central, not 'widest'"),
        ("calibrated(im)", "needs a value for nominal"),
        ("calibrated(im, nominal=96)", "not 96"),
        ("wald(__import__('os').getcwd() + 1)", "Cannot read"),
        ("cls", "It supports: upper"),
        (len, "from_function"),
    ],
)
def test_bad_methods(method, message):
    with pytest.raises(ValueError, match=message):
        ib.interval(method, **DATA)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"q": -1}, "not -1"),
        ({"q": []}, "no values"),
        ({"q": ib.Range(0, 1)}, "worst case"),
        ({"y": 3}, "Unknown parameter"),
        ({"replicates": 0}, "not 0"),
        ({"replicates": 100, "exact": True}, "either"),
        ({"b": 1e6, "m": 1e6}, "limited to"),
        ({"q": "0:1:1e-9"}, "larger step"),
        ({"q": range(2000), "b": range(2000)}, "4,000,000 scenarios"),
        ({"b": 1e8, "replicates": 10**9}, "distinct outcomes"),
        ({"methods": Coin(), "replicates": 10**9}, "every replicate"),
        ({"methods": []}, "at least one method"),
        ({"methods": Coin(), "target": "b"}, "It supports: q"),
        ({"methods": "score", "problem": "known-background"}, "It supports: onoff"),
        ({"methods": [ib.from_function(max, "f"), ib.from_function(min, "f")]}, "both labelled 'f'"),
    ],
)
def test_bad_comparisons(asked, message):
    with pytest.raises(ValueError, match=message):
        ib.compare(**{"methods": "wald"} | asked)


def test_scalars_give_scalars_and_no_rows_give_no_rows():
    assert isinstance(ib.interval("wald", y=5.0, w=np.int32(2), m=0.8).upper, float)
    assert ib.interval("wald", y=[], w=2, m=0.8).upper.shape == (0,)


def test_a_failure_keeps_the_other_observations():
    with pytest.warns(RuntimeWarning, match="1 of 3 observations, first on y=5, w=0"):
        ends = ib.interval(Fragile(), y=5, w=[1, 0, 2], m=1)
    assert np.isnan(ends.upper).tolist() == [False, True, False]
    assert ends.errors == {1: "ZeroDivisionError: no background"}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2", [2]),
        ("0, 1,2", [0, 1, 2]),
        ("0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("0:1:0.4,7", [0, 0.4, 0.8, 1, 7]),
        ("1:2", ib.Range(1, 2)),
    ],
)
def test_values(text, values):
    assert parse_values("q", text) == values


@given(st.one_of(st.text("0123456789:,.e-+_ nafis", max_size=25), st.text(max_size=8)))
@settings(max_examples=1000)
def test_any_text_gives_values_or_a_value_error(text):
    with suppress(ValueError):
        values = parse_values("q", text)
        assert np.isfinite([values.low, values.high] if isinstance(values, ib.Range) else values).all()


PIECES = [
    *"()[],='\" ",
    "1",
    "-1",
    "1e400",
    "0.5",
    "inf",
    "None",
    "True",
    "gamma(",
    "im",
    "kind",
    "b_prior",
    "prior",
    "nominal",
    "draws",
    "q_max",
]


@given(
    st.sampled_from(["bayes", "bayes-pymc", "profile", "im-sampled", "calibrated", "optimal"]),
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
)
@settings(max_examples=1000)
def test_any_options_give_a_method_or_a_value_error(name, inside):
    try:
        method = get_method(f"{name}({inside})", "onoff")
    except ValueError:
        return
    assert get_method(method.label, "onoff") == method


@given(
    st.recursive(
        st.one_of(
            st.booleans(),
            st.none(),
            st.integers(-99, 99),
            st.floats(allow_nan=False),
            st.text("ab -,1(=", max_size=5),
        ),
        lambda inner: st.lists(inner, max_size=3).map(tuple),
        max_leaves=5,
    )
)
@settings(max_examples=300)
def test_option_values_read_back(value):
    assert parse_spec(f"f(x={value_text(value)})").options == {"x": value}


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="Cannot read"):
        get_method("calibrated(" * 2000 + "im" + ", 0.9)" * 2000, "onoff")


def test_units_are_honoured_or_refused():
    from astropy import units as u
    from astropy.table import Column

    expected = ib.interval("wald", y=5, w=20, m=10).upper
    ratio = (5 * u.h) / (30 * u.min)
    for m in (ratio, [ratio], Column([5 / 30], unit="h/min")):
        assert ib.interval("wald", y=5 * u.ct, w=20, m=m).upper == pytest.approx(expected)
    assert ib.compare("wald", m=ratio, replicates=5).summary.m.item() == pytest.approx(10)
    for m in (5 * u.h, [5 * u.h], 5 * u.percent):
        with pytest.raises(ValueError, match=r"m \(the exposure ratio"):
            ib.interval("wald", y=5, w=20, m=m)


@pytest.mark.parametrize(
    "call",
    [
        lambda: ib.interval("wald", y=True, w=2, m=1),
        lambda: ib.interval("wald", y=[3, True], w=2, m=1),
        lambda: ib.interval("wald", y=np.array([True, False]), w=2, m=1),
        lambda: ib.compare("wald", q=True),
        lambda: ib.compare("wald", replicates=True),
        lambda: ib.compare("wald", seed=True),
        lambda: ib.Range(False, True),
    ],
)
def test_true_is_not_a_number(call):
    with pytest.raises(ValueError, match="True"):
        call()


def test_whoever_types_alpha_is_told_to_give_m():
    for call in (
        ib.compare,
        ib.worst_case,
        partial(ib.interval, y=5, w=2),
        partial(ib.significance, y=5, w=2),
    ):
        with pytest.raises(ValueError, match="Give m, which is 1/alpha"):
            call("wald", alpha=0.2)
    assert "--m, which is 1/alpha" in run("interval", "--alpha", 0.2).err
