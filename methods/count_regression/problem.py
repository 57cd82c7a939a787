"""Counts whose log mean is linear in x."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from intervalbench.methods._numerics.regression import COVARIATE, SIZE, Regression
from numpy.typing import ArrayLike

from intervalbench import LAW_PARAMETERS, CountLaw, Data, Number, Scenario, count_law
from intervalbench.limits import MAX_COUNT, MAX_REGRESSION_TERMS


class CountRegression(Regression):
    """Counts with the mean exp(intercept + slope x), at n even steps of x from -1 to 1."""

    name = "count-regression"
    parameters: ClassVar = {
        "slope": Number("the rise in the log mean for a unit of x", 0.5, -20, 20),
        "intercept": Number("the log mean at x = 0", 1.5, -20, 20),
        "n": SIZE,
        **LAW_PARAMETERS,
    }
    observed: ClassVar = {"x": COVARIATE, "y": Number("the counts", None, 0, MAX_COUNT, whole=True)}
    targets = signed = ("slope",)
    default_methods = ("poisson", "sandwich", "negative-binomial")

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        y = np.column_stack([law.sample(size, rng) for law in _laws(**scenario)])
        x = np.broadcast_to(np.linspace(-1, 1, scenario["n"]), y.shape)
        return Data(x=x, y=y), {"slope": scenario["slope"]}

    def check(self, scenarios: Scenario) -> None:
        for values in zip(*scenarios.values(), strict=True):
            scenario = dict(zip(scenarios, values, strict=True))
            law = count_law(*_moments(**scenario))
            law.check("y")
            terms = np.sum(15 * np.sqrt(law.variance) + 60 * (scenario["dispersion"] - 1))
            if scenario["counts"] != "poisson" and terms > MAX_REGRESSION_TERMS:
                raise ValueError(
                    f"These {scenario['counts']} counts need about {terms:.2g} probabilities; the limit "
                    f"is {MAX_REGRESSION_TERMS:,}. Take a smaller n, intercept or dispersion."
                )


def _moments(slope: float, intercept: float, n: int, counts: str, dispersion: float) -> tuple[Any, ...]:
    return np.exp(intercept + slope * np.linspace(-1, 1, n)), counts, dispersion


@lru_cache(maxsize=1)
def _laws(**scenario: Any) -> list[CountLaw]:
    """Kept from block to block, since a law is solved for its moments on first use."""
    means, counts, dispersion = _moments(**scenario)
    return [count_law(mean, counts, dispersion) for mean in means.tolist()]
