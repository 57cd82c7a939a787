"""The posterior predictive check of one data set."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from intervalbench import Data, Floats, count_law, solve_com_poisson, track

from .posterior import CountPosterior
from .problem import CountRegression

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COPIES = 200
_MAX_SHOWN = 200  # observations; each copy of each one has a law of its own to list
_MAX_BARS = 25
_MODEL, _DATA = "#0072B2", "#22262b"


def plot_predictive(
    x: ArrayLike, y: ArrayLike, likelihood: Any = "negative-binomial", seed: int = 0, ax: Any = None
) -> "Figure":
    """The counts beside copies of them drawn from the posterior: along x, and by how often each occurs.

    Of more than 200 observations, all are fitted and 200, evenly spread in the order of x, are shown.

    Parameters
    ----------
    x, y : array_like
        The covariate and the counts of one data set.
    likelihood : {"negative-binomial", "poisson", "generalized-poisson", "com-poisson"}
        The law of the counts in the model, which is that of `bayes-pymc`.
    seed : int, default 0
        For the sampler and the copies.
    ax : a pair of matplotlib.axes.Axes, optional
        Draw here, without the title.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    RuntimeError
        If the sampler does not converge.

    References
    ----------
    Gelman, Meng and Stern (1996), Stat. Sin. 6, 733.

    Examples
    --------
    >>> figure = plot_predictive(range(8), [1, 0, 7, 2, 15, 4, 9, 30], "poisson")
    >>> figure.get_suptitle()
    'Posterior predictive check: poisson likelihood'
    """
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    if ax is not None and np.size(ax) != 2:
        raise ValueError(f"This figure has 2 panels, so ax needs 2 axes, not {np.size(ax)}.")
    shown, copies = replicate(x, y, likelihood, seed)
    along, tally = Figure((8, 3.4), layout="constrained").subplots(1, 2) if ax is None else np.ravel(ax)
    figure: Figure = along.figure.figure  # past a subfigure
    low, high = np.quantile(copies, [0.05, 0.95], axis=0, method="inverted_cdf")
    along.fill_between(shown.x, low, high, step="mid", color=_MODEL, alpha=0.25, lw=0, label="90% of copies")
    along.plot(shown.x, copies.mean(axis=0), color=_MODEL, label="their mean")
    along.plot(shown.x, shown.y, "o", color=_DATA, markersize=3.5, label="data")
    along.set(xlabel="x", ylabel="count")

    least, most = min(low.min(), shown.y.min()), max(high.max(), shown.y.max())
    width = np.ceil((most - least + 1) / _MAX_BARS)
    edges = np.arange(least, most + width + 1, width) - 0.5
    expected = np.array([np.histogram(copy, edges)[0] for copy in copies])
    fewest, most_often = np.quantile(expected, [0.05, 0.95], axis=0, method="inverted_cdf")
    centres = edges[:-1] + width / 2
    tally.bar(centres, most_often - fewest, width, fewest, color=_MODEL, alpha=0.25)
    tally.plot(centres, expected.mean(axis=0), color=_MODEL)
    tally.plot(centres, np.histogram(shown.y, edges)[0], "o", color=_DATA, markersize=3.5, clip_on=False)
    tally.set(xlabel="count" if width == 1 else f"count, in bins of {width:g}", ylabel="observations")
    tally.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    for axes in (along, tally):
        axes.spines[["top", "right"]].set_visible(False)
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))

    if ax is not None:
        along.legend(frameon=False)
        return figure
    part = f", {len(shown):,} of {np.size(x):,} observations" if len(shown) < np.size(x) else ""
    figure.suptitle(f"Posterior predictive check: {likelihood} likelihood{part}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def replicate(x: ArrayLike, y: ArrayLike, likelihood: Any, seed: int) -> tuple[Data, Floats]:
    """The observations to show, in the order of x, and a copy of their counts for some posterior draws."""
    data, _ = CountRegression().observe({"x": x, "y": y})
    one, rng = Data(x=data.x[0], y=data.y[0]), np.random.default_rng(seed)
    fit = CountPosterior(likelihood).posterior(one, rng)
    if complaint := fit.complaint("slope"):
        raise RuntimeError(complaint)
    shown = one[np.argsort(one.x)[np.linspace(0, len(one) - 1, min(len(one), _MAX_SHOWN)).astype(int)]]
    draws = {name: values.ravel() for name, values in fit.draws.items()}
    copies = []
    for draw in track(rng.choice(len(draws["slope"]), _COPIES, replace=False), "copies"):
        means = np.exp(draws["intercept"][draw] + draws["slope"][draw] * (shown.x - one.x.mean()))
        dispersions = _dispersions(likelihood, means, draws["shape"][draw] if "shape" in draws else 0.0)
        laws = (count_law(mean, likelihood, d) for mean, d in zip(means, dispersions, strict=True))
        copies.append([law.sample(1, rng)[0] for law in laws])
    return shown, np.array(copies, dtype=np.float64)


def _dispersions(likelihood: str, means: Floats, shape: float) -> Floats:
    if likelihood != "com-poisson":
        return np.full(len(means), 1 + shape)
    variances: Floats = solve_com_poisson(means, means, shape)[3]
    return variances / means
