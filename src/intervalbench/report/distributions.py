"""Each method's distribution and interval, for one observation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..engine.evaluate import evaluate
from ..engine.plan import Methods, Plan, make_plan
from ..messages import error_text, unknown
from ..method import Data, Distribution, IntervalMethod, Query
from ..problem import Problem
from .digits import percent
from .selection import place_of
from .style import WIDTH, Figure, legend, look, styled

_ENDINGS = (".pdf", ".svg", ".png")


def plot_distributions(
    methods: Methods = None,
    *,
    problem: Problem | str = "onoff",
    level: float = 0.95,
    side: str = "two-sided",
    seed: int = 0,
    **observed: Any,
) -> Figure:
    """For one observation and each target: each method's distribution, if any, above its interval.

    Parameters
    ----------
    methods : str, IntervalMethod or a list of them, optional
    problem, level, side, seed
        As for `interval`.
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
    return _draw(make_plan(methods, problem=problem, level=level, side=side, seed=seed), observed)


def save_distributions(plan: Plan, observed: Mapping[str, Any], file: Path) -> None:
    form = plot_form(file)
    file.write_bytes(_draw(plan, observed).rendered(form))


def plot_form(file: Path) -> str:
    if file.suffix.lower() not in _ENDINGS:
        raise unknown("ending for a plot", file.suffix, _ENDINGS)
    return file.suffix.lower()[1:]


@styled
def _draw(plan: Plan, observed: Mapping[str, Any]) -> Figure:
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
    page = Figure(figsize=(WIDTH, 2.7 + bars), layout="constrained")
    grid = page.subplots(2, len(served), squeeze=False, sharex="col", height_ratios=(2, bars))
    for (top, bottom), (target, own) in zip(grid.T, served.items(), strict=True):
        _panel(top, bottom, own, labels, replace(query, target=target), data)
        bottom.set(xlabel=target, yticks=[], ylim=(len(methods) - 0.3, -0.7))
        bottom.spines["left"].set_visible(False)
    grid[0, 0].set_ylabel("density")
    grid[1, 0].set_ylabel(percent(query.level))
    legend(page, labels, labels, marker=None)
    values = {name: column[0] for name, column in vars(data).items() if column.ndim == 1}
    page.supxlabel(place_of(values, list(values)))
    page.caption = f"Each method's distribution, where it has one, above its {percent(query.level)} interval."
    return page


def _panel(
    top: Any, bottom: Any, methods: list[IntervalMethod], labels: list[str], query: Query, data: Data
) -> None:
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
        (curve,) = top.plot(law.grid, law.density, color=colour)
        top.fill_between(law.grid, law.density, color=colour, alpha=0.1, linewidth=0)
        if len(finite := law.density[np.isfinite(law.density)]):
            # A density may be infinite at 0, and its spike must not flatten the others.
            peaks.append(min(finite.max(), 1.5 * np.quantile(finite, 0.97)))
            extent += law.grid[law.density > 0.01 * peaks[-1]][[0, -1]].tolist() if peaks[-1] > 0 else []
        if law.mass_at_zero >= 0.0005:
            curve.set_label(f"{law.mass_at_zero:.1%} at 0")
            atoms.append(curve)
    if atoms:  # a legend finds the corner that the curves leave free
        top.legend(handles=atoms, handlelength=0, labelcolor="linecolor", fontsize=7.5, frameon=False)
    extent = [end for end in extent if np.isfinite(end)] or [0]
    margin = 0.04 * np.ptp(extent) or 1
    low, high = min(extent) - margin, max(extent) + margin
    top.set(xlim=(low, high), ylim=(0, 1.08 * max(peaks, default=0) or 1))
    if max(-low, high) >= 1e4:  # long labels would run together
        bottom.locator_params(axis="x", nbins=3)
        bottom.ticklabel_format(axis="x", scilimits=(-3, 5))
    if not laws:
        top.set_yticks([])
    for label, ends in found.items():
        row, colour = labels.index(label), look(label, labels)["color"]
        if ends.errors or ends.empty[0]:
            bottom.text(
                low + margin, row, "failed" if ends.errors else "empty", color=colour, va="center", fontsize=7
            )
        else:
            span = np.clip([ends.lower[0], ends.upper[0]], low - margin, high + margin)
            bottom.plot(
                span, [row] * 2, "|-", color=colour, linewidth=2.2, markersize=6, solid_capstyle="butt"
            )


def _distribution(method: Any, data: Data, query: Query) -> Distribution:
    try:
        law: Distribution = method.distribution(data, query)
        return Distribution(np.asarray(law.grid), np.asarray(law.density), law.mass_at_zero)
    except Exception as error:
        raise ValueError(
            f"{method.label} has no distribution of {query.target} here. {error_text(error)}"
        ) from None
