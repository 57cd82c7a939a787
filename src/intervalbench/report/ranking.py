"""The order of methods: those that do not fall short, shortest first; then the rest, nearest first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

LENGTH_NAMES = {"two-sided": "length", "upper": "upper limit", "lower": "lower limit"}


def ranked(
    frame: pd.DataFrame,
    contests: Sequence[str],
    eligible: "pd.Series[bool]",
    side: str,
    length: str = "mean_length",
    coverage: str = "coverage",
) -> pd.DataFrame:
    """Sorted within each group of the columns `contests`, with `rank` (0 for none) and `by_median`.

    Lower limits go the other way, the highest first. Where a rival's mean is infinite, medians decide.
    """
    contest = frame.groupby(list(contests), sort=False, dropna=False).ngroup()
    by_median = (np.isinf(frame[length]) & eligible).groupby(contest).transform("any") & (
        "median_length" in frame
    )
    size = frame[length].mask(by_median, frame.get("median_length", np.nan)) * (-1 if side == "lower" else 1)
    merit = size.where(eligible, -frame.get(coverage, size))
    order = np.lexsort((frame.get("infinite", merit), merit, ~eligible, contest))
    ranks = contest.iloc[order].groupby(contest).cumcount() + 1
    return frame.assign(rank=ranks * eligible, by_median=by_median).iloc[order]
