"""What a problem's parameters and data may be, and the ways to give their values."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .limits import MAX_SCENARIOS
from .messages import number_text, unknown
from .method import Floats
from .options import is_number

THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


@dataclass(frozen=True)
class Range:
    """Every value from `low` to `high`, both included.

    Parameters
    ----------
    low, high : float

    Examples
    --------
    >>> print(Range(0, 10))
    0:10
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        ends: tuple[Any, ...] = (self.low, self.high)
        if not all(is_number(end) and math.isfinite(end) for end in ends) or self.low > self.high:
            raise ValueError(
                f"A range needs two finite numbers, the lower first, not {self.low}:{self.high}."
            )

    def __str__(self) -> str:
        return f"{number_text(self.low)}:{number_text(self.high)}"


@dataclass(frozen=True)
class Number:
    """A numeric parameter or data column.

    Parameters
    ----------
    meaning : str
        For messages and axis labels, such as "the signal".
    default : float, optional
        Without one, a value must be given.
    low, high : float
        The least and the greatest value allowed.
    whole : bool
    optional : bool
        Such a parameter shows in results only when it is given.
    if_fractional : str
        For a whole number: what to tell a user who gives a fraction.

    Examples
    --------
    >>> Number("the on count", low=0, whole=True).check("y", [5, 7.0])
    array([5., 7.])
    """

    meaning: str
    default: float | None = None
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    optional: bool = False
    if_fractional: str = ""

    @property
    def requirement(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if math.isfinite(self.high):
            return f"{kind} from {self.low:g} to {self.high:g}"
        return f"{kind} of at least {self.low:g}" if math.isfinite(self.low) else f"{kind} that is finite"

    def advice(self, refused: float) -> str:
        """What follows the sentence that refuses this value."""
        return f" {self.if_fractional}" if self.if_fractional and self.low < refused < self.high else ""

    def allows(self, values: Floats) -> Any:
        inside = (values >= self.low) & (values <= self.high) & np.isfinite(values)
        return inside & (values == np.floor(values)) if self.whole else inside

    def check(self, name: str, values: Any) -> Floats:
        """The values as a new float array, or a ValueError that gives the first bad one."""
        if type(values) in (int, float) and self._holds(values, values) and not (self.whole and values % 1):
            return np.array(values, dtype=np.float64)
        try:
            given = self._plain(values)
            array = given.astype(np.float64)
        except (TypeError, ValueError, OverflowError) as error:
            if hasattr(values, "unit") and values.unit is not None and isinstance(error, TypeError):
                raise ValueError(
                    f"{name} ({self.meaning}) must be a pure number, and is in {values.unit}."
                ) from None
            raise ValueError(f"{name} ({self.meaning}) must be {self.requirement}, not {values!r}.") from None
        fractional = self.whole and given.dtype.kind in "fO" and (array != np.floor(array)).any()
        flat = array.ravel()  # argmin and argmax find NaN too, at a third of the fixed cost of min and max
        if flat.size and (fractional or not self._holds(flat[flat.argmin()], flat[flat.argmax()])):
            index = np.argwhere(~self.allows(array))[0]
            place = f" at index {', '.join(map(str, index))}" if array.size > 1 else ""
            bad = array[tuple(index)]
            found = f"{number_text(bad)}{place}.{self.advice(bad)}"
            raise ValueError(f"{name} ({self.meaning}) must be {self.requirement}, not {found}")
        return array

    def _plain(self, values: Any) -> NDArray[Any]:
        """Without the units and masks that `np.asarray` would drop in silence, or a TypeError."""
        if isinstance(values, list | tuple) and not {type(one) for one in values} <= {int, float}:
            return np.array([self._plain(one) for one in values])
        scale = scale_of(values.unit) if hasattr(values, "unit") else 1
        # A masked cell has no value, whatever lies under the mask.
        given = np.asarray(values.astype(float).filled(np.nan) if hasattr(values, "filled") else values)
        if given.dtype.kind == "O":
            booleans = any(isinstance(one, bool | np.bool_) for one in given.flat)
        else:
            booleans = getattr(values, "dtype", given.dtype) == np.bool_
        if values is None or given.dtype.kind not in "iufOb" or (booleans and not self._takes_flags):
            raise TypeError
        return given if scale == 1 else given * scale

    @property
    def _takes_flags(self) -> bool:
        """True is 1 only for an indicator, or for a covariate, which may be any number."""
        return (self.whole and (self.low, self.high) == (0, 1)) or (self.low, self.high) == (
            -math.inf,
            math.inf,
        )

    def _holds(self, least: float, most: float) -> bool:
        return self.low <= least and most <= self.high and least > -1e308 and most < 1e308


def scale_of(unit: Any) -> float:
    """An astropy unit as a number, such as 60 for hours over minutes. Counts are pure numbers too."""
    if unit is None or str(unit) in ("ct", "ph", "counts", "events"):
        return 1
    if str(unit) == "%":  # of what? An error of 2.5% is not 0.025 counts
        raise TypeError
    try:
        return float(unit.to(""))
    except (AttributeError, ValueError):
        raise TypeError from None


@dataclass(frozen=True)
class Choice:
    """A parameter that is one of a few words.

    Parameters
    ----------
    meaning : str
    choices : tuple of str
    default, optional
        As for `Number`.

    Examples
    --------
    >>> Choice("where outliers fall", ("anywhere", "ends"), "anywhere").default
    'anywhere'
    """

    meaning: str
    choices: tuple[str, ...]
    default: str | None = None
    optional: bool = False

    def check(self, name: str, values: Any) -> Any:
        for value in np.ravel(values).tolist():
            if value not in self.choices:
                raise unknown(f"value of {name}", value, self.choices)
        return np.array(values, dtype=object)


def parse_values(name: str, text: str) -> list[float] | Range:
    """Read a list (`0,1,2`), a grid with both ends (`0:10:0.5`), a list of grids, or a range (`0:10`)."""
    if THOUSANDS.fullmatch(text) and ",0" in text:
        raise ValueError(f"In {name} = {text}, commas separate values. Write {text.replace(',', '')}.")
    unreadable = ValueError(
        f"Cannot read {name} = {text!r}. Write a number, a list (0,1,2), a grid (0:10:0.5) or a range (0:10)."
    )
    try:
        # Decimal, so that a grid's 0.3 is the 0.3 that a user types.
        items = [[Decimal(part) for part in item.split(":")] for item in text.split(",")]
        if not all(math.isfinite(part) for item in items for part in item):
            raise unreadable
    except (InvalidOperation, ValueError):
        raise unreadable from None
    if len(items) == 1 and len(items[0]) == 2:
        return Range(*map(float, items[0]))
    values: list[float] = []
    for item in items:
        if len(item) not in (1, 3):
            raise unreadable
        values += _grid(name, *item, room=MAX_SCENARIOS - len(values)) if len(item) == 3 else [float(item[0])]
    return values


def _grid(name: str, *parts: Decimal, room: int) -> list[float]:
    start, stop, step = parts
    grid = f"The grid {name} = {start}:{stop}:{step}"
    if float(step) <= 0 or stop < start:
        raise ValueError(f"{grid} must rise: write start:stop:step with a step above 0.")
    steps = (stop - start) / step
    if steps >= room:
        raise ValueError(f"{grid} has more than {MAX_SCENARIOS:,} values. Take a larger step.")
    inner = math.ceil(steps - Decimal("1e-9"))
    return [*(float(start + step * index) for index in range(inner)), float(stop)]
