import pytest

import intervalbench as ib
from command_line import run


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("replicats = 10", "'replicats'. Did you mean 'replicates'"),
        ("level = 0.9", "Did you mean 'levels'"),
        ('methods = ["walt"]', "methods: .*Did you mean 'wald'"),
        ("methods = []", "methods: Give at least one"),
        ("methods = [3]", "methods: 3 is not a method"),
        ('problem = "onof"', "problem: .*Did you mean 'onoff'"),
        ('targets = ["thet"]', "targets: .*Did you mean 'theta'"),
        ('side = "uper"', "side: .*Did you mean 'upper'"),
        ("levels = [95]", "levels: .*such as 0.95, not 95"),
        ('levels = ["high"]', "levels: Give a valid number, not 'high'"),
        ("seed = -1", "seed: .*not -1"),
        ('exact = "yes"', "exact: Give a valid boolean"),
        ("replicates = 0.5", "replicates: .*not 0.5"),
        ("exact = true\nreplicates = 5", "replicates: Exact sums draw nothing"),
        ('methods = ["im-sampled"]\nreplicates = 1e9', "replicates: im-sampled runs on every replicate"),
        ('methods = ["walt"]\n[scenarios]\nb = -1', "methods: Unknown method"),
        ('plugins = ["absent.py"]', "plugins: There is no file"),
        ("[scenarios]\nqq = 1", "scenarios: .*Did you mean 'q'"),
        ("[scenarios]\nb = -1", "scenarios: b .*not -1"),
        ("[scenarios]\nb = { low = 1 }", "scenarios: b "),
        ("title = ", "not a TOML file"),
    ],
)
def test_a_mistake_is_reported_by_key_before_any_work(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(ValueError, match=message):
        ib.run(tmp_path / "study.toml", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_broken_plugin_is_named(bench):
    bench.edit("padded.py", "import os", "import (")
    with pytest.raises(ValueError, match=r"plugins: .*padded.py could not be loaded: SyntaxError"):
        ib.run(bench.study(), bench.out)


@pytest.mark.parametrize("words", [["--jobs", 0], ["--jobs", 2, "--scheduler", "tcp://127.0.0.1:1"]])
def test_bad_workers_are_one_message(bench, words):
    status, _, error = run("run", bench.study(), "--out", bench.out, *words)
    assert (status, error.count("\n")) == (2, 1)
    assert "jobs" in error


def test_the_command_prints_the_answer_and_reports_failures(bench):
    status, out, error = run("run", bench.study(methods=["wald", "padded"]), "--out", bench.out)
    assert status == 1
    assert "padded falls short" in " ".join(out.split())
    assert "padded failed, first on y=7" in error


def test_compare_writes_the_same_folder_as_a_study(bench):
    words = "compare --method padded --q 0,2 --replicates 200 --format csv".split()  # noqa: SIM905
    printed = run(*words, "--plugin", bench.code / "padded.py", "--out", bench.out).out
    assert (bench.out / "summary.csv").read_text() == printed
    assert (bench.out / "report.html").exists()
    assert bench.rows()
    ib.run(bench.study(), bench.out)
    assert (bench.out / "summary.csv").read_text() == printed
    assert bench.rows() <= 48  # those that are checked again
