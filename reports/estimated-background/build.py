"""Measures which method comes nearest to its level, for each side."""

import runpy

import numpy as np
import pandas as pd

import intervalbench as ib

METHODS = ["im-conservative", "bayes", "profile", "wald"]
SIGNALS = np.array([0, 1, 2, 3, 4, 6, 10])  # for a small background; they grow with its noise
RELATIVE_ERRORS = np.array([0.1, 0.3, 0.5])


def summary(side):
    methods = [*METHODS, "cls"] if side == "upper" else METHODS
    asked = {"problem": "estimated-background", "side": side, "replicates": 8000, "seed": 1}
    return pd.concat(
        ib.compare(methods, q=SIGNALS * scale, b=b, b_error=b * RELATIVE_ERRORS, **asked).summary
        for b, scale in ((0.5, 1), (3, 1), (10, 1.5), (100, 5))
    )


if __name__ == "__main__":
    runpy.run_path("../sides.py")["write_sides"](
        {side: summary(side) for side in ("two-sided", "upper", "lower")}
    )
