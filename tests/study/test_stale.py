"""An edit never brings back the old figures, wherever it is made."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import intervalbench.methods
import pytest

import intervalbench as ib

PLUGIN = """
import os
import intervalbench as ib

def top():
    {body}

mine = ib.from_function(lambda y, w, m, level: (0, top()), "mine")
"""
CALLER = """
import intervalbench as ib
from callee import top

@ib.kernel
def upper():
    return top()

class Mine(ib.IntervalMethod):
    name = "mine"

    def interval(self, data, query):
        return ib.Intervals(0 * data.y, upper())
"""
CALLEE = "import intervalbench as ib\n\n@ib.kernel\ndef top():\n    return {}\n"


def python(folder, code, **environment):
    done = subprocess.run(
        [sys.executable, "-B", *(["-c", code] if not code.endswith(".py") else [code])],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def length(folder, *plugins, **keys):
    study = {"methods": "mine", "plugins": [folder / name for name in plugins], "replicates": 50} | keys
    return ib.run(study, folder / "out").summary.length.item()


def test_a_data_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        PLUGIN.format(body=f"return float(open({str(tmp_path / 'top')!r}).read())")
    )
    for top in (3, 4, 4, 3):
        (tmp_path / "top").write_text(str(top))
        assert length(tmp_path, "mine.py") == top


def test_an_environment_variable_and_the_failures_that_it_caused(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(PLUGIN.format(body="return float(os.environ['TOP'])"))
    monkeypatch.delenv("TOP", raising=False)
    assert length(tmp_path, "mine.py") != length(tmp_path, "mine.py")  # NaN
    for top in (3, 4):
        monkeypatch.setenv("TOP", str(top))
        assert length(tmp_path, "mine.py") == top


def test_another_plugin_whose_name_is_in_a_variable(tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.study.runner.still_agree", lambda *_: True)  # the keys alone see this
    (tmp_path / "mine.py").write_text(
        PLUGIN.format(body="name = 'other'; return ib.interval(name, y=1, w=1, m=1).upper")
    )
    for top in (3, 4):
        (tmp_path / "other.py").write_text(PLUGIN.format(body=f"return {top}").replace("mine", "other"))
        assert length(tmp_path, "mine.py", "other.py") == top


def test_a_new_plugin_leaves_the_others_results(bench):
    ib.run(bench.study(replicates=None, exact=True), bench.out)
    assert bench.rows() > 500
    (bench.code / "mine.py").write_text(PLUGIN.format(body="return 9"))
    more = {"methods": ["padded", "mine", "wald"], "plugins": ["mine.py", "padded.py"]}
    ib.run(bench.study(replicates=None, exact=True, **more), bench.out)
    assert 0 < bench.rows() <= 48  # those that are checked again


@pytest.mark.slow
def test_a_cached_helper_in_a_script_which_resumes_while_it_is_unchanged(tmp_path):
    script = """
import functools, intervalbench as ib
from intervalbench.report import page
from intervalbench.study import runner
page.FIGURES, runner.still_agree = {}, lambda *_: True

@functools.cache
def top(y):
    return TOP if "a" in {"a", "b", "c"} else 0

study = {"methods": ib.from_function(lambda y, w, m, level: (0, top(y)), "mine"), "replicates": 20}
results = ib.run(study, "out", jobs=JOBS)
print(results.summary.length.item(), results.manifest["keys"]["methods"]["mine"])
"""
    found = []
    for top, jobs in ((3, 1), (4, 2), (4, 1)):
        (tmp_path / "script.py").write_text(script.replace("TOP", str(top)).replace("JOBS", str(jobs)))
        found.append(python(tmp_path, "script.py"))
    assert [float(one[0]) for one in found] == [3, 4, 4]
    assert found[1] == found[2]


@pytest.mark.slow
def test_a_plugin_s_kernel_that_calls_one_in_another_file(tmp_path):
    (tmp_path / "mine.py").write_text(CALLER)
    as_plugin = "import intervalbench as ib; ib.load_plugin('mine.py'); method = 'mine'"
    as_module = "import intervalbench as ib; from mine import Mine as method"
    for top, opening in ((3.0, as_plugin), (4.0, as_plugin), (5.0, as_module), (6.0, as_module)):
        (tmp_path / "callee.py").write_text(CALLEE.format(top))
        assert python(tmp_path, f"{opening}; print(ib.compare(method).summary.length[0])") == [str(top)]


@pytest.mark.slow
def test_a_shipped_kernel_that_calls_one_in_another_file(tmp_path):
    package = tmp_path / "intervalbench"
    left_out = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(ib.__file__).parent, package, ignore=left_out)
    shutil.copytree(
        intervalbench.methods.__path__[0], package / "methods", ignore=left_out, dirs_exist_ok=True
    )
    (package / "methods/mine.py").write_text(CALLER.replace("from callee", "from ._callee"))
    code = """
import intervalbench as ib
from intervalbench.methods.mine import upper
print(ib.interval("mine", y=1, w=1, m=1).upper, sum(upper.stats.cache_hits.values()))
"""
    for top in (3.0, 4.0):
        (package / "methods/_callee.py").write_text(CALLEE.format(top))
        assert [python(tmp_path, code) for _ in range(2)] == [[str(top), "0"], [str(top), "1"]]


def test_loading_a_plugin_again_takes_up_an_edit_to_its_helper(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format(body="from edited_helper import TOP; return TOP"))
    for top in (3, 4):
        (tmp_path / "edited_helper.py").write_text(f"TOP = {top}")
        ib.load_plugin(tmp_path / "mine.py")
        assert ib.interval("mine", y=1, w=1, m=1).upper == top
    del sys.modules["edited_helper"]


def test_a_change_to_one_probable_outcome(tmp_path):
    file = tmp_path / "top"
    method = ib.from_function(
        lambda y, w, m, level: (0, float(file.read_text()) if y == w == 0 else 99), "mine"
    )
    for top in (99, 0):  # the chance of drawing that outcome in none of 32 tries is 1e-10
        file.write_text(str(top))
        study = {"methods": method, "exact": True, "scenarios": {"q": 0.3, "b": 0.2}}
        assert ib.run(study, tmp_path / "out").below_level.item() == (top == 0)


def test_a_helper_that_is_found_only_while_the_method_runs(tmp_path, monkeypatch):
    monkeypatch.setattr("intervalbench.study.runner.still_agree", lambda *_: True)
    (home := tmp_path / "home").mkdir(), (away := tmp_path / "away").mkdir()
    body = f"import sys; sys.path += [{str(away)!r}]; from far_helper import TOP; sys.path.pop(); return TOP"
    (home / "mine.py").write_text(PLUGIN.format(body=body))
    for top in (3, 4):
        (away / "far_helper.py").write_text(f"TOP = {top}")
        assert length(home, "mine.py") == top


@pytest.mark.slow
def test_a_notebook_s_kernel_that_calls_one_in_a_file(tmp_path):
    (tmp_path / "callee.py").write_text(CALLEE.format(3.0))
    cells = f"""
import pathlib
from intervalbench.report import page
page.FIGURES = {{}}
{CALLER}
for _ in range(2):
    print(upper(), ib.run({{"methods": Mine(), "replicates": 5}}, "out").summary.length.item())
    pathlib.Path("callee.py").write_text({CALLEE.format(4.0)!r})
"""
    assert python(tmp_path, cells) == ["3.0", "3.0", "3.0", "4.0"]
