"""Each method's distribution and interval, for one observation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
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
from .selection import place_of
from .sheet import Sheet
from .style import MUTED, WIDTH, Figure, look, styled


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
    return draw_distributions(plan, observed, ax, figwidth)


@styled
def draw_distributions(
    plan: Plan, observed: Mapping[str, Any], ax: Any = None, figwidth: float = WIDTH
) -> Figure:
    problem, methods, query = plan.problem, plan.methods, plan.queries[0]
    data = problem.observe(observed)[0]
    if len(data) != 1:
        raise ValueError(f"A plot of distributions shows one observation, not {len(data):,}.")
    if any(other.level != query.level for other in plan.queries):
        raise ValueError("A plot of distributions shows one level. Give only one.")
    served: dict[str, list[IntervalMethod]] = {}
    for target in problem.targets:
        for method in methods:
            with suppress(ValueError):
                method.check_supports(replace(query, target=target))
                served.setdefault(target, []).append(method)
    labels, bars = [method.label for method in methods], 0.13 * len(methods) + 0.1
    advice = f"There is one for each of {', '.join(served)}."
    sheet = Sheet(len(served), 2.1 + bars, ax, figwidth, least=1.8, advice=advice)
    for axes, (target, own) in zip(sheet.axes, served.items(), strict=True):
        _panel(axes, own, labels, replace(query, target=target), data, bars / 1.9)
    values = {name: column[0] for name, column in vars(data).items() if column.ndim == 1}
    sheet.title([place_of(values, list(values))] + [""] * (len(served) - 1))
    sheet.label(list(served), f"{percent(query.level)} interval, and density")
    lines = {label: Line2D([], [], color=look(label, labels)["color"]) for label in labels}
    sheet.legend({plan.names.get(label, label): line for label, line in lines.items()})
    return sheet.captioned(
        f"Each method's distribution, where it has one, above its {percent(query.level)} interval."
    )


def _panel(
    axes: Any, methods: list[IntervalMethod], labels: list[str], query: Query, data: Data, depth: float
) -> None:
    """The intervals stand under the densities, in a strip that is `depth` times as high as those."""
    found = {method.label: evaluate(method, data, query) for method in methods}
    if any(ends.lower.ndim > 1 for ends in found.values()):
        raise ValueError(f"{query.target} has coordinates, so it has no one distribution to plot.")
    laws = {
        method.label: _distribution(method, data, query)
        for method in methods
        if hasattr(method, "distribution") and not found[method.label].errors
    }
    extent = [end for ends in found.values() for end in (*ends.lower, *ends.upper)]
    peaks, atoms = [], []
    for label, law in laws.items():
        colour = look(label, labels)["color"]
        (curve,) = axes.plot(law.grid, law.density, color=colour)
        axes.fill_between(law.grid, law.density, color=colour, alpha=0.1, linewidth=0)
        if len(finite := law.density[np.isfinite(law.density)]):
            # A density may be infinite at 0, and its spike must not flatten the others.
            peaks.append(min(finite.max(), 1.5 * np.quantile(finite, 0.97)))
            extent += law.grid[law.density > 0.01 * peaks[-1]][[0, -1]].tolist() if peaks[-1] > 0 else []
        if law.mass_at_zero >= 0.0005:
            curve.set_label(f"{law.mass_at_zero:.1%} at 0")
            atoms.append(curve)
    if atoms:  # a legend finds the corner that the curves leave free
        axes.add_artist(
            Legend(
                axes,
                atoms,
                [one.get_label() for one in atoms],
                handlelength=0,
                labelcolor="linecolor",
                fontsize=7.5,
            )
        )
    extent = [end for end in extent if np.isfinite(end)] or [0]
    margin = 0.04 * np.ptp(extent) or 1
    low, high = min(extent) - margin, max(extent) + margin
    top = 1.08 * max(peaks, default=0) or 1
    axes.set(xlim=(low, high), ylim=(-depth * top, top))
    axes.spines["left"].set_bounds(0, top)
    axes.axhline(0, color=MUTED, linewidth=0.6)
    set_ticks(axes.yaxis, MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(0, top) if laws else [])
    for label, ends in found.items():
        row, colour = (
            -depth * top * (labels.index(label) + 1) / (len(labels) + 0.7),
            look(label, labels)["color"],
        )
        if ends.errors or ends.empty[0]:
            axes.text(
                low + margin, row, "failed" if ends.errors else "empty", color=colour, va="center", fontsize=7
            )
        else:
            span = np.clip([ends.lower[0], ends.upper[0]], low - margin, high + margin)
            axes.plot(span, [row] * 2, "|-", color=colour, linewidth=2.2, markersize=6, solid_capstyle="butt")


def _distribution(method: Any, data: Data, query: Query) -> Distribution:
    try:
        law: Distribution = method.distribution(data, query)
        return Distribution(np.asarray(law.grid), np.asarray(law.density), law.mass_at_zero)
    except Exception as error:
        raise ValueError(
            f"{method.label} has no distribution of {query.target} here. {error_text(error)}"
        ) from None
