"""The credible interval of a PyMC model, under any prior that PyMC can state."""

from dataclasses import dataclass
from typing import Literal, cast

import numpy as np
from intervalbench.methods._numerics.histogram import histogram
from intervalbench.methods._numerics.sampling import (
    DRAWS,
    MIN_DRAWS_IN_TAIL,
    check_draws,
    check_resolves,
    ends_of_draws,
)
from intervalbench.methods.priors import Histogram, Prior

from intervalbench import Data, Distribution, Floats, Intervals, Query, Refusal

from .._bayesian import Bayesian
from ..problem import OnOff
from ._advi import ADVI_DRAWS, mean_field_of
from ._density import density_of
from ._model import Priors
from ._nuts import nuts_fit
from ._quadrature import Marginal
from ._unconstrained import check_gradients_suffice


@dataclass(frozen=True)
class BayesPyMC(Bayesian):
    """The credible interval of a PyMC model, under any prior.

    The model has the likelihoods `y ~ Poisson(q + b)` and `w ~ Poisson(m b)`. A prior with a point mass is
    refused, and so is one with a component that the chosen inference could miss.

    Parameters
    ----------
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails. A one-sided limit is the same for both.
    q_prior, b_prior : Prior or str
        The priors on the signal and on the background, by default `flat` and `jeffreys`.
    prior : Prior, str or callable, optional
        In place of those two: `joint-jeffreys`, or a function without arguments that makes PyMC variables
        named "q" and "b". One that it leaves out keeps its default.
    inference : {"quadrature", "nuts", "advi"}
        Quadrature integrates the model's log-density over q and b. NUTS samples it, and serves priors with
        more free variables. ADVI approximates it by independent normals.
    draws : int
        For NUTS, the draws in each of four chains.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(BayesPyMC(b_prior="hierarchical(2, gamma(3, 4))"), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.2f} {ends.upper:.2f}")
    4.02 18.76
    """

    name = "bayes-pymc"
    problems = (OnOff.name,)

    inference: Literal["quadrature", "nuts", "advi"] = "quadrature"
    draws: int = DRAWS

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.draws != DRAWS and self.inference != "nuts":
            raise ValueError(f"The option draws of {self.name} needs inference=nuts, not {self.inference}.")
        check_draws(self.name, self.draws)
        if self.inference != "quadrature" and Histogram in (type(self.q_prior), type(self.b_prior)):
            raise ValueError(
                f"inference={self.inference} follows gradients, which cannot see a histogram's steps. "
                "Use inference=quadrature."
            )

    @property
    def randomized(self) -> bool:
        return self.inference == "nuts"

    def check_supports(self, query: Query) -> None:
        super().check_supports(query)
        priors = self._priors()
        if self.inference == "nuts":
            check_resolves(query, self.draws)
        elif self.inference == "advi" and query.tail * ADVI_DRAWS < MIN_DRAWS_IN_TAIL:
            raise Refusal(
                f"ADVI's draws cannot find the ends at level {query.level}. Use inference=quadrature."
            )
        if self.inference != "quadrature" and priors.function:
            check_gradients_suffice(priors)
        elif priors.function:
            density_of(priors)

    def interval(self, data: Data, query: Query) -> Intervals:
        priors, counts = self._priors(), _counts(data)
        if self.inference == "quadrature":
            return Marginal(density_of(priors), query.target).intervals(counts, query, self.kind)

        def by_nuts(row: int) -> Intervals:
            fit = nuts_fit(priors, counts[row], query.target, self.draws, query.rng(row))
            return fit.interval(query.target, query, self.kind, floor=0.0)

        def by_advi(row: int) -> tuple[float, float]:
            draws = mean_field_of(priors).draws(counts[row], query.target)
            # A normal logarithm has no density at 0, so only an upper limit starts there.
            return ends_of_draws(draws, query, self.kind, floor=0.0 if query.side == "upper" else -np.inf)

        return Intervals.from_rows(by_nuts if self.inference == "nuts" else by_advi, len(data))

    def distribution(self, data: Data, query: Query) -> Distribution:
        priors, counts = self._priors(), _counts(data)
        if self.inference == "quadrature":
            return Marginal(density_of(priors), query.target).distribution(counts)
        if self.inference == "advi":
            draws = mean_field_of(priors).draws(counts[0], query.target)
        else:
            fit = nuts_fit(priors, counts[0], query.target, self.draws, query.rng(0))
            if complaint := fit.complaint(query.target):
                raise ValueError(complaint)
            draws = fit.draws[query.target].ravel()
        return histogram(draws, np.quantile(draws, 0.999))

    def _priors(self) -> Priors:
        q, b = cast(Prior, self.q_prior), cast(Prior, self.b_prior)
        if callable(self.prior):
            return Priors(q, b, function=self.prior)
        return Priors(q, b, joint=cast(Prior | None, self.prior))


def _counts(data: Data) -> Floats:
    return np.column_stack([data.y, data.w, data.m])
