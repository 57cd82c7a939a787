"""Methods against each other."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..engine.results import FALLS_SHORT, Results
from ..laws import ROUNDING
from ..messages import unknown
from .bounds import distances
from .digits import length_bound_text, percent
from .lettering import name_level, name_points, width_of, wrapped
from .scales import LOGARITHMIC, Measure
from .selection import NoData, Selection, listed
from .sheet import Sheet
from .standings import error_of_mean, gaps_from, standings
from .style import INK, MISS, MUTED, NOMINAL, SMALL, WIDTH, Figure, styled

_MEANS_AGREE = 0.01  # the bound is drawn if each mean over the grid is this near the mean over the box


@styled
def plot_tradeoff(
    result: Results, *, measure: str | None = None, ax: Any = None, figwidth: float = WIDTH, **where: Any
) -> Figure:
    """Mean length against worst coverage, with the bound on length where there is one.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    measure : str, optional
        Another measure, whose mean then stands in for that of length.
    ax, figwidth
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
    >>> results = ib.compare(["im", "wald"], q="0:4:1", exact=True)
    >>> ib.save_figure(ib.plot_tradeoff(results), "figure.pdf")
    """
    selection = Selection.of(result, where)
    table = standings(selection).set_index("method")
    shown = Measure.of(measure or _ranked_length(table), selection)
    bound = _bound(selection, table) if shown.column == "length" else None
    errors = selection.rows.assign(size_se=result.standard_errors[shown.column]).groupby("method")
    table["size"] = selection.rows.groupby("method")[shown.column].agg(lambda own: own.mean(skipna=False))
    table["size_se"] = pd.Series({method: error_of_mean(own, "size", selection) for method, own in errors})
    left_out, table = table[~np.isfinite(table["size"])], table[np.isfinite(table["size"])]
    if table.empty:
        raise NoData(f"No method has a finite {shown.name}.")
    sheet = Sheet(1, 3.1 + 0.1 * max(0, len(table) - 8), ax, figwidth)
    (axes,), labels, marks = sheet.axes, [], []
    for method, row in table.iterrows():
        style, place = selection.look(str(method)), (row["worst_coverage"], row["size"])
        if result.replicates:
            for reach in np.diag([1.96 * row["worst_coverage_se"], 1.96 * row["size_se"]]):
                axes.plot(*np.transpose([place - reach, place + reach]), color=style["color"], linewidth=0.8)
        face = "white" if row["verdict"] == FALLS_SHORT else style["color"]
        style |= {"markersize": 6.5, "mfc": face, "markeredgewidth": 1.3, "linestyle": ""}
        axes.plot(*place, zorder=4, **style)
        infinite = f" ({percent(row['infinite'], 3)} infinite)" if row["infinite"] > 0 else ""
        labels.append((result.names[str(method)] + infinite, place))
        marks.append(Line2D([], [], **style))
    over = f" over {listed(selection.varying)}" if selection.varying else ""
    mean = f", averaged{over}" if over else ""
    sheet.label(f"worst coverage{over}" if over else "coverage", shown.name + mean)
    logarithmic = _mark_level(axes, table["worst_coverage"], selection, sheet.room)
    if bound:
        axes.axhline(bound, color=MUTED, linewidth=0.8)
    axes.margins(y=0.16)
    axes.autoscale(axis="y")
    if engine := sheet.page.get_layout_engine():
        engine.execute(sheet.page)  # names are placed by the true size of the axes
    if bound:
        name_level(axes, f"length bound {length_bound_text(bound)}", bound, [place for _, place in labels])
    if not name_points(axes, [(wrapped(text, 0.45 * sheet.room), place) for text, place in labels]):
        sheet.legend({text: mark for (text, _), mark in zip(labels, marks, strict=True)})
    return sheet.captioned(
        f"{shown.name} against the lowest coverage{over}, for {selection.subject}.",
        "Only the study's scenarios count: coverage between them may be lower." if over else "",
        *_key(table, selection, shown),
        "No method that is valid everywhere is below the length bound." if bound else "",
        "Bars are 95% Monte Carlo intervals." if result.replicates else "",
        LOGARITHMIC if logarithmic else "",
        f"Left out for no finite value: {', '.join(left_out.rename(result.names).index)}."
        * bool(len(left_out)),
    )


def _key(table: pd.DataFrame, selection: Selection, shown: Measure) -> Iterator[str]:
    hollow = table["verdict"] == FALLS_SHORT
    if hollow.any():
        yield "A hollow mark falls short of its level."
    if (~hollow).sum() > 1:
        yield f"Of the filled marks, the {'highest' if shown.higher_is_better else 'lowest'} is best."
    if (hollow != (table["worst_coverage"] < selection.level - ROUNDING)).any():
        yield "A mark is filled by its verdict, so chance can put it on the other side of the level."


def _ranked_length(table: pd.DataFrame) -> str:
    """The headline's measure, and the median too where it alone can show a method."""
    hidden = np.isinf(table["mean_length"]) & np.isfinite(table["median_length"])
    by_median = table["by_median"].any() or (hidden.any() and not table["rank"].any())
    return "median_length" if by_median else "length"


def _mark_level(axes: Axes, worst: "pd.Series[float]", selection: Selection, room: float) -> bool:
    """The horizontal axis, with room for names on both sides. Returns whether it is logarithmic."""
    level = selection.level
    logarithmic = Measure.of("coverage", selection).scale(axes.xaxis, worst, level)
    scale, text = axes.xaxis.get_transform(), "below the level"
    ends = [min(axes.dataLim.xmin, level), max(axes.dataLim.xmax, level), level, level - (1 - level) / 10]
    low, high, nominal, near = scale.transform(np.array(ends))
    span, share = high - low or nominal - near, min(0.5, width_of(text) / room)
    high += 0.25 * span
    low = min(low - 0.12 * span, nominal - (high - nominal) * share / (1 - share))
    axes.set_xlim(*scale.inverted().transform(np.array([low, high])))
    axes.axvline(level, **NOMINAL)
    axes.axvspan(axes.get_xlim()[0], level, color=MISS, alpha=0.05, linewidth=0)
    axes.annotate(text, (0, 1), (4, -4), "axes fraction", "offset points", color=MISS, va="top", size=SMALL)
    return logarithmic


def _bound(selection: Selection, table: pd.DataFrame) -> float | None:
    """The bound is on a mean over a box, so it is drawn only where the means shown stand for that."""
    results = selection.results
    bounds = selection.matching(distances(results))
    same = all(
        selection.rows[name].nunique() == (bounds if name in bounds else results.summary)[name].nunique()
        for name in results.parameters
    )
    if bounds.empty or not same:
        return None
    gaps = bounds.groupby("method")["box_length"].mean() / table["mean_length"] - 1
    return None if (gaps.abs() > _MEANS_AGREE).any() else float(bounds["bound"].mean())


@styled
def plot_differences(
    result: Results,
    *,
    versus: str | None = None,
    measure: str | None = None,
    ax: Any = None,
    figwidth: float = WIDTH,
    **where: Any,
) -> Figure:
    """Each method less `versus`, on the same data. By default that is the first method of the overview.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    versus : str, optional
        A method.
    measure : {"coverage", "length"}, optional
        By default each has a panel.
    ax, figwidth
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
    >>> results = ib.compare(["im", "wald"], q="0:4:1", exact=True)
    >>> ib.save_figure(ib.plot_differences(results), "figure.pdf")
    """
    selection = Selection.of(result, where)
    ranked = list(standings(selection)["method"])
    if len(ranked) < 2:
        raise NoData("Paired differences need two methods.")
    versus = result.label_of(versus) if versus else ranked[0]
    if versus not in ranked:
        raise ValueError(f"versus must be one of {', '.join(ranked)}, not {versus!r}.")
    measures = {"coverage": "coverage", "length": selection.length_name}
    if measure and measure not in measures:
        raise unknown("measure of paired differences", measure, measures)
    measures = {measure: measures[measure]} if measure else measures
    gaps, others = gaps_from(selection, versus), [method for method in ranked if method != versus]
    names, advice = (
        [result.names[method] for method in others],
        "Give a measure to draw only one." * (not measure),
    )
    sheet = Sheet(len(measures), 0.3, ax, figwidth, rows=names, advice=advice, sharey=True)
    for axes, column in zip(sheet.axes, measures, strict=True):
        for place, method in enumerate(others):
            own, style = gaps[gaps["method"] == method], selection.look(method)
            mean, half = own[column].mean(skipna=False), 1.96 * error_of_mean(own, column, selection)
            if not np.isfinite(mean):
                axes.text(
                    0.5, place, "infinite", transform=axes.get_yaxis_transform(), ha="center", va="center"
                )
                continue
            span = own[column].min(), own[column].max()
            axes.plot(span, [place] * 2, color=style["color"], linewidth=5, alpha=0.22, solid_capstyle="butt")
            axes.plot([mean - half, mean + half], [place] * 2, color=style["color"])
            axes.plot(mean, place, markersize=5, **style)
        axes.axvline(0, color=INK, linewidth=0.7)
        if not np.isfinite(gaps[column]).any():
            axes.set(xlim=(-0.1, 1), xticks=[0])
    over = f"mean and range over {listed(selection.varying)}" if selection.varying else ""
    sheet.title([over] + [""] * (len(measures) - 1))
    sheet.label([f"{name}, less that of {result.names[versus]}" for name in measures.values()])
    return sheet.captioned(
        f"Paired differences from {result.names[versus]} on the same data, for {selection.subject}.",
        f"A mark and its pale bar are the {over}." if over else "",
        "A line is a 95% Monte Carlo interval." if result.replicates else "",
    )
