"""Counts whose variance is `dispersion` times their mean: negative binomial, generalized and COM-Poisson."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .kernels import kernel
from .laws import LEFT_OUT, CountLaw, Poisson, lasting
from .limits import MAX_COUNT, MAX_DISPERSION, MIN_DISPERSION
from .messages import number_text
from .method import Floats
from .parameters import Choice, Number

_TOLERANCE = 1e-10  # of a COM-Poisson law: on its mean, in standard deviations, and on its log variance
_STEEP_DECAY = 20


def _negative_binomial(k: Floats, mean: float, dispersion: float) -> Floats:
    return _from_ratios(np.log((mean + (k[1:] - 1) * (dispersion - 1)) / dispersion) - np.log(k[1:]))


def _generalized_poisson(k: Floats, mean: float, dispersion: float) -> Floats:
    """Consul's law, `a (a + c k)^(k - 1) exp(-a - c k) / k!`."""
    a, c, k = mean / math.sqrt(dispersion), 1 - 1 / math.sqrt(dispersion), k[1:]
    return _from_ratios(np.log((a + c * k) / k) + (k - 2) * np.log1p(c / (a + c * (k - 1))) - c)


def _com_poisson(k: Floats, mean: float, dispersion: float) -> Floats:
    """Proportional to `rate^k / k!^decay`. At a given mean, the variance falls as the decay rises from 0."""
    from scipy.optimize import brentq

    means = np.array([mean])

    def excess(decay: float) -> float:
        """The log of the variance over its goal. Near either end of its range it only tends to 0."""
        misfit = math.log(solve_com_poisson(means, means, decay)[3, 0] / (dispersion * mean))
        return 0.0 if abs(misfit) < _TOLERANCE else misfit

    low = high = min(1 / dispersion, 1 + mean)
    while excess(low) < 0 < low:
        low, high = low / 2, low
    while excess(high) > 0:
        low, high = high, 2 * high
    decay = brentq(excess, low, high, xtol=1e-300)
    log_ratio = solve_com_poisson(means, means, decay)[4, 0]
    return _from_ratios(log_ratio - decay * np.log(k[1:] / (int(mean) + 1)))


@kernel
def solve_com_poisson(counts: Floats, means: Floats, decay: float) -> Floats:
    """Solve the COM-Poisson law for each of several means. Kernels may call it.

    Its probabilities are proportional to `rate^k / k!^decay`, and the rate for a mean has no closed form.

    Parameters
    ----------
    counts, means : ndarray
        A count, and the positive mean of its law, for each observation.
    decay : float
        At least 0. The law is geometric at 0, Poisson at 1, and narrower above.

    Returns
    -------
    ndarray
        Five rows: the count's log probability, its derivatives by the mean and by the decay, the law's
        variance, and `log(P(c + 1) / P(c))` at `c = int(mean)`. A column is NaN where no rate was found.

    References
    ----------
    Huang (2017), Mean-parametrized Conway-Maxwell-Poisson regression models for dispersed counts.

    Examples
    --------
    >>> solved = solve_com_poisson(np.array([0.0]), np.array([2.5]), 1.0)
    >>> print(f"{solved[0, 0]:.4f} {solved[3, 0]:.4f}")
    -2.5000 2.5000
    """
    solved = np.full((5, len(means)), np.nan)
    top = 1 + means.max()
    most_dispersion = min(max(1 / decay, 1.0), top)
    reach = 15 * math.sqrt(top * most_dispersion) + 50 * most_dispersion
    first = int(max(means.min() - reach, 0))
    # Where powers of k would overflow or lose digits, k is taken in units of the largest mean.
    unit = top if first > 0 or decay > _STEEP_DECAY else 1.0
    logs = np.log(np.maximum(np.arange(first, top + reach), 1) / unit)
    logs[0] = 0.0  # so that log k! is counted from the first
    powers, log_factorials = np.exp(-decay * logs), np.cumsum(logs)
    for i, mean in enumerate(means):
        centre = int(mean)
        # The first guess is exact at a decay of 0 or 1.
        log_rate = math.log(mean) + (decay - 1) * math.log1p(mean) - decay * math.log(unit)
        for _ in range(100):
            total, steps, squares, rises, products = _sums(
                math.exp(log_rate), powers, log_factorials, centre - first
            )
            shift = steps / total
            variance = squares / total - shift * shift
            # Newton's step for the log mean, which is nearly straight in the log rate.
            change = (centre + shift) * math.log(mean / (centre + shift)) / variance
            if abs(change) * math.sqrt(variance) < _TOLERANCE:
                rise = math.lgamma(counts[i] + 1) - math.lgamma(first + 1) - log_factorials[centre - first]
                rise -= (counts[i] - first) * math.log(unit)
                by_mean = (counts[i] - mean) / variance
                solved[0, i] = (counts[i] - centre) * log_rate - decay * rise - math.log(total)
                solved[1, i] = by_mean
                solved[2, i] = (by_mean * (products - rises * shift) + rises) / total - rise
                solved[3, i] = variance
                solved[4, i] = log_rate - decay * logs[centre + 1 - first]
                break
            log_rate += min(max(change, -1.0), 1.0)
    return solved


@kernel
def _sums(rate: float, powers: Floats, log_factorials: Floats, centre: int) -> tuple[float, ...]:
    """The sum of the terms, over that at the index `centre`; and that sum weighted in four ways.

    The weights are the `step` in k from the centre, its square, the `rise` in log k!, and step times rise.
    """
    total, steps, squares, rises, products = 1.0, 0.0, 0.0, 0.0, 0.0
    for way in (1, -1):
        k, term = centre + way, 1.0
        while 0 <= k < len(powers) and term > 1e-16 * (total - 1):
            term *= rate * powers[k] if way > 0 else 1 / (rate * powers[k + 1])
            step, rise = k - centre, log_factorials[k] - log_factorials[centre]
            total += term
            steps += term * step
            squares += term * step * step
            rises += term * rise
            products += term * rise * step
            k += way
    return total, steps, squares, rises, products


def _from_ratios(log_ratios: Floats) -> Floats:
    """From the log of each probability over the one before: no factorial, so no rounding at large means."""
    log_terms = np.append(0, np.cumsum(log_ratios))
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
    """The law with this mean, for a problem that has `LAW_PARAMETERS` among its own.

    Parameters
    ----------
    mean : float or ndarray
        At least 0.
    counts : {"poisson", "negative-binomial", "generalized-poisson", "com-poisson"}
        The family. Each is the Poisson law at dispersion 1.
    dispersion : float or ndarray
        The variance over the mean. Only "com-poisson" goes below 1.

    Returns
    -------
    CountLaw
        Its `check` refuses a dispersion that the family cannot have at this mean.

    References
    ----------
    Consul and Jain (1973) for the generalized Poisson law; Conway and Maxwell (1962) for COM-Poisson.

    Examples
    --------
    >>> first, probabilities = count_law(2.0, "negative-binomial", 2.0).window()
    >>> print(first, probabilities[:3].round(4))
    0 [0.25   0.25   0.1875]
    """
    poisson = (counts == "poisson") & (dispersion == 1)
    return Poisson(mean) if poisson is True or np.all(poisson) else Dispersed(mean, counts, dispersion)


@dataclass(frozen=True)
class Dispersed(CountLaw):
    """One class for every law, since the scenarios of a comparison may mix them. A mean of 0 gives only 0.

    Parameters
    ----------
    mean, counts, dispersion
        As for `count_law`, which is the way to make one.

    Examples
    --------
    >>> Dispersed(4.0, "com-poisson", 0.5).variance
    2.0
    """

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
        low, high = _dispersion_range(mean, counts)
        impossible = (dispersion != 1) & ((dispersion <= low) | (dispersion > high))
        if not impossible.any():
            return
        i = impossible.argmax()
        if counts[i] == "poisson":
            valid = f"1. Set counts to one of {', '.join(list(_LAWS)[1:])}"
        elif counts[i] == "com-poisson":
            valid = f"above {low[i]:.10g} and at most {high[i]:.10g}"
            valid += f" where the mean of {name} is {mean[i]:.10g}"
        else:
            valid = "at least 1. Only com-poisson goes below 1"
        given = number_text(dispersion[i])
        raise ValueError(f"{counts[i]} counts cannot have dispersion {given}: it must be {valid}.")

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


def _dispersion_range(mean: Floats, counts: NDArray[np.str_]) -> tuple[Floats, Floats]:
    """Apart from 1, a dispersion must be above the first and at most the second."""
    low, high = np.ones(len(mean)), np.where(counts == "poisson", 1, np.inf)
    # COM-Poisson runs from the two counts on either side of the mean to the geometric law.
    low[counts == "com-poisson"] = 0
    com = (counts == "com-poisson") & (mean > 0)
    fraction = mean[com] % 1
    low[com], high[com] = fraction * (1 - fraction) / mean[com], 1 + mean[com]
    return low, high
