"""The plugin contract: what a method is given, and what it returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from copy import copy
from dataclasses import dataclass, field
from numbers import Real
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .limits import MIN_ERROR_RATE
from .messages import encodable, error_text, unknown
from .options import checked, label_of, option_fields, option_types
from .progress import track

Floats = NDArray[np.float64]
SIDES = ("two-sided", "upper", "lower")
MACHINE_FAULTS = (OSError, MemoryError, ImportError)  # they say nothing about a method
_NORMAL = NormalDist()


class Refusal(ValueError):
    """Input past a method's stated limit. It stops the run, where an error would fail only its own rows.

    Parameters
    ----------
    *args
        The message, as for any exception.
    together : bool, default False
        Whether the limit is on all the rows together. A file's rows are then not tried apart.

    Examples
    --------
    >>> raise Refusal("Counts are limited to 1,000.")
    Traceback (most recent call last):
    intervalbench.method.Refusal: Counts are limited to 1,000.
    """

    def __init__(self, *args: object, together: bool = False) -> None:
        super().__init__(*args)
        self.together = together


class Data:
    """Named read-only float arrays, with one observation or replicate along axis 0.

    Parameters
    ----------
    **columns : array_like
        Each becomes an attribute.

    Examples
    --------
    >>> Data(y=[5, 0], w=[2, 1])[:1]
    Data(y=array([5.]), w=array([2.]))
    """

    def __init__(self, **columns: ArrayLike) -> None:
        for name, values in columns.items():
            column = np.ascontiguousarray(values, dtype=np.float64).view()
            column.setflags(write=False)
            self.__dict__[name] = column

    def __getattr__(self, name: str) -> Floats:
        raise AttributeError(f"The data have no {name!r}; they hold {', '.join(vars(self))}.")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("The data are read-only.")

    def __setstate__(self, columns: dict[str, Floats]) -> None:
        Data.__init__(self, **columns)

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: slice | Sequence[int] | NDArray[Any]) -> Data:
        return Data(**{name: column[rows] for name, column in vars(self).items()})

    def __repr__(self) -> str:
        return f"Data({', '.join(f'{name}={column!r}' for name, column in vars(self).items())})"


@dataclass(frozen=True)
class Query:
    """What is asked of a method.

    Parameters
    ----------
    level : float
    target : str
    side : {"two-sided", "upper", "lower"}
    problem : str
    seed, first_row
        The harness sets these. Use them through `rng`.

    Examples
    --------
    >>> round(Query(level=0.95).z, 2), round(Query(level=0.95, side="upper").z, 2)
    (1.96, 1.64)
    """

    level: float = 0.95
    target: str = "q"
    side: str = "two-sided"
    problem: str = "onoff"
    seed: tuple[int, ...] = field(default=(0,), repr=False)
    first_row: int = field(default=0, repr=False)

    def __post_init__(self) -> None:
        level: Any = self.level
        if self.side not in SIDES:
            raise unknown("side", self.side, SIDES)
        if not isinstance(level, (float, Real)) or not 0 < float(level) < 1:
            shown = repr(level) if isinstance(level, str) else level
            percent = isinstance(level, Real) and 1 < float(level) < 100
            example = float(level) / 100 if percent else 0.95
            raise ValueError(f"The level must be between 0 and 1, such as {example:.10g}, not {shown}.")
        if 1 - self.level < MIN_ERROR_RATE:
            raise ValueError(f"The level is limited to six sigma, {1 - MIN_ERROR_RATE}, not {level}.")
        if self.side != "two-sided" and self.level <= 0.5:
            raise ValueError(f"A one-sided limit needs a level above 0.5, not {level}.")

    @property
    def tail(self) -> float:
        """The probability left beyond each end: all of `1 - level` for a one-sided limit, else half."""
        return (1 - self.level) / 2 if self.side == "two-sided" else 1 - self.level

    @property
    def z(self) -> float:
        """The normal quantile that leaves `tail` above it."""
        return -_NORMAL.inv_cdf(self.tail)

    def rng(self, row: int) -> np.random.Generator:
        """Row `row`'s own generator: the same stream however the batch is split."""
        return np.random.default_rng([self.first_row + row, 1, *self.seed])


class Intervals:
    """Closed intervals, one a row, or `(n, k)` for a target with coordinates.

    Parameters
    ----------
    lower, upper : array_like
        An end may be infinite.
    empty : array_like of bool, optional
        Marks the intervals that hold no point.
    errors : mapping or sequence, optional
        A message for each failed row: by the row's number, or in order with None for the others.
    diagnostics : mapping, optional
        Named figures, one a row.

    Examples
    --------
    >>> Intervals(0, [3.0, 4.5])
    Intervals(lower=[0. 0.], upper=[3.  4.5])
    """

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        *,
        empty: ArrayLike | None = None,
        errors: Mapping[int, str] | Sequence[str | None] | None = None,
        diagnostics: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        self.lower: Floats = np.asarray(lower, dtype=np.float64)
        self.upper: Floats = np.asarray(upper, dtype=np.float64)
        if self.lower.shape != self.upper.shape:
            if self.lower.ndim and self.upper.ndim:
                raise ValueError(
                    f"The ends have different shapes: {self.lower.shape} and {self.upper.shape}."
                )
            self.lower, self.upper = map(np.array, np.broadcast_arrays(self.lower, self.upper))
        self.empty: NDArray[np.bool_] = np.zeros(self.lower.shape, dtype=bool)
        if empty is not None:
            self.empty[...] = empty
        self.errors: dict[int, str] = {}
        if isinstance(errors, str):
            errors = [errors] * len(np.atleast_1d(self.lower))
        if errors is not None:
            rows = errors.items() if isinstance(errors, Mapping) else enumerate(errors)
            self.errors = {int(row): encodable(str(message)) for row, message in rows if message}
        self.diagnostics: dict[str, Floats] = {
            name: np.asarray(values, dtype=np.float64) for name, values in (diagnostics or {}).items()
        }

    @classmethod
    def from_rows(cls, solve: Callable[[int], tuple[ArrayLike, ArrayLike] | Intervals], n: int) -> Intervals:
        """Call `solve(row)` for each of `n` rows, with a progress bar. An exception fails that row alone.

        `solve` returns `(lower, upper)`, or that row's `Intervals` when it has more to say.
        """
        parts = []
        for row in track(range(n), "intervals"):
            try:
                result = solve(row)
                one = copy(result) if isinstance(result, Intervals) else cls(*result)
                one.lower, one.upper, one.empty = one.lower[None], one.upper[None], one.empty[None]
                parts.append(one)
            except Exception as error:
                parts.append(cls.failure(error))
        return cls.concatenate(parts)

    @classmethod
    def failure(cls, error: Exception | str) -> Intervals:
        """One failed row. A refusal or a fault of the machine is no failure of a row, and is raised again."""
        if isinstance(error, Exception):
            for cause in (error, error.__cause__):
                if isinstance(cause, (Refusal, *MACHINE_FAULTS)):
                    raise cause
                # A child that is killed outright has usually run out of memory.
                if isinstance(cause, BrokenExecutor) or getattr(cause, "returncode", 0) == -9:
                    raise ChildProcessError(str(cause)) from error
            error = error_text(error)
        return cls([np.nan], [np.nan], errors={0: error})

    @classmethod
    def concatenate(cls, parts: Sequence[Intervals]) -> Intervals:
        """The rows of `parts`, in order."""
        sizes = [len(part.lower) for part in parts]
        # A failed part cannot know how many coordinates the others have.
        shape = (sum(sizes), *max((part.lower.shape[1:] for part in parts), default=()))
        whole = cls(np.full(shape, np.nan), np.full(shape, np.nan))
        start = 0
        for part, size in zip(parts, sizes, strict=True):
            rows = slice(start, start + size)
            if len(part.errors) < size or part.lower.ndim == len(shape):
                whole.lower[rows], whole.upper[rows], whole.empty[rows] = part.lower, part.upper, part.empty
            whole.errors.update((start + row, message) for row, message in part.errors.items())
            for name, values in part.diagnostics.items():
                if name not in whole.diagnostics:
                    whole.diagnostics[name] = np.full(shape[0], np.nan)
                whole.diagnostics[name][rows] = values
            start += size
        return whole

    def __copy__(self) -> Intervals:
        twin = object.__new__(Intervals)  # the default copy costs a tenth of a whole call of `interval`
        twin.__dict__ = vars(self) | {"errors": dict(self.errors)}
        return twin

    def __iter__(self) -> Iterator[Floats]:
        """So that `lower, upper = intervals` works."""
        return iter((self.lower, self.upper))

    def __getitem__(self, rows: slice | Sequence[int] | NDArray[Any]) -> Intervals:
        taken = np.arange(len(self.lower))[rows].tolist() if self.errors else []
        return Intervals(
            self.lower[rows],
            self.upper[rows],
            empty=self.empty[rows],
            errors=[self.errors.get(row) for row in taken],
            diagnostics={name: values[rows] for name, values in self.diagnostics.items()},
        )

    def __repr__(self) -> str:
        errors = f", errors={self.errors}" if self.errors else ""
        empty = f", empty={self.empty}" if self.empty.any() else ""
        return f"Intervals(lower={self.lower}, upper={self.upper}{empty}{errors})"


@dataclass(frozen=True)
class Distribution:
    """A density on a grid, for plots.

    Parameters
    ----------
    grid, density : ndarray
    mass_at_zero : float
        The probability of exactly 0, beside the density.

    Examples
    --------
    >>> grid = np.linspace(0, 10, 101)
    >>> Distribution(grid, np.exp(-grid)).mass_at_zero
    0.0
    """

    grid: Floats
    density: Floats
    mass_at_zero: float = 0.0


class IntervalMethod(ABC):
    """A way to turn data into intervals. Subclass it as a frozen dataclass, whose fields are its options.

    The parameters below are class attributes. A method with a distribution to plot may also define
    `distribution(data, query)`, which is given one observation and returns a `Distribution`. One with a
    test may define `significance(data, query)`, which returns for each row the level, in sigma, at which its
    lower limit leaves the problem's null value.

    Parameters
    ----------
    name : str
    problems, targets, sides : tuple of str
        What it serves. Anything else is refused.
    randomized : bool
        Whether it takes random numbers, all from `query.rng`.

    Examples
    --------
    >>> class Wide(IntervalMethod):
    ...     name = "wide"
    ...     def interval(self, data, query):
    ...         return Intervals(0, data.y + 10)
    >>> Wide().interval(Data(y=[5]), Query()).upper
    array([15.])
    """

    name: ClassVar[str]

    if TYPE_CHECKING:  # so that a subclass may use an attribute or a property

        @property
        def problems(self) -> tuple[str, ...]: ...
        @property
        def targets(self) -> tuple[str, ...]: ...
        @property
        def sides(self) -> tuple[str, ...]: ...
        @property
        def randomized(self) -> bool: ...
    else:
        problems = ("onoff",)
        targets = ("q",)
        sides = ("two-sided",)
        randomized = False

    @abstractmethod
    def interval(self, data: Data, query: Query) -> Intervals:
        """One interval for each row of `data`."""

    def __post_init__(self) -> None:
        types = option_types(type(self))
        for option in option_fields(self):
            value = getattr(self, option.name)
            if value is not option.default:
                value = checked(self._title, option.name, types.get(option.name), value)
                object.__setattr__(self, option.name, value)

    @property
    def label(self) -> str:
        """The text that names this method and its options, wherever a method is asked for."""
        return label_of(self._title, self)

    @property
    def _title(self) -> str:
        return getattr(self, "name", type(self).__name__)

    def __str__(self) -> str:
        return self.label

    def check_supports(self, query: Query) -> None:
        """Raise ValueError, before any work, for a query that this method does not serve."""
        for kind, asked, served in (
            ("problem", query.problem, self.problems),
            ("target", query.target, self.targets),
            ("side", query.side, self.sides),
        ):
            if asked not in as_names(served):
                raise ValueError(
                    f"{self.label} does not support the {kind} {asked!r}. "
                    f"It supports: {', '.join(as_names(served))}."
                )


def as_names(names: str | Sequence[str]) -> Sequence[str]:
    """Forgive `targets = ("q")`, which is a string."""
    return (names,) if isinstance(names, str) else names
