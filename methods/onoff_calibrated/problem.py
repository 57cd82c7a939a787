"""On/off counts, and a third count that measures the exposure ratio."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from intervalbench.methods.onoff.problem import (
    BACKGROUND,
    HEADERS,
    MISPLACED,
    OFF_COUNT,
    ON_COUNT,
    RATIO,
    SIGNAL,
)
from numpy.typing import ArrayLike

from intervalbench import CountLaw, CountProblem, Number, Poisson, Range, Scenario

CALIBRATION_COUNT = replace(ON_COUNT, meaning="the calibration count")
_EXPOSURE = Number("the calibration count's mean for a unit of m", 25, 1e-6, 1e6)


class OnOffCalibrated(CountProblem):
    """Y ~ Poisson(b + q), W ~ Poisson(m b) and Z ~ Poisson(k m), with k known and m not."""

    name = "onoff-calibrated"
    parameters: ClassVar = {"q": SIGNAL, "b": BACKGROUND, "m": RATIO, "k": _EXPOSURE}
    observed: ClassVar = {
        "y": ON_COUNT,
        "w": OFF_COUNT,
        "z": CALIBRATION_COUNT,
        "k": replace(_EXPOSURE, default=None),
    }
    headers: ClassVar = HEADERS
    misplaced: ClassVar = MISPLACED
    targets = ("q", "b", "m")
    null = ("q", 0.0)
    default_methods = ("im-sampled", "wald", "profile")
    default_box: ClassVar = {"q": Range(0, 10), "b": Range(0, 10)}

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        q, b, m, k = (scenario[name] for name in "qbmk")
        return {"y": Poisson(q + b), "w": Poisson(m * b), "z": Poisson(k * m)}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {name: scenario[name] for name in self.targets}
