"""Python sees Ctrl-C only between two calls of a kernel, so every call must be short."""

import signal
import time

import numpy as np
import pytest
from intervalbench.methods._numerics import chunks

import intervalbench as ib

# Each is several seconds of work.
LONG = [
    ("bootstrap", {"y": [1e8] * 1000, "w": 1e8}),
    ("feldman-cousins", {"y": [4e6] * 100, "w": 4e6}),
    ("im-sampled(draws=10000000)", {"y": 5, "w": 2}),
    ("cls(asymptotic=False)", {"y": [1e4] * 200, "w": 1e4, "side": "upper"}),
    ("im", {"y": np.broadcast_to(1e4, 2**21), "w": 1e4}),
]


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer of processor time")
@pytest.mark.parametrize(("method", "data"), LONG, ids=[method for method, _ in LONG])
def test_a_signal_stops_long_work_within_a_second(method, data):
    """By processor time, so that a busy machine does not count."""
    name = method.split("(draws")[0]
    ib.interval(name, **data | {"y": [5, 1e4], "w": [2, 1e4]}, m=1)  # compiled beforehand
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.5)
    try:
        with pytest.raises(KeyboardInterrupt):
            ib.interval(method, **data, m=1)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)
    assert time.process_time() - start < 1.5


@pytest.mark.parametrize(
    ("method", "asked"),
    [
        *((name, {}) for name in ("im", "im-conservative", "profile", "score", "rstar", "bootstrap")),
        ("buehler", {"side": "upper"}),
        ("profile", {"target": "b"}),
        ("cls", {"side": "upper"}),
    ],
)
def test_a_large_batch_is_cut_into_chunks_that_change_no_row(method, asked, monkeypatch):
    starts = []
    monkeypatch.setattr(chunks, "track", lambda items, _: starts.extend(items) or items)
    y, w = np.random.default_rng(0).integers(30, size=(2, 70_001))
    whole = ib.interval(method, y=y, w=w, m=0.8, **asked)
    assert len(starts) > 2
    few = ib.interval(method, y=y[::700], w=w[::700], m=0.8, **asked)
    assert np.array_equal([whole.lower[::700], whole.upper[::700]], [few.lower, few.upper])
