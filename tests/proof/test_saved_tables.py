import pytest

import intervalbench as ib
from command_line import run

BOX = {"q": "0:3", "b": "0:2", "true_m_factor": "0.9:1.1"}
WORDS = ["--method", "Mine=mover", "--q", "0:3", "--b", "0:2", "--true-m-factor", "0.9:1.1"]


@pytest.mark.parametrize(("form", "ending"), [("latex", "tex"), ("markdown", "md"), ("csv", "csv")])
@pytest.mark.parametrize(
    ("command", "table"), [("worst-case", ib.worst_case_table), ("calibrate", ib.calibration_table)]
)
def test_a_command_prints_and_saves_the_table_that_python_formats(command, table, form, ending, tmp_path):
    file = tmp_path / f"proved.{ending}"
    done = run(command, *WORDS, "--format", form, "--out", file)
    assert done.out == file.read_bytes().decode() == ib.format_table(table({"Mine": "mover"}, **BOX), form)
    assert "Mine" in done.out


@pytest.mark.parametrize(
    ("name", "message"), [("proved.pdf", "Valid: .csv, .md, .tex"), ("none/a.md", "a folder that exists")]
)
def test_a_bad_file_is_refused_before_the_work(name, message, tmp_path):
    done = run("worst-case", *WORDS, "--out", tmp_path / name)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_the_table_is_printed_though_its_file_cannot_be_written(tmp_path):
    (tmp_path / "proved.md").symlink_to(tmp_path / "none" / "proved.md")
    done = run("worst-case", *WORDS, "--out", tmp_path / "proved.md")
    assert (done.status, "Mine" in done.out, "Wrote" in done.err) == (2, True, False)
