"""What a report says to use, and what it calls each method."""

import re
from html import unescape

import pytest

import intervalbench as ib
from command_line import run
from intervalbench.report import page
from intervalbench.report.advice import sequels
from intervalbench.report.extracts import report_tables


def advice_on(methods, **asked):
    return " ".join(sequels(ib.compare(methods, exact=True, **asked)))


@pytest.mark.parametrize(
    "asked",
    [
        {"problem": "proportion", "p": [0.02, 0.5], "n": 20},
        pytest.param({"problem": "onoff", "q": [0.5, 2], "b": 0.5}, marks=pytest.mark.slow),
        pytest.param({"problem": "onoff", "side": "upper", "q": [2, 4], "b": 0}, marks=pytest.mark.slow),
        pytest.param({"problem": "known-background", "q": [0.5, 2], "b": 0.5}, marks=pytest.mark.slow),
        pytest.param(
            {"problem": "two-proportions", "p1": 0.1, "p2": 0.9, "n1": 8, "n2": 5}, marks=pytest.mark.slow
        ),
    ],
)
def test_the_method_that_is_advised_holds_where_the_others_fell_short(asked):
    advised = re.match(r"Try (\S+),", advice_on("wald", **asked))[1]
    assert ib.overview(ib.compare(advised, exact=True, **asked)).holds_level.all()
    assert advice_on(["wald", advised], **asked) == ""


def test_advice_says_where_the_model_of_its_method_is_wrong():
    text = advice_on("wald", q=2, b=50, true_m_factor=1.3)
    assert "It assumes true_m_factor=1, so it may fall short here too." in text
    assert "calibrate" not in text


def test_every_table_and_the_page_call_a_method_by_its_display_name(monkeypatch):
    monkeypatch.setattr(page, "FIGURES", {})
    results = ib.compare({"Ours": "mover", "Textbook": "wald"}, q=[0, 2], exact=True)
    shown, _, _ = unescape(page.report_files(results)["report.html"].decode()).partition('id="rows"')
    for text in (shown, *map(ib.format_table, report_tables(results).values())):
        assert set(re.findall("Ours|Textbook|mover|wald", text)) == {"Ours", "Textbook"}


def test_the_command_prints_advice_after_the_level_that_it_is_for(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "FIGURES", {})
    study = tmp_path / "study.toml"
    study.write_text('methods = ["wald"]\nlevels = [0.95, 0.5]\nexact = true\n')
    paragraphs = run("run", study, "--out", tmp_path / "out").out.split("\n\n")
    assert [text[:15] for text in paragraphs[:2]] == ["No method holds", "Try buehler, wh"]
    assert "50%" in paragraphs[2]
