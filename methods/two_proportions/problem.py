"""Two independent groups of trials, compared by their chances of success."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from intervalbench.methods._numerics.trials import TrialsProblem, posterior_variance, successes
from numpy.typing import ArrayLike

from intervalbench import Binomial, CountLaw, Data, Floats, LengthScale, Number, Range, Scenario
from intervalbench.limits import MAX_COUNT

FIRST_TRIALS = Number("the trials in group 1", 20, 1, MAX_COUNT, whole=True)
SECOND_TRIALS = replace(FIRST_TRIALS, meaning="the trials in group 2")
_QUICK_BOUND = 50  # trials in a group: beyond them a length bound takes longer than most studies
EXTENTS = {"difference": (-1.0, 1.0), "ratio": (0.0, np.inf)}
# Group 1 is the treated one, as in R's metafor (ai, n1i) and meta (event.e, n.e).
HEADERS = {
    "x1": ("k1", "events1", "successes1", "count1", "ai", "x1i", "event_e", "events_treatment"),
    "n1": ("total1", "trials1", "nobs1", "n1i", "n_e", "n_treatment", "total_treatment"),
    "x2": ("k2", "events2", "successes2", "count2", "ci", "x2i", "event_c", "events_control"),
    "n2": ("total2", "trials2", "nobs2", "n2i", "n_c", "n_control", "total_control"),
}


def _share(ratios: Floats) -> Floats:
    """`r / (1 + r)`, which is `p1 / (p1 + p2)`."""
    shares: Floats = np.divide(ratios, 1 + ratios, out=np.ones(ratios.shape), where=ratios < np.inf)
    return shares


class TwoProportions(TrialsProblem):
    """X1 ~ Binomial(n1, p1) and X2 ~ Binomial(n2, p2), with n1 and n2 known."""

    name = "two-proportions"
    parameters: ClassVar = {
        "p1": Number("the chance in group 1", 0.3, 0, 1),
        "p2": Number("the chance in group 2", 0.1, 0, 1),
        "n1": FIRST_TRIALS,
        "n2": SECOND_TRIALS,
    }
    observed: ClassVar = {
        "x1": successes("the successes in group 1"),
        "n1": replace(FIRST_TRIALS, default=None),
        "x2": successes("the successes in group 2"),
        "n2": replace(SECOND_TRIALS, default=None),
    }
    trials: ClassVar = {"x1": "n1", "x2": "n2"}
    targets = ("difference", "ratio")
    signed = ("difference",)
    length_scales: ClassVar = {"ratio": LengthScale("r/(1+r)", _share)}
    # buehler is first, so that no work is lost if it refuses a long job.
    default_methods = ("buehler", "wald", "agresti-caffo", "newcombe", "miettinen-nurminen")
    default_box: ClassVar = {"p1": Range(0, 1), "p2": Range(0, 1)}
    headers: ClassVar = HEADERS
    bounded_over = ("p1", "p2")
    starter = """
        p1 = (data.x1 + self.pad) / (data.n1 + 2 * self.pad)
        p2 = (data.x2 + self.pad) / (data.n2 + 2 * self.pad)
        half = query.z * np.sqrt(p1 * (1 - p1) / data.n1 + p2 * (1 - p2) / data.n2)
        return Intervals(np.maximum(p1 - p2 - half, -1), np.minimum(p1 - p2 + half, 1))
    """

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {
            "x1": Binomial(scenario["n1"], scenario["p1"]),
            "x2": Binomial(scenario["n2"], scenario["p2"]),
        }

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        """The ratio is infinite at p2 = 0, and has no value if p1 is 0 too."""
        with np.errstate(all="ignore"):
            ratio = np.divide(scenario["p1"], scenario["p2"])
        return {"difference": scenario["p1"] - scenario["p2"], "ratio": ratio}

    def extent(self, target: str) -> tuple[float, float]:
        return EXTENTS[target]

    def has_quick_bound(self, corner: Scenario, target: str) -> bool:
        return target == "difference" and bool(max(corner["n1"], corner["n2"]) <= _QUICK_BOUND)

    def own_data_method(self, side: str) -> str:
        return "buehler"

    def noise(self, data: Data, target: str) -> ArrayLike:
        if target == "ratio":
            return 0
        return np.sqrt(posterior_variance(data.x1, data.n1) + posterior_variance(data.x2, data.n2))

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        from ._checks import CHECKS

        return CHECKS

    def ordinary_data(self) -> Data:
        from ._checks import ORDINARY, counts

        return counts(*ORDINARY)
