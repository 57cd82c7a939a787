"""A signal on a background that is measured in an off region, is known, or is estimated with an error."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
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
    Problem,
    Range,
    Scenario,
    count_law,
    lasting,
)
from intervalbench.limits import MAX_COUNT, MAX_RATIO, MIN_RATIO

from ._backgrounds import estimate_as_onoff
from ._deficits import deficit_notes

SIGNAL = Number("the signal", 2, 0, MAX_COUNT)
BACKGROUND = Number("the background", 3, 0, MAX_COUNT)
RATIO = Number("the exposure ratio, off to on", 0.8, MIN_RATIO, MAX_RATIO)
RATIO_FACTOR = Number("the true exposure ratio over m", 1, MIN_RATIO, MAX_RATIO, optional=True)
ON_COUNT = Number("the on count", None, 0, MAX_COUNT, whole=True)
OFF_COUNT = replace(
    ON_COUNT,
    meaning="the off count",
    if_fractional="For a background with an error, give b_estimate and b_error to the problem "
    "estimated-background: they are w/m and sqrt(w)/m.",
)
BACKGROUND_ERROR = Number("the standard error of the background's estimate", 1, 0, MAX_COUNT)
HEADERS = {"y": ("n_on", "cnt_on", "counts"), "w": ("n_off", "cnt_off", "counts_off"), "m": ("tau",)}
ERROR_HEADERS = ("b_err", "sigma_b", "bkg_err", "bkg_error", "background_err", "background_error")
_BACKGROUND_NAMES = [
    form.format(name)
    for name in ("b", "bg", "bkg", "bkgd", "bgd", "background")
    for form in ("{}", "n_{}", "mu_{}", "{}_est", "{}_estimate", "{}_counts")
]
_ERROR_NAMES = [
    form.format(name)
    for name in ("err", "error", "unc", "uncertainty", "sigma")
    for form in ("{}", "rel_{}", "stat_{}", "sys_{}", "syst_{}")
]
MISPLACED = dict.fromkeys(
    (
        *(f"{background}_{error}" for background in _BACKGROUND_NAMES for error in _ERROR_NAMES),
        *(f"{error}_{background}" for background in _BACKGROUND_NAMES for error in _ERROR_NAMES),
        *("db", "d_bkg", "delta_b", "delta_bkg"),
    ),
    "For a background with an error, use --problem estimated-background.",
)
_EXACT = 1e-17  # a smaller relative error is lost in rounding
_LEAST_DRAWN = 1e-6 * MIN_RATIO  # the least m that a drawn estimate stands for
_QUICK_BOUND = (
    60,
    300,
)  # the means of the two counts: beyond them a length bound takes longer than most studies


def off_mean(scenario: Scenario) -> Any:
    return scenario.get("true_m_factor", RATIO_FACTOR.default) * scenario["m"] * scenario["b"]


class _Counting(Problem):
    """What the three problems share."""

    headers: ClassVar[Mapping[str, tuple[str, ...]]] = HEADERS
    null = ("q", 0.0)
    default_test = "im-conservative"

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        from ._checks import CHECKS

        return CHECKS

    def ordinary_data(self) -> Data:
        from ._checks import ORDINARY, counts

        return counts(self.observed, *ORDINARY)


class OnOff(_Counting, CountProblem):
    """Y ~ Poisson(b + q) and W ~ Poisson(m b), with m known.

    The counts may follow another law instead, and the true ratio may be `true_m_factor` times m.
    """

    name = "onoff"
    parameters: ClassVar[Mapping[str, Number | Choice]] = {
        "q": SIGNAL,
        "b": BACKGROUND,
        "m": RATIO,
        "true_m_factor": RATIO_FACTOR,
        **LAW_PARAMETERS,
    }
    observed: ClassVar = {"y": ON_COUNT, "w": OFF_COUNT, "m": replace(RATIO, default=None)}
    targets = ("q", "b", "theta")
    default_methods = ("im", "bayes-pymc", "wald", "profile")
    default_box: ClassVar = {"q": Range(0, 10), "b": Range(0, 10)}
    ratios: ClassVar = {"m": ((None, "alpha"), ("t_off", "t_on"))}
    misplaced: ClassVar = MISPLACED
    bounded_over = ("q", "b")
    starter = """
        estimate = data.y - data.w / data.m
        half = query.z * np.sqrt(data.y + self.pad + (data.w + self.pad) / data.m**2)
        return Intervals(np.maximum(estimate - half, 0), np.maximum(estimate + half, 0))
    """

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        means = {"y": scenario["q"] + scenario["b"], "w": off_mean(scenario)}
        return {
            name: count_law(mean, scenario["counts"], scenario["dispersion"]) for name, mean in means.items()
        }

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"], "b": scenario["b"], "theta": scenario["q"] + scenario["b"]}

    def excess(self, data: Data) -> Floats:
        return data.y - data.w / data.m

    def has_quick_bound(self, corner: Scenario, target: str) -> bool:
        on, off = corner["q"] + corner["b"], off_mean(corner)
        poisson = not corner.keys() & LAW_PARAMETERS.keys()
        return target == "q" and poisson and on <= _QUICK_BOUND[0] and off <= _QUICK_BOUND[1]

    def own_data_method(self, side: str) -> str:
        return "buehler"

    def contradictions(self, data: Data) -> Mapping[int, str]:
        return _deficits("Check that m is the off exposure over the on exposure, 1/alpha.", data)

    def noise(self, data: Data, target: str) -> ArrayLike:
        on, off = np.sqrt(np.maximum(data.y, 1)), np.sqrt(np.maximum(data.w, 1)) / data.m
        return np.minimum(on, off) if target == "b" else on  # the on count bounds b too

    def missing(self, name: str) -> str:
        reason = " Two counts cannot determine q, b and m together." if name == "m" else ""
        return super().missing(name) + reason


class KnownBackground(_Counting, CountProblem):
    """Y ~ Poisson(b + q), with b known."""

    name = "known-background"
    parameters: ClassVar = {"q": SIGNAL, "b": BACKGROUND}
    observed: ClassVar = {"y": ON_COUNT, "b": replace(BACKGROUND, default=None)}
    targets = ("q",)
    default_methods = ("im", "bayes", "wald", "profile", "feldman-cousins")
    default_box: ClassVar = {"q": Range(0, 10)}
    misplaced: ClassVar = MISPLACED

    def own_data_method(self, side: str) -> str:
        return "buehler"

    def contradictions(self, data: Data) -> Mapping[int, str]:
        return deficit_notes("Check that b is the background in the on region.", (data.y, data.b))

    def noise(self, data: Data, target: str) -> ArrayLike:
        return np.sqrt(np.maximum(data.y, 1))

    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        return {"y": Poisson(scenario["q"] + scenario["b"])}

    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        return {"q": scenario["q"]}

    def excess(self, data: Data) -> Floats:
        return data.y - data.b


class EstimatedBackground(_Counting):
    """Y ~ Poisson(b + q), and a gamma estimate of b with the mean b and the known deviation b_error."""

    name = "estimated-background"
    parameters: ClassVar = {"q": SIGNAL, "b": BACKGROUND, "b_error": BACKGROUND_ERROR}
    observed: ClassVar = {
        "y": ON_COUNT,
        "b_estimate": Number("the background's estimate", None, 0, MAX_COUNT),
        "b_error": replace(BACKGROUND_ERROR, default=None),
    }
    headers: ClassVar = {
        "y": HEADERS["y"],
        "b_estimate": ("b", "bkg", "n_bkg", "background"),
        "b_error": ERROR_HEADERS,
    }
    targets = ("q",)
    default_methods = ("im-conservative", "bayes", "wald", "profile")
    default_test_caveat = (
        "Note: the exact test's formula is exact for an off count. No theorem covers an estimated background."
    )
    block = 2**12
    own_data_caveat = (
        "No method is guaranteed to hold its level when the background is estimated. "
        "This one came nearest of those measured. With an error of half the background, "
        "its 95% intervals covered as little as 0.94, and its upper limits 0.91."
    )

    def own_data_method(self, side: str) -> str:
        """As measured in reports/estimated-background."""
        return "im-floored"

    def contradictions(self, data: Data) -> Mapping[int, str]:
        return _deficits("Check that b_estimate is the background in the on region.", estimate_as_onoff(data))

    def noise(self, data: Data, target: str) -> ArrayLike:
        return np.sqrt(np.maximum(data.y, 1))

    def check(self, scenarios: Scenario) -> None:
        Poisson(scenarios["q"] + scenarios["b"]).check("y")
        _check_error("b", scenarios["b"], scenarios["b_error"])

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        q, b, error = scenario["q"], scenario["b"], scenario["b_error"]
        on, off = rng.spawn(2)
        estimates = np.full(size, b)
        if error > _EXACT * b:
            # A small shape gives estimates that underflow to 0, which stand for no off count at all.
            estimates = lasting(off).gamma((b / error) ** 2, error**2 / b, size).clip(_LEAST_DRAWN * error**2)
        y = Poisson(q + b).sample(size, on)
        return Data(y=y, b_estimate=estimates, b_error=np.full(size, error)), {"q": q}

    def excess(self, data: Data) -> Floats:
        return data.y - data.b_estimate

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        data, shape = self.observe_many(values)
        _check_error("b_estimate", data.b_estimate, data.b_error)
        return data, shape

    def refused_rows(self, values: Mapping[str, Any]) -> Mapping[int, str]:
        data, _ = self.observe_many(values)
        return dict(_too_uncertain("b_estimate", data.b_estimate, data.b_error))


def _deficits(advice: str, data: Data) -> Mapping[int, str]:
    pooled = (data.y + data.w) / (1 + data.m)
    return deficit_notes(advice, (data.y, pooled), (data.w, data.m * pooled))


def _check_error(name: str, background: ArrayLike, error: ArrayLike) -> None:
    for _, reason in _too_uncertain(name, background, error):
        raise ValueError(reason)


def _too_uncertain(name: str, background: ArrayLike, error: ArrayLike) -> Iterator[tuple[int, str]]:
    """Each row that stands for an off region whose exposure ratio `onoff` would not take, and why."""
    background, error = map(np.ravel, np.broadcast_arrays(background, error))
    advice = " If an off region was empty, give w=0 and its m to the problem onoff."
    for row in np.flatnonzero(background < MIN_RATIO * error**2).tolist():
        reason = (
            f"{name} = {background[row]:g} is too small for b_error = {error[row]:g}: the two stand for an "
            f"off count with m = {name} / b_error^2, which must be at least {MIN_RATIO:g}."
        )
        yield row, reason + (advice if background[row] == 0 else "")
