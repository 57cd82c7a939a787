"""Problems whose data are a few independent counts. Their sample space can be listed."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .laws import CountLaw
from .method import Data
from .parameters import Range
from .problem import Problem, Scenario


class CountProblem(Problem):
    """State the counts' laws and the truth; drawing, exact sums and proofs follow from them.

    Both are asked about many scenarios at once, with an array for each parameter. A name that is in
    `parameters` and in `observed` is known to the methods. A proof passes symbols for the parameters that
    range, and follows plain arithmetic on them.

    Examples
    --------
    >>> from intervalbench import Binomial, Number
    >>> class Share(CountProblem):
    ...     name, targets = "share", ("p",)
    ...     parameters = {"p": Number("the chance", 0.5, 0, 1), "n": Number("the trials", 9, 1, whole=True)}
    ...     observed = {"x": Number("the successes", low=0, whole=True), "n": parameters["n"]}
    ...     def laws(self, scenario):
    ...         return {"x": Binomial(scenario["n"], scenario["p"])}
    ...     def truth(self, scenario):
    ...         return {"p": scenario["p"]}
    >>> Share().known
    ['n']
    """

    block = 2**16
    default_box: ClassVar[Mapping[str, Range]] = {}  # for worst cases, where the user gives no values

    @abstractmethod
    def laws(self, scenario: Scenario) -> Mapping[str, CountLaw]:
        """Each count's law, by the count's name."""

    @abstractmethod
    def truth(self, scenario: Scenario) -> Mapping[str, ArrayLike]:
        """Each target's true value."""

    @property
    def known(self) -> list[str]:
        return [name for name in self.observed if name in self.parameters]

    def check(self, scenarios: Scenario) -> None:
        for name, law in self.laws(scenarios).items():
            law.check(name)

    def draw_counts(self, scenario: Scenario, size: int, rng: np.random.Generator) -> dict[str, Any]:
        laws = self.laws(scenario)
        # A stream for each count, so that more replicates only add to the first ones.
        streams = zip(laws.items(), rng.spawn(len(laws)), strict=True)
        return {name: law.sample(size, stream) for (name, law), stream in streams}

    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        known = {name: np.full(size, scenario[name]) for name in self.known}
        return Data(**self.draw_counts(scenario, size, rng), **known), self.truth(scenario)

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        return self.observe_many(values)
