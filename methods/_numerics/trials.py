"""What the problems of successes in trials share: no count may be above its number of trials."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np

from intervalbench import CountProblem, Data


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
        for successes, trials in self.trials.items():
            x, n = getattr(data, successes), getattr(data, trials)
            for row in np.flatnonzero(x > n).tolist():
                yield (
                    row,
                    f"{successes} = {x[row]:.0f} successes cannot come from {trials} = {n[row]:.0f} trials.",
                )
