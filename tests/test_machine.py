"""A fault of the machine is retried or stops the run. It is never a miss, and is never stored."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time

import cloudpickle
import pytest

import intervalbench as ib
from command_line import run
from intervalbench import kernels
from intervalbench.report import page
from intervalbench.study.folder import claimed
from study_files import until

SMALL = {"methods": "wald", "replicates": 20}
FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(autouse=True)
def _no_figures(monkeypatch):
    monkeypatch.setattr(page, "FIGURES", {})


def raising(error):
    def method(y, w, m, level):
        if y == 5:
            raise error
        return 0, 10

    return ib.from_function(method, "mine")


@pytest.mark.parametrize("error", [FULL, MemoryError(), ModuleNotFoundError("No module named 'theirs'")])
@pytest.mark.parametrize("engine", [ib.compare, ib.worst_case, lambda one: ib.interval(one, y=5, w=1, m=1)])
def test_a_fault_stops_the_run(engine, error):
    with pytest.raises(type(error)) as caught:
        engine(raising(error))
    assert "stopped mine" in caught.value.__notes__[-1]


def test_a_fault_under_another_error_stops_it_too():
    error = RuntimeError("could not compile")
    error.__cause__ = FULL
    with pytest.raises(OSError, match="No space"):
        ib.compare(raising(error))


def test_a_fault_is_not_stored(tmp_path):
    mount = tmp_path / "mount"
    method = ib.from_function(lambda y, w, m, level: (0, len(mount.read_text()) if y == 5 else 4), "mine")
    with pytest.raises(FileNotFoundError):
        ib.run({"methods": method}, tmp_path / "out")
    mount.write_text("four")
    assert ib.run({"methods": method}, tmp_path / "out").summary[["failed", "length"]].values.tolist() == [
        [0, 4]
    ]


@pytest.mark.parametrize(
    ("line", "message"), [("raise SystemExit", "sys.exit"), ("open('/no/such')", "/no/such")]
)
def test_the_command_says_what_stopped_it(tmp_path, line, message):
    (tmp_path / "mine.py").write_text(
        f"import intervalbench as ib\ndef f(*_): {line}\nf = ib.from_function(f)"
    )
    status, out, error = run("compare", "--plugin", tmp_path / "mine.py", "--method", "f")
    assert (status, out) == (2, "")
    assert message in error


def test_a_surrogate_in_an_error_is_spelt_out(tmp_path):
    results = ib.run({"methods": raising(ValueError("caf\udce9")), "replicates": 50}, tmp_path)
    assert results.failures.error.tolist() == [r"ValueError: caf\udce9"]


@pytest.mark.parametrize("failing", range(8))
def test_a_failed_write_leaves_the_last_study_whole(tmp_path, monkeypatch, failing):
    def files():
        kept = [file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".sqlite"]
        return {file: file.read_bytes() for file in kept}

    ib.run(SMALL, tmp_path)
    before, writes = files(), iter(range(99))

    def fsync(_):
        if next(writes) == failing:
            raise FULL

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        ib.run(SMALL | {"methods": ["mover", "wald"]}, tmp_path)
    assert files() == before


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    ib.run(SMALL, tmp_path)
    monkeypatch.setattr(fcntl, "flock", flock)
    assert len(ib.run(SMALL | {"methods": ["wald", "mover"]}, tmp_path).summary) == 2
    with claimed(tmp_path), pytest.raises(ValueError, match="has no locks"):
        ib.run(SMALL, tmp_path)


def test_kernels_compile_with_nowhere_to_write_and_with_no_file(monkeypatch):
    def refuse(**_):
        raise PermissionError

    monkeypatch.setattr(kernels, "TemporaryFile", refuse)
    monkeypatch.setattr(kernels, "_cache_folder", kernels._cache_folder.__wrapped__)
    window = kernels.kernel(ib.poisson_window.py_func)
    assert window(3.0, 1e-9)[0] == 0
    assert window.stats.cache_path is None
    typed = {}
    exec("def double(x): return 2 * x", typed)
    assert ib.kernel(typed["double"])(4) == 8


@pytest.mark.slow
def test_a_shipped_kernel_can_be_sent_to_another_process():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(300.0, 1e-9)[0])"
    sent = cloudpickle.dumps(ib.poisson_window)
    assert (
        int(subprocess.check_output([sys.executable, "-c", code], input=sent))
        == ib.poisson_window(300.0, 1e-9)[0]
    )


@pytest.mark.slow
def test_a_late_import_of_scipy_s_blas_gets_one_thread(tmp_path):
    (tmp_path / "mine.py").write_text("""
import intervalbench as ib

def threads(*_):
    import scipy.linalg, threadpoolctl
    return 0, max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())

threads = ib.from_function(threads)
""")
    study = "{'methods': 'threads', 'plugins': 'mine.py', 'replicates': 2, 'scenarios': {'b': 1e8}}"
    code = f"import intervalbench as ib; print(ib.run({study}, 'out').summary.length.item())"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment).strip() == b"1.0"
    )


@pytest.mark.slow
def test_ctrl_c_stops_a_command_inside_a_kernel(tmp_path):
    (tmp_path / "mine.py").write_text("""
import intervalbench as ib

@ib.kernel
def spin(x):
    while x > 0:
        x = x % 7 + 1
    return x

def endless(*_):
    spin(0.0), open("started", "w").close()
    return 0, spin(1.0)

endless = ib.from_function(endless)
""")
    words = [sys.executable, "-m", "intervalbench", "compare", "--plugin", "mine.py", "--method", "endless"]

    def as_at_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=as_at_a_terminal) as command:
        try:
            until((tmp_path / "started").exists)
            time.sleep(0.2)
            command.send_signal(signal.SIGINT)
            assert command.wait(timeout=30) == -signal.SIGINT
        finally:
            command.kill()


def test_a_child_that_is_killed_stops_the_run():
    with pytest.raises(ChildProcessError):
        ib.compare(raising(subprocess.CalledProcessError(-9, "fit")))
    assert ib.compare(raising(subprocess.CalledProcessError(1, "fit")), replicates=50).summary.failed[0] > 0
