import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from manual_examples import ROOT, WALK, run_page, steps

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A wheel, and the files that it should hold."""
    copy = tmp_path_factory.mktemp("copy")
    for folder in ("src", "methods"):
        shutil.copytree(
            ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
        )
    expected = {
        file.relative_to(copy)
        .as_posix()
        .replace("methods/", "src/intervalbench/methods/", 1)
        .removeprefix("src/")
        for file in copy.rglob("*")
        if file.is_file()
    }
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, copy)
    subprocess.run([sys.executable, "-m", "build", "--wheel", copy], check=True, capture_output=True)
    return next(copy.glob("dist/*.whl")), expected


@pytest.fixture
def installed(built, tmp_path):
    """A Python that has the wheel, and borrows this environment's libraries."""
    venv.create(tmp_path / "env", symlinks=True)
    python = tmp_path / "env/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", built[0]]
    subprocess.run(pip, check=True, capture_output=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output([python, "-c", "import intervalbench.methods as m; print(m.__file__)"])
    assert where.decode().startswith(str(site))
    return python


def test_the_wheel_holds_every_file(built):
    wheel, expected = built
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith("intervalbench/")} == expected


def test_the_walk_runs_from_the_wheel_in_an_empty_folder(installed, tmp_path):
    assert not [step for step in steps(WALK) if "pandas" in step or "matplotlib" in step or "savefig" in step]
    (folder := tmp_path / "empty").mkdir()
    printed = run_page(WALK, installed, folder)
    assert "1.254" in printed
    assert "12.83" in printed
    for table in ("proved", "coverage", "m-off-by-a-tenth"):
        assert "Proposed" in (folder / f"{table}.tex").read_text()
    assert (folder / "coverage.pdf").read_bytes().startswith(b"%PDF")
