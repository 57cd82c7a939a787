"""Against other packages, per interval on the 40 x 40 grid."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path

import intervalbench as ib
from timing import GRID, best_time, speedup

PEERS = Path(os.environ.get("PEERS", ".venv-peers"))
KNOWN = {"y": GRID["y"], "b": GRID["w"] / GRID["m"], "problem": "known-background"}
CONTESTS = [
    ("im", GRID, "rolke", "ROOT's `TRolke` in a C++ loop", 4),
    ("profile", GRID, "rolke", "ROOT's `TRolke` in a C++ loop", 5),
    ("bayes", GRID, "astropy", "astropy's Kraft-Burrows-Nousek", 200),
    ("wald", GRID, "statsmodels-wald", "statsmodels' array call", 1),
    ("mover", GRID, "statsmodels-mover", "statsmodels' array call", 1),
    ("score", GRID, "statsmodels-score", "statsmodels", 1000),
    ("profile(bounded=False)", GRID, "gammapy", "gammapy", 1000),
    ("cls", GRID | {"side": "upper"}, "pyhf", "pyhf", 1000),
    ("cls(asymptotic=False)", GRID | {"side": "upper"}, "pyhf-toys", "one pyhf test with 10,000 toys", 1000),
    ("feldman-cousins", KNOWN, "root-feldman-cousins", "ROOT's `TFeldmanCousins`, known background", 100),
    ("feldman-cousins", GRID, "roostats-feldman-cousins", "RooStats' `FeldmanCousins`, 20 points", 1000),
]


@cache
def peer(name):
    command = [PEERS / "bin" / "python", Path(__file__).with_name("peers.py"), name]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return next(json.loads(line)["seconds"] for line in lines if line.startswith('{"seconds"'))


def measure():
    for method, asked, name, title, target in CONTESTS:
        ours = best_time(lambda method=method, asked=asked: ib.interval(method, **asked)) / len(GRID["y"])
        yield speedup(f"`{method}` against {title}", ours, peer(name), target)
    ours = best_time(lambda: ib.interval("im", y=5, w=2, m=0.8))
    yield speedup(
        "one `im` call against one scalar statsmodels Wald call", ours, peer("statsmodels-scalar"), 1
    )
