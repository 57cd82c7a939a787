"""Coverage, length or any other measure along a parameter."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..engine.results import Results
from .arrangement import Arrangement
from .curves import Curves
from .digits import percent
from .scales import Measure
from .selection import Selection
from .style import WIDTH, Figure, styled


@styled
def plot_coverage(
    result: Results,
    *,
    along: str | None = None,
    measure: str = "coverage",
    panels: str | Sequence[str] | None = None,
    ax: Any = None,
    figwidth: float = WIDTH,
    **where: Any,
) -> Figure:
    """Coverage or another measure along a parameter. An exact curve is drawn through its jumps.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    along : str, optional
        Any parameter, or "level". By default a coordinate of the target, the target, or the finest grid.
    measure : str
        Any of the summary's, such as "miss_low", "miss_high" or "interval_score", or "power".
    panels : str or list of str, optional
        What makes panels, such as "method". The rest makes lines. By default only the methods make lines.
    ax : matplotlib.axes.Axes or a list of them, optional
        Draw here: one for each panel. On a single one, everything makes lines.
    figwidth : float
        Of a new figure, in inches. Panels that do not fit side by side go under each other.
    **where
        One `target`, and a value or a list for `level`, `method` or any parameter.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q="0:4:1", b=[1, 3], exact=True)
    >>> ib.save_figure(ib.plot_coverage(results, along="b", measure="miss_low", q=2), "figure.pdf")
    """
    selection, along = _selected(result, along, where)
    return _draw(selection, measure, along, panels, ax, figwidth)


@styled
def plot_length(
    result: Results,
    *,
    along: str | None = None,
    measure: str | None = None,
    panels: str | Sequence[str] | None = None,
    ax: Any = None,
    figwidth: float = WIDTH,
    **where: Any,
) -> Figure:
    """Mean length along a parameter, or median length where a mean is infinite.

    Parameters
    ----------
    result : Results
        From `compare`, `run` or `load`.
    along, measure, panels, ax, figwidth
        As for `plot_coverage`.
    **where
        One `target`, and a value or a list for `level`, `method` or any parameter.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q="0:4:1", b=[1, 3], exact=True)
    >>> ib.save_figure(ib.plot_length(results, panels="method"), "figure.pdf")
    """
    selection, along = _selected(result, along, where)
    infinite = (
        selection.rows[np.isinf(selection.rows["length"])].groupby("method", sort=False)["infinite"].max()
    )
    shown = measure or ("median_length" if len(infinite) else "length")
    page = _draw(selection, shown, along, panels, ax, figwidth)
    if len(infinite) and not measure:
        shares = infinite.rename(result.names).items()
        each = [f"{percent(share, 3)} for {name}" if share > 0 else str(name) for name, share in shares]
        page.caption += f" Medians are shown, since some intervals are infinite: up to {', '.join(each)}."
    return page


def _draw(
    selection: Selection,
    measure: str,
    along: str | None,
    panels: str | Sequence[str] | None,
    ax: Any,
    figwidth: float,
) -> Figure:
    if panels is None and isinstance(ax, Axes):
        panels = []
    return Curves(Arrangement(selection, along, panels), Measure.of(measure, selection), along).draw(
        ax, figwidth
    )


def _selected(result: Results, along: str | None, where: dict[str, Any]) -> tuple[Selection, str | None]:
    selection = Selection.of(result, where, several_levels=True)
    if along == "level":
        return Selection.of(result, {"level": result.study["levels"]} | where, several_levels=True), along
    return selection, next(iter(selection.axes), None) if along is None else selection.checked_axis(along)
