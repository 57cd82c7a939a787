"""Tables for a paper: each cell is its own scenario's, and no rounding hides a shortfall."""

import re
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import intervalbench as ib
from intervalbench.report.latex_text import latex_text

ODD = "θ̂ Δχ² ≤ ½ Šidák & 5% #1_{a}^\\x ~<|>\x00\x1b\n名"


@pytest.fixture(scope="module")
def result():
    grid = {"q": [5, 0, 2], "b": [1, 3], "m": [0.8, 2]}
    return ib.compare({"Wald": "wald", "MOVER": "mover"}, level=[0.9, 0.95], exact=True, **grid)


def panels_in(text):
    """Each as its title and its rows, the headings first."""
    found = re.findall(r"\*\*(.*)\*\*\n\n((?:\|.*\n)+)", text)
    return [
        (title, [line[2:-2].split(" | ") for line in lines.splitlines() if "---" not in line])
        for title, lines in found
    ]


def test_each_cell_is_one_row_of_the_summary_with_its_verdict(result):
    rows = result.judged.set_index(["level", "m", "q", "b", "display_name"])
    seen = set()
    for title, (headings, *lines) in panels_in(ib.format_table(ib.paper_table(result, "q", "b"))):
        level, m = map(float, re.fullmatch(r"(\d+)% intervals for q: m = (.*)", title).groups())
        assert [line[0] for line in lines] == ["5", "0", "2"]
        for q, *cells in lines:
            for heading, coverage, length in zip(headings[1::2], cells[::2], cells[1::2], strict=True):
                b, name, _ = heading.removeprefix("b = ").split(", ")
                seen.add(key := (level / 100, m, float(q), float(b), name))
                row = rows.loc[key]
                assert coverage.endswith("*") == (row.verdict == "falls short")
                assert float(coverage.rstrip("\\*")) == pytest.approx(row.coverage, abs=5e-5)
                assert float(length) == pytest.approx(row.length, abs=5e-3)
    assert seen == set(rows.index)


@pytest.mark.parametrize("rows", [None, "m", "level", "method", "target"])
@pytest.mark.parametrize("columns", [None, "b", "level", "method"])
def test_no_layout_pools_or_drops_a_figure(result, rows, columns):
    if rows and rows == columns:
        with pytest.raises(ValueError, match="both the rows and the columns"):
            ib.paper_table(result, rows, columns)
        return
    table = ib.paper_table(result, rows, columns)
    figures = table.xs("coverage", axis=1, level="measure").to_numpy().ravel()
    assert sorted(figures) == sorted(result.summary.coverage)
    assert len(re.findall(r"\d\\\*", ib.format_table(table))) == result.below_level.sum()


def test_keywords_select_and_mistakes_are_named(result):
    table = ib.paper_table(result, level=0.9, m=2, b=3, method="mover")
    assert (table.shape, table.columns[0]) == ((3, 3), ("MOVER", "coverage"))
    for wrong, words in [
        ({"rows": "x"}, "Valid: method, q, b"),
        ({"m": 7}, "0.8, 2"),
        ({"level": []}, "level"),
    ]:
        with pytest.raises(ValueError, match=words):
            ib.paper_table(result, **wrong)
    with pytest.raises(ValueError, match="Give the result"):
        ib.paper_table(result.summary)


def test_a_slight_shortfall_does_not_print_as_the_level():
    coverage = ib.compare(fixed := ib.from_function(lambda y, w, m, level: (0, 9 * (y > 1))), exact=True)
    level = round(coverage.summary.coverage[0], 4)  # 0.959572 rounds up
    assert "| 0.95957\\* |" in ib.format_table(ib.paper_table(ib.compare(fixed, level=level, exact=True)))


def test_a_simulation_is_marked_by_its_verdict_and_not_by_its_figure():
    result = ib.compare("wald", replicates=20, seed=1)
    assert result.summary.coverage[0] >= 0.95
    text = ib.format_table(ib.paper_table(result))
    assert re.search(r"\| (1.0000|0.9500)\\\* \|", text)
    assert "Standard errors are at most" in text


def test_a_fine_grid_is_thinned_unless_it_is_named_and_hidden_shortfalls_are_told():
    result = ib.compare(["im", "mover"], q="0:10:0.1", b="0:3:0.25", exact=True)
    table = ib.paper_table(result)
    assert table.index.get_level_values("q").tolist() == list(range(11))
    assert table.columns.unique("b").tolist() == [0, 1.5, 3]
    assert "3 of 13 values of b. Among those left out are shortfalls of im." in ib.format_table(table)
    whole = ib.paper_table(result, "q", "b")
    assert whole.shape == (101, 13 * 2 * 3)
    assert max(len(lines[0]) for _, lines in panels_in(ib.format_table(whole))) <= 13
    tabulars = re.findall(r"\\midrule\n(.*?)\\bottomrule", ib.format_table(whole, "latex"), re.DOTALL)
    assert {body.count("\n") for body in tabulars} == {34, 33}


def test_a_proved_bound_is_never_rounded_inwards():
    keys = {"method": "a", "target": "q", "side": "upper", "level": 0.95}
    table = pd.DataFrame([keys | {"coverage": 0.9499999, "bound": 0.9499989, "holds": False}])
    assert "| 0.9499999\\* | 0.94999 | no |" in ib.format_table(table)
    assert "| 0.9499 |" in ib.format_table(table[["method", "bound"]])
    tail = pd.DataFrame([keys | {"miss": 0.04, "miss_bound": 0.040001, "holds": True}])
    assert "| 0.04000 | 0.04001 | yes |" in ib.format_table(tail)
    tuned = keys | {"nominal_level": 0.99999943, "pad": 1.2345678, "bound": 0.950009, "length_bound": 5.3329}
    assert "| 0.99999943 | 1.2345678 | 0.95000 | 5.332 |" in ib.format_table(pd.DataFrame([tuned]))


def test_a_proved_table_has_its_box_and_names():
    table = ib.worst_case_table({"Ours": "mover", "IM": "im"}, q=ib.Range(0, 4), b=0, m=[0.8, 2])
    ((title, (headings, *lines)),) = panels_in(ib.format_table(table))
    assert title == "95% intervals for q: 0 ≤ q ≤ 4, b = 0"
    assert headings[:4] == ["m", "Method", "Lowest coverage", "Proved at least"]
    assert [line[1] for line in lines] == ["Ours", "IM"] * 2
    assert [line[2].endswith("*") for line in lines] == list(~table.holds)


@given(st.text())
def test_any_text_becomes_one_line_of_ascii_with_its_groups_closed(text):
    bare = re.sub(r"\\[^a-zA-Z]", "", latex := latex_text(text))
    assert latex.isascii()
    assert latex.isprintable()
    assert (bare.count("{"), bare.count("$") % 2) == (bare.count("}"), 0)
    assert not set(bare) & set("&%#~")


@pytest.mark.slow
def test_pdflatex_prints_every_kind_of_table(result, tmp_path):
    methods = {ODD: "wald", "[1]*": "mover"}
    letters = "".join(map(chr, [*range(0x400), *range(0x1E00, 0x2300), 0x1D703, 0x1F600]))
    box = {"q": ib.Range(0, 2), "b": ib.Range(0, 1)}
    fitting = [
        ib.paper_table(result),
        ib.paper_table(ib.compare(["im", "wald", "mover"], q=[0, 9], b=[0, 9])),
    ]
    fitting += [
        ib.worst_case_table(["im", "mover"], m=[1, 2], **box),
        ib.calibration_table(["im", "wald"], **box),
    ]
    names = {"Proposed (θ-adjusted, χ² tail)": "mover", "Inferential model": "im", "Wald": "wald"}
    fitting += [
        ib.worst_case_table(names, level=[0.9, 0.95, 0.999999], m=[0.5, 0.8, 1, 2, 3, 5], **box),
        ib.paper_table(ib.compare(names, q="0:10:0.1", b=[1, 3], exact=True), rows="q"),
    ]
    odd = ib.compare(methods, q=[0, 1], side="lower")
    others = [
        ib.paper_table(odd),
        ib.overview(odd)[["method", "display_name"]],
        ib.worst_case_table(methods, **box),
    ]
    others += [
        pd.DataFrame({"text": [letters[first : first + 200]]}) for first in range(0, len(letters), 200)
    ]
    for name, tables in {"fitting": fitting, "others": others}.items():
        body = "\n".join(ib.format_table(table, "latex") for table in tables)
        document = (
            rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
        )
        (tmp_path / f"{name}.tex").write_text(document, encoding="ascii")
        subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True, input=b"")
        assert "Missing character" not in (tmp_path / f"{name}.log").read_text(errors="replace")
    assert "Overfull" not in (tmp_path / "fitting.log").read_text()
    printed = subprocess.check_output(["pdftotext", tmp_path / "others.pdf", "-"], text=True)
    assert all(words in printed for words in ("θ", "χ", "≤", "5%", "[U+540D]", "[1]*"))


def test_lengths_in_the_thousands_are_set_without_decimals():
    simulated = ib.compare("wald", q=[0, 1], b=1e6, replicates=200)
    assert re.search(
        r"at most 0\.\d+ for coverage and \d+ for length", ib.format_table(ib.paper_table(simulated))
    )
    assert "| 1234 |" in ib.format_table(pd.DataFrame({"length_bound": [1234.9]}))


@pytest.mark.parametrize(("side", "said"), [("upper", "mean upper limit under"), ("lower", None)])
def test_the_bound_on_a_limit_is_not_said_to_be_on_a_length(side, said):
    text = ib.format_table(ib.calibration_table("clopper-pearson", problem="proportion", n=3, side=side))
    assert said in text if said else "bound" not in text.lower()


def test_the_notes_of_a_proved_table_use_its_names():
    text = ib.format_table(ib.calibration_table({"Textbook": "wald"}, problem="proportion", n=3))
    assert "No nominal level is enough for Textbook:" in text
    assert "wald" not in text
