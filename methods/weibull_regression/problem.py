"""Weibull lifetimes whose log scale is linear in x, some of them seen only to exceed a time."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from intervalbench.methods._numerics.regression import COVARIATE, SIZE, Regression
from numpy.typing import ArrayLike

from intervalbench import Data, Number, Scenario


class WeibullRegression(Regression):
    """Censored Weibull lifetimes with the scale exp(coefficient x), at n even steps of x from -1 to 1.

    Each competes with an independent censoring time, whose hazard is a fixed multiple of its own.
    """

    name = "weibull-regression"
    parameters: ClassVar = {
        "coefficient": Number("the rise in log lifetime for a unit of x", 0.5, -20, 20),
        "shape": Number("the Weibull shape", 1.5, 0.2, 50),
        "n": SIZE,
        "censoring": Number("the expected share of lifetimes that are censored", 0.3, 0, 0.99),
    }
    observed: ClassVar = {
        "x": COVARIATE,
        "time": Number("the time of the event, or of censoring", None, 1e-300, 1e300),
        "event": Number("1 for an event, 0 for a censored time", None, 0, 1, whole=True),
    }
    targets = signed = ("coefficient",)
    default_methods = ("wald",)

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        x = np.tile(np.linspace(-1, 1, scenario["n"]), (size, 1))
        # With proportional hazards, the earlier of two times is independent of which one it is.
        seen, shape = 1 - scenario["censoring"], scenario["shape"]
        time = np.exp(scenario["coefficient"] * x) * seen ** (1 / shape) * rng.weibull(shape, x.shape)
        data = Data(x=x, time=time, event=rng.random(x.shape) < seen)
        return data, {"coefficient": scenario["coefficient"]}
