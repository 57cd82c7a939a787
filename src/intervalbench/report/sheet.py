"""The panels of a figure, on a page of their own or on a user's axes, with the text around them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ..parameters import Number
from .lettering import height_of, set_ticks, size_of, width_of, wrapped
from .style import GRID, INK, LINE, PLAIN, SIZE, Figure

_FIGWIDTH = Number("the figure's width in inches", low=3, high=30)
_AXIS_LABEL, _GUTTER = 0.3, 0.15  # inches: beside the first column, and between two
_HANDLE = 4.4 * SIZE  # points that an entry of a legend takes beside its text


class Sheet:
    """`count` panels in even rows of at most `across`. Sizes are in inches, and `room` in points.

    A panel is `height` high, or `lone_row` if all fit in one row, and at least `least` wide. The labels of
    its `ticks` stand on its left, and `aside` is kept free on the page's right. With `rows`, each panel has a
    row for each of these names, and `height` is that of a row. `advice` is for the wrong number of axes.
    """

    def __init__(
        self,
        count: int,
        height: float,
        ax: Any,
        figwidth: float,
        *,
        across: int = 3,
        least: float = 1.9,
        lone_row: float | None = None,
        ticks: float = 0.35,
        aside: float = 0,
        rows: Sequence[str] = (),
        advice: str = "",
        sharex: bool = False,
        sharey: bool = False,
    ) -> None:
        self.own, self.width = ax is None, float(_FIGWIDTH.check("figwidth", figwidth))
        if self.own:
            names = [wrapped(name, 0.3 * 72 * self.width) for name in rows]
            if names:
                ticks = max(map(width_of, names)) / 72
                height = len(names) * max(height, max(map(height_of, names)) / 72 + 0.05) + 0.25
            free = self.width - _AXIS_LABEL - aside - (ticks if sharey else 0)
            own_ticks = 0 if sharey else ticks
            self.down = math.ceil(count / max(1, min(across, int(free / least))))
            self.across = math.ceil(count / self.down)
            height = lone_row if lone_row and self.down == 1 else height
            self.page: Any = Figure(figsize=(self.width, height * self.down + 0.6), layout="constrained")
            self.axes = self._grid(count, sharex, sharey)
            self.room = 72 * (free / self.across - own_ticks - _GUTTER)
        else:
            self.axes = _given(ax, count, advice)
            self.page = self.axes[0].figure.figure  # past a subfigure
            self.room = min(size_of(one)[0] for one in self.axes)
            self.down = self.across = 1
            names = [wrapped(name, 0.6 * self.room) for name in rows]
        for one in self.axes:
            one.set_axisbelow(True)
            set_ticks(one.xaxis)
            if names:
                _name_rows(one, names)
            else:
                set_ticks(one.yaxis)

    def _grid(self, count: int, sharex: bool, sharey: bool) -> list[Axes]:
        self.page.get_layout_engine().set(wspace=0.03, hspace=0.03 / self.down)
        axes = list(
            self.page.subplots(self.down, self.across, squeeze=False, sharex=sharex, sharey=sharey).flat
        )
        for number, spare in enumerate(axes[count:], count):
            spare.remove()
            axes[number - self.across].tick_params(labelbottom=True)
        return axes[:count]

    def grow(self, points: float) -> None:
        if self.own:
            self.page.set_figheight(self.page.get_figheight() + points / 72)

    def title(self, texts: Sequence[str]) -> None:
        """One for each panel."""
        texts = [wrapped(text, self.room) for text in texts]
        for one, text in zip(self.axes, texts, strict=True):
            if text:
                one.set_title(text, **PLAIN)
        self.grow(self.down * (max(map(height_of, texts)) - LINE))

    def label(self, across: str | Sequence[str], up: str = "") -> None:
        """What the axes show. Panels of our own share a label, unless each is given its own."""
        if self.own and len(self.axes) > 1 and isinstance(across, str):
            self.grow(height_of(text := wrapped(across, 70 * self.width)) - LINE)
            self.page.supxlabel(text, **PLAIN)
            if up:
                self.page.supylabel(wrapped(up, 60 * self.page.get_figheight()), **PLAIN)
            return
        texts = [wrapped(text, self.room) for text in np.broadcast_to(across, len(self.axes)).tolist()]
        self.grow(self.down * (max(map(height_of, texts)) - LINE))
        for one, text in zip(self.axes, texts, strict=True):
            one.set_xlabel(text, **PLAIN)
            if up:
                one.set_ylabel(wrapped(up, size_of(one)[1]), **PLAIN)

    def legend(self, entries: Mapping[str, Artist]) -> None:
        """Above our own panels, or inside the first of a user's."""
        room = 72 * self.width - 10 if self.own else self.room
        labels = [wrapped(label, room - _HANDLE) for label in entries]
        widths = [width_of(label) + _HANDLE for label in labels]
        fit = len(labels) if sum(widths) <= room else max(1, int(room // max(widths)))
        columns = math.ceil(len(labels) / math.ceil(len(labels) / fit))
        blank = [" "] * len(labels)  # matplotlib may leave out a label that starts with an underscore
        if self.own:
            place = {"loc": "outside upper center", "ncols": columns, "columnspacing": 1.6}
            legend = self.page.legend(entries.values(), blank, **place)
        else:
            legend = self.axes[0].legend(entries.values(), blank, frameon=True, edgecolor="none")
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set(text=label, **PLAIN)
        heights = np.array([height_of(label) + SIZE / 2 for label in labels])
        self.grow(max(map(sum, np.array_split(heights, columns))))

    def captioned(self, *sentences: str) -> Figure:
        self.page.caption = " ".join(text[0].upper() + text[1:] for text in sentences if text)
        page: Figure = self.page
        return page


def _given(ax: Any, count: int, advice: str) -> list[Axes]:
    axes = list(np.ravel(np.array(ax, dtype=object)))
    if strays := [one for one in axes if not isinstance(one, Axes)]:
        raise ValueError(f"ax takes matplotlib axes, or a list of them, not a {type(strays[0]).__name__}.")
    if len(axes) != count:
        needs = (
            f"{count} panels, so ax needs {count} axes" if count > 1 else "one panel, so ax needs one axes"
        )
        raise ValueError(f"This figure has {needs}, not {len(axes)}. {advice}".strip())
    return axes


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    """The first is on top."""
    axes.set_yticks(range(len(names)), names, color=INK, **PLAIN)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", **GRID)
