"""On/off counts, and a third count that measures the signal's efficiency."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
from intervalbench.methods.onoff.problem import BACKGROUND, RATIO, RATIO_FACTOR, SIGNAL, OnOff, off_mean
from intervalbench.methods.onoff_calibrated.problem import CALIBRATION_COUNT
from numpy.typing import ArrayLike

from intervalbench import CountLaw, CountProblem, Data, Number, Poisson, Scenario
from intervalbench.limits import MAX_COUNT, MAX_RATIO, MIN_RATIO

_EFFICIENCY = Number("the efficiency", 1, MIN_RATIO, MAX_RATIO)
_EXPOSURE = Number("the calibration count's mean for a unit of e", 25, MIN_RATIO, MAX_COUNT)


class OnOffEfficiency(CountProblem):
    """Y ~ Poisson(e q + b), W ~ Poisson(m b) and Z ~ Poisson(k e), with m and k known."""

    name = "onoff-efficiency"
    parameters: ClassVar = {
        "q": SIGNAL,
        "b": BACKGROUND,
        "m": RATIO,
        "e": _EFFICIENCY,
        "k": _EXPOSURE,
        "true_m_factor": RATIO_FACTOR,
    }
    observed: ClassVar = {**OnOff.observed, "z": CALIBRATION_COUNT, "k": replace(_EXPOSURE, default=None)}
    headers: ClassVar = OnOff.headers
    ratios: ClassVar = OnOff.ratios
    misplaced: ClassVar = OnOff.misplaced
    targets = ("q",)
    null = OnOff.null
    default_methods = ("im-sampled", "wald", "profile")
    default_box: ClassVar = OnOff.default_box
    own_data_caveat = (
        "No method is guaranteed to hold its level when the efficiency is measured. "
        "This one came nearest for this side, of those measured."
    )

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        q, b, e, k = (scenario[name] for name in "qbek")
        return {"y": Poisson(e * q + b), "w": Poisson(off_mean(scenario)), "z": Poisson(k * e)}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"]}

    def own_data_method(self, side: str) -> str:
        """As measured in reports/onoff-efficiency."""
        return "bayes-pymc" if side == "upper" else "im-floored"

    def contradictions(self, data: Data) -> Mapping[int, str]:
        return OnOff().contradictions(data)

    def noise(self, data: Data, target: str) -> ArrayLike:
        return np.sqrt(np.maximum(data.y, 1)) * data.k / np.maximum(data.z, 1)

    def missing(self, name: str) -> str:
        advice = " An efficiency e with the relative error r is z = 1/r^2, rounded, and k = z/e."
        return super().missing(name) + (advice if name in ("z", "k") else "")
