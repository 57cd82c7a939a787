"""Every method for proportions, an estimated background and an efficiency."""

import subprocess
import warnings
from contextlib import suppress
from functools import partial

import numpy as np

import intervalbench as ib
from intervalbench.registry import lookup as registry
from timing import command, csv_of, duration, markdown, timed

RNG = np.random.default_rng(0)
SMALL, MIDDLE, LARGE = 30, 3000, 10**9
MOST_ROWS, ENOUGH_SECONDS = 100_000, 0.1


def proportion(size, rows):
    n = RNG.integers(size // 2, size, rows)
    return {"x": RNG.binomial(n, RNG.uniform(0.01, 0.6, rows)), "n": n}


def two_proportions(size, rows):
    return {f"{name}{group}": column for group in "12" for name, column in proportion(size, rows).items()}


def estimated_background(size, rows):
    b = size * RNG.uniform(0.4, 0.8, rows)
    return {"y": RNG.poisson(1.1 * b), "b_estimate": b, "b_error": np.sqrt(b) * RNG.uniform(1, 3, rows)}


def efficiency(size, rows):
    m, k = RNG.uniform(0.5, 1, rows), np.full(rows, 25)
    return {
        "y": RNG.poisson(0.9 * size, rows),
        "w": RNG.poisson(0.6 * size * m),
        "m": m,
        "z": RNG.poisson(k),
        "k": k,
    }


DRAWS = {
    "proportion": proportion,
    "two-proportions": two_proportions,
    "estimated-background": estimated_background,
    "onoff-efficiency": efficiency,
}


def seconds(method, asked, size, rows):
    """The middle of three, each on new data, so that a table seldom serves twice. None without an answer."""
    with (
        suppress(ib.Refusal, RuntimeWarning),
        warnings.catch_warnings(action="error", category=RuntimeWarning),
    ):
        batches = [DRAWS[asked["problem"]](size, rows) for _ in range(3)]
        return sorted(timed(partial(ib.interval, method, **asked, **data)) for data in batches)[1]
    return None


def batch(method, asked, size):
    """As many rows as take long enough to time, and their time."""
    rows, time = 1, seconds(method, asked, size, 1)
    while rows < MOST_ROWS and time < ENOUGH_SECONDS and (more := seconds(method, asked, size, 10 * rows)):
        rows, time = 10 * rows, more
    return rows, time


def through_command(method, asked, size, rows):
    options = [word for name, value in asked.items() for word in (f"--{name}", value)]
    with csv_of(DRAWS[asked["problem"]](size, rows)) as file:
        words = command("interval", file, "--method", method, *options)
        return timed(lambda: subprocess.run(words, check=True, capture_output=True))


def cells(method, asked):
    small, middle, large = (seconds(method, asked, size, 1) for size in (SMALL, MIDDLE, LARGE))
    size = MIDDLE if middle else SMALL
    rows, time = batch(method, asked, size)
    commands = through_command(method, asked, SMALL, 1), through_command(method, asked, size, rows)
    singles = [duration(one) if one else "no answer" for one in (small, middle, large)]
    return [*singles, f"{rows:,}", duration(time), *map(duration, commands)]


def survey():
    lines = []
    for problem in DRAWS:
        for method, entry in sorted(registry.methods_for(problem).items()):
            served = entry.default.targets if entry.default else ()
            for target in [one for one in registry.get_problem(problem).targets if one in served]:
                asked = {"problem": problem, "target": target, "side": entry.default.sides[0]}
                lines.append([f"`{problem}`", f"`{method}`", target, *cells(method, asked)])
    heads = (
        "Problem, Method, Target, One near 30, near 3e3, near 1e9, Rows, Their time, Command: one, those rows"
    )
    return markdown(heads.split(", "), lines)
