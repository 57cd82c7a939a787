"""The credible interval under priors that have a closed form."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.mixture import reach_for
from intervalbench.methods.priors import JEFFREYS, Bayesian, Gamma, JointJeffreys

from intervalbench import Data, Distribution, Floats, Intervals, Query

from .._counts import BOTH_PROBLEMS, as_onoff
from ._cells import TABLE_SHAPE, as_cells
from ._credible import CENTRAL, SHORTEST, UPPER, ends_by_integrals, ends_by_sums, posterior_in, tails_at


@dataclass(frozen=True)
class Bayes(Bayesian):
    """The credible interval under gamma-type priors, in closed form.

    With `gamma(r, c)` on q and `gamma(s, d)` on b, the posterior is proportional to
    `(q + b)^y q^(r - 1) b^(w + s - 1) exp(-(1 + c) q - (1 + m + d) b)`, whose marginals are mixtures of
    gammas. The joint Jeffreys prior is the default one with `y - 1/2` in place of y.
    """

    name = "bayes"

    def __post_init__(self) -> None:
        super().__post_init__()
        for prior in (self.q_prior, self.b_prior, self.prior or JEFFREYS):
            if not isinstance(prior, Gamma | JointJeffreys):
                text = getattr(prior, "__name__", prior)
                raise ValueError(f"bayes has no closed form for the prior {text}. Use bayes-pymc.")

    @property
    def problems(self) -> tuple[str, ...]:
        return BOTH_PROBLEMS if self.b_prior == JEFFREYS else ("onoff",)  # a known b takes no prior

    def interval(self, data: Data, query: Query) -> Intervals:
        kind = UPPER if query.side == "upper" else SHORTEST if self.kind == "shortest" else CENTRAL
        rows, ends = self._posteriors(data, query), np.empty((2, len(data)))
        asked = (rows, query.target == "theta", kind, 1 - query.level, reach_for(query.tail, 13), ends)
        ends_by_sums(*asked)
        if np.isnan(ends[0]).any():
            ends_by_integrals(*asked)
        return Intervals(*ends)

    def distribution(self, data: Data, query: Query) -> Distribution:
        wide = Query(1 - 2e-4, query.target, problem=query.problem)
        span = Bayes("central", self.q_prior, self.b_prior, self.prior).interval(data, wide)
        low, high = span.lower[0], span.upper[0]
        edges = np.linspace(low if low > high / 20 else 0.0, high, 401)
        posterior = posterior_in(self._posteriors(data, query), 0, query.target == "theta")
        law = as_cells(posterior, reach_for(wide.tail, 13), np.empty(TABLE_SHAPE))
        below = [tails_at(law, np.log(t / law.unit))[0] if t else 0.0 for t in edges]
        # Means over small steps, which stay finite where the density has a spike at 0.
        return Distribution((edges[:-1] + edges[1:]) / 2, np.diff(below) / np.diff(edges))

    def _posteriors(self, data: Data, query: Query) -> Floats:
        """The fields of each observation's `Posterior`, one a row."""
        data, on_q, on_b = as_onoff(data, query), self.q_prior, self.b_prior
        assert isinstance(on_q, Gamma)
        assert isinstance(on_b, Gamma)
        rows = np.empty((6, len(data)))
        q, b, sign = (2, 1, -1) if query.target == "b" else (1, 2, 1)
        rows[0] = data.y - 0.5 if self.prior else data.y
        rows[q], rows[q + 2] = on_q.shape, 1 + on_q.rate
        rows[b], rows[b + 2] = data.w + on_b.shape, data.m + (1 + on_b.rate)
        rows[5] = sign * (data.m + (on_b.rate - on_q.rate))
        return rows
