"""The credible interval under priors that have a closed form."""

from dataclasses import dataclass

import numpy as np
from intervalbench.methods._numerics.credible import share_below
from intervalbench.methods._numerics.mixture import reach_for
from intervalbench.methods.priors import JEFFREYS, Gamma, JointJeffreys

from intervalbench import Data, Distribution, Floats, Intervals, Query

from .._bayesian import Bayesian
from .._counts import ALL_PROBLEMS, as_onoff
from ..problem import EstimatedBackground, OnOff
from ._cells import CELLS_SHAPE, as_cells
from ._credible import ends_by_integrals, ends_by_sums, posterior_in, tails_at

_DIGITS = 13  # to which a tail is summed
# Rows in one call of a kernel, which Ctrl-C cannot interrupt. The slowest sum takes about 1 ms, and the
# slowest integral 8 ms.
_SUMS_A_CALL, _INTEGRALS_A_CALL = 500, 100


@dataclass(frozen=True)
class Bayes(Bayesian):
    """The credible interval under gamma-type priors, in closed form.

    With `gamma(r, c)` on q and `gamma(s, d)` on b, the posterior is proportional to
    `(q + b)^y q^(r - 1) b^(w + s - 1) exp(-(1 + c) q - (1 + m + d) b)`, whose marginals are mixtures of
    gammas. The joint Jeffreys prior is the default one with `y - 1/2` in place of y.

    Parameters
    ----------
    kind : {"shortest", "central"}
        The shortest single interval, or the one with equal tails. A one-sided limit is the same for both.
    q_prior, b_prior : Gamma or str
        The priors on the signal and on the background, by default `flat` and `jeffreys`.
    prior : JointJeffreys or str, optional
        One prior on both, in place of those two.

    Examples
    --------
    >>> import intervalbench as ib
    >>> ends = ib.interval(Bayes(b_prior="jeffreys"), y=12, w=1, m=0.8)
    >>> print(f"{ends.lower:.3f} {ends.upper:.3f}")
    3.771 19.025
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
        # A known b takes no prior.
        return ALL_PROBLEMS if self.b_prior == JEFFREYS else (OnOff.name, EstimatedBackground.name)

    def interval(self, data: Data, query: Query) -> Intervals:
        rows, ends = self._posteriors(data, query), np.empty((len(data), 2))
        share, reach = share_below(query, self.kind), reach_for(query.tail, _DIGITS)
        asked = (query.target == "theta", share, 1 - query.level, reach)
        for start in range(0, len(data), _SUMS_A_CALL):
            block = slice(start, start + _SUMS_A_CALL)
            ends[block] = ends_by_sums(rows[block], *asked)
        left = np.flatnonzero(np.isnan(ends[:, 0]))
        for start in range(0, len(left), _INTEGRALS_A_CALL):
            taken = left[start : start + _INTEGRALS_A_CALL]
            ends[taken] = ends_by_integrals(rows[taken], *asked)
        return Intervals(*ends.T.copy())

    def distribution(self, data: Data, query: Query) -> Distribution:
        wide = Query(1 - 2e-4, query.target, problem=query.problem)
        span = Bayes("central", self.q_prior, self.b_prior, self.prior).interval(data, wide)
        low, high = span.lower[0], span.upper[0]
        edges = np.linspace(low if low > high / 20 else 0.0, high, 401)
        posterior = posterior_in(self._posteriors(data, query)[0], query.target == "theta")
        law = as_cells(posterior, reach_for(wide.tail, _DIGITS), np.empty(CELLS_SHAPE))
        below = [tails_at(law, np.log(t / law.unit))[0] if t else 0.0 for t in edges]
        # Means over small steps, which stay finite where the density has a spike at 0.
        return Distribution((edges[:-1] + edges[1:]) / 2, np.diff(below) / np.diff(edges))

    def _posteriors(self, data: Data, query: Query) -> Floats:
        """The fields of each observation's `Posterior`, one a row."""
        data, on_q, on_b = as_onoff(data, query), self.q_prior, self.b_prior
        assert isinstance(on_q, Gamma)
        assert isinstance(on_b, Gamma)
        q = on_q.shape, 1 + on_q.rate
        b = data.w + on_b.shape, data.m + (1 + on_b.rate)
        gap = data.m + (on_b.rate - on_q.rate)
        target, other, gap = (b, q, -gap) if query.target == "b" else (q, b, gap)
        rows = np.empty((len(data), 6))
        rows[:, 0], rows[:, 5] = data.y - 0.5 if self.prior else data.y, gap
        (rows[:, 1], rows[:, 3]), (rows[:, 2], rows[:, 4]) = target, other  # the shapes, and the rates
        return rows
