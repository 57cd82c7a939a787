"""The chance of success behind a count of successes in independent trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from intervalbench.methods._numerics.trials import TrialsProblem, posterior_variance, successes
from numpy.typing import ArrayLike

from intervalbench import Binomial, CountLaw, Data, Number, Range, Scenario
from intervalbench.limits import MAX_COUNT

TRIALS = Number("the number of trials", 50, 1, MAX_COUNT, whole=True)
_QUICK_BOUND = 500  # trials: beyond them a length bound takes longer than most studies


class Proportion(TrialsProblem):
    """X ~ Binomial(n, p), with n known."""

    name = "proportion"
    parameters: ClassVar = {"p": Number("the chance of success", 0.1, 0, 1), "n": TRIALS}
    observed: ClassVar = {"x": successes("the number of successes"), "n": replace(TRIALS, default=None)}
    trials: ClassVar = {"x": "n"}
    targets = ("p",)
    default_methods = ("clopper-pearson", "blaker", "im", "jeffreys", "wilson", "wald")
    default_box: ClassVar = {"p": Range(0, 1)}
    headers: ClassVar = {
        "x": ("successes", "success", "n_success", "n_successes", "k", "count", "events", "passed", "n_pass"),
        "n": ("trials", "n_trials", "total", "n_total", "nobs", "sample_size"),
    }
    bounded_over = ("p",)
    starter = """
        trials = data.n + 4 * self.pad
        estimate = (data.x + 2 * self.pad) / trials
        half = query.z * np.sqrt(estimate * (1 - estimate) / trials)
        return Intervals(np.maximum(estimate - half, 0), np.minimum(estimate + half, 1))
    """

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {"x": Binomial(scenario["n"], scenario["p"])}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"p": scenario["p"]}

    def extent(self, target: str) -> tuple[float, float]:
        return 0.0, 1.0

    def has_quick_bound(self, corner: Scenario, target: str) -> bool:
        return bool(corner["n"] <= _QUICK_BOUND)

    def own_data_method(self, side: str) -> str:
        return "clopper-pearson"

    def noise(self, data: Data, target: str) -> ArrayLike:
        return np.sqrt(posterior_variance(data.x, data.n))

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        from ._checks import CHECKS

        return CHECKS

    def ordinary_data(self) -> Data:
        return Data(x=[7, 0, 12, 7, 30, 19], n=[34, 10, 50, 34, 50, 20])
