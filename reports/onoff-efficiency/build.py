"""Measures which method comes nearest to its level, for each side."""

import runpy

import intervalbench as ib

METHODS = ["floored-closed", "im-closed", "bayes-closed", "profile", "wald"]
GRID = {"q": "0:10:0.25", "b": [0.5, 3, 10], "m": [0.2, 0.8, 3], "k": [4, 25]}


def summary(side):
    return ib.compare(METHODS, problem="onoff-efficiency", side=side, exact=True, **GRID).summary


if __name__ == "__main__":
    ib.load_plugin("closed_forms.py")
    runpy.run_path("../sides.py")["write_sides"](
        {side: summary(side) for side in ("two-sided", "upper", "lower")}
    )
