"""Text that fits: measured, wrapped, and placed where no other text is."""

import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator

from ..method import Floats
from .style import LINE, MUTED, PLAIN, SIZE, SMALL

_MOST_LINES = 8
_HINTING = 1.08  # on a coarse raster, letters are up to this much wider than their outlines
_GAPS = (7, 14, 22, 32, 44)  # points from a mark to its name: any further, and a legend reads better
_WAYS = ((1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1))


@lru_cache(4096)
def width_of(text: str, size: float = SIZE) -> float:
    """In points, as every length here is."""
    font = FontProperties(size=size)
    lines = [text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")]
    return _HINTING * max(lines)


def height_of(text: str) -> float:
    return LINE * (text.count("\n") + 1)


def wrapped(text: str, room: float) -> str:
    """A word that is too long for a line may break after a bracket, an equals sign or a hyphen."""
    text = " ".join(text.split())
    # An SVG file may hold no control character.
    lines = text = "".join(letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text)
    letters = int(1.2 * len(text) * room / max(width_of(text), 1))
    while width_of(lines) > room and letters > 2:
        marked = re.sub(rf"\S{{{letters + 1},}}", lambda word: re.sub("[(=-]", "\\g<0>\v", word[0]), text)
        lines = textwrap.fill(
            marked,
            letters,
            max_lines=_MOST_LINES,
            placeholder="…",
            break_on_hyphens=False,
            replace_whitespace=False,
        ).replace("\v", "")
        letters -= 1
    return lines


def number(value: float) -> str:
    return f"{value:.10g}".replace("e+0", "e").replace("e-0", "e-").replace("-", "\N{MINUS SIGN}")


class Ticks(Locator):
    """As many as have room for their labels when drawn: round numbers, or `wanted` in order of preference."""

    def __init__(self, wanted: Sequence[float] | None, text: Callable[[float], str], whole: bool) -> None:
        self._wanted, self._text, self._whole = wanted, text, whole

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        slack = 1e-9 * (high - low)
        if self._wanted is not None:
            return sorted(self._spaced([one for one in self._wanted if low - slack <= one <= high + slack]))
        for bins in range(7, 0, -1):
            values = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=self._whole).tick_values(low, high)
            inside = [round(one, 14) + 0.0 for one in values if low - slack <= one <= high + slack]
            if len(kept := self._spaced(inside)) == len(inside):
                break
        return kept

    def _spaced(self, values: list[float]) -> list[float]:
        axis: Any = self.axis
        size, flat = axis.majorTicks[0].label1.get_size(), axis is axis.axes.xaxis
        *places, start, stop = axis.get_transform().transform(np.array([*values, *axis.get_view_interval()]))
        scale = size_of(axis.axes)[0 if flat else 1] / abs(stop - start)
        kept: list[tuple[float, float, float]] = []
        for value, place in zip(values, places, strict=True):
            half = (width_of(self._text(value), size) + size) / 2 if flat else 0.8 * size
            if all(scale * abs(place - other) >= half + reach for _, other, reach in kept):
                kept.append((value, place, half))
        return [value for value, *_ in kept]


def set_ticks(
    axis: Any,
    wanted: Sequence[float] | None = None,
    text: Callable[[float], str] = number,
    whole: bool = False,
) -> None:
    axis.set_major_locator(Ticks(wanted, text, whole))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
    axis.set_minor_locator(NullLocator())


def size_of(axes: Axes) -> Floats:
    return np.asarray(np.multiply(axes.bbox.size, 72 / axes.figure.dpi))


def name_level(axes: Axes, text: str, height: float, places: Sequence[tuple[float, float]]) -> None:
    """Beside the line across the axes at `height`, where it covers the fewest of the marks at `places`."""
    width, marks = size_of(axes)[0], [_box(mark, 5) for mark in _in_points(axes, places)]
    line = _in_points(axes, [(places[0][0], height)])[0, 1]
    half = np.array([width_of(text, SMALL), height_of(text)]) / 2
    lefts = np.linspace(4, max(4, width - 2 * half[0]), 9)
    centres = np.array([(left + half[0], line + up * (half[1] + 2)) for up in (-1, 1) for left in lefts])
    best = centres[_meet(np.array([_box(centre, half) for centre in centres]), marks).sum(axis=1).argmin()]
    start, offset = ((best[0] - half[0]) / width, height), (0, best[1] - line)
    style: dict[str, Any] = {"color": MUTED, "va": "center", "size": SMALL, "in_layout": False}
    axes.annotate(text, start, offset, ("axes fraction", "data"), "offset points", **style)


def _in_points(axes: Axes, places: Sequence[tuple[float, float]]) -> Floats:
    """From the lower left corner of the axes."""
    return np.asarray((axes.transData.transform(places) - axes.bbox.p0) * 72 / axes.figure.dpi)


def name_points(axes: Axes, labels: Sequence[tuple[str, tuple[float, float]]]) -> bool:
    """Each name takes the best free place near its mark. If one finds none, none is written."""
    size, points = size_of(axes), 72 / axes.figure.dpi
    marks = _in_points(axes, [place for _, place in labels])
    taken = [_box(mark, 5) for mark in marks]
    taken += [(text.get_window_extent().get_points() - axes.bbox.p0) * points for text in axes.texts]
    drawn = [line.get_window_extent() for line in axes.lines if len(line.get_xydata()) > 1]  # type: ignore[arg-type]
    lines = [(box.padded(1).get_points() - axes.bbox.p0) * points for box in drawn]
    ways = np.array([way for _, way in product(_GAPS, _WAYS)])
    gaps = np.repeat(_GAPS, len(_WAYS))
    offsets = ways * (gaps[:, None] - 3 * abs(ways[:, ::-1]))
    chosen = {}
    crowding = (np.linalg.norm(marks[:, None] - marks, axis=2) < 40).sum(axis=1)
    for index in np.argsort(-crowding, kind="stable"):
        text, mark = labels[index][0], marks[index]
        half = np.array([width_of(text), height_of(text)]) / 2 + 0.5
        boxes = np.array([_box(centre, half) for centre in mark + offsets + ways * half])
        free = ~_meet(boxes, taken).any(axis=1) & ((boxes >= 0) & (boxes <= size)).all(axis=(1, 2))
        if not free.any():
            return False
        steps = mark + offsets[:, None] * np.linspace(0.2, 1, 12)[:, None]
        # A leader through another mark would be read as that one's. Some are too near to keep clear of.
        obstacles = [_box(other, 3) for other in marks if np.abs(other - mark).max() > 3] + taken[
            len(marks) :
        ]
        leaders = _meet(np.stack([steps, steps], axis=2).reshape(-1, 2, 2), obstacles)
        crossed = leaders.reshape(len(gaps), -1).any(axis=1) & (gaps > _GAPS[0])
        # Without a leader, a name that is as near to another mark would be read as that one's.
        rivals = _meet(boxes, [_box(other, 11) for other in marks]).sum(axis=1) > 1
        cost = gaps + 25 * _meet(boxes, lines).sum(axis=1) + 60 * crossed + 20 * rivals
        chosen[index] = best = np.where(free, cost, np.inf).argmin()
        taken.append(boxes[best])
        lines += [_box(step, 1) for step in steps[best]]
    leader = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 4, "patchA": None}
    for index, best in chosen.items():
        (text, place), (across, up) = labels[index], ways[best]
        axes.annotate(
            text,
            place,
            tuple(offsets[best]),
            textcoords="offset points",
            arrowprops=leader | {"relpos": (1 - ways[best]) / 2} if gaps[best] > _GAPS[0] else None,
            ha=("center", "left", "right")[across],
            va=("center", "bottom", "top")[up],
            in_layout=False,
            **PLAIN,
        )
    return True


def _box(centre: Floats, half: Any) -> Floats:
    return np.array([centre - half, centre + half])


def _meet(boxes: Floats, others: Sequence[Floats]) -> Any:
    """By box and other, whether the two overlap. A box is its lower left and upper right corners."""
    own, other = boxes[:, None], np.reshape(others, (1, len(others), 2, 2))
    return ((own[:, :, 0] < other[:, :, 1]) & (own[:, :, 1] > other[:, :, 0])).all(axis=2)
