"""NUTS for any PyMC model: compiled once a process, refitted to each data set, and judged by ArviZ.

Give `sample` a function at module level that builds the model, with its data as `pm.Data`. Then
`Fit.interval` makes one row for `Intervals.from_rows`.
"""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from intervalbench import Floats, Intervals, Query, Refusal, kernel
from intervalbench.limits import MAX_NUTS_DRAWS

from .credible import SHORTEST, share_below, shortest_share
from .quiet import quietly, stopping_the_run

CHAINS = 4
DRAWS = 1000  # a chain
# Looser than the advice for one fit (1.01, 400, none), which some of many thousand sound fits would miss.
MAX_R_HAT = 1.05
MIN_ESS = 100
MAX_DIVERGENT_SHARE = 0.01
MIN_DRAWS_IN_TAIL = 5


@dataclass(frozen=True)
class Fit:
    """Each scalar variable's and deterministic's draws, shaped `(chain, draw)`."""

    draws: Mapping[str, Floats]
    divergences: int
    _figures: dict[str, dict[str, float]] = field(default_factory=dict, init=False, repr=False)

    def interval(self, name: str, query: Query, kind: str, floor: float = -math.inf) -> Intervals:
        """One row for `Intervals.from_rows`: the scalar `name`'s interval, or a failure for bad chains.

        `kind` is "central" or "shortest", and `floor` is the least value that the variable can take.
        """
        chains, figures = self.draws[name], self.diagnostics(name)
        check_resolves(query, chains.shape[1])
        if complaint := self.complaint(name):
            return Intervals(np.nan, np.nan, errors=[complaint], diagnostics=figures)
        return Intervals(*ends_of_draws(chains.ravel(), query, kind, floor), diagnostics=figures)

    @quietly()
    def diagnostics(self, name: str) -> dict[str, float]:
        """Rank-normalized R-hat, tail ESS, the Monte Carlo error of the mean, and the divergences."""
        with stopping_the_run("Loading ArviZ raised"):
            import arviz as az

        if name not in self._figures:
            chains = self.draws[name]
            self._figures[name] = {
                "r_hat": float(az.rhat(chains)),
                "ess": float(az.ess(chains, method="tail", prob=(0.025, 0.975))),
                "mcse": np.asarray(az.mcse(chains)).item(),
                "divergences": self.divergences,
            }
        return self._figures[name]

    def complaint(self, name: str) -> str | None:
        """Why the draws of `name` cannot be trusted, if so."""
        figures, size = self.diagnostics(name), self.draws[name].size
        if not figures["r_hat"] <= MAX_R_HAT:
            return f"The chains disagree: R-hat is {figures['r_hat']:.3f}, above {MAX_R_HAT}."
        if not figures["ess"] >= MIN_ESS:
            return f"The chains mix too slowly: the tail ESS is {figures['ess']:.0f}, below {MIN_ESS}."
        if self.divergences > MAX_DIVERGENT_SHARE * size:
            return f"{self.divergences} of {size} draws diverged."
        return None


@quietly()
def sample(
    build: Callable[..., Any],
    arguments: tuple[Hashable, ...],
    data: Mapping[str, ArrayLike],
    rng: np.random.Generator,
    *,
    draws: int = DRAWS,
    tune: int = 500,
    target_accept: float = 0.9,
) -> Fit:
    """Sample the model `build(*arguments)`, with the values of its `pm.Data` replaced by `data`."""
    with stopping_the_run("Preparing for NUTS raised"):
        import nutpie
        import pyarrow as pa

        compiled = _compiled(build, *arguments)
    try:
        # Blocking, nutpie would swallow Ctrl-C and return the chains so far.
        trace = nutpie.sample(
            compiled.with_data(**data),
            draws=draws,
            tune=tune,
            chains=CHAINS,
            cores=_allowed_threads(),
            seed=int(rng.integers(2**63)),
            target_accept=target_accept,
            progress_bar=False,
            blocking=False,
            return_raw_trace=True,  # making ArviZ's containers would take a fifth of a small fit
        ).wait()
    except BaseException as error:  # a panic in Rust is no Exception
        if "(os error" in str(error):  # as Rust words it, for a thread that cannot be started
            raise OSError(f"nutpie could not run: {error}") from error
        raise
    values, statistics = (pa.concat_tables(map(pa.table, chains)) for chains in trace.get_arrow_trace())

    def kept(table: Any, name: str) -> Any:
        return table[name].to_numpy().reshape(CHAINS, -1)[:, tune:]

    scalars = [column.name for column in values.schema if pa.types.is_primitive(column.type)]
    return Fit({name: kept(values, name) for name in scalars}, int(kept(statistics, "diverging").sum()))


@lru_cache(maxsize=32)
def _compiled(build: Callable[..., Any], *arguments: Hashable) -> Any:
    import nutpie
    import pytensor

    # With fast math, cached and fresh code round differently, and a seed would not repeat its chains.
    with pytensor.config.change_flags(numba__fastmath=False):
        return nutpie.compile_pymc_model(build(*arguments))


def _allowed_threads() -> int:
    """nutpie keeps to the limit on NumPy's threads, which is 1 in a study. The draws do not depend on it."""
    limits = [pool["num_threads"] for pool in thread_pools().info()]
    return min(CHAINS, *limits) if limits else 1


@cache
def thread_pools() -> Any:
    """The process's BLAS and OpenMP libraries, which take milliseconds to find."""
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def check_draws(name: str, draws: int) -> None:
    if not 100 <= draws <= MAX_NUTS_DRAWS:
        raise ValueError(f"The option draws of {name} must be 100 to {MAX_NUTS_DRAWS:,}, not {draws}.")


def check_resolves(query: Query, draws: int) -> None:
    """Refuse a level whose tails `draws` a chain cannot reach. Call it from `check_supports`."""
    needed = math.ceil(MIN_DRAWS_IN_TAIL / (query.tail * CHAINS) - 1e-6)
    if draws < needed:
        more = f", or set draws={needed}" if needed <= MAX_NUTS_DRAWS else ""
        raise Refusal(
            f"{draws} draws a chain cannot find the ends at level {query.level}. "
            f"Name a method that does not sample, such as profile where there is one{more}."
        )


def ends_of_draws(draws: Floats, query: Query, kind: str, floor: float = -math.inf) -> tuple[float, float]:
    """The interval or limit of a flat array of draws. `floor` is the least value that they can take."""
    ordered, share = (np.sort(draws), 1 - query.level, float(floor)), share_below(query, kind)
    if share == SHORTEST:
        # Few candidates, many draws apart: were every draw one, noise would often move the lower end just off
        # the floor, and a true value there would be missed.
        share = _shortest_of(ordered, 2 * math.ceil(math.sqrt((1 - query.level) * len(draws)) / 4))
    lower, upper = _ends_at(share, ordered)
    return floor if query.side == "upper" else lower, math.inf if query.side == "lower" else upper


_Ordered = tuple[Floats, float, float]  # the sorted draws, the probability to leave out, and the floor


@kernel
def _shortest_of(ordered: _Ordered, steps: int) -> float:
    return shortest_share(_ends_at, ordered, steps, 0)[1]


@kernel
def _ends_at(share: float, ordered: _Ordered) -> tuple[float, float]:
    draws, outside, floor = ordered
    lower = floor if share == 0 and math.isfinite(floor) else _quantile(draws, share * outside)
    return lower, _quantile(draws, 1 - (1 - share) * outside)


@kernel
def _quantile(draws: Floats, probability: float) -> float:
    place = probability * (len(draws) - 1)
    below = min(int(place), len(draws) - 2)
    return float(draws[below] + (place - below) * (draws[below + 1] - draws[below]))
