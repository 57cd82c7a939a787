import csv
import io
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import intervalbench as ib

LABELS = st.one_of(
    st.sampled_from(["<script>", "=1+1", r"\input{x}", "[x](y)", "a|b", "$x_1$ & 5%", "_a_ b_c *d*", "&lt;"]),
    st.text(r"ab1\{}[]()<>|&%$#_*~^`=+@!", min_size=1),
)


def table_of(label):
    return pd.DataFrame({"method": [label], "coverage": [0.94321], "coverage_se": [0.00123]})


@given(LABELS)
def test_a_label_stays_text_in_markdown(label):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(ib.format_table(table_of(label)))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert [(part.type, part.content) for part in cells[2]] == [("text", label)]
    assert cells[3][0].content == "0.9432 ± 0.0012"


@given(LABELS)
def test_a_label_stays_text_in_latex(label):
    cell = (
        ib.format_table(table_of(label), "latex").splitlines()[4].removesuffix(r" & 0.9432 $\pm$ 0.0012 \\")
    )
    rest = re.sub(
        r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{}|\\[&%$#_{}]|\{[*[]}", "x", cell
    )
    assert len(rest) == len(label)
    assert not set(rest) & set(r"\{}&%$#_~^<>|[*")


def test_a_formula_stays_text_in_a_spreadsheet(tmp_path):
    result = ib.compare(ib.from_function(lambda *_: (0, 9), "=1+1"), replicates=5)
    ib.save_table(ib.overview(result), tmp_path / "table.csv")
    assert next(csv.DictReader(io.StringIO((tmp_path / "table.csv").read_text())))["method"] == "'=1+1"


def test_a_small_error_is_not_rounded_to_nothing():
    assert "12.346 ± 0.003" in ib.format_table(pd.DataFrame({"length": [12.3456], "length_se": [0.003]}))


def test_an_unknown_format_lists_the_known(tmp_path):
    with pytest.raises(ValueError, match=r"Valid: \.csv, \.md, \.tex"):
        ib.save_table(table_of("im"), tmp_path / "table.xlsx")


@pytest.mark.parametrize("form", ["csv", "markdown", "latex"])
def test_an_index_that_says_something_is_kept_and_grouped_headers_are_joined(form):
    summary = ib.compare(["im", "wald"], q=[1.25, 2], exact=True).summary
    text = ib.format_table(summary.pivot(index="q", columns="method", values=["coverage", "length"]), form)
    assert all(words in text for words in ("1.25", "coverage im", "length wald"))
    assert "(" not in text
    assert "wald" in ib.format_table(summary.groupby("method").length.mean(), form)
    assert "q=1.25" in ib.format_table(summary.pivot(index="method", columns="q", values="length"), form)
    chosen = summary[summary.q == 2]
    assert ib.format_table(chosen, form) == ib.format_table(chosen.reset_index(drop=True), form)


def test_tables_as_pandas_makes_them():
    summary = ib.compare("wald", level=[0.9999994, 0.9999999], replicates=50).summary
    assert "| wald | 2 |" in ib.format_table(summary.groupby("method").method.count())
    assert "coverage 2" in ib.format_table(pd.concat([summary, summary], axis=1))
    missing = ib.format_table(summary.convert_dtypes().reindex([0, 7]))
    assert set(missing.splitlines()[-1]) == set("| ")
    assert "| 1.500 |" in ib.format_table(pd.DataFrame({"length": [1.5], "length_se": [None]}))
    assert "level=0.9999999" in ib.format_table(
        summary.pivot(index="method", columns="level", values="length")
    )
    assert "| 20 | 0.95 |" in ib.format_table(pd.Series({10: 0.9, 20: 0.95, 50: 0.96}))
