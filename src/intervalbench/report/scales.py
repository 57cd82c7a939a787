"""The axes of a figure: that of a parameter, and that of a measure, with what its level allows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..engine.measures import MEASURES
from ..laws import ROUNDING
from ..messages import unknown
from ..method import Floats
from .lettering import number, set_ticks
from .selection import Selection

_STRICT = 0.009  # a lower miss rate is read by its powers of ten
LOGARITHMIC = "Where the measure's scale is uneven, it is logarithmic in the miss rate, and linear near 0."
_DIP = 3  # times the nominal miss rate: on a linear axis, a deeper dip would flatten the rest
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TAILS: dict[str, dict[str, float]] = {
    "two-sided": {"miss_low": 0.5, "miss_high": 0.5},
    "upper": {"miss_low": 1},
    "lower": {"miss_high": 1},
}
_NAMES = {
    "coverage": "coverage",
    "miss_low": "share wholly below the truth",
    "miss_high": "share wholly above the truth",
    "length": "mean {length}",
    "median_length": "median {length}",
    "interval_score": "mean interval score",
    "excludes_zero": "power (share that exclude 0)",
    "degenerate": "share empty or a point",
    "failed": "share that failed",
    "infinite": "share of infinite length",
}


def is_strict(level: float) -> bool:
    return bool(1 - level < _STRICT)


@dataclass(frozen=True)
class Measure:
    """A column of the summary, as a figure shows it."""

    column: str
    side: str
    length_name: str

    @classmethod
    def of(cls, name: str, selection: Selection) -> "Measure":
        if name not in (*MEASURES, "power"):
            raise unknown("measure", name, (*MEASURES, "power"))
        return cls("excludes_zero" if name == "power" else name, selection.side, selection.length_name)

    @property
    def name(self) -> str:
        return _NAMES[self.column].format(length=self.length_name)

    @property
    def is_share(self) -> bool:
        return self.column not in ("length", "median_length", "interval_score")

    @property
    def higher_is_better(self) -> bool:
        return self.column in ("coverage", "excludes_zero") or (
            self.side == "lower" and "length" in self.column
        )

    @property
    def allowance(self) -> float:
        """The part of 1 - level that the level allows this kind of miss. It is 0 for any other measure."""
        return 1 if self.column == "coverage" else _TAILS[self.side].get(self.column, 0)

    def miss(self, values: Any) -> Any:
        """Values as miss rates, and the other way round."""
        return 1 - values if self.column == "coverage" else values

    def nominal(self, level: Any) -> Any:
        return self.miss(self.allowance * (1 - level))

    @property
    def nominal_name(self) -> str:
        if self.column == "coverage":
            return "the nominal level"
        return "what the level allows" if self.allowance == 1 else "half of what the level allows"

    def text(self, value: float) -> str:
        miss = self.miss(value)
        if not 0 < miss < 0.00099:
            return f"{value:.4g}"
        digits, power = f"{miss:.1e}".split("e")
        factor = "" if digits == "1.0" else f"{float(digits):g}\N{MULTIPLICATION SIGN}"
        start = "1\N{MINUS SIGN}" if self.column == "coverage" else ""
        return f"{start}{factor}10{str(int(power)).translate(_SUPERSCRIPTS)}"

    def scale(self, axis: Any, values: Any, levels: Any) -> bool:
        """Deep dips and strict levels get a logarithmic scale of the miss rate. Returns whether these did.

        It turns linear near a miss rate of 0, which is then on it too.
        """
        allowed = self.allowance * (1 - np.unique(levels))
        least, strict = allowed.min(), is_strict(np.max(levels))
        if not least or not (strict or np.any(self.miss(values) > _DIP * least)):
            return False
        knee = max(least / 100, ROUNDING) if strict else least
        sign = -1 if self.higher_is_better else 1
        functions = (
            lambda value: sign * np.arcsinh(self.miss(value) / knee),
            lambda place: self.miss(knee * np.sinh(sign * place)),
        )
        _set_scale(axis, "function", functions=functions)
        powers = [10.0**-power for power in range(math.ceil(-math.log10(knee)) + (not strict))]
        wide = strict and np.any(self.miss(values) > 30 * least)
        misses = [factor * power for factor in ((1,) if wide else (1, 5, 2, 3, 1.5, 7)) for power in powers]
        set_ticks(axis, [self.miss(miss) for miss in (*allowed, 0, *misses) if miss <= 1], self.text)
        return True


def scale_parameter(axes: Axes, values: Floats) -> None:
    """Values that grow by factors get a logarithmic axis, with a place for 0 if it is among them."""
    positive = values[values > 0]
    by_factors = (
        len(positive) > 2 and values[0] >= 0 and np.median(positive) - positive[0] < np.ptp(positive) / 6
    )
    wanted = [values[0], values[-1], *values[1:-1]] if len(values) <= (8 if by_factors else 5) else None
    if by_factors:
        if values[0] > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.6)
        powers = 10.0 ** np.arange(math.floor(math.log10(positive[0])), math.log10(positive[-1]) + 1)
        rounds = np.outer((1, 3) if positive[-1] > 30 * positive[0] else (1, 5, 2), powers).ravel()
        wanted = wanted or [0, *rounds[rounds >= positive[0]]]
    set_ticks(axes.xaxis, wanted, short if wanted else number, whole=values.dtype.kind == "i")
    axes.autoscale_view(scaley=False)  # margins depend on the scale


def short(value: float) -> str:
    return number(float(f"{value:.7g}"))


def _set_scale(axis: Any, name: str, **options: Any) -> None:
    (axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale)(name, **options)
