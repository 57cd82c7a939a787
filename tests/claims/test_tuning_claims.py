"""The manual's figures on tuning, and on an exposure ratio that is wrong."""

import re
from pathlib import Path

import pytest

import intervalbench as ib
from intervalbench import Range
from intervalbench.testing import assert_coverage


def test_the_manuals_padded_method_needs_a_pad_of_3_212(tmp_path):
    page = (Path(__file__).parents[2] / "docs/plugins.md").read_text(encoding="utf-8")
    (tmp_path / "padded.py").write_text(re.search(r"# padded\.py\n(.*?)```", page, re.DOTALL)[1])
    ib.load_plugin(tmp_path / "padded.py")
    tuned = ib.tune("padded", options={"pad": Range(0, 8)})
    assert tuned.method.label == "padded(pad=3.212)"
    assert ib.worst_case(tuned).mean_length == pytest.approx(16.86, abs=0.005)
    assert_coverage(tuned, at_least=0.95, q=Range(0, 10), b=Range(0, 10))
    assert_coverage("padded(pad=3.21)", below=0.95, q=Range(0, 10), b=Range(0, 10))


@pytest.mark.parametrize(
    ("b", "m", "factor", "figure", "digits"),
    [
        (10, 0.8, 0.9, 0.947, 3),
        (10, 0.8, 1.1, 0.946, 3),
        (1000, 0.8, 0.9, 0.42, 2),
        (1000, 0.8, 1.1, 0.46, 2),
        pytest.param(1000, 2, 0.9, 0.24, 2, marks=pytest.mark.slow),
        pytest.param(1000, 2, 1.1, 0.29, 2, marks=pytest.mark.slow),
    ],
)
def test_a_wrong_ratio_matters_as_the_background_grows(b, m, factor, figure, digits):
    half = 0.5 * 10**-digits
    assert_coverage("im", at_least=figure - half, below=figure + half, q=2, b=b, m=m, true_m_factor=factor)


def test_mover_falls_short_when_the_ratio_may_be_a_tenth_off():
    assert_coverage("mover", at_least=0.94815, below=0.94825, true_m_factor=Range(0.9, 1.1))
