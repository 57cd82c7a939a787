"""The user's settings change no PyMC result, and a fault of the machine is never a failed row."""

import errno
import os
import subprocess
import sys
from importlib.metadata import version

import pytest
from intervalbench.methods import BayesPyMC
from threadpoolctl import threadpool_limits

import intervalbench as ib

pytestmark = pytest.mark.pymc

ONE = ib.Data(y=[5], w=[2], m=[0.8])
FULL_DISK = OSError(errno.ENOSPC, "No space left on device")


def output_of(script, **environment):
    header = "import intervalbench as ib\nseen = dict(y=5, w=2, m=0.8)\n"
    command = [sys.executable, "-c", header + script]
    return subprocess.check_output(command, env=os.environ | environment, text=True).strip()


@pytest.mark.skipif(not version("arviz").startswith("0."), reason="ArviZ 1 keeps no such file")
def test_losing_the_race_for_arvizs_daily_warning_does_no_harm(tmp_path):
    script = """
from pathlib import Path

rename = Path.replace

def after_a_rival(path, target):
    if path.name.startswith("daily_warning"):
        print("raced")
        rename(path, target)
    return rename(path, target)

Path.replace = after_a_rival
print(f"{ib.interval('bayes-pymc', **seen).upper:.4f}")
"""
    assert output_of(script, XDG_CACHE_HOME=str(tmp_path), HOME=str(tmp_path)).split() == ["raced", "8.4354"]


@pytest.mark.parametrize("inference", ["quadrature", "advi", pytest.param("nuts", marks=pytest.mark.slow)])
def test_single_precision_in_pytensors_flags_changes_nothing(inference):
    method = f"bayes-pymc(b_prior=gamma(2.1, 0.3), inference={inference})"
    script = f"print(ib.interval({method!r}, **seen).upper)"
    found = float(output_of(script, PYTENSOR_FLAGS="floatX=float32,warn_float64=raise"))
    assert found == pytest.approx(ib.interval(method, y=5, w=2, m=0.8).upper, rel=1e-12)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"PYTENSOR_FLAGS": "base_compiledir={file}/below"}, "Not a directory"),
        ({"PYTENSOR_FLAGS": "optimizer=unheard-of"}, "PyMC could not be loaded"),
        pytest.param({"RUST_MIN_STACK": str(10**15)}, "nutpie could not run", marks=pytest.mark.slow),
    ],
)
def test_a_broken_environment_raises_what_stops_a_run(fault, message, tmp_path):
    (tmp_path / "file").touch()
    script = """
import numpy as np
from intervalbench.methods import MeasuredPosterior

try:
    MeasuredPosterior().posterior(ib.Data(y=5, w=2, z=20, k=25), np.random.default_rng(0))
except (OSError, ImportError) as error:
    print(error)
"""
    environment = {name: value.format(file=tmp_path / "file") for name, value in fault.items()}
    assert message in output_of(script, **environment)


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("error", [FULL_DISK, MemoryError(), ImportError("no such library")])
def test_a_fault_of_the_machine_in_a_prior_function_keeps_its_type(error):
    with pytest.raises(type(error)):
        BayesPyMC(prior=raising(error)).interval(ONE, ib.Query())


@pytest.mark.parametrize(
    ("inference", "compiler"),
    [
        ("quadrature", "pytensor.function"),
        ("advi", "pytensor.function"),
        ("nuts", "nutpie.compile_pymc_model"),
    ],
)
def test_a_compiler_that_fails_stops_the_run(inference, compiler, monkeypatch):
    ib.interval("bayes-pymc", y=5, w=2, m=0.8)  # PyMC is loaded before anything is broken
    monkeypatch.setattr(compiler, raising(RuntimeError("LLVM gave up")))
    with pytest.raises(ib.Refusal, match="LLVM gave up"):
        ib.interval(BayesPyMC(b_prior="gamma(1.234, 1)", inference=inference), y=5, w=2, m=0.8)


@pytest.mark.slow
def test_nutpie_keeps_to_the_limit_on_threads_and_draws_the_same(monkeypatch):
    import nutpie

    cores, real = [], nutpie.sample

    def sample(*arguments, **options):
        cores.append(options.get("cores"))
        return real(*arguments, **options)

    monkeypatch.setattr(nutpie, "sample", sample)
    uppers = []
    for limit in (1, 2, 5):
        with threadpool_limits(limit):
            uppers.append(ib.interval("bayes-pymc(inference=nuts)", y=5, w=2, m=0.8).upper)
    assert cores == [1, 2, 4]
    assert len(set(uppers)) == 1
