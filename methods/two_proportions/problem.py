"""Two independent groups of trials, compared by their chances of success."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from numpy.typing import ArrayLike

from intervalbench import Binomial, CountLaw, CountProblem, Number, Range, Scenario
from intervalbench.limits import MAX_COUNT

FIRST_TRIALS = Number("the trials in group 1", 20, 1, MAX_COUNT, whole=True)
SECOND_TRIALS = replace(FIRST_TRIALS, meaning="the trials in group 2")


class TwoProportions(CountProblem):
    """X1 ~ Binomial(n1, p1) and X2 ~ Binomial(n2, p2), with n1 and n2 known."""

    name = "two-proportions"
    parameters: ClassVar = {
        "p1": Number("the chance in group 1", 0.3, 0, 1),
        "p2": Number("the chance in group 2", 0.1, 0, 1),
        "n1": FIRST_TRIALS,
        "n2": SECOND_TRIALS,
    }
    observed: ClassVar = {
        "x1": Number("the successes in group 1", None, 0, MAX_COUNT, whole=True),
        "n1": replace(FIRST_TRIALS, default=None),
        "x2": Number("the successes in group 2", None, 0, MAX_COUNT, whole=True),
        "n2": replace(SECOND_TRIALS, default=None),
    }
    targets = ("difference", "ratio")
    signed = ("difference",)
    default_box: ClassVar = {"p1": Range(0, 1), "p2": Range(0, 1)}

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {
            "x1": Binomial(scenario["n1"], scenario["p1"]),
            "x2": Binomial(scenario["n2"], scenario["p2"]),
        }

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"difference": scenario["p1"] - scenario["p2"], "ratio": scenario["p1"] / scenario["p2"]}
