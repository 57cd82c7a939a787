"""Tuning an option, and a proof in which the true exposure ratio ranges."""

import runpy
import tempfile
from pathlib import Path

import intervalbench as ib
from timing import best_time, command, in_draw_units, process_time

PLUGIN = """
from dataclasses import dataclass
import numpy as np
from intervalbench import IntervalMethod, Intervals

@dataclass(frozen=True)
class Padded(IntervalMethod):
    name = "padded"
    pad: float = 1.0

    def interval(self, data, query):
        estimate = data.y - data.w / data.m
        half = query.z * np.sqrt(data.y + data.w / data.m**2 + self.pad)
        return Intervals(estimate - half, estimate + half)
"""


def tuning(method, **box):
    return best_time(lambda: ib.tune(method, options={"pad": ib.Range(0, 8)}, **box))


def measure():
    with tempfile.TemporaryDirectory() as folder:
        plugin = Path(folder, "padded.py")
        plugin.write_text(PLUGIN)
        padded = runpy.run_path(plugin)["Padded"]  # not registered, or other benchmarks would find it
        yield in_draw_units("`tune` of `padded`, default box", tuning(padded), 30)
        words = command("tune", "--plugin", plugin, "--method", "padded", "--option", "pad=0:8")
        yield in_draw_units("the same as a command", process_time(words), 30)
        large = tuning(padded, q=ib.Range(0, 100), b=ib.Range(0, 100))
        yield in_draw_units("`tune` of `padded`, `q` and `b` in 0..100", large, None)
        wide = process_time([*words, "--q", "0:100", "--b", "0:100"])
        yield in_draw_units("the same large box as a command", wide, None)
    ranging = best_time(lambda: repr(ib.worst_case("im", true_m_factor=ib.Range(0.9, 1.1))))
    yield in_draw_units("worst case of `im`, default box with `true_m_factor` in 0.9..1.1", ranging, None)
