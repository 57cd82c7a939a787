"""The first use after installing, when no kernel has been kept."""

import os
import pty
import subprocess
import sys

import joblib
import psutil
import pytest

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _nothing_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))


def shown_on_a_terminal(*words):
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, *words], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    os.write(terminal, b"end")
    text = b""
    while not text.endswith(b"end"):
        text += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    return text.removesuffix(b"end")


def test_a_terminal_is_told_of_the_first_compilation_alone():
    code = "import intervalbench as ib; ib.poisson_window(3.0, 1e-9)"
    assert shown_on_a_terminal("-c", code).count(b"Compiling") == 1
    assert shown_on_a_terminal("-c", code) == b""


def test_the_second_process_compiles_what_the_commands_need():
    subprocess.run([sys.executable, "-m", "intervalbench.cli.ahead", "sums", "proofs"], check=True)
    for command in ("compare", "worst-case"):
        assert b"Compiling" not in shown_on_a_terminal("-m", "intervalbench", command, "--method", "profile")


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="there is no second core")
def test_the_second_process_ends_with_the_command():
    words = [sys.executable, "-m", "intervalbench", "compare", "--method", "wald"]
    others = set()
    with psutil.Popen(words, stdout=subprocess.DEVNULL) as command:
        while command.poll() is None:
            others.update(command.children())
    assert command.returncode == 0
    assert others
    assert not any(other.is_running() for other in others)
