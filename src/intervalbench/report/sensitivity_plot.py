"""The expected upper limit with its bands, against a parameter."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..engine.names import names_in
from ..messages import describe, unknown
from .digits import percent
from .scales import scale_parameter
from .sheet import Sheet
from .style import INK, MISS, WIDTH, Figure, styled

_GREEN, _YELLOW = "#4daf4a", "#ffe135"  # the bands' customary colours
_MOST_PANELS = 12
_BANDS = ["minus_2", "minus_1", "plus_1", "plus_2"]


@styled
def plot_sensitivity(
    expected: pd.DataFrame, along: str | None = None, ax: Any = None, figwidth: float = WIDTH
) -> Figure:
    """The median expected limit, its bands of one and two sigma, and the signal needed for a discovery.

    Parameters
    ----------
    expected : pandas.DataFrame
        From `sensitivity`, or some of its rows. Whatever else varies in it makes panels.
    along : str, optional
        The column for the horizontal axis. By default the parameter with the most values.
    ax, figwidth
        As for `plot_coverage`.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import intervalbench as ib
    >>> expected = ib.sensitivity("profile", b=[1, 3, 10, 30], m=10)
    >>> ib.save_figure(ib.plot_sensitivity(expected, along="b"), "figure.pdf")
    """
    if not isinstance(expected, pd.DataFrame) or "signal" not in expected.attrs or expected.empty:
        raise ValueError("Give the table that sensitivity returns, or some of its rows.")
    keys = [*expected.attrs["meanings"], "level"]
    along = _axis(expected, along, keys)
    # A column that the user added, such as a time, may stand in for the parameters that follow it.
    tied = [key for key in keys if expected.groupby(along)[key].nunique().max() == 1]
    others = [key for key in (*keys, "method") if key not in tied and expected[key].nunique() > 1]
    parts = [part for _, part in expected.groupby(others, sort=False)] if others else [expected]
    if len(parts) > _MOST_PANELS:
        raise ValueError(
            f"The values of {', '.join(others)} make {len(parts)} panels, "
            f"and there is room for {_MOST_PANELS}. Give fewer rows."
        )
    height, advice = 3.0 if len(parts) == 1 else 2.4, "Give fewer rows." * bool(others)
    sheet = Sheet(len(parts), height, ax, figwidth, advice=advice, sharex=True, sharey=True)
    fixed = [key for key in keys[:-1] if key != along and (key in others or expected[key].nunique() == 1)]
    top, titles = _top(expected), []
    for one, part in zip(sheet.axes, parts, strict=True):
        _draw(one, part.sort_values(along), along, expected.attrs, top)
        first = part.iloc[0]
        title = [names_in(part).iloc[0], describe({key: first[key] for key in fixed}, "g")]
        title += [] if along == "level" else [f"{percent(first['level'])} limit"]
        titles.append(", ".join(filter(None, title)))
    for one in sheet.axes:
        one.set_ylim(bottom=min(0, expected["minus_2"].min()), top=top)
    sheet.title(titles)
    meaning = expected.attrs["meanings"].get(along, "").removeprefix("the ")
    sheet.label(f"{along} ({meaning})" if meaning else along, f"signal {expected.attrs['signal']}")
    sheet.legend(
        {str(line.get_label()): line for one in sheet.axes for line in one.get_legend_handles_labels()[0]}
    )
    return sheet.captioned(
        "The median expected upper limit with no signal, and its bands of one and two sigma."
    )


def _axis(expected: pd.DataFrame, along: str | None, keys: list[str]) -> str:
    numeric = list(expected.select_dtypes("number"))
    along = along or max((key for key in keys if key in numeric), key=lambda key: expected[key].nunique())
    if along not in numeric:
        raise unknown("parameter to plot along", along, [key for key in keys if key in numeric])
    if expected[along].nunique() < 2:
        raise ValueError(
            f"A plot of the sensitivity needs several values of a parameter, and {along} has one."
        )
    return along


def _top(expected: pd.DataFrame) -> float | None:
    """Where the axes and the infinite bands end. Matplotlib would leave such a band out."""
    if not np.isposinf(expected[_BANDS].to_numpy()).any():
        return None
    heights = expected[[*_BANDS, "median", "discovery"]].to_numpy()
    return 1.2 * float(heights[np.isfinite(heights)].max(initial=0)) or 1.0


def _draw(axes: Axes, rows: pd.DataFrame, along: str, about: Any, top: float | None) -> None:
    x = rows[along]
    axes.plot(x, rows["median"], color=INK, dashes=(4, 2), label="median expected limit")
    for sigma, colour in ((1, _GREEN), (2, _YELLOW)):
        band = rows[f"minus_{sigma}"].clip(upper=top), rows[f"plus_{sigma}"].clip(upper=top)
        axes.fill_between(x, *band, color=colour, linewidth=0, zorder=1 / sigma, label=f"±{sigma} sigma")
    if rows["discovery"].notna().any():
        chance = percent(about["discovery_power"])
        label = f"{chance} chance of {about['discovery_sigma']:g} sigma"
        if (test := rows["test"].iloc[0]) != rows["method"].iloc[0]:
            label += f", by {test}"
        axes.plot(x, rows["discovery"], color=MISS, label=label)
    axes.margins(x=0)
    scale_parameter(axes, np.unique(x))
