"""The problem contract: what is simulated, and what users' own data look like."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .messages import unknown
from .method import Data, Floats
from .parameters import Choice, Number

Scenario = Mapping[str, Any]


class LengthScale(NamedTuple):
    """The scale on which a target's length is measured, for a problem's `length_scales`.

    Parameters
    ----------
    name : str
        What tables and figures call it.
    function : callable
        From an array of the target's values, infinite ones too, to the scale. It must rise.

    Examples
    --------
    >>> LengthScale("arctan(r)", np.arctan).function(np.array([0, np.inf])).round(4)
    array([0.    , 1.5708])
    """

    name: str
    function: Callable[[Floats], Floats]


class Problem(ABC):
    """A family of experiments. A scenario, which gives each parameter one value, is one of them.

    Subclass it, with the parameters below as class attributes.

    Parameters
    ----------
    name : str
    parameters, observed : mapping
        The `Number` or `Choice` of each parameter, and the `Number` of each column of the data.
    targets : tuple of str
        The first is the default.

    Examples
    --------
    >>> class Mean(Problem):
    ...     name, targets = "mean", ("mu",)
    ...     parameters, observed = {"mu": Number("the mean", 0)}, {"x": Number("the sample")}
    ...     def draw(self, scenario, size, rng):
    ...         return Data(x=rng.normal(scenario["mu"], 1, (size, 10))), scenario
    >>> Mean().draw({"mu": 0}, 3, np.random.default_rng(0))[0].x.shape
    (3, 10)
    """

    name: ClassVar[str]
    parameters: ClassVar[Mapping[str, Number | Choice]]
    observed: ClassVar[Mapping[str, Number]]  # the columns of the data
    targets: ClassVar[tuple[str, ...]]  # the first is the default
    signed: ClassVar[tuple[str, ...]] = ()  # targets that can be negative: their limits are not cut at 0
    length_scales: ClassVar[Mapping[str, LengthScale]] = {}  # by target; the others are measured as they are
    default_methods: ClassVar[tuple[str, ...]] = ()  # empty: all that serve the problem
    block: ClassVar[int] = 100  # replicates drawn at a time; it fixes the random streams
    headers: ClassVar[Mapping[str, tuple[str, ...]]] = {}  # what files call a column, beside its own name
    # Other ways for a file to give a column: the headers of a numerator (None for 1) and a denominator.
    ratios: ClassVar[Mapping[str, tuple[tuple[str | None, str], ...]]] = {}
    # Headers that would change the result and cannot be used here, each with what to do instead.
    misplaced: ClassVar[Mapping[str, str]] = {}
    own_data_caveat: ClassVar[str] = ""  # said when `own_data_method` is used, if it has no guarantee
    # For tests and sensitivities: a parameter that is also a target, with its value when there is no signal.
    null: ClassVar[tuple[str, float] | None] = None
    default_test: ClassVar[str | None] = None  # the method whose significance users get when they name none
    default_test_caveat: ClassVar[str] = ""  # said when that test is used, if it has no guarantee
    bounded_over: ClassVar[tuple[str, ...]] = ()  # a report on a grid of these shows the length bound
    starter: ClassVar[str] = ""  # for `intervalbench new`: the body of an `interval` with the option `pad`

    @abstractmethod
    def draw(
        self, scenario: Scenario, size: int, rng: np.random.Generator
    ) -> tuple[Data, Mapping[str, ArrayLike]]:
        """`size` replicates, and each target's true value: one for them all, or one for each."""

    def check(self, scenarios: Scenario) -> None:  # noqa: B027
        """Raise ValueError for a combination of values that does not exist. Each value is an array."""

    def coordinates(self, scenario: Scenario, target: str) -> Mapping[str, ArrayLike]:
        """For a target with `k` coordinates, such as the `x` of a prediction: their name and values."""
        return {}

    def extent(self, target: str) -> tuple[float, float]:
        """The least and the greatest value that a target can have. A limit beyond one counts as that one."""
        return -math.inf if target in self.signed else 0.0, math.inf

    def has_quick_bound(self, corner: Scenario, target: str) -> bool:
        """Whether a report should compute the length bound for a grid that reaches these values."""
        return True

    def conformance_checks(self) -> Sequence[Callable[[Any], None]]:
        """Checks of its own. Each is given a `testing.Trial`, and raises AssertionError for a fault."""
        return ()

    def ordinary_data(self) -> Data | None:
        """A few rows for the conformance checks. By default they are drawn."""
        return None

    def own_data_method(self, side: str) -> str | None:
        """The method for users' own data when they name none. None stands for the default methods."""
        return None

    def contradictions(self, data: Data) -> Mapping[int, str]:
        """A note, by row, for each observation that no scenario explains."""
        return {}

    def refused_rows(self, values: Mapping[str, Any]) -> Mapping[int, str]:
        """The reason, by row, for each row of a table that `observe` would refuse. The rest are answered."""
        return {}

    def excess(self, data: Data) -> Floats | None:
        """Each row's estimate of the signal, to stand beside its significance."""
        return None

    def noise(self, data: Data, target: str) -> ArrayLike:
        """A floor on each observation's standard error. An interval far shorter than it gets a note."""
        return 0

    def observe(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        """Users' own data as a batch, and the shape of the answer. By default, arrays are one data set."""
        columns = self.checked_columns(values)
        shapes = {name: column.shape for name, column in columns.items() if column.ndim}
        if len({shape[0] for shape in shapes.values()}) > 1:
            raise ValueError(f"The arrays of one data set must be equally long, not of shapes {shapes}.")
        return Data(**{name: column[None] for name, column in columns.items()}), ()

    def observe_many(self, values: Mapping[str, Any]) -> tuple[Data, tuple[int, ...]]:
        """An `observe` for which arrays are many observations, and broadcast."""
        columns = self.checked_columns(values)
        try:
            shape = np.broadcast(*columns.values()).shape
        except ValueError:
            shapes = ", ".join(f"{name} {column.shape}" for name, column in columns.items())
            raise ValueError(f"These shapes do not broadcast together: {shapes}.") from None
        for name, column in columns.items():
            columns[name] = (column if column.shape == shape else np.full(shape, column)).ravel()
        return Data(**columns), shape

    def checked_columns(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Each of `observed`, checked, from `values` or else its default."""
        for name in values:
            if name in self.misplaced:
                raise ValueError(f"The problem {self.name} cannot use {name}. {self.misplaced[name]}")
            if name not in self.observed:
                raise self.unknown("data for", name, self.observed)
        _require_one_index(values)
        columns = {}
        for name, column in self.observed.items():
            value = values.get(name, column.default)
            if value is None:
                raise ValueError(self.missing(name))
            columns[name] = column.check(name, value)
        return columns

    def unknown(self, kind: str, name: str, valid: Iterable[str]) -> ValueError:
        """The error for a keyword that is not `valid`. One that files may use is told its place."""
        error = unknown(f"{kind} the problem {self.name}", name, valid)
        for column, ways in self.ratios.items():
            for above, below in (way for way in ways if name in way):
                return ValueError(f"{error} Give {column}, which is {above or 1}/{below}.")
        return error

    def missing(self, name: str) -> str:
        """What to tell a user who left out this column or parameter."""
        meaning = {**self.parameters, **self.observed}[name].meaning
        return f"The problem {self.name} needs {name} ({meaning})."


def _require_one_index(values: Mapping[str, Any]) -> None:
    """pandas pairs values by label and we pair them by position, so the two must agree."""
    labelled = [name for name, value in values.items() if hasattr(value, "iloc")]
    for name in labelled[1:]:
        if not values[name].index.equals(values[labelled[0]].index):
            raise ValueError(
                f"{labelled[0]} and {name} have different indexes. Take them from one DataFrame to pair "
                "them by label, or use .to_numpy() to pair them by position."
            )
