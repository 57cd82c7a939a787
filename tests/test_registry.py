import os
import shutil
import subprocess
import sys
from pathlib import Path

import intervalbench.methods
import pytest

import intervalbench as ib
import toy_methods
from intervalbench.registry import lookup as registry

PLUGIN = """
from dataclasses import dataclass
from intervalbench import IntervalMethod, Intervals

@dataclass(frozen=True)
class Fixed(IntervalMethod):
    name = "{name}"
    problems = ("{problem}",)
    top: float = {top}

    def interval(self, data, query):
        return Intervals(0 * data.y, self.top)
"""


def write(folder, file="fixed.py", name="fixed", problem="onoff", top=7.0):
    (folder / file).write_text(PLUGIN.format(name=name, problem=problem, top=top))
    return folder / file


def upper(method):
    return ib.interval(method, y=1, w=1, m=1).upper


def test_a_plugin_file_with_options(tmp_path):
    ib.load_plugin(write(tmp_path))
    assert (upper("fixed"), upper("fixed(top=3)"), upper("fixed(4)")) == (7, 3, 4)
    assert [registry.get_method(text, "onoff").label for text in ("fixed(7)", "fixed(3.0)")] == [
        "fixed",
        "fixed(top=3)",
    ]


def test_loading_again_sees_an_edit(tmp_path):
    for top in (1.0, 2.0):
        ib.load_plugin(write(tmp_path, top=top))
        assert upper("fixed") == top


def test_a_plugin_may_wrap_a_function_from_a_helper_beside_it(tmp_path):
    (tmp_path / "my_routine.py").write_text("def routine(y, w, m, level):\n    return 0, len(range(y + w))\n")
    (tmp_path / "wrap.py").write_text(
        "import intervalbench as ib\nfrom my_routine import routine\ntheirs = ib.from_function(routine)\n"
    )
    ib.load_plugin(tmp_path / "wrap.py")
    assert upper("routine") == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import no_such_package", "no_such_package"),
        ("def (", "SyntaxError"),
        ("x = 1", "defines no"),
        ("exit(3)", "SystemExit"),
    ],
)
def test_a_broken_plugin_says_why_and_harms_nothing(tmp_path, text, reason):
    (tmp_path / "broken.py").write_text(text)
    with pytest.raises(ValueError, match=reason):
        ib.load_plugin(tmp_path / "broken.py")
    assert upper("wald") > 0


def test_one_name_may_serve_two_problems_but_not_one_twice(tmp_path):
    ib.load_plugin(write(tmp_path, "other.py", "score", "known-background"))
    assert ib.interval("score", y=1, b=1, problem="known-background").upper == 7
    ib.load_plugin(write(tmp_path, "twin.py", "wald"))
    with pytest.raises(ValueError, match=r"Two methods for onoff are named 'wald'.*twin\.py"):
        upper("wald")


def test_naming_a_shipped_file_as_a_plugin_is_no_clash():
    ib.load_plugin(Path(intervalbench.methods.__path__[0]) / "onoff" / "wald.py")
    assert upper("wald") > 0


def test_entry_points_and_the_methods_folder(tmp_path):
    write(tmp_path, "published.py", "published")
    info = tmp_path / "theirs-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[intervalbench.methods]\na = published:Fixed\nb = not_there\n")
    dropped = tmp_path / "dropped" / "deeper"
    dropped.mkdir(parents=True)
    write(dropped, "found.py", "found")
    write(dropped, "_hidden.py", "hidden")
    code = (
        "import intervalbench.methods, intervalbench.cli;"
        f"intervalbench.methods.__path__.append({str(dropped.parent)!r});"
        "intervalbench.cli.main(['methods'])"
    )
    listing = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert "\n  published " in listing
    assert "\n  found " in listing
    assert "\n  hidden " not in listing
    assert "Could not load not_there: ModuleNotFoundError" in listing


def test_two_folders_may_not_have_different_helpers_of_one_name(tmp_path):
    files = []
    for name, top in (("alice", 1), ("bob", 100)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "same_name.py").write_text(f"TOP = {top}")
        files.append(write(tmp_path / name, name=name, top="TOP"))
        files[-1].write_text("from same_name import TOP" + files[-1].read_text())
    ib.load_plugin(files[0])
    with pytest.raises(ValueError, match="would be one module, same_name"):
        ib.load_plugin(files[1])
    with pytest.raises(ValueError, match="would be one module, same_name"):
        ib.run({"plugins": files, "methods": ["alice", "bob"]}, tmp_path / "out")


def test_options_are_checked_despite_a_post_init(tmp_path):
    file = write(tmp_path)
    file.write_text(file.read_text() + "\n    def __post_init__(self):\n        pass\n")
    ib.load_plugin(file)
    with pytest.raises(ValueError, match="must be a number, not 'x'"):
        upper("fixed(top=x)")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folder", "problem", "method"),
    [
        ("onoff", "onoff", "im"),
        ("onoff_calibrated", "onoff-calibrated", "wald"),
        ("onoff_efficiency", "onoff-efficiency", "wald"),
        ("count_regression", "count-regression", "poisson"),
        ("robust_regression", "robust-regression", "huber"),
        ("smooth_prediction", "smooth-prediction", "gam"),
        ("weibull_regression", "weibull-regression", "wald"),
    ],
)
def test_a_problem_s_folder_works_as_a_plugin_when_it_is_renamed(
    tmp_path, monkeypatch, folder, problem, method
):
    monkeypatch.setattr("intervalbench.report.page.FIGURES", {})
    copy = shutil.copytree(Path(intervalbench.methods.__path__[0], folder), tmp_path / "mine")
    (copy / "problem.py").write_text((copy / "problem.py").read_text().replace('name = "', 'name = "my-'))
    expected = ib.compare(method, problem=problem, replicates=5).summary
    study = {"problem": f"my-{problem}", "methods": method, "plugins": [copy], "replicates": 5}
    assert ib.run(study, tmp_path / "out").summary.equals(expected)
    ib.load_plugin(copy)
    assert ib.compare(method, problem=f"my-{problem}", replicates=5).summary.equals(expected)
    assert registry.methods_for(f"my-{problem}").keys() >= registry.methods_for(problem).keys() - {
        "calibrated",
        "tuned",
    }


def test_a_parameter_named_after_an_option_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import intervalbench as ib\nfrom intervalbench.methods.onoff.problem import OnOff\n"
        "class Mine(OnOff):\n    name, parameters = 'mine', {'level': ib.Number('the water level', 1)}\n"
    )
    with pytest.raises(ValueError, match="name level, which is an option"):
        ib.load_plugin(tmp_path / "mine.py")


def test_loading_again_leaves_unedited_modules_alone():
    for _ in range(2):
        ib.load_plugin(toy_methods.__file__)
    assert sys.modules["toy_methods"] is toy_methods
