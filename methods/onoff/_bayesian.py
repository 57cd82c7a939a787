"""The options that `bayes` and `bayes-pymc` share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from intervalbench.methods._numerics.sides import ALL_SIDES
from intervalbench.methods.priors import FLAT, JEFFREYS, Prior, as_prior

from intervalbench import IntervalMethod

from .problem import OnOff


@dataclass(frozen=True)
class Bayesian(IntervalMethod):
    """The options of a credible interval. Each prior given as text is a `Prior` once the method exists.

    `prior` is on q and b together, in place of `q_prior` and `b_prior`; a function is left as it is.
    """

    targets = OnOff.targets
    sides = ALL_SIDES

    kind: Literal["shortest", "central"] = "shortest"
    q_prior: Prior | str = FLAT
    b_prior: Prior | str = JEFFREYS
    prior: Prior | str | Callable[..., Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.prior is not None and (self.q_prior, self.b_prior) != (FLAT, JEFFREYS):
            raise ValueError(f"{self.name} takes prior, which is on both q and b, or q_prior and b_prior.")
        self._read("q_prior", joint=False)
        self._read("b_prior", joint=False)
        if not (self.prior is None or callable(self.prior)):
            self._read("prior", joint=True)

    def _read(self, option: str, *, joint: bool) -> None:
        prior = as_prior(getattr(self, option))
        if prior.joint != joint:
            place = "q and b together: give it as prior"
            if joint:
                place = "one parameter: give it as q_prior or b_prior"
            raise ValueError(f"{prior} cannot be the {option} of {self.name}. It is a prior on {place}.")
        object.__setattr__(self, option, prior)
