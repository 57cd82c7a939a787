"""Which of a selection's rows make a panel and which a line, and how each is named and looks."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd

from ..messages import unknown
from .digits import percent
from .selection import Selection, place_of
from .style import DASHES

_MOST_PANELS = 12
_MOST_SHADES = 6  # lines of one method in a panel
_FROM_A_GRID = 3  # values shown of a parameter that has too many: its ends and its middle


class Arrangement:
    """The values of the columns `by_panel` make panels, and those of `by_line` make the lines in each."""

    def __init__(self, selection: Selection, along: str | None, panels: str | Sequence[str] | None) -> None:
        self.selection, self.rows = selection, selection.rows
        keys = [name for name in ("level", *selection.parameters, *selection.coordinates) if name != along]
        varying = [name for name in keys if self.rows[name].nunique() > 1]
        self.by_panel = varying if panels is None else list(dict.fromkeys(np.ravel(panels).tolist()))
        for name in self.by_panel:
            if name not in ("method", *keys):
                raise unknown("column to make panels of", name, ("method", *keys))
        self.by_line = [name for name in ("method", *varying) if name not in self.by_panel]
        self.notes: list[str] = []
        self._thin(self.by_panel, _MOST_PANELS)
        self._thin(self.by_line, len(DASHES) if "method" in self.by_line else _MOST_SHADES)
        self.panels = _groups(self.rows, self.by_panel)

    @property
    def titles(self) -> list[str]:
        return [self._name(panel, self.by_panel) for panel in self.panels]

    @property
    def across(self) -> int:
        """Panels in a row, so that a column holds one value of the last parameter where it can."""
        last = self.rows[self.by_panel[-1]].nunique() if self.by_panel else 1
        if last == 4 and len(self.by_panel) > 1:
            return 4
        return 2 if last == 2 or len(self.panels) == 4 else 3

    def lines(self, panel: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        return [(self._name(rows, self.by_line), rows) for rows in _groups(panel, self.by_line)]

    @cached_property
    def looks(self) -> dict[str, dict[str, Any]]:
        """By a line's name. Colour tells methods apart and dashes the rest; or shades do, for one method."""
        others = [name for name in self.by_line if name != "method"]
        kinds = [self._name(rows, others) for rows in _groups(self.rows, others)]
        looks = {}
        for name, rows in self.lines(self.rows):
            kind = kinds.index(self._name(rows, others))
            if "method" in self.by_line:
                dashes = DASHES[kind % len(DASHES)]
                looks[name] = self.selection.look(rows["method"].iloc[0]) | {"linestyle": dashes}
            elif others:
                shade = mpl.colormaps["viridis"](0.85 * kind / max(len(kinds) - 1, 1))  # short of its yellow
                looks[name] = {"color": shade, "marker": "o"}
            else:
                looks[name] = {}  # the only line, which looks as its panel's method does
        return looks

    def _name(self, rows: pd.DataFrame, columns: list[str]) -> str:
        row = {name: rows[name].iloc[0] for name in columns}
        method = self.selection.results.names[row.pop("method")] if "method" in row else ""
        level = percent(row.pop("level")) if "level" in row else ""
        return ", ".join(filter(None, [method, level, place_of(row, list(row))]))

    def _thin(self, columns: list[str], most: int) -> None:
        """Keep evenly spaced values of the parameters, if all would make more than `most` groups."""
        values = {name: self.rows[name].unique() for name in columns if name not in ("method", "level")}
        counts = {name: len(own) for name, own in values.items()}
        if "level" in columns:
            most = max(1, most // self.rows["level"].nunique())
        if len(values) == 1 and math.prod(counts.values()) > most:
            most = min(most, _FROM_A_GRID)
        while math.prod(counts.values()) > most:
            counts[max(counts, key=counts.__getitem__)] -= 1
        for name, own in values.items():
            if counts[name] < len(own):
                kept = own[np.linspace(0, len(own) - 1, counts[name]).round().astype(int)]
                self.rows = self.rows[self.rows[name].isin(kept)]
                shown = place_of({name: kept[0]}, [name]) if len(kept) == 1 else len(kept)
                self.notes.append(f"Of the {len(own):,} values of {name}, the figure shows {shown}.")


def _groups(rows: pd.DataFrame, columns: list[str]) -> list[pd.DataFrame]:
    """In the study's order, the first column slowest."""
    codes: Any = [pd.factorize(rows[name])[0] for name in columns]
    return [group for _, group in rows.groupby(codes)] if columns else [rows]
