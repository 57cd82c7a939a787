"""The intervals themselves, in one scenario."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import StepPatch

from ..engine.results import Results
from ..engine.sample import SAMPLE_SIZE, sample_of
from .digits import percent
from .selection import NoData, Selection, place_of
from .sheet import Sheet
from .style import INK, MISS, MUTED, NOMINAL, PLAIN, WIDTH, Figure, styled

_LONG_TAIL = 3  # times the reach of nine ends in ten: a ratio's few huge ends must not squeeze the rest


def _sample(result: Results, where: dict[str, Any]) -> tuple[Selection, pd.DataFrame, str]:
    """The study's middle scenario, which is stored; or that with the values in `where`."""
    selection = Selection.of(result, where)
    if chosen := where.keys() & selection.coordinates:
        raise ValueError(f"This figure is drawn at the middle value of {', '.join(chosen)}. Leave it out.")
    sample = selection.results.table("sample")
    if selection.matching(sample).empty:
        views, middle = selection.results.replay(), sample.iloc[0]
        fits = np.ones(len(views.plan.scenarios), dtype=bool)
        for name in selection.parameters:
            fits &= np.isin(views.plan.scenarios.columns[name], where.get(name, middle[name]))
        sample = sample_of(views, int(fits.argmax()))
    sample = selection.matching(sample)
    return selection, sample, place_of(sample.iloc[0], selection.parameters + selection.coordinates)


@styled
def plot_length_distribution(
    result: Results, *, ax: Any = None, figwidth: float = WIDTH, **where: Any
) -> Figure:
    """How each method's length varies with the data, in one scenario: by default the middle one.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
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
    >>> ib.save_figure(ib.plot_length_distribution(results), "figure.pdf")
    """
    selection, sample, place = _sample(result, where)
    finite = sample[np.isfinite(sample["length"])]
    if finite.empty:
        raise NoData("No interval has a finite length.")
    low, high = finite["length"].min(), finite.groupby("method")["length"].quantile(0.995).max()
    pad = (
        0 if high - low > 1e-9 * abs(high) else abs(high) / 20 or 0.5
    )  # a constant length differs only by rounding
    edges = np.linspace(low - pad, high + pad, 41)
    sheet = Sheet(1, 0.46, ax, figwidth, rows=[result.names[method] for method in selection.methods])
    (axes,) = sheet.axes
    for row, method in enumerate(selection.methods):
        lengths = sample.loc[sample["method"] == method, "length"].dropna()
        if len(lengths):
            style, counts = selection.look(method), np.histogram(lengths, edges)[0]
            base = row + 0.25
            heights = base - 0.72 * counts / max(counts.max(), 1)
            axes.stairs(
                heights, edges, baseline=base, fill=True, color=style["color"], alpha=0.35, linewidth=0
            )
            first, median, last = np.quantile(lengths, [0.05, 0.5, 0.95], method="inverted_cdf")
            axes.plot(
                np.minimum([first, last], edges[-1]), [base] * 2, color=style["color"], solid_capstyle="butt"
            )
            axes.plot(median, base, markersize=5, **style)
            if share := np.isinf(lengths).mean():
                text = f"{percent(share, 3)} infinite"
                axes.text(edges[-1], base - 0.1, text, color=style["color"], ha="right", va="bottom", **PLAIN)
    sheet.label(f"{selection.length_name}, at {place}")
    return sheet.captioned(
        f"The {selection.length_name} of {percent(selection.level)} intervals at {place}. "
        "A mark is the median, and a line holds the middle 90%."
    )


@styled
def plot_zip(result: Results, *, ax: Any = None, figwidth: float = WIDTH, **where: Any) -> Figure:
    """Intervals stacked from the best centred to the worst, in one scenario: by default the middle one.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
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
    >>> ib.save_figure(ib.plot_zip(results, q=1), "figure.pdf")
    """
    selection, sample, place = _sample(result, where)
    ends = sample[["lower", "upper"]].to_numpy()
    if not np.isfinite(ends).any():
        raise NoData("No interval has a finite end.")
    if np.isneginf(sample["lower"]).any() and not ends[np.isfinite(ends)].any():
        raise NoData(f"The true {selection.target} is infinite at {place}.")
    low, high = np.quantile(ends[np.isfinite(ends)], [0.003, 0.997])
    reach = _LONG_TAIL * np.quantile(abs(ends[np.isfinite(ends)]), 0.9) or np.inf
    low, high = max(low, -reach), min(high, reach)
    margin = 0.05 * (max(high, 0) - min(low, 0)) or 1
    low, high = min(low, 0) - margin, max(high, 0) + margin
    count = len(selection.methods)
    names = [result.names[method] for method in selection.methods]
    across = 5 if max(map(len, names)) > 15 or count > 6 else 6
    advice = "There is one for each method."
    sheet = Sheet(
        count,
        1.8,
        ax,
        figwidth,
        across=across,
        lone_row=2.3,
        least=1,
        advice=advice,
        sharex=True,
        sharey=True,
    )
    sheet.title(names)
    for one, (method, own) in zip(sheet.axes, sample.groupby("method", sort=False), strict=True):
        # Runs of one interval are drawn once: counts repeat, and the file stays small.
        left, right = (own[end].clip(low, high).fillna(0).to_numpy() for end in ("lower", "upper"))
        covered = own["covered"].to_numpy()
        starts = np.flatnonzero(np.r_[True, (np.diff(left) != 0) | (np.diff(right) != 0) | np.diff(covered)])
        edges = 100 * np.r_[starts, SAMPLE_SIZE] / SAMPLE_SIZE
        colour, hits = selection.look(str(method))["color"], covered[starts].sum()
        least = (high - low) / 150  # so that a point shows
        for part, fill, alpha in ((slice(0, hits), colour, 0.5), (slice(hits, len(starts)), MISS, 1)):
            if len(rows := starts[part]):
                shape: dict[str, Any] = {
                    "baseline": left[rows] - least,
                    "orientation": "horizontal",
                    "fill": True,
                    "linewidth": 0,
                }
                steps = right[rows] + least, edges[part.start : part.stop + 1]
                # Not `stairs`, which is slow to work out limits that are set below.
                one.add_artist(StepPatch(*steps, color=fill, alpha=alpha, **shape))
        one.axhspan(100 - 100 * own["lower"].isna().mean(), 100, color=MUTED, linewidth=0)
        one.axvline(0, color=INK, linewidth=0.7, zorder=0.5)  # behind, or it would hide a near miss
        one.axhline(100 * selection.level, **NOMINAL)
        one.set(xlim=(low, high), ylim=(0, 100))
    sheet.label(f"interval, less the true {selection.target}, at {place}", "percent of intervals")
    return sheet.captioned(
        f"The intervals at {place}, stacked from the best centred to the worst. Those that miss are dark "
        "red, and should start no lower than the dashed line.",
        "Grey stands for empty or failed ones." if np.isnan(ends).any() else "",
    )
