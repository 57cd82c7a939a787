"""Measures which method comes nearest to its level, for each side."""

import runpy

import numpy as np
import pandas as pd

import intervalbench as ib

METHODS = ["im-floored", "im-conservative", "bayes", "profile", "wald"]
SIGNALS = np.array([0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 10])  # in units of the noise, sqrt(b + b_error^2)
BACKGROUNDS = [(b, b * share) for b in (0.5, 3, 10, 100) for share in (0.1, 0.3, 0.5)]


def summary(side, backgrounds=BACKGROUNDS):
    methods = [*METHODS, "cls"] if side == "upper" else METHODS
    asked = {"problem": "estimated-background", "side": side, "replicates": 8000, "seed": 1}
    return pd.concat(
        ib.compare(methods, q=SIGNALS * np.sqrt(b + error**2), b=b, b_error=error, **asked).summary
        for b, error in backgrounds
    )


if __name__ == "__main__":
    runpy.run_path("../sides.py")["write_sides"](
        {side: summary(side) for side in ("two-sided", "upper", "lower")}
    )
