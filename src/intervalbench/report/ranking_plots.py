"""Methods against each other."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..engine.results import FALLS_SHORT, Results
from .bounds import distances
from .digits import coverage_digits, percent
from .selection import NoData, Selection
from .standings import error_of_mean, gaps_from, standings
from .style import INK, MISS, MUTED, Figure, look, name_rows, panels, styled, wrapped

_MEANS_AGREE = 0.01  # the bound is drawn if each mean over the grid is this near the mean over the box


@styled
def plot_tradeoff(result: Results, **where: Any) -> Figure:
    """Mean length against worst coverage, with the bound on length where there is one.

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
    >>> ib.plot_tradeoff(results).savefig("figure.pdf")
    """
    selection = Selection.of(result, where)
    table, level = standings(selection).set_index("method"), selection.level
    bound = _bound(selection, table)
    # The headline's measure, and the median too where it alone can show a method.
    hidden = np.isinf(table["mean_length"]) & np.isfinite(table["median_length"])
    kind = "median" if table["by_median"].any() or (hidden.any() and not table["rank"].any()) else "mean"
    table["size"] = table[f"{kind}_length"]
    left_out, table = table[np.isinf(table["size"])], table[np.isfinite(table["size"])]
    if table.empty:
        raise NoData("No method has a finite mean or median length.")
    page, (axes,) = panels(1, 3.1)
    # A collapse is drawn at the edge, with its value, so that the rest can be told apart.
    worst = table["worst_coverage"]
    near = worst[worst >= min(level - 3 * (1 - level), 2 * worst.median() - level)]
    low, high = min(near.min(), level), max(near.max(), level)
    room = (high - low or 1 - level) * 0.14
    labels = []
    for method, row in table.iterrows():
        style, inside = look(str(method), selection.results.study["methods"]), method in near.index
        place = (row["worst_coverage"] if inside else low - 2 * room, row["size"])
        if selection.results.replicates:
            across = 1.96 * row["worst_coverage_se"] * inside
            upwards = 1.96 * row["mean_length_se"] if kind == "mean" else 0
            axes.errorbar(*place, xerr=across, yerr=upwards, color=style["color"], linewidth=0.8)
        face = "white" if row["verdict"] == FALLS_SHORT else style["color"]
        axes.plot(*place, markersize=6.5, mfc=face, markeredgewidth=1.3, zorder=4, clip_on=False, **style)
        beyond = (
            "" if inside else f" (off the scale, at {row['worst_coverage']:.{coverage_digits(level) - 1}g})"
        )
        infinite = f" ({percent(row['infinite'], 3)} infinite)" if row["infinite"] > 0 else ""
        labels.append((wrapped(str(method), 40) + infinite + beyond, place))
    axes.axvline(level, color=INK, linewidth=0.7, dashes=(4, 3))
    left = low - room * (1 if len(near) == len(worst) else 2)
    left = min(left, level - 1.6 * room)  # for the words "below the level"
    named = min(
        0.3, 0.03 + 0.011 * len(str(worst.idxmax()))
    )  # the share of the axis that the last name takes
    axes.set_xlim(left, high + max(room, (high - left) * named / (1 - named)))
    axes.axvspan(axes.get_xlim()[0], level, color=MISS, alpha=0.05, linewidth=0)
    edge: dict[str, Any] = {
        "xytext": (-5, -4),
        "textcoords": "offset points",
        "ha": "right",
        "va": "top",
        "fontsize": 7.5,
    }
    axes.annotate("below the level", (level, 1), xycoords=("data", "axes fraction"), color=MISS, **edge)
    page.caption = (
        f"{kind.capitalize()} {selection.length_name} against the lowest coverage in the study, for "
        f"{percent(level)} intervals for {selection.target}. A hollow mark falls short of its level. Of the "
        f"filled ones, the {'highest is best' if selection.side == 'lower' else 'lowest is shortest'}."
    )
    page.caption += " Bars are 95% Monte Carlo intervals." if selection.results.replicates else ""
    if len(left_out):
        page.caption += f" Left out for an infinite {kind}: {', '.join(left_out.index)}."
    if bound and kind == "mean":
        axes.axhline(bound, color=MUTED, linewidth=0.8)
        text = f"no method that is valid everywhere is below {bound:.4g}"
        edge |= {"xytext": (5, -4), "ha": "left"}
        axes.annotate(text, (0, bound), xycoords=("axes fraction", "data"), color=MUTED, **edge)
    axes.margins(y=0.14)
    axes.set_xlabel("worst coverage" if selection.varying else "coverage")
    axes.set_ylabel(f"{kind} {selection.length_name}")
    _name_points(axes, labels, level, barred=bool(selection.results.replicates))
    return page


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


def _name_points(
    axes: Axes, labels: list[tuple[str, tuple[float, float]]], level: float, barred: bool
) -> None:
    """Each name takes the nearest place beside its mark that is free."""
    size = np.array([440.0, 225.0])  # of the axes, about, in points
    start, stop = np.transpose([axes.get_xlim(), axes.get_ylim()])
    marks = [(np.array(place) - start) / (stop - start) * size for _, place in labels]
    taken = [(mark, np.array([4.5, 4.5])) for mark in marks]  # centres and half sizes
    taken += [(mark, np.array(bar)) for mark in marks for bar in ([30, 1], [1, 12]) if barred]
    taken.append((np.array([(level - start[0]) / (stop - start)[0], 0.5]) * size, np.array([1, size[1]])))
    for (text, place), mark in zip(labels, marks, strict=True):
        lines = text.split("\n")
        half = np.array([2.35 * max(map(len, lines)), 5.0 * len(lines)])
        ways = product((7, 16, 28), ((1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1)))
        options: list[Any] = []
        for gap, way in ways:
            offset = np.multiply(way, (gap - 3 * abs(way[1]), gap - 3 * abs(way[0])))
            centre = mark + offset + np.multiply(way, half)
            overlap = sum(np.maximum(half + other - abs(centre - at), 0).prod() for at, other in taken)
            outside = np.maximum(half + abs(centre - size / 2) - size / 2, 0).sum()
            options.append((overlap + 20 * outside, len(options), gap, way, offset, centre))
        *_, gap, way, offset, centre = min(options)
        taken.append((centre, half))
        lead = (
            {"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 5}
            if gap > 7
            else None
        )
        align = {"ha": ("center", "left", "right")[way[0]], "va": ("center", "bottom", "top")[way[1]]}
        axes.annotate(text, place, tuple(offset), textcoords="offset points", arrowprops=lead, **align)  # type: ignore[arg-type]


@styled
def plot_differences(result: Results, *, versus: str | None = None, **where: Any) -> Figure:
    """Each method less `versus`, on the same data. By default that is the first method of the overview.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    versus : str, optional
        A method's label.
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
    >>> ib.plot_differences(results).savefig("figure.pdf")
    """
    selection = Selection.of(result, where)
    ranked = list(standings(selection)["method"])
    if len(ranked) < 2:
        raise NoData("Paired differences need two methods.")
    versus = versus or ranked[0]
    if versus not in ranked:
        raise ValueError(f"versus must be one of {', '.join(ranked)}, not {versus!r}.")
    gaps, others = gaps_from(selection, versus), [method for method in ranked if method != versus]
    page, both = panels(2, 0.3 * len(others) + 0.3, sharey=True)
    for axes, measure, name in zip(
        both, ("coverage", "length"), ("coverage", selection.length_name), strict=True
    ):
        for place, method in enumerate(others):
            own, style = gaps[gaps["method"] == method], look(method, selection.results.study["methods"])
            mean, half = own[measure].mean(skipna=False), 1.96 * error_of_mean(own, measure, selection)
            if not np.isfinite(mean):
                axes.text(
                    0.5, place, "infinite", transform=axes.get_yaxis_transform(), ha="center", va="center"
                )
                continue
            span = own[measure].min(), own[measure].max()
            axes.plot(span, [place] * 2, color=style["color"], linewidth=5, alpha=0.22, solid_capstyle="butt")
            axes.plot([mean - half, mean + half], [place] * 2, color=style["color"])
            axes.plot(mean, place, markersize=5, **style)
        axes.axvline(0, color=INK, linewidth=0.7)
        axes.locator_params(axis="x", nbins=5)
        if not np.isfinite(gaps[measure]).any():
            axes.set(xlim=(-0.1, 1), xticks=[0])
        axes.set_xlabel(wrapped(f"{name}, less that of {versus}", 44))
        name_rows(axes, others)
    page.caption = f"Paired differences from {versus}, on the same data."
    if selection.varying:
        page.caption += f" A mark is the mean over the {selection.unit}s, and a pale bar their range."
    page.caption += " A line is a 95% Monte Carlo interval." if selection.results.replicates else ""
    return page
