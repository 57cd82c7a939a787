import tomllib
from dataclasses import dataclass

import pandas as pd
import pytest

import intervalbench as ib
from intervalbench.cli.shared import named
from intervalbench.report import terminal
from intervalbench.report.reproduce import study_file


@dataclass(frozen=True)
class Padded(ib.IntervalMethod):
    name = "padded"
    pad: float = 1.0
    kind: str = "plain"

    def interval(self, data, query):
        return ib.Intervals(0, data.y + self.pad * (1 + data.y**0.5))


METHODS = {"Proposed": Padded(pad=4), "Default": Padded(), "Wald": "wald", "im": "im"}


@pytest.fixture(scope="module")
def result():
    return ib.compare(METHODS, q=[0, 2], replicates=200)


@pytest.mark.parametrize(
    "table", ["summary", "standard_errors", "verdicts", "differences", "draws", "outcomes", "judged"]
)
def test_tables_keep_the_label_beside_the_name(result, table):
    pairs = getattr(result, table).iloc[:, :2].drop_duplicates()
    assert list(pairs) == ["method", "display_name"]
    assert pairs.to_numpy().tolist()[:3] == [
        ["padded(pad=4)", "Proposed"],
        ["padded", "Default"],
        ["wald", "Wald"],
    ]


def test_names_change_no_figure(result):
    plain = ib.compare(list(METHODS.values()), q=[0, 2], replicates=200)
    pd.testing.assert_frame_equal(result.summary.drop(columns="display_name"), plain.summary)
    assert result.key_columns == plain.key_columns
    assert set(result.differences["versus_name"]) == {"Default", "Wald", "im"}


def test_words_use_the_names(result):
    for text in (ib.findings(result), terminal.comparison(result)):
        assert "Proposed" in text
        assert "padded" not in text
    assert set(ib.overview(result)["display_name"]) == set(METHODS)


def test_other_tables_take_names():
    methods = {"Ours": "profile"}
    tables = [
        ib.worst_case_table(methods, q=ib.Range(0, 2), b=1),
        ib.calibration_table(methods, q=ib.Range(0, 2), b=1),
        ib.sensitivity(methods, b=1),
        ib.interval_table(pd.DataFrame({"y": [5], "w": [2], "m": [1]}), methods),
    ]
    for table in tables:
        assert table[["method", "display_name"]].to_numpy().tolist() == [["profile", "Ours"]]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Proposed", "padded(pad=4)"),
        ("padded( pad = 4.0 )", "padded(pad=4)"),
        ("padded(4, kind='plain')", "padded(pad=4)"),
        (Padded(pad=4), "padded(pad=4)"),
        ("padded(pad=1)", "padded"),
        (Padded, "padded"),
        ("im()", "im"),
    ],
)
def test_any_text_that_names_a_method_selects_it(result, text, label):
    assert result.label_of(text) == label


@pytest.mark.parametrize("text", ["padded(pad=2)", "padded(4, plain, 0)", "padded(size=4)", "mover", "(", 3])
def test_another_method_is_neither_taken_nor_suggested(result, text):
    with pytest.raises(ValueError, match=r"do not hold.* They hold: Proposed \(padded\(pad=4\)\), Default"):
        result.label_of(text)


def test_a_bare_name_is_not_a_method_with_options():
    with pytest.raises(ValueError, match="do not hold"):
        ib.compare(Padded(pad=4), exact=True).label_of("padded")


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"A": "im", "B": "im"}, "the same method"),
        ({"wald": "im", "B": "wald"}, "another of these methods"),
        ({" ": "im"}, "must be some text"),
        ({1: "im"}, "must be some text"),
        ({}, "at least one method"),
    ],
)
def test_ambiguous_names_are_refused(methods, message):
    with pytest.raises(ValueError, match=message):
        ib.compare(methods)


@pytest.mark.parametrize(
    ("text", "name", "method"),
    [
        ("bayes(kind=central)", "bayes(kind=central)", "bayes(kind=central)"),
        ("a(p=b(1), k=2)", "a(p=b(1), k=2)", "a(p=b(1), k=2)"),
        ("Proposed = padded(pad=4)", "Proposed", " padded(pad=4)"),
        ("Wald (k=2)=wald", "Wald (k=2)", "wald"),
    ],
)
def test_the_command_line_splits_a_name_from_its_method(text, name, method):
    assert named([text]) == {name: method}


def test_a_study_keeps_its_names(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('exact = true\n[methods]\n"Wald, 1943" = "wald"\nim = "im"\n')
    ib.run(file, tmp_path / "out")
    loaded = ib.load(tmp_path / "out")
    assert loaded.names == {"wald": "Wald, 1943", "im": "im"}
    assert set(loaded.outcomes["display_name"]) == {"Wald, 1943", "im"}
    assert tomllib.loads(study_file(loaded))["methods"] == {"Wald, 1943": "wald", "im": "im"}
