"""One measure drawn along one parameter."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..engine.brackets import TooDear
from ..engine.jumps import JUMPING, Curve, Tracer
from ..method import Floats, Refusal
from .arrangement import Arrangement
from .lettering import set_ticks, wrapped
from .scales import LOGARITHMIC, Measure, is_strict, scale_parameter
from .selection import listed
from .sheet import Sheet
from .style import GRID, NOMINAL, Figure

_MOST_MARKS = 25  # on a line
_MARKS = {"markersize": 3.2, "markeredgewidth": 0}
_FLATTENING = 8  # the ratio of two panels' highest miss rates, past which each gets its own scale
_Z = 1.959964
_TRACED = "Curves pass through their jumps, which are computed between the study's values too."


class Curves:
    """With no parameter to draw `along`, each line becomes a row with one mark."""

    def __init__(self, arrangement: Arrangement, measure: Measure, along: str | None) -> None:
        self.arrangement, self.measure, self.along = arrangement, measure, along
        self.selection, self.results = arrangement.selection, arrangement.selection.results
        self._notes = dict.fromkeys(arrangement.notes)  # for the caption, each once
        self._joined: dict[str, None] = {}  # the methods whose jumps cannot be had

    def draw(self, ax: Any, figwidth: float) -> Figure:
        arrangement, measure = self.arrangement, self.measure
        one_scale = self._one_scale()
        sheet = self._sheet(ax, figwidth, shared=one_scale and "level" not in arrangement.by_panel)
        sheet.title(arrangement.titles)
        panels = list(zip(sheet.axes, arrangement.panels, strict=True))
        scales = [frozenset(rows["level"]) if one_scale else axes for axes, rows in panels]
        heights: dict[object, list[Floats]] = defaultdict(list)
        for (axes, rows), scale in zip(panels, scales, strict=True):
            heights[scale] += self._panel(axes, rows)
        for (axes, rows), scale in zip(panels, scales, strict=True):
            self._scale(axes, np.concatenate(heights[scale]), rows["level"])
            if self.along:
                self._scale_along(axes, arrangement.rows[self.along], sheet.room)
        if not self.along:
            sheet.label(measure.name)
        else:
            sheet.label(self.selection.axis_label(self.along), measure.name)
            if arrangement.by_line:
                looks = arrangement.looks.items()
                sheet.legend({name: Line2D([], [], markersize=4, **look) for name, look in looks})
        return sheet.captioned(*self._caption())

    def _one_scale(self) -> bool:
        """Whether panels of one level have one scale. A collapse in one must not flatten the others."""
        arrangement, measure = self.arrangement, self.measure
        if not measure.allowance or is_strict(arrangement.rows["level"].max()):
            return measure.is_share or "method" in arrangement.by_panel
        depths = [
            (measure.miss(rows[measure.column]) / (1 - rows["level"])).clip(lower=measure.allowance).max()
            for rows in arrangement.panels
        ]
        if max(depths) > _FLATTENING * min(depths):
            self._notes["Each panel has a scale of its own."] = None
            return False
        return True

    def _sheet(self, ax: Any, figwidth: float, shared: bool) -> Sheet:
        arrangement = self.arrangement
        count, across = len(arrangement.panels), arrangement.across
        each = f"There is one for each {listed(arrangement.by_panel)}. " if arrangement.by_panel else ""
        advice = each + "Select other rows, or give panels=."
        if not self.along:
            rows = list(arrangement.looks)
            return Sheet(
                count, 0.27, ax, figwidth, across=across, rows=rows, advice=advice, sharex=shared, sharey=True
            )
        long_ticks = bool(self.measure.allowance) and is_strict(arrangement.rows["level"].max())
        return Sheet(
            count,
            2.6 if count == 1 else 1.8,
            ax,
            figwidth,
            across=across,
            lone_row=2.6,
            least=1.5 if across == 4 and shared else 1.9,
            ticks=0.8 if long_ticks else 0.35,
            advice=advice,
            sharex=True,
            sharey=shared,
        )

    def _panel(self, axes: Axes, rows: pd.DataFrame) -> list[Floats]:
        """Returns every value of the measure that it drew."""
        measure, looks, drawn = self.measure, self.arrangement.looks, []
        for name, own in self.arrangement.lines(rows):
            look = looks[name] or self.selection.look(own["method"].iloc[0])
            if self.along:
                drawn.append(self._line(axes, own, self.along, look))
            else:
                axes.hlines(list(looks).index(name), *self._band(own), color=look["color"])
                axes.plot(own[measure.column], list(looks).index(name), markersize=5, **look)
            drawn += self._band(own)
        levels = np.unique(rows["level"])
        if measure.allowance and self.along == "level":
            axes.plot(levels, measure.nominal(levels), **NOMINAL)
        elif measure.allowance:
            for nominal in measure.nominal(levels):
                (axes.axhline if self.along else axes.axvline)(nominal, **NOMINAL)
        return [*drawn, measure.nominal(levels)] if measure.allowance else drawn

    def _line(self, axes: Any, own: pd.DataFrame, along: str, look: dict[str, Any]) -> Floats:
        numeric = pd.api.types.is_numeric_dtype(own[along])
        own = own.sort_values(along) if numeric else own
        places = own[along].to_numpy() if numeric else np.arange(len(own))
        heights: Floats = own[self.measure.column].to_numpy()
        if curve := self._traced(own, along):
            axes.plot(*curve, linewidth=0.8, solid_joinstyle="bevel", **look | {"marker": ""})
            if len(own) <= _MOST_MARKS:
                axes.plot(places, heights, **_MARKS | look | {"linestyle": ""})
            return curve[1]
        width, every = 1.3 if len(own) <= 50 else 0.9, math.ceil(len(own) / _MOST_MARKS)
        axes.plot(places, heights, linewidth=width, markevery=every, **_MARKS, **look)
        if self.results.replicates:
            axes.fill_between(places, *self._band(own), color=look["color"], alpha=0.16, linewidth=0)
        return heights

    @cached_property
    def _tracer(self) -> Tracer | None:
        try:
            return Tracer(self.results.replay(), str(self.along), self.measure.column)
        except ValueError:  # a stored study whose problem or intervals are gone
            return None

    def _traced(self, own: pd.DataFrame, along: str) -> Curve | None:
        values, method = own[along].to_numpy(), own["method"].iloc[0]
        jumping = self.measure.column in JUMPING and along in self.results.parameters
        if self.results.replicates or not jumping or values.dtype.kind != "f" or len(values) < 2:
            return None
        with suppress(TooDear, Refusal, ValueError):  # too many outcomes, or their intervals are not stored
            if self._tracer:
                if curve := self._tracer.curve(
                    {name: own[name].iloc[0] for name in self.results.key_columns}, values
                ):
                    self._notes[_TRACED] = None
                return curve
        self._joined[self.results.names[method]] = None
        return None

    def _band(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        results, column = self.results, self.measure.column
        centre, half = rows[column].to_numpy(), np.zeros(len(rows))
        if results.replicates and self.measure.is_share:  # Wilson's interval, which has width at 0 and 1 too
            pull = _Z**2 / results.replicates
            half = np.sqrt(pull * centre * (1 - centre) + pull**2 / 4) / (1 + pull)
            centre = (centre + pull / 2) / (1 + pull)
        elif results.replicates:
            half = _Z * results.standard_errors.loc[rows.index, column].to_numpy()
        return centre - half, centre + half

    def _scale(self, axes: Axes, heights: Floats, levels: Any) -> None:
        """The axis takes in all `heights`, those of other panels too. So a user's axes get one scale."""
        finite = heights[np.isfinite(heights)]
        if len(finite) < len(heights):
            self._notes["Values that are infinite or missing are left out."] = None
        if self.measure.is_share and not finite.any():  # or the axis would reach below 0
            finite = np.array([0.0, 1.0])
        if len(finite):
            corners = np.repeat([[finite.min()], [finite.max()]], 2, axis=1)
            axes.update_datalim(corners, updatex=not self.along, updatey=bool(self.along))
        if self.measure.scale(axes.yaxis if self.along else axes.xaxis, finite, levels):
            self._notes[LOGARITHMIC] = None
        axes.autoscale_view(scalex=not self.along, scaley=bool(self.along))

    def _scale_along(self, axes: Axes, values: "pd.Series[Any]", room: float) -> None:
        axes.grid(axis="y", **GRID)
        if self.along == "level" and is_strict(values.max()):
            Measure.of("coverage", self.selection).scale(axes.xaxis, values, values)
            axes.autoscale_view(scaley=False)
        elif pd.api.types.is_numeric_dtype(values):
            scale_parameter(axes, np.unique(values))
        else:
            names = [wrapped(str(value), room / values.nunique() - 4) for value in values.unique()]
            set_ticks(axes.xaxis, range(len(names)), lambda place: names[round(place) % len(names)])
            axes.set_xlim(-0.5, len(names) - 0.5)

    def _caption(self) -> Iterator[str]:
        measure = self.measure
        yield f"{measure.name}, for {self.selection.subject}."
        if measure.allowance:
            yield f"The thin dashed line is {measure.nominal_name}."
        if self.results.replicates:
            yield f"{'Bands' if self.along else 'Bars'} are 95% Monte Carlo intervals."
        yield from self._notes
        if self._joined:
            yield f"Straight lines hide any jumps that could not be computed, for {listed([*self._joined])}."
