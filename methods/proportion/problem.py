"""The chance of success behind a count of successes in independent trials."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from numpy.typing import ArrayLike

from intervalbench import Binomial, CountLaw, CountProblem, Number, Range, Scenario
from intervalbench.limits import MAX_COUNT

TRIALS = Number("the number of trials", 50, 1, MAX_COUNT, whole=True)
SUCCESSES = Number("the number of successes", None, 0, MAX_COUNT, whole=True)


class Proportion(CountProblem):
    """X ~ Binomial(n, p), with n known."""

    name = "proportion"
    parameters: ClassVar = {"p": Number("the chance of success", 0.1, 0, 1), "n": TRIALS}
    observed: ClassVar = {"x": SUCCESSES, "n": replace(TRIALS, default=None)}
    targets = ("p",)
    default_box: ClassVar = {"p": Range(0, 1)}

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {"x": Binomial(scenario["n"], scenario["p"])}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"p": scenario["p"]}
