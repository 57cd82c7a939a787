"""A new observation at each of several places along a curve."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from intervalbench.methods._numerics.regression import COVARIATE, RESPONSE, SIZE, Regression
from numpy.typing import ArrayLike

from intervalbench import Data, Floats, Number, Scenario

PLACES = np.linspace(0, 100, 11)
_AT = replace(COVARIATE, meaning="the values of x at which to predict")


class SmoothPrediction(Regression):
    """Normal y with the mean 3 + log(x + 1) and the deviation 0.1 (0.1 x + 1), for x from 0 to 100."""

    name = "smooth-prediction"
    parameters: ClassVar = {"n": replace(SIZE, default=1000, low=50)}
    observed: ClassVar[Mapping[str, Number]] = {"x": COVARIATE, "y": RESPONSE, "at": _AT}
    targets = signed = ("y",)
    default_methods = ("gam", "fgls(corrected=False)", "fgls")

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        x, at = np.tile(np.linspace(0, 100, scenario["n"]), (size, 1)), np.tile(PLACES, (size, 1))
        return Data(x=x, y=_response(x, rng), at=at), {"y": _response(at, rng)}

    def coordinates(self, scenario: Scenario, target: str) -> Mapping[str, ArrayLike]:
        return {"x": PLACES}

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        """`at` has a length of its own, and defaults to `x`."""
        data, shape = super().observe({**values, "at": values.get("x")})
        inside = replace(_AT, low=data.x.min(), high=data.x.max())
        at = inside.check("at", values.get("at", data.x)).reshape(1, -1)
        if not at.size:
            raise ValueError("at has no values. Give at least one.")
        return Data(x=data.x, y=data.y, at=at), shape


def _response(x: Floats, rng: np.random.Generator) -> Floats:
    return rng.normal(3 + np.log1p(x), 0.1 * (0.1 * x + 1))
