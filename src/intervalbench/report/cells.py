"""The cells of a table as text: each kind of figure with its own rounding."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..engine.names import shown_by_name
from .digits import bound_text, coverage_digits, coverage_text, length_digits

_BOUNDS = ("at_least", "at_most")
_SHARES = ("coverage", "miss_low", "miss_high", *_BOUNDS)
_PROVED = {"bound": False, "length_bound": False, "miss_bound": True}  # whether each is rounded up


def readable(table: pd.DataFrame) -> dict[str, list[str]]:
    """Each column as text. A standard error joins its figure, and a display name replaces its label."""
    table = shown_by_name(table)
    digits, columns = coverage_digits(table["level"].max() if _has_levels(table) else 0.95), {}
    for name in table:
        if (str(name).endswith("_se") and str(name)[:-3] in table) or (
            name == "holds_level" and "verdict" in table
        ):
            continue
        form = _form(str(name), table[name], digits)
        spread = pd.to_numeric(table.get(f"{name}_se", pd.Series([0.0])), errors="coerce")
        typical = spread[np.isfinite(spread) & (spread > 0)].median()
        if typical > 0 and form.endswith("f"):  # enough decimals for the errors to show
            form = f".{max(int(form[1:-1]), min(8, -math.floor(math.log10(typical))))}f"
        if str(name).endswith(("coverage", *_BOUNDS)) and _has_levels(table) and is_figure(table[name]):
            columns[name] = _against_levels(str(name), table, int(form[1:-1]))
        elif name in _PROVED and is_figure(table[name]):
            columns[name] = outwards(table[name], int(form[1:-1]), upwards=_PROVED[name])
        else:
            columns[name] = texts(table[name], form)
        if typical > 0:
            errors = texts(spread, form)
            columns[name] = [
                f"{a} ± {b}" if a and b not in ("", "inf") else a
                for a, b in zip(columns[name], errors, strict=True)
            ]
    return columns  # type: ignore[return-value]


def _has_levels(table: pd.DataFrame) -> bool:
    levels = table.get("level", pd.Series())
    return len(levels) > 0 and is_figure(levels) and bool(levels.between(0, 1, inclusive="neither").all())


def _against_levels(name: str, table: pd.DataFrame, digits: int) -> list[str]:
    """A coverage under its level never prints as the level, and a bound is rounded outwards."""

    def text(value: float, level: float) -> str:
        if name.endswith(_BOUNDS):
            return bound_text(value, level, name.endswith("at_most"), digits)
        return coverage_text(value, level, digits)

    pairs = zip(table[name].tolist(), table["level"].tolist(), strict=True)
    return [text(value, level) if math.isfinite(value) else "" for value, level in pairs]


def outwards(bounds: "pd.Series[float]", digits: int, upwards: bool) -> list[str]:
    """What is printed is still a bound."""
    return [
        bound_text(bound, math.inf, upwards, digits) if math.isfinite(bound) else _cell(bound, "g")
        for bound in bounds.tolist()
    ]


def texts(column: "pd.Series[Any]", form: str) -> list[str]:
    return [_cell(value, form) for value in column.tolist()]


def is_figure(column: "pd.Series[Any]") -> bool:
    return pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)


def heading(name: object) -> str:
    return str(name).replace("_", " ")


def _form(name: str, column: "pd.Series[Any]", digits: int) -> str:
    if name.endswith(_SHARES):
        return f".{digits}f"
    if name in ("over_bound", "share_below"):
        return "+.1%" if name == "over_bound" else ".1%"
    if name.endswith(("length", "interval_score", "bound")) and is_figure(column):
        return f".{length_digits(column)}f"
    if name in ("failed", "degenerate", "excludes_zero", "infinite"):
        return ".3g"
    return ".10g" if name.endswith("level") else ".6g"


def _cell(value: Any, form: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if math.isnan(value) else format(value, form)
    return " ".join(str(value).split())
