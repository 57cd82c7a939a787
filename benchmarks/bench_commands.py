"""Commands beside their Python calls, on a small and a large job."""

import numpy as np
import pandas as pd

import intervalbench as ib
from timing import best_time, command, csv_of, duration, markdown, process_time

SMALL_BOX, LARGE_BOX = {"q": "0:6", "b": "0:8", "m": 2}, {"q": "0:30", "b": "0:40", "m": 2}
PROPORTION, TWO = {"problem": "proportion"}, {"problem": "two-proportions"}
CALLS = {
    "compare": lambda method, **asked: ib.compare(method, **asked).verdicts,
    "sensitivity": ib.sensitivity,
    "worst-case": ib.worst_case_table,
    "calibrate": ib.calibration_table,
}
# A command, a method, and a small and a large job.
JOBS = [
    ("sensitivity", "profile", {"b": 4, "m": 3}, {"b": "10:300:10", "m": 3}),
    ("worst-case", "mover", SMALL_BOX, LARGE_BOX),
    ("calibrate", "mover", SMALL_BOX, LARGE_BOX),
    ("compare", "wilson", PROPORTION | {"n": 37}, PROPORTION | {"n": 10**6, "p": "0:1:0.001"}),
    ("worst-case", "clopper-pearson", PROPORTION | {"n": 37}, PROPORTION | {"n": 100_000}),
    ("calibrate", "wilson", PROPORTION | {"n": 37}, PROPORTION | {"n": 3000}),
    ("compare", "newcombe", TWO | {"n1": 17, "n2": 43}, TWO | {"n1": 5000, "n2": 900, "p1": "0:1:0.01"}),
    ("worst-case", "buehler", TWO | {"n1": 17, "n2": 43}, TWO | {"n1": 90, "n2": 230}),
    ("calibrate", "agresti-caffo", TWO | {"n1": 17, "n2": 43}, TWO | {"n1": 90, "n2": 230}),
]


def on_parameters():
    for name, method, *jobs in JOBS:
        for asked in jobs:
            options = [word for key, value in asked.items() for word in (f"--{key}", value)]
            python = best_time(lambda name=name, method=method, asked=asked: CALLS[name](method, **asked))
            whole = process_time(command(name, "--method", method, *options), budget=1)
            yield f"`{' '.join(map(str, [name, '--method', method, *options]))}`", python, whole


def on_files():
    for rows in (10, 100_000):
        y, w = np.random.default_rng(0).poisson([[30], [110]], (2, rows))
        with csv_of({"y": y, "w": w, "m": np.linspace(3, 6, rows)}) as file:
            python = best_time(lambda file=file: ib.interval_table(file, "im"))
            yield (
                f"`interval --method im`, {rows:,} rows",
                python,
                process_time(command("interval", file, "--method", "im"), 1),
            )
            python = best_time(lambda file=file: ib.significance(**pd.read_csv(file)))
            yield f"`significance`, {rows:,} rows", python, process_time(command("significance", file), 1)


def survey():
    lines = [[job, *map(duration, times)] for job, *times in (*on_files(), *on_parameters())]
    for grid in ("0:1:1", "0:20:0.5"):
        asked = {"methods": ["im", "wald"], "q": grid, "b": grid, "exact": True}
        seconds = best_time(lambda asked=asked: ib.compare(**asked).outcomes)
        lines.append([f"`outcomes`, {len(ib.compare(**asked).outcomes):,} rows", duration(seconds), ""])
    return markdown(["Job", "Python", "Command"], lines)
