"""Two independent groups of trials, compared by their chances of success."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from intervalbench import Binomial, CountLaw, CountProblem, Data, Floats, LengthScale, Number, Range, Scenario
from intervalbench.limits import MAX_COUNT

FIRST_TRIALS = Number("the trials in group 1", 20, 1, MAX_COUNT, whole=True)
SECOND_TRIALS = replace(FIRST_TRIALS, meaning="the trials in group 2")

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
    length_scales: ClassVar = {"ratio": LengthScale("r/(1+r)", _share)}
    default_methods = ("wald", "agresti-caffo", "newcombe", "miettinen-nurminen", "buehler")
    default_box: ClassVar = {"p1": Range(0, 1), "p2": Range(0, 1)}
    headers: ClassVar = HEADERS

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

    def own_data_method(self, side: str) -> str:
        return "buehler"

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        data, shape = self.observe_many(values)
        for _, reason in _too_many(data):
            raise ValueError(reason)
        return data, shape

    def refused_rows(self, values: Mapping[str, Any]) -> Mapping[int, str]:
        return dict(_too_many(self.observe_many(values)[0]))

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        from ._checks import CHECKS

        return CHECKS

    def ordinary_data(self) -> Data:
        from ._checks import ORDINARY, counts

        return counts(*ORDINARY)


def _too_many(data: Data) -> Iterator[tuple[int, str]]:
    """Each row with more successes than trials, and why it is refused."""
    for group, x, n in ((1, data.x1, data.n1), (2, data.x2, data.n2)):
        for row in np.flatnonzero(x > n).tolist():
            reason = f"x{group} = {x[row]:.0f} is more than n{group} = {n[row]:.0f}."
            yield row, f"{reason} n{group} counts all the trials in group {group}, the successes too."
