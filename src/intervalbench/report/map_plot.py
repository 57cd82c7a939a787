"""Coverage or any other measure over two parameters."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import BoundaryNorm, ListedColormap

from ..engine.measures import binomial_bounds
from ..engine.results import FALLS_SHORT, SIGNIFICANCE, Results
from ..laws import ROUNDING
from ..method import Floats
from .lettering import set_ticks, size_of, wrapped
from .scales import Measure, is_strict, short
from .selection import NoData, Selection, listed
from .sheet import Sheet
from .style import INK, PLAIN, WIDTH, Figure, styled

# From the nominal miss rate outwards. The palest red is strong, so that the least shortfall shows.
_BLUES = ("#e9f0f6", "#c3daeb", "#8bbbdb", "#4a8fc3")
_REDS = ("#fdb863", "#f58a47", "#e0532f", "#b2182b", "#7a0622", "#3d0012")
_UNDECIDED = "#b5b9bd"
# Where one colour gives way to the next, in multiples of the nominal miss rate.
_STEPS = (0.2, 0.5, 0.8, 1.02, 1.1, 1.4, 2, 4)
_STRICT_STEPS = (0.01, 0.1, 0.5, 1.2, 2, 10, 100, 10_000)


@styled
def plot_coverage_map(
    result: Results,
    *,
    along: str | Sequence[str] = (),
    measure: str = "coverage",
    ax: Any = None,
    figwidth: float = WIDTH,
    **where: Any,
) -> Figure:
    """Each method's coverage or other measure over two parameters, on one colour scale.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    along : str or a pair of them, optional
        The horizontal parameter, and the vertical one. A cell shows the worst over any others.
    measure, ax, figwidth
        As for `plot_coverage`.
    **where
        One `target` and one `level`, and a value or a list for `method` or any parameter.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q="0:4:1", b=[1, 3], exact=True)
    >>> ib.save_figure(ib.plot_coverage_map(results), "figure.pdf")
    """
    selection = Selection.of(result, where)
    shown, (across, up) = Measure.of(measure, selection), _axes(selection, along)
    rows = selection.rows.assign(shown=_values(selection, shown))
    sheet = _sheet(selection, shown, rows[up].nunique(), ax, figwidth)
    sheet.title([result.names[method] for method in selection.methods])
    places = {name: _ordered(rows[name]) for name in (across, up)}
    grids = [_worst(own, places, shown, selection.level) for _, own in rows.groupby("method", sort=False)]
    colours = _colours(shown, selection.level, pd.Series(np.ravel(grids)))
    for one, grid in zip(sheet.axes, grids, strict=True):
        extent = *_cells(one.xaxis, places[across]), *_cells(one.yaxis, places[up])
        image = one.imshow(
            grid, aspect="auto", interpolation="none", origin="lower", extent=extent, **colours
        )
        one.set_facecolor(_UNDECIDED)
        one.spines[:].set_visible(False)
    sheet.label(selection.axis_label(across), selection.axis_label(up))
    name = shown.name
    if rest := [other for other in selection.varying if other not in places]:
        name = f"{'lowest' if shown.higher_is_better else 'highest'} {name} over {listed(rest)}"
    _colour_bar(sheet, image, name, shown, selection.level)
    key = _key(shown, simulated=bool(result.replicates), grey=bool(np.isnan(grids).any()))
    return sheet.captioned(f"{name}, for {selection.subject}.", *key)


def _sheet(selection: Selection, measure: Measure, cells_up: int, ax: Any, figwidth: float) -> Sheet:
    count = len(selection.methods)
    across = min(count, 4 if count in (4, 7, 8) or count > 9 else 3)
    height = 1.5 if figwidth < 5 else {1: 3.6, 2: 2.6}.get(count, 5.5 / across)
    long_ticks = measure.allowance and is_strict(selection.level)
    return Sheet(
        count,
        min(height, 1.2 + 0.2 * cells_up),
        ax,
        figwidth,
        across=across,
        least=0.9,
        aside=1.3 if long_ticks else 0.85,  # for the colour bar
        advice="There is one for each method.",
        sharex=True,
        sharey=True,
    )


def _key(measure: Measure, simulated: bool, grey: bool) -> Iterator[str]:
    if measure.allowance:
        side = "below" if measure.higher_is_better else "above"
        blue = "none was found in a blue cell" if simulated else "a blue cell has none"
        yield f"Orange and red mark each value {side} {measure.nominal_name}, however slightly; {blue}."
        yield "A cell shows the study's scenario at its centre, and says nothing of the values around it."
    if grey:
        yield (
            "A grey cell is past it within chance."
            if measure.allowance
            else "A grey cell has no finite value."
        )


def _worst(rows: pd.DataFrame, places: dict[str, Any], measure: Measure, level: float) -> Floats:
    """Over the other parameters. One value with no colour makes its cell grey, unless another falls short."""
    across, up = places
    cells = rows.groupby([up, across])["shown"]
    worst = cells.min() if measure.higher_is_better else cells.max()
    falls_short = (measure.miss(worst) > measure.allowance * (1 - level) + ROUNDING) & bool(measure.allowance)
    worst = worst.where(falls_short | (cells.count() == cells.size()))
    return np.asarray(worst.unstack().loc[places[up], places[across]])


def _axes(selection: Selection, along: str | Sequence[str]) -> list[str]:
    asked = [selection.checked_axis(name) for name in ([along] if isinstance(along, str) else along)]
    if len(asked) > 2 or len(set(asked)) < len(asked):
        raise ValueError(f"A map runs along two different parameters, not {listed(asked)}.")
    names = list(dict.fromkeys([*asked, *selection.axes]))[:2]
    if len(names) < 2 or (not asked and selection.rows[names[0]].nunique() < 3):
        raise NoData("A coverage map needs a grid over two numeric parameters.")
    return names


def _values(selection: Selection, measure: Measure) -> "pd.Series[float]":
    """NaN for a cell that has no colour. Chance alone must not colour one as a shortfall."""
    rows, results = selection.rows, selection.results
    values = rows[measure.column]
    if results.replicates and measure.column == "coverage":
        values = values.clip(rows["at_least"], rows["at_most"])
        return values.where((values >= selection.level - ROUNDING) | (rows["verdict"] == FALLS_SHORT))
    if results.replicates and measure.allowance:
        nominal = measure.nominal(selection.level)
        least, _ = binomial_bounds(values, results.replicates, SIGNIFICANCE)
        return values.where((values <= nominal) | (least > nominal))
    return values.where(np.isfinite(values))


def _colours(measure: Measure, level: float, values: "pd.Series[float]") -> dict[str, Any]:
    if not measure.allowance:
        return {"cmap": "viridis", "vmin": values.min(), "vmax": values.max()}
    allowed = measure.allowance * (1 - level)
    if is_strict(level):
        steps = [float(f"{allowed * step:.1e}") for step in _STRICT_STEPS]
    else:
        steps = [allowed + float(f"{allowed * (step - 1):.2g}") for step in _STEPS]
    misses = np.sort([0, allowed + ROUNDING, *(step for step in steps if step < 1), 1])
    edges, colours = measure.miss(misses), [*_BLUES[::-1], *_REDS][: len(misses) - 1]
    way = -1 if measure.higher_is_better else 1
    return {
        "cmap": ListedColormap(colours[::way]),
        "norm": BoundaryNorm(edges[::way], len(colours), clip=True),
    }


def _colour_bar(sheet: Sheet, image: Any, name: str, measure: Measure, level: float) -> None:
    height = sheet.page.get_figheight() if sheet.own else size_of(sheet.axes[0])[1] / 72
    shrink = min(1, 3.5 / height)
    bar = sheet.axes[0].figure.colorbar(
        image, ax=sheet.axes, aspect=7 * height * shrink, shrink=shrink, pad=0.02
    )
    bar.set_label(wrapped(name, 55 * height * shrink), **PLAIN)
    bar.ax.spines[:].set_visible(False)
    if measure.allowance:
        nominal = min(image.norm.boundaries, key=lambda edge: abs(edge - measure.nominal(level)))
        bar.ax.axhline(nominal, color=INK, linewidth=1)
        set_ticks(bar.ax.yaxis, sorted(image.norm.boundaries, key=lambda edge: edge != nominal), measure.text)
    else:
        set_ticks(bar.ax.yaxis)


def _ordered(column: "pd.Series[Any]") -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return np.unique(column)
    return np.array(column.unique(), dtype=object)


def _cells(axis: Any, values: Any) -> tuple[float, float]:
    """An even grid is drawn to scale. Any other gets a cell for each value, which its tick names."""
    if len(values) > 6 and values.dtype != object:
        step = values[1] - values[0]
        if np.allclose(np.diff(values), step, atol=0):
            return values[0] - step / 2, values[-1] + step / 2
    names = [value if isinstance(value, str) else short(value) for value in values]
    places = range(0, len(values), math.ceil(len(values) / 12))
    set_ticks(axis, [0, len(values) - 1, *places], lambda place: names[round(place) % len(names)])
    return -0.5, len(values) - 0.5
