"""A straight line whose errors are sometimes much wider."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from intervalbench.methods._numerics.regression import COVARIATE, RESPONSE, SIZE, Regression
from numpy.typing import ArrayLike

from intervalbench import Choice, Data, Number, Scenario


class RobustRegression(Regression):
    """y = slope x + a normal error, wider for a share of outliers, at n even steps of x from -1 to 1.

    With `outliers="ends"` they fall only in the outer half, `|x| > 1/2`, at twice the rate.
    """

    name = "robust-regression"
    parameters: ClassVar = {
        "slope": Number("the rise in y for a unit of x", 1, -1e6, 1e6),
        "n": SIZE,
        "contamination": Number("the share of outliers", 0.1, 0, 0.5),
        "spread": Number("an outlier's deviation, where the others' is 1", 10, 1, 1e6),
        "outliers": Choice("where along x the outliers fall", ("anywhere", "ends"), "anywhere"),
    }
    observed: ClassVar = {"x": COVARIATE, "y": RESPONSE}
    targets = signed = ("slope",)
    default_methods = ("least-squares", "huber", "least-absolute")

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        x = np.tile(np.linspace(-1, 1, scenario["n"]), (size, 1))
        rate = scenario["contamination"] * (2 * (abs(x) > 0.5) if scenario["outliers"] == "ends" else 1)
        deviation = np.where(rng.random(x.shape) < rate, scenario["spread"], 1)
        return Data(x=x, y=rng.normal(scenario["slope"] * x, deviation)), {"slope": scenario["slope"]}
