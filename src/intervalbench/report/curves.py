"""One measure along one parameter: which rows make a panel, which a line, and how they are drawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..engine.brackets import TooDear
from ..engine.jumps import JUMPING, Tracer
from ..messages import unknown
from ..method import Floats, Refusal
from .digits import percent
from .lettering import set_ticks, wrapped
from .scales import LOGARITHMIC, STRICT, Measure, scale_parameter
from .selection import Selection, listed, place_of
from .sheet import Sheet
from .style import DASHES, NOMINAL, Figure

_MOST_PANELS = 12
_MOST_SHADES = 6  # lines of one method in a panel
_MOST_MARKS = 25  # on a line
_Z = 1.959964


@dataclass
class Curves:
    selection: Selection
    measure: Measure
    along: str | None  # None when nothing varies: each line is then a row
    notes: dict[str, str] = field(default_factory=dict)  # for the caption, by what they are about

    def draw(self, panels: str | Sequence[str] | None, ax: Any, figwidth: float) -> Figure:
        measure, along = self.measure, self.along
        split, lines = self._roles(panels)
        rows = self._thinned(split, lines)
        parts = [part for _, part in _groups(rows, split)]
        looks = self._looks(rows, lines)
        by_level = "level" in split
        shared = not by_level and (measure.is_share or "method" in split)
        strict = measure.allowance and 1 - rows["level"].max() < STRICT
        last = rows[split[-1]].nunique() if split else 1
        across = last if last in (2, 4) and (len(split) > 1 or last == 2) else 2 if len(parts) == 4 else 3
        sheet = Sheet(
            len(parts),
            0.27 if not along else 2.6 if len(parts) == 1 or (len(parts) <= across and figwidth > 5) else 1.8,
            ax,
            figwidth,
            across=across,
            least=1.5 if across == 4 and shared else 1.9,
            margin=0.65 + 0.45 * bool(strict and along),
            rows=() if along else list(looks),
            advice=f"There is one for each {listed(split)}. Select fewer, or give panels=[]."
            if split
            else "",
            sharex=bool(along) or shared,
            sharey=not along or shared,
        )
        sheet.room -= 30 * bool(strict and not shared)
        sheet.title([self._name(part.iloc[0], split) for part in parts])
        drawn = [self._panel(one, part, lines, looks) for one, part in zip(sheet.axes, parts, strict=True)]
        for one, part in zip(sheet.axes, parts, strict=True):
            alike = [
                own for own, other in zip(drawn, parts, strict=True) if set(other.level) == set(part.level)
            ]
            self._scale(one, np.concatenate(alike), part["level"], shared or measure.is_share)
            if along:
                self._scale_along(one, rows[along], sheet.room)
        if along:
            sheet.label(self.selection.axis_label(along), measure.name)
            if lines or "method" not in split:
                sheet.legend({name: Line2D([], [], markersize=4, **look) for name, look in looks.items()})
        else:
            sheet.label(measure.name)
        return sheet.captioned(*self._caption())

    def _roles(self, panels: str | Sequence[str] | None) -> tuple[list[str], list[str]]:
        """The columns whose values make panels, and those whose values make lines."""
        rows, keys = self.selection.rows, ["level", *self.selection.parameters, *self.selection.coordinates]
        varying = [name for name in keys if name != self.along and rows[name].nunique() > 1]
        split = varying if panels is None else [panels] if isinstance(panels, str) else list(panels)
        valid = [name for name in ("method", *keys) if name != self.along]
        for name in split:
            if name not in valid:
                raise unknown("column to make panels of", name, valid)
        return split, [name for name in ("method", *varying) if name not in split]

    def _thinned(self, split: list[str], lines: list[str]) -> pd.DataFrame:
        """Evenly spaced values of the parameters, if all would make too many panels or lines."""
        rows = self.selection.rows
        for names, most in (
            (split, _MOST_PANELS),
            (lines, len(DASHES) if "method" in lines else _MOST_SHADES),
        ):
            values = {name: rows[name].unique() for name in names if name not in ("method", "level")}
            counts = {name: len(own) for name, own in values.items()}
            most = max(1, most // rows["level"].nunique()) if "level" in names else most
            most = min(most, 3) if len(values) == 1 and math.prod(counts.values()) > most else most
            while math.prod(counts.values()) > most:
                counts[max(counts, key=counts.__getitem__)] -= 1
            for name, own in values.items():
                if counts[name] < len(own):
                    places = np.linspace(0, len(own) - 1, counts[name]).round().astype(int)
                    rows = rows[rows[name].isin(own[places])]
                    self.notes[name] = f"{counts[name]} of the {len(own):,} values of {name} are shown."
        return rows

    def _name(self, row: Any, columns: list[str]) -> str:
        method = self.selection.results.names[row["method"]] if "method" in columns else ""
        level = percent(row["level"]) if "level" in columns else ""
        others = [name for name in columns if name not in ("method", "level")]
        return ", ".join(filter(None, [method, level, place_of(row, others)]))

    def _looks(self, rows: pd.DataFrame, lines: list[str]) -> dict[str, dict[str, Any]]:
        """By a line's name. Colour tells methods apart and dashes the rest; or shades do, for one method."""
        others = [name for name in lines if name != "method"]
        kinds = [self._name(own.iloc[0], others) for _, own in _groups(rows, others)]
        looks = {}
        for _, own in _groups(rows, lines):
            row = own.iloc[0]
            kind = kinds.index(self._name(row, others))
            look = self.selection.look(row["method"]) | {"linestyle": DASHES[kind % len(DASHES)]}
            shade = {"color": mpl.colormaps["viridis"](0.85 * kind / max(len(kinds) - 1, 1)), "marker": "o"}
            looks[self._name(row, lines)] = look if "method" in lines else shade if others else {}
        return looks

    def _panel(self, axes: Axes, part: pd.DataFrame, lines: list[str], looks: dict[str, Any]) -> Floats:
        """Returns every height that it drew."""
        drawn = []
        for _, own in _groups(part, lines):
            name = self._name(own.iloc[0], lines)
            look = looks[name] or self.selection.look(own["method"].iloc[0])
            if self.along:
                drawn.append(self._line(axes, own, self.along, look))
            else:
                axes.hlines(list(looks).index(name), *self._band(own), color=look["color"])
                axes.plot(own[self.measure.column], list(looks).index(name), markersize=5, **look)
            drawn += self._band(own)
        levels = np.unique(part["level"])
        if self.measure.allowance and self.along == "level":
            axes.plot(levels, self.measure.nominal(levels), **NOMINAL)
        elif self.measure.allowance:
            for nominal in self.measure.nominal(levels):
                (axes.axhline if self.along else axes.axvline)(nominal, **NOMINAL)
        return np.concatenate(drawn)

    def _line(self, axes: Axes, own: pd.DataFrame, along: str, look: dict[str, Any]) -> Floats:
        numeric = pd.api.types.is_numeric_dtype(own[along])
        own = own.sort_values(along) if numeric else own
        places = own[along].to_numpy() if numeric else np.arange(len(own))
        heights = own[self.measure.column].to_numpy()
        marks = {"markersize": 3.2, "markeredgewidth": 0}
        if curve := self._traced(own, along) if numeric else None:
            axes.plot(*curve, linewidth=0.8, solid_joinstyle="bevel", **look | {"marker": ""})
            if len(own) <= _MOST_MARKS:
                axes.plot(places, heights, **marks, **look | {"linestyle": ""})
            return curve[1]
        every = math.ceil(len(own) / _MOST_MARKS)
        axes.plot(places, heights, linewidth=1.3 if len(own) <= 50 else 0.9, markevery=every, **marks, **look)
        if self.selection.results.replicates:
            axes.fill_between(places, *self._band(own), color=look["color"], alpha=0.16, linewidth=0)
        return heights

    def _traced(self, own: pd.DataFrame, along: str) -> tuple[Floats, Floats] | None:
        results = self.selection.results
        if results.replicates or self.measure.column not in JUMPING or along not in results.parameters:
            return None
        try:
            self._tracer = getattr(self, "_tracer", None) or Tracer(
                results.replay(), along, self.measure.column
            )
            curve = self._tracer.curve(own.iloc[0].to_dict(), own[along].to_numpy())
        except (TooDear, Refusal, ValueError):  # too many outcomes, or their intervals are not stored
            self.notes["joined"] = "Straight lines between marks hide any jumps: these could not be computed."
            return None
        if curve:
            self.notes["traced"] = (
                "Curves are exact between the study's values too, and pass through their jumps."
            )
        return curve

    def _band(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        results, column = self.selection.results, self.measure.column
        centre, half = rows[column].to_numpy(), np.zeros(len(rows))
        if results.replicates and self.measure.is_share:  # Wilson's interval, which has width at 0 and 1 too
            pull = _Z**2 / results.replicates
            half = np.sqrt(pull * centre * (1 - centre) + pull**2 / 4) / (1 + pull)
            centre = (centre + pull / 2) / (1 + pull)
        elif results.replicates:
            half = _Z * results.standard_errors.loc[rows.index, column].to_numpy()
        return centre - half, centre + half

    def _scale(self, axes: Axes, heights: Floats, levels: Any, shared: bool) -> None:
        """Panels of one level have one scale, on a user's axes too."""
        finite = heights[np.isfinite(heights)]
        if len(finite) < len(heights):
            self.notes["infinite"] = "Values that are infinite or missing are left out."
        if shared and len(finite):
            corners = np.repeat([[finite.min()], [finite.max()]], 2, axis=1)
            axes.update_datalim(corners, updatex=not self.along, updatey=bool(self.along))
        if self.measure.scale(axes.yaxis if self.along else axes.xaxis, finite, levels):
            self.notes["scale"] = LOGARITHMIC
        axes.autoscale(axis="y" if self.along else "x")

    def _scale_along(self, axes: Axes, values: "pd.Series[Any]", room: float) -> None:
        axes.grid(True, axis="y")
        if self.along == "level" and 1 - values.max() < STRICT:
            Measure.of("coverage", self.selection).scale(axes.xaxis, values, values)
        elif pd.api.types.is_numeric_dtype(values):
            scale_parameter(axes, np.unique(values))
        else:
            names = [wrapped(str(value), room / values.nunique() - 4) for value in values.unique()]
            set_ticks(axes.xaxis, range(len(names)), lambda place: names[round(place) % len(names)])
            axes.set_xlim(-0.5, len(names) - 0.5)

    def _caption(self) -> list[str]:
        allowance, simulated = self.measure.allowance, self.selection.results.replicates
        allowed = "half of what the level allows" if allowance < 1 else "what the level allows"
        nominal = "the nominal level" if self.measure.column == "coverage" else allowed
        return [
            f"{self.measure.name.capitalize()}, for {self.selection.subject}.",
            f"The thin dashed line is {nominal}." if allowance else "",
            f"{'Bands' if self.along else 'Bars'} are 95% Monte Carlo intervals." if simulated else "",
            *self.notes.values(),
        ]


def _groups(rows: pd.DataFrame, columns: list[str]) -> Any:
    """In the study's order, the first column slowest."""
    return rows.groupby([pd.factorize(rows[name])[0] for name in columns] or np.zeros(len(rows)))
