"""A signal on a background that is measured in an off region, or is known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from numpy.typing import ArrayLike

from intervalbench import (
    LAW_PARAMETERS,
    Choice,
    CountLaw,
    CountProblem,
    Number,
    Poisson,
    Range,
    Scenario,
    count_law,
)
from intervalbench.limits import MAX_COUNT, MAX_RATIO, MIN_RATIO

SIGNAL = Number("the signal", 2, 0, MAX_COUNT)
BACKGROUND = Number("the background", 3, 0, MAX_COUNT)
RATIO = Number("the exposure ratio, off to on", 0.8, MIN_RATIO, MAX_RATIO)
ON_COUNT = Number("the on count", None, 0, MAX_COUNT, whole=True)
OFF_COUNT = replace(ON_COUNT, meaning="the off count")


class OnOff(CountProblem):
    """Y ~ Poisson(b + q) and W ~ Poisson(m b), with m known. The counts may follow another law instead."""

    name = "onoff"
    parameters: ClassVar[Mapping[str, Number | Choice]] = {
        "q": SIGNAL,
        "b": BACKGROUND,
        "m": RATIO,
        **LAW_PARAMETERS,
    }
    observed: ClassVar = {"y": ON_COUNT, "w": OFF_COUNT, "m": replace(RATIO, default=None)}
    targets = ("q", "b", "theta")
    default_methods = ("im", "bayes-pymc", "wald", "profile")
    default_box: ClassVar = {"q": Range(0, 10), "b": Range(0, 10)}

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        means = {"y": scenario["q"] + scenario["b"], "w": scenario["m"] * scenario["b"]}
        return {
            name: count_law(mean, scenario["counts"], scenario["dispersion"]) for name, mean in means.items()
        }

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"], "b": scenario["b"], "theta": scenario["q"] + scenario["b"]}

    def missing(self, name: str) -> str:
        reason = " Two counts cannot determine q, b and m together." if name == "m" else ""
        return super().missing(name) + reason


class KnownBackground(CountProblem):
    """Y ~ Poisson(b + q), with b known."""

    name = "known-background"
    parameters: ClassVar = {"q": SIGNAL, "b": BACKGROUND}
    observed: ClassVar = {"y": ON_COUNT, "b": replace(BACKGROUND, default=None)}
    targets = ("q",)
    default_methods = ("im", "bayes", "wald", "profile", "feldman-cousins")
    default_box: ClassVar = {"q": Range(0, 10)}

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {"y": Poisson(scenario["q"] + scenario["b"])}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"]}
