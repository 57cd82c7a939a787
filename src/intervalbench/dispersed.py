"""Counts whose variance is `dispersion` times their mean: negative binomial, generalized and COM-Poisson."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .laws import LEFT_OUT, CountLaw, Poisson, lasting
from .limits import MAX_COUNT, MAX_DISPERSION, MIN_DISPERSION
from .messages import number_text
from .method import Floats
from .parameters import Choice, Number


def _negative_binomial(k: Floats, mean: float, dispersion: float) -> Floats:
    return _from_ratios(np.log((mean + (k[1:] - 1) * (dispersion - 1)) / dispersion) - np.log(k[1:]))


def _generalized_poisson(k: Floats, mean: float, dispersion: float) -> Floats:
    """Consul's law, `a (a + c k)^(k - 1) exp(-a - c k) / k!`."""
    a, c, k = mean / math.sqrt(dispersion), 1 - 1 / math.sqrt(dispersion), k[1:]
    return _from_ratios(np.log((a + c * k) / k) + (k - 2) * np.log1p(c / (a + c * (k - 1))) - c)


def _com_poisson(k: Floats, mean: float, dispersion: float) -> Floats:
    """Proportional to `rate^k / k!^decay`. Newton's method finds the pair that gives both moments."""
    excess = k - mean
    # log k!, less its tangent near the mean: without that the two statistics are nearly collinear.
    bend = np.append(0, np.cumsum(np.log(k[1:] / (1 + mean))))
    statistics = np.array([excess, bend[int(mean - k[0])] - bend])
    moments = np.array([excess, excess**2 - dispersion * mean])
    moments /= np.array([[min(mean, math.sqrt(dispersion * mean))], [dispersion * mean]])

    natural: Any = np.array([math.log(mean / (1 + mean)), min(1 / dispersion, 1 + mean)])
    step, least = 0 * natural, math.inf
    for _ in range(500):
        probabilities = _normalized((natural - step) @ statistics)
        misfit = moments @ probabilities
        if (size := math.hypot(*misfit)) < 1e-11:
            return probabilities
        if size < least:
            natural, least = natural - step, size
            centred = statistics - (statistics @ probabilities)[:, None]
            step = np.linalg.solve((moments * probabilities) @ centred.T, misfit)
        else:
            step /= 2
    raise ValueError(f"No COM-Poisson law was found with mean {mean} and dispersion {dispersion}.")


def _from_ratios(log_ratios: Floats) -> Floats:
    """From the log of each probability over the one before: no factorial, so no rounding at large means."""
    return _normalized(np.append(0, np.cumsum(log_ratios)))


def _normalized(log_terms: Floats) -> Floats:
    terms: Floats = np.exp(log_terms - log_terms.max())
    terms /= terms.sum()
    return terms


_LAWS: dict[str, Callable[[Floats, float, float], Floats]] = {
    "poisson": _negative_binomial,  # at dispersion 1
    "negative-binomial": _negative_binomial,
    "generalized-poisson": _generalized_poisson,
    "com-poisson": _com_poisson,
}

LAW_PARAMETERS: Mapping[str, Number | Choice] = {
    "counts": Choice("the law of the counts", tuple(_LAWS), "poisson", optional=True),
    "dispersion": Number("variance over mean", 1, MIN_DISPERSION, MAX_DISPERSION, optional=True),
}


def count_law(mean: Any, counts: Any = "poisson", dispersion: Any = 1.0) -> CountLaw:
    """The law with this mean, for a problem that has `LAW_PARAMETERS` among its own."""
    poisson = (counts == "poisson") & (dispersion == 1)
    return Poisson(mean) if poisson is True or np.all(poisson) else Dispersed(mean, counts, dispersion)


@dataclass(frozen=True)
class Dispersed(CountLaw):
    """One class for every law, since the scenarios of a comparison may mix them. A mean of 0 gives only 0."""

    mean: Any
    counts: Any
    dispersion: Any

    @property
    def variance(self) -> Any:
        return self.mean * self.dispersion

    def check(self, name: str) -> None:
        super().check(name)
        if (largest := np.max(self.variance)) > MAX_COUNT:
            raise ValueError(f"The variance of {name} is {largest:g}; it is limited to {MAX_COUNT:g}.")
        mean, counts, dispersion = map(np.ravel, np.broadcast_arrays(self.mean, self.counts, self.dispersion))
        com = counts == "com-poisson"
        # COM-Poisson runs from the two counts on either side of the mean to the geometric law.
        low = np.where(com, mean % 1 * (1 - mean % 1) / np.where(mean > 0, mean, 1), 1)
        high = np.where(com, np.where(mean > 0, 1 + mean, np.inf), np.where(counts == "poisson", 1, np.inf))
        for bad in np.flatnonzero((dispersion != 1) & ((dispersion <= low) | (dispersion > high)))[:1]:
            valid = "at least 1. Only com-poisson goes below 1"
            if com[bad]:
                valid = f"above {low[bad]:.10g} and at most {high[bad]:.10g}"
                valid += f" where the mean of {name} is {mean[bad]:.10g}"
            elif counts[bad] == "poisson":
                valid = f"1. Set counts to one of {', '.join(list(_LAWS)[1:])}"
            given = number_text(dispersion[bad])
            raise ValueError(f"{counts[bad]} counts cannot have dispersion {given}: it must be {valid}.")

    def sample(self, size: int, rng: np.random.Generator) -> NDArray[np.int64]:
        first, below = self._cumulative
        return first + below.searchsorted(lasting(rng).random_sample(size), side="right")

    def window(self) -> tuple[int, Floats]:
        mean, dispersion = float(self.mean), float(self.dispersion)
        if mean < LEFT_OUT:
            return 0, np.ones(1)
        # The slowest tail, the generalized Poisson's, falls by a factor e in every 2 * dispersion counts.
        reach = 10 * math.sqrt(mean * dispersion) + 30
        k = np.arange(max(0, int(mean - reach)), int(mean + reach + 80 * dispersion), dtype=np.float64)
        probabilities = _LAWS[self.counts](k, mean, dispersion)
        first, cut = (np.cumsum(p).searchsorted(LEFT_OUT) for p in (probabilities, probabilities[::-1]))
        return int(k[first]), probabilities[first : len(k) - cut]

    @cached_property
    def _cumulative(self) -> tuple[int, Floats]:
        first, probabilities = self.window()
        return first, np.cumsum(probabilities[:-1])
