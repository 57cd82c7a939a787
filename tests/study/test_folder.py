import json

import pytest

import intervalbench as ib
from command_line import run
from intervalbench.study.folder import FORMAT_VERSION, claimed

SMALL = {"methods": "wald", "replicates": 20}


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(("name", "text"), [("summary.csv", "mine"), ("manifest.json", '{"name": "an app"}')])
def test_a_folder_that_is_not_a_study_s_is_left_alone(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match="not a study's folder"):
        ib.run(SMALL, tmp_path)
    with pytest.raises(ValueError, match="not a study's folder"):
        ib.load(tmp_path)
    with pytest.raises(ValueError, match="is a file"):
        ib.run(SMALL, tmp_path / name)
    assert run("compare", "--method", "wald", "--out", tmp_path).status == 2
    assert contents(tmp_path) == {tmp_path / name: text.encode()}


def test_a_folder_in_use_is_refused(tmp_path):
    with claimed(tmp_path), pytest.raises(ValueError, match="in use"):
        ib.run(SMALL, tmp_path)
    ib.run(SMALL, tmp_path)


def test_a_later_run_removes_its_stale_tables_and_no_file_of_the_user_s(tmp_path):
    ib.run(SMALL | {"methods": ["wald", "mover"]}, tmp_path)
    assert (tmp_path / "tables/differences.tex").exists()
    (tmp_path / "tables/mine.tex").touch()
    ib.run(SMALL, tmp_path)
    assert {file.stem for file in (tmp_path / "tables").iterdir()} == {"mine", "overview", "paper"}


def test_an_interrupted_run_leaves_the_last_results_whole(tmp_path):
    class Stop(ib.IntervalMethod):
        name = "stop"

        def interval(self, data, query):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ib.run({"methods": Stop()}, tmp_path)
    with pytest.raises(ValueError, match="has not finished"):
        ib.load(tmp_path)
    finished = ib.run(SMALL, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        ib.run({"methods": Stop()}, tmp_path)
    assert ib.load(tmp_path).summary.equals(finished.summary)


def test_a_newer_format_is_refused_and_untouched(tmp_path):
    ib.run(SMALL, tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["study"]["methods"] == ["wald"]
    assert {"intervalbench", "numpy", "python"} <= manifest["versions"].keys()
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": FORMAT_VERSION + 1}))
    before = contents(tmp_path)
    for attempt in (lambda: ib.load(tmp_path), lambda: ib.run(SMALL, tmp_path)):
        with pytest.raises(ValueError, match="Upgrade intervalbench"):
            attempt()
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["results.zip", "intervals.sqlite"])
def test_a_damaged_file_is_named(tmp_path, name):
    ib.run(SMALL, tmp_path)
    (tmp_path / name).write_bytes(b"damaged" * 100)
    with pytest.raises(ValueError, match=f"{name} is damaged"):
        _ = ib.load(tmp_path).draws
