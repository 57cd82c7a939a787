"""The common shortcut."""

from dataclasses import dataclass

import numpy as np

import intervalbench as ib


@dataclass(frozen=True)
class Ignored(ib.IntervalMethod):
    """The on/off `profile` limit, divided by the measured efficiency as if that were exact."""

    name = "error-ignored"
    problems = ("onoff-efficiency",)
    sides = ("upper",)

    def interval(self, data, query):
        limit = ib.interval("profile", y=data.y, w=data.w, m=data.m, level=query.level, side="upper").upper
        return ib.Intervals(0, np.where(data.z > 0, limit * data.k / np.maximum(data.z, 1), np.inf))
