"""Each method's distribution and interval, for one observation."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from ..engine.evaluate import evaluate
from ..engine.plan import Methods, Plan, make_plan
from ..messages import error_text
from ..method import Data, Distribution, IntervalMethod, Query
from ..problem import Problem
from .digits import percent
from .lettering import set_ticks
from .ranking import LENGTH_NAMES
from .selection import place_of
from .sheet import Sheet
from .style import MUTED, SMALL, WIDTH, Figure, look, styled


def plot_distributions(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    side: str = "two-sided",
    seed: int = 0,
    ax: Any = None,
    figwidth: float = WIDTH,
    **observed: Any,
) -> Figure:
    """For one observation and each target: each method's distribution, if any, above its interval.

    Parameters
    ----------
    methods : str, IntervalMethod or a list of them, optional
    problem, level, side, seed
        As for `interval`.
    ax : matplotlib.axes.Axes or a list of them, optional
        Draw here: one for each target that a method serves.
    figwidth : float
        Of a new figure, in inches.
    **observed
        One observation.

    Returns
    -------
    matplotlib.figure.Figure
        With a `caption`.

    Examples
    --------
    >>> plot_distributions(["im", "wald"], y=5, w=2, m=0.8).savefig("figure.pdf")
    """
    plan = make_plan(methods, problem=problem, level=level, side=side, seed=seed)
    return draw_distributions(plan, observed, plan.problem.targets, ax, figwidth)


@styled
def draw_distributions(
    plan: Plan, observed: Mapping[str, Any], targets: Iterable[str], ax: Any = None, figwidth: float = WIDTH
) -> Figure:
    """Without any distribution, each method has a row under its name."""
    methods, query = plan.methods, plan.queries[0]
    data = plan.problem.observe(observed)[0]
    if len(data) != 1:
        raise ValueError(f"A plot of distributions shows one observation, not {len(data):,}.")
    if any(other.level != query.level for other in plan.queries):
        raise ValueError("A plot of distributions shows one level. Give only one.")
    served: dict[str, list[IntervalMethod]] = {}
    for target, method in product(targets, methods):
        with suppress(ValueError):
            method.check_supports(replace(query, target=target))
            served.setdefault(target, []).append(method)
    colours = {label: look(label, plan.labels)["color"] for label in plan.labels}
    names = [plan.names.get(label, label) for label in colours]
    kind = f"{percent(query.level)} {'interval' if query.side == 'two-sided' else LENGTH_NAMES[query.side]}"
    advice, bars = f"There is one for each of {', '.join(served)}.", 0.13 * len(methods) + 0.1
    if densities := any(hasattr(method, "distribution") for method in methods):
        sheet = Sheet(len(served), 2.1 + bars, ax, figwidth, least=1.8, advice=advice)
        sheet.label(list(served), f"{kind}, and density")
        sheet.legend({name: Line2D([], [], color=c) for name, c in zip(names, colours.values(), strict=True)})
    else:
        sheet = Sheet(len(served), 0.3, ax, figwidth, least=1.5, rows=names, advice=advice, sharey=True)
        sheet.label([f"{kind} for {target}" for target in served])
    for axes, (target, own) in zip(sheet.axes, served.items(), strict=True):
        _panel(axes, own, colours, replace(query, target=target), data, bars / 1.9 if densities else None)
    values = {name: column[0] for name, column in vars(data).items() if column.ndim == 1}
    sheet.title([place_of(values, list(values))] + [""] * (len(served) - 1))
    above = "distribution, where it has one, above its " if densities else ""
    return sheet.captioned(f"Each method's {above}{kind}.")


def _panel(
    axes: Any,
    methods: list[IntervalMethod],
    colours: dict[str, str],
    query: Query,
    data: Data,
    depth: float | None,
) -> None:
    """With a `depth`, the intervals stand under densities, in a strip that is so many times as high."""
    found = {method.label: evaluate(method, data, query) for method in methods}
    if any(ends.lower.ndim > 1 for ends in found.values()):
        raise ValueError(f"{query.target} has coordinates, so it has no one distribution to plot.")
    extent = [end for ends in found.values() for end in (*ends.lower, *ends.upper)]
    rows = np.arange(len(colours), dtype=float)
    if depth:
        laws = {
            method.label: _distribution(method, data, query)
            for method in methods
            if hasattr(method, "distribution") and not found[method.label].errors
        }
        top, reach = _densities(axes, laws, colours)
        extent += reach
        axes.set_ylim(-depth * top, top)
        rows = -depth * top * (rows + 1) / (len(rows) + 0.7)
    endless, extent = np.isinf(extent).any(), [end for end in extent if np.isfinite(end)] or [0]
    margin = (0.2 if endless else 0.04) * np.ptp(extent) or 1
    low, high = min(extent) - margin, max(extent) + margin
    axes.set_xlim(low, high)
    for label, ends in found.items():
        row, colour = rows[list(colours).index(label)], colours[label]
        if ends.errors or ends.empty[0]:
            text = "failed" if ends.errors else "empty"
            axes.text(low + margin, row, text, color=colour, va="center", size=SMALL)
        else:
            span = np.clip([ends.lower[0], ends.upper[0]], low - margin, high + margin)
            axes.plot(span, [row] * 2, "|-", color=colour, linewidth=2.2, markersize=6, solid_capstyle="butt")
            for end, edge, arrow in ((ends.lower[0], low, "<"), (ends.upper[0], high, ">")):
                if np.isinf(end):
                    axes.plot(edge, row, arrow, color=colour, clip_on=False)


def _densities(
    axes: Any, laws: dict[str, Distribution], colours: dict[str, str]
) -> tuple[float, list[float]]:
    """Returns the height that they need, and the ends of the part of each that shows."""
    peaks, atoms = [], []
    reach: list[float] = []
    for label, law in laws.items():
        (curve,) = axes.plot(law.grid, law.density, color=colours[label])
        axes.fill_between(law.grid, law.density, color=colours[label], alpha=0.1, linewidth=0)
        if len(finite := law.density[np.isfinite(law.density)]):
            # A density may be infinite at 0, and its spike must not flatten the others.
            peaks.append(min(finite.max(), 1.5 * np.quantile(finite, 0.97)))
            reach += law.grid[law.density > 0.01 * peaks[-1]][[0, -1]].tolist() if peaks[-1] > 0 else []
        if law.mass_at_zero >= 0.0005:
            curve.set_label(f"{law.mass_at_zero:.1%} at 0")
            atoms.append(curve)
    if atoms:  # a legend finds the corner that the curves leave free
        texts = [one.get_label() for one in atoms]
        axes.add_artist(Legend(axes, atoms, texts, handlelength=0, labelcolor="linecolor", fontsize=SMALL))
    top = 1.08 * max(peaks, default=0) or 1
    axes.spines["left"].set_bounds(0, top)
    axes.axhline(0, color=MUTED, linewidth=0.6)
    set_ticks(axes.yaxis, MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, top) if laws else [])
    return top, reach


def _distribution(method: Any, data: Data, query: Query) -> Distribution:
    try:
        law: Distribution = method.distribution(data, query)
        return Distribution(np.asarray(law.grid), np.asarray(law.density), law.mass_at_zero)
    except Exception as error:
        raise ValueError(
            f"{method.label} has no distribution of {query.target} here. {error_text(error)}"
        ) from None
