"""Figures."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import intervalbench as ib
from intervalbench.report.page import FIGURES
from timing import command, in_draw_units, timed

METHODS = ["im", "bayes", "wald", "profile", "mover"]


def saved(plot, file, **study):
    """Seconds from a result to its PDF. Each result is new, since one keeps the curves that it has traced."""
    results = [ib.compare(exact=True, **study) for _ in range(3)]
    for result in results:
        for table in ("sample", "differences"):
            result.table(table)
    return min(timed(lambda result=result: ib.save_figure(plot(result), file)) for result in results)


def measure():
    with TemporaryDirectory() as folder:
        file, axis = Path(folder, "figure.pdf"), np.linspace(0, 10, 50)
        for title, plot in FIGURES.values():
            seconds = saved(plot, file, methods=METHODS, q=axis, b=axis)
            yield in_draw_units(f"{title} of an exact 50 x 50 study of five methods, as PDF", seconds, 15)
        for name, study in {
            "one method, q to 10": {"methods": "im", "q": [0, 10]},
            "five methods, q to 300 and b = 100": {"methods": METHODS, "q": "0:300:10", "b": 100},
            "a proportion, n = 1,000": {"problem": "proportion", "p": "0:1:0.05", "n": 1000},
        }.items():
            seconds = saved(ib.plot_coverage, file, **study)
            yield in_draw_units(f"Coverage through its jumps, as PDF: {name}", seconds, 30)
        words = command(
            "compare",
            "--method",
            "wald",
            "--q",
            "0:10:1",
            "--b",
            "1,3",
            "--exact",
            "--out",
            file.with_name("out"),
        )
        seconds = timed(lambda: subprocess.run(words, check=True, capture_output=True))
        yield in_draw_units("`compare --out`, with every figure at two widths", seconds, 150)
