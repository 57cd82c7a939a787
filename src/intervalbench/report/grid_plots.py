"""Coverage and length across a study's scenarios."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from ..engine.results import Results
from .digits import percent
from .selection import NoData, Selection, place_of
from .style import INK, Figure, legend, look, name_rows, panels, styled, wrapped

_MOST_PANELS = 12
_Z = 1.959964


@styled
def plot_coverage(result: Results, **where: Any) -> Figure:
    """Coverage along the main parameter, with the nominal level and Monte Carlo bands.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    **where
        One `target` and one `level`, and a value or a list for `method` or any parameter.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q="0:4:1", exact=True)
    >>> ib.plot_coverage(results).savefig("figure.pdf")
    """
    return _along(Selection.of(result, where), "coverage")


@styled
def plot_length(result: Results, **where: Any) -> Figure:
    """Mean length along the main parameter, or median length where a mean is infinite.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    **where
        One `target` and one `level`, and a value or a list for `method` or any parameter.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q="0:4:1", exact=True)
    >>> ib.plot_length(results).savefig("figure.pdf")
    """
    selection = Selection.of(result, where)
    if not np.isinf(selection.rows["length"]).any():
        return _along(selection, "length")
    errors = result.standard_errors["median_length"]
    page = _along(replace(selection, rows=selection.rows.assign(median_length_se=errors)), "median_length")
    shares = (
        selection.rows[np.isinf(selection.rows["length"])].groupby("method", sort=False)["infinite"].max()
    )
    each = [
        f"{percent(share, 3)} for {method}" if share > 0 else str(method) for method, share in shares.items()
    ]
    page.caption += f" Medians are shown, since some intervals are infinite: up to {', '.join(each)}."
    return page


def _along(selection: Selection, measure: str) -> Figure:
    methods, simulated = selection.results.study["methods"], selection.results.replicates
    x = next(iter(selection.axes), None)
    others = [name for name in selection.varying if name != x]
    rows = _thinned(selection.rows, others)
    rows = rows.assign(**_band(rows, measure, simulated))
    parts = [part for _, part in rows.groupby(others, sort=False)] if others else [rows]
    last = rows[others[-1]].nunique() if others else 1
    across = last if last in (2, 4) and (len(others) > 1 or last == 2) else 2 if len(parts) == 4 else 3
    height = (2.6 if len(parts) <= across else 1.9) if x else 0.27 * len(selection.methods) + 0.3
    page, axes = panels(len(parts), height, across, sharex=True, sharey=not x or measure == "coverage")
    kind = "mean" if measure == "length" else "median"
    name = "coverage" if measure == "coverage" else f"{kind} {selection.length_name}"
    for one, part in zip(axes, parts, strict=True):
        one.set_title(wrapped(place_of(part.iloc[0], others), 102 // min(across, len(parts)) - 2))
        for place, (method, own) in enumerate(part.groupby("method", sort=False)):
            style = look(str(method), methods)
            if x:
                _curve(one, own.sort_values(x), x, measure, style, bool(simulated))
            else:
                one.hlines(place, own["band low"], own["band high"], color=style["color"])
                one.plot(own[measure], place, markersize=5, **style)
        if measure == "coverage":
            (one.axhline if x else one.axvline)(selection.level, color=INK, linewidth=0.7, dashes=(4, 3))
        if x:
            one.grid(axis="y")
        else:
            name_rows(one, selection.methods)
    page.caption = f"{name.capitalize()} of {percent(selection.level)} intervals for {selection.target}."
    if x:
        scale_axis(axes[0], np.unique(rows[x]))
        legend(page, selection.methods, methods)
        axes[0].set_ylabel(name) if len(axes) == 1 else page.supylabel(name)
    page.supxlabel(selection.axis_label(x) if x else name)
    page.caption += " The dashed line is the nominal level." if measure == "coverage" else ""
    page.caption += f" {'Bands' if x else 'Bars'} are 95% Monte Carlo intervals." if simulated else ""
    if x and measure == "coverage" and _zoom(axes, parts, x, selection):
        page.caption += " A triangle on the lower edge marks a value below the scale."
    if len(rows) < len(selection.rows):
        page.caption += f" The panels show some of the values of {' and '.join(others)}."
    return page


def _curve(axes: Axes, own: pd.DataFrame, x: str, measure: str, style: dict[str, Any], band: bool) -> None:
    axes.plot(
        own[x],
        own[measure],
        linewidth=1.3 if len(own) <= 50 else 0.9,
        markersize=3.2,
        markeredgewidth=0,
        markevery=math.ceil(len(own) / 25),
        **style,
    )
    if band:
        axes.fill_between(
            own[x], own["band low"], own["band high"], color=style["color"], alpha=0.16, linewidth=0
        )


def _band(rows: pd.DataFrame, measure: str, replicates: int | None) -> dict[str, Any]:
    centre, half = rows[measure].to_numpy(), _Z * rows[f"{measure}_se"].to_numpy()
    if measure == "coverage" and replicates:  # Wilson's interval, which has width at a coverage of 1 too
        pull = _Z**2 / replicates
        centre, half = (centre + pull / 2) / (1 + pull), np.hypot(half, pull / 2) / (1 + pull)
    return {"band low": centre - half, "band high": centre + half}


def _thinned(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Evenly spaced values of the parameters that make panels, if all would make too many."""
    values = {name: rows[name].unique() for name in names}
    counts = {name: len(values[name]) for name in names}
    most = _MOST_PANELS if math.prod(counts.values()) <= _MOST_PANELS or len(names) > 1 else 3
    while math.prod(counts.values()) > most:
        counts[max(counts, key=counts.__getitem__)] -= 1
    for name in names:
        rows = rows[
            rows[name].isin(
                values[name][np.linspace(0, len(values[name]) - 1, counts[name]).round().astype(int)]
            )
        ]
    return rows


def scale_axis(axes: Axes, values: Any) -> None:
    """Values that grow by factors get a logarithmic axis."""
    if len(values) > 2 and values[0] > 0 and np.median(values) - values[0] < np.ptp(values) / 6:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    if len(values) <= 5:
        axes.set_xticks(values, [f"{value:g}" for value in values])


def _zoom(axes: list[Axes], parts: list[pd.DataFrame], x: str, selection: Selection) -> bool:
    """A few collapses must not flatten the rest. Returns whether any were cut off."""
    coverage = pd.concat(parts)["coverage"]
    floor = min(selection.level - 1.5 * (1 - selection.level), 2 * coverage.quantile(0.05) - selection.level)
    if coverage.min() >= floor:
        return False
    top = max(coverage.max(), selection.level)
    axes[0].set_ylim(floor, top + 0.05 * (top - floor))
    for one, part in zip(axes, parts, strict=True):
        for method, own in part[part["coverage"] < floor].groupby("method", sort=False):
            colour = look(str(method), selection.results.study["methods"])["color"]
            one.plot(
                own[x], np.full(len(own), floor), "v", color=colour, markersize=4, clip_on=False, zorder=5
            )
    return True


@styled
def plot_coverage_map(result: Results, **where: Any) -> Figure:
    """Each method's coverage over two parameters, on one colour scale centred on the level.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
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
    >>> ib.plot_coverage_map(results).savefig("figure.pdf")
    """
    selection = Selection.of(result, where)
    if len(selection.axes) < 2 or selection.rows[selection.axes[0]].nunique() < 3:
        raise NoData("A coverage map needs a grid over two numeric parameters.")
    (x, y, *_), level, rows = selection.axes, selection.level, selection.rows
    spread = float(np.quantile(abs(rows["coverage"] - level), 0.98))
    reach = spread if 0 < spread < 0.7 * (1 - level) else 1 - level
    count = len(selection.methods)
    across = 4 if count in (4, 7, 8) or count > 9 else 3
    height = min({1: 3.6, 2: 2.6}.get(count, 5.5 / across), 0.4 + 0.3 * rows[y].nunique())
    page, axes = panels(count, height, across, sharex=True, sharey=True)
    for one, (method, own) in zip(axes, rows.groupby("method", sort=False), strict=True):
        grid = own.groupby([y, x])["coverage"].min().unstack()
        extent = *_cells(one.xaxis, grid.columns.to_numpy()), *_cells(one.yaxis, grid.index.to_numpy())
        scale = Normalize(level - reach, level + reach)
        image = one.imshow(
            grid, "RdBu", scale, aspect="auto", interpolation="none", origin="lower", extent=extent
        )
        one.set_title(wrapped(str(method), 100 // min(count, across) - 5))
        one.spines[:].set_visible(False)
    beyond = int(rows["coverage"].min() < level - reach) + 2 * int(
        rows["coverage"].max() > level + reach + 1e-9
    )
    bar = page.colorbar(
        image,
        ax=axes,
        extend=("neither", "min", "max", "both")[beyond],
        aspect=7 * page.get_figheight(),
        pad=0.02,
    )
    bar.set_label("coverage")
    bar.ax.axhline(level, color=INK, linewidth=0.7)
    bar.ax.spines[:].set_visible(False)
    page.supxlabel(selection.axis_label(x))
    page.supylabel(selection.axis_label(y))
    page.caption = (
        f"Coverage of {percent(level)} intervals for {selection.target}: red is below the level, blue above."
    )
    if rest := [name for name in selection.varying if name not in (x, y)]:
        page.caption += f" Each cell is the lowest over {' and '.join(rest)}."
    return page


def _cells(axis: Any, values: Any) -> tuple[float, float]:
    """An even grid is drawn to scale. Any other gets a cell for each value, which its tick names."""
    step = np.ptp(values) / (len(values) - 1)
    if len(values) > 6 and np.allclose(np.diff(values), step):
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return values[0] - step / 2, values[-1] + step / 2
    places = range(0, len(values), math.ceil(len(values) / 6))
    axis.set_ticks(places, [f"{values[place]:.4g}" for place in places])
    return -0.5, len(values) - 0.5
