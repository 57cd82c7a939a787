"""How a figure is written, in every table and sentence."""

import math

import numpy as np
import pandas as pd

from ..laws import ROUNDING


def coverage_digits(level: float) -> int:
    return max(4, 2 - math.floor(math.log10(1 - level)))


def coverage_text(coverage: float, level: float, digits: int | None = None) -> str:
    """With more decimals, if it is under the level and would not look it."""
    digits = digits or coverage_digits(level)
    while digits < 13 and coverage < level - ROUNDING and round(coverage, digits) >= level:
        digits += 1
    return f"{coverage:.{digits}f}"


def bound_text(bound: float, level: float, upwards: bool, digits: int | None = None) -> str:
    """Rounded outwards, so that what is printed is still a bound, and on the same side of the level."""
    for places in range(min(coverage_digits(level) if digits is None else digits, 15), 16):
        rounded = (math.ceil if upwards else math.floor)(round(bound * 10**places, 4)) / 10**places
        if (rounded < level) == (bound < level):
            break
    return f"{rounded:.{places}f}"


def length_digits(sizes: "pd.Series[float]") -> int:
    """Enough for four significant digits of a typical one."""
    typical = sizes[np.isfinite(sizes) & (sizes != 0)].abs().median()
    return min(12, max(0, 3 - math.floor(math.log10(typical)))) if typical > 0 else 3


def length_texts(*lengths: float) -> list[str]:
    """With up to three more decimals, if those tell them apart."""
    usual = length_digits(pd.Series(lengths[:1]))
    tries = [[f"{length:.{usual + more}f}" for length in lengths] for more in range(4)]
    return next((texts for texts in tries if len(set(texts)) == len(texts)), tries[0])


def length_bound_text(bound: float) -> str:
    """Rounded down, so that it is still a bound."""
    if not math.isfinite(bound):
        return f"{bound:g}"
    return bound_text(bound, math.inf, False, length_digits(pd.Series([bound])))


def percent(share: float, digits: int = 10) -> str:
    return f"{100 * share:.{digits}g}%"
