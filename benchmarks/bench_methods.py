"""Every on/off method, per interval."""

import subprocess
from itertools import product

import numpy as np

import intervalbench as ib
from intervalbench.registry import lookup as registry
from timing import GRID, Row, command, csv_of, duration, markdown, timed

SIZES = {"5": 5, "1e3": 1e3, "1e6": 1e6, "1e9": 1e9}
FLAT = ("wald", "profile", "score", "mover", "rstar", "cls")
# Rows in a batch. Samplers and constructions get fewer: a construction builds a table for each m.
ROWS = {"bayes-pymc": 100, "im-sampled": 100, "feldman-cousins": 100, "neyman": 3, "optimal": 3}


def near(size, rows, ratio=1.0):
    """Counts of about this size, each row with an m of its own, from half of `ratio` to all of it."""
    rng = np.random.default_rng(0)
    m = ratio * rng.uniform(0.5, 1, rows)
    return {"y": rng.poisson(0.99 * size, rows), "w": rng.poisson(np.minimum(0.6 * size * m, 0.99e9)), "m": m}


def per_interval(method, data, **asked):
    """The least of a few runs. Each has a new m, so that no table is left from the last."""
    side, times = registry.get_method(method, "onoff").sides[0], []
    while len(times) < 2 or (sum(times[1:]) < 0.2 and len(times) < 500):
        fresh = data | {"m": data["m"] * (1 + 1e-9 * np.random.default_rng().random())}
        times.append(timed(lambda fresh=fresh: ib.interval(method, **fresh, side=side, **asked)))
    return min(times) / np.size(data["y"])


def at_size(method, size, target):
    rows = ROWS.get(method, 1000)
    few = size > 5 and method in (*ROWS, "bootstrap")
    try:
        return per_interval(method, near(size, 1 if few else rows), target=target)
    except ib.Refusal:
        return None


def through_command(method, target, *words):
    side = registry.get_method(method, "onoff").sides[0]
    words = command("interval", *words, "--method", method, "--target", target, "--side", side)
    return timed(lambda: subprocess.run(words, check=True, capture_output=True))


def survey():
    heads = [
        "Method",
        "Target",
        "One",
        "Grid",
        "Rows",
        *(f"Near {name}" for name in SIZES),
        "Command: one",
        "grid",
        "rows",
    ]
    lines = []
    for method, entry in sorted(registry.methods_for("onoff").items()):
        many = near(20, ROWS.get(method, 100_000))
        with csv_of(GRID) as grid_file, csv_of(many) as rows_file:
            for target in entry.default.targets if entry.default else ():
                times = [
                    per_interval(method, data, target=target)
                    for data in ({"y": 5, "w": 2, "m": 0.8}, GRID, many)
                ]
                times += [at_size(method, size, target) for size in SIZES.values()]
                times += [
                    through_command(method, target, *words)
                    for words in (["--y", 5, "--w", 2, "--m", 0.8], [grid_file], [rows_file])
                ]
                lines.append(
                    [f"`{method}`", target, *(duration(time) if time else "refused" for time in times)]
                )
    return markdown(heads, lines)


def measure():
    sizes, ratios = 10 ** np.arange(0, 9.1, 0.5), (100, 1, 0.01, 1e-4)
    for method, target in product(("im", "bayes"), ("q", "b", "theta")):
        batches = [[near(size, 300, ratio) for size in sizes] for ratio in ratios]
        times = np.array([[per_interval(method, data, target=target) for data in row] for row in batches])
        growth = times[:, 4:] / times[:, :-4]
        ratio, size = np.unravel_index(growth.argmax(), growth.shape)
        worst = f"from {sizes[size]:,.0f} at m near {ratios[ratio]:g}"
        detail = f"at its worst, {worst}; never over {duration(times.max())}"
        yield Row(f"`{method}` for {target}: 100x the counts", growth.max(), "x the time", 15, detail=detail)
    for method in FLAT:
        small, large = (at_size(method, size, "q") for size in (5, 1e9))
        detail = f"{duration(large)} against {duration(small)}"
        yield Row(f"`{method}`: counts of 1e9 against 5", large / small, "x the time", 3, detail=detail)
