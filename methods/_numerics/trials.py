"""What the problems of successes in trials share: no count may be above its number of trials."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from intervalbench import CountProblem, Data, Floats, Number
from intervalbench.limits import MAX_COUNT


def successes(meaning: str) -> Number:
    advice = "Give the count, not its share of the trials."
    return Number(meaning, None, 0, MAX_COUNT, whole=True, if_fractional=advice)


def posterior_variance(x: Floats, n: Floats) -> Floats:
    """Of a chance with a uniform prior. Unlike the variance at x/n, it is not 0 at an edge."""
    mean = (x + 1) / (n + 2)
    return mean * (1 - mean) / (n + 3)


class TrialsProblem(CountProblem):
    trials: ClassVar[Mapping[str, str]]  # for each column of successes, that of its trials

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        data, shape = self.observe_many(values)
        for row, reason in self._impossible(data):
            place = ", ".join(map(str, np.unravel_index(row, shape)))
            raise ValueError(f"At index {place}: {reason}" if len(data) > 1 else reason)
        return data, shape

    def refused_rows(self, values: Mapping[str, Any]) -> Mapping[int, str]:
        return dict(self._impossible(self.observe_many(values)[0]))

    def _impossible(self, data: Data) -> Iterator[tuple[int, str]]:
        for count, trials in self.trials.items():
            x, n = getattr(data, count), getattr(data, trials)
            for row in np.flatnonzero(x > n).tolist():
                yield (
                    row,
                    f"{count} = {x[row]:.0f} successes cannot come from {trials} = {n[row]:.0f} trials.",
                )
