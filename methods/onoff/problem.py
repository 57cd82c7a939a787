"""A signal on a background that is measured in an off region, or is known."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from intervalbench import (
    LAW_PARAMETERS,
    Choice,
    CountLaw,
    CountProblem,
    Data,
    Floats,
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
HEADERS = {"y": ("n_on", "cnt_on"), "w": ("n_off", "cnt_off"), "m": ("tau",)}
_QUICK_BOUND = (
    60,
    300,
)  # the means of the two counts: beyond them a length bound takes longer than most studies


class _Counting(CountProblem):
    """What the two problems share."""

    headers: ClassVar = HEADERS
    null = ("q", 0.0)
    default_test = "im-conservative"

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        from ._checks import CHECKS

        return CHECKS

    def ordinary_data(self) -> Data:
        from ._checks import ORDINARY, counts

        return counts(self.observed, *ORDINARY)


class OnOff(_Counting):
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
    ratios: ClassVar = {"m": ((None, "alpha"), ("t_off", "t_on"))}
    bounded_over = ("q", "b")

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        means = {"y": scenario["q"] + scenario["b"], "w": scenario["m"] * scenario["b"]}
        return {
            name: count_law(mean, scenario["counts"], scenario["dispersion"]) for name, mean in means.items()
        }

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"], "b": scenario["b"], "theta": scenario["q"] + scenario["b"]}

    def excess(self, data: Data) -> Floats:
        return data.y - data.w / data.m

    def has_quick_bound(self, corner: Scenario, target: str) -> bool:
        on, off = corner["q"] + corner["b"], corner["m"] * corner["b"]
        poisson = not corner.keys() & LAW_PARAMETERS.keys()
        return target == "q" and poisson and on <= _QUICK_BOUND[0] and off <= _QUICK_BOUND[1]

    def missing(self, name: str) -> str:
        reason = " Two counts cannot determine q, b and m together." if name == "m" else ""
        return super().missing(name) + reason


class KnownBackground(_Counting):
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

    def excess(self, data: Data) -> Floats:
        return data.y - data.b
