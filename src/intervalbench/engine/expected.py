"""The exact sums behind a sensitivity: the law of an upper limit, and the power of a test."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from ..count_problem import CountProblem
from ..limits import MAX_SENSITIVITY_SECONDS, MAX_TABLE_ROWS
from ..method import Data, Floats, IntervalMethod, Intervals, Query
from ..parameters import Number
from ..progress import track
from .evaluate import evaluate_outcomes, failure_text
from .exact import exact_blocks
from .outcomes import Indices, Table, outcomes_within
from .scenarios import Scenarios
from .significance import SignificanceTest, null_of

BANDS = {"minus_2": -2, "minus_1": -1, "median": 0, "plus_1": 1, "plus_2": 2}  # in sigma
_CHANCES = [NormalDist().cdf(sigma) for sigma in BANDS.values()]
_LEFT_OUT = 1e-10  # of each tail, in the sum for a power
_TOLERANCES = {"xrtol": 1e-6, "fatol": 1e-7}  # of the signal, and of the power as a normal quantile
_SUMS_FOR_DISCOVERY = 10  # about as many as the search for the signal takes
_RUNS = 8  # a timed sample is this many runs of neighbouring outcomes, which may share work
_SAMPLE_SECONDS = 0.3  # enough to trust


class Expected:
    """Sums in scenarios that have no signal. `failures` keeps the first message about each method."""

    def __init__(self, problem: CountProblem, scenarios: Scenarios) -> None:
        self.problem, self.scenarios = problem, scenarios
        self.signal, self.null = null_of(problem)
        self.failures: dict[str, str] = {}
        self._timed: set[tuple[str, bool]] = set()

    def limits(self, method: IntervalMethod, query: Query) -> dict[str, Floats]:
        """Each band and the mean, by scenario. An empty interval stands as a limit at the null value."""

        def limit(ends: Intervals) -> Floats:
            return np.where(ends.empty, self.null, ends.upper)

        figures = np.empty((len(self.scenarios), len(BANDS) + 1))
        strips = defaultdict(list)
        for number, limits, chances, whole in self._weighted(self.scenarios, method, query, limit):
            if whole:
                figures[number] = _bands_and_mean(limits, chances)
            else:
                strips[number].append((limits, chances))
        for number, pieces in strips.items():
            figures[number] = _bands_and_mean(*map(np.concatenate, zip(*pieces, strict=True)))
        return dict(zip([*BANDS, "mean"], figures.T, strict=True))

    def discovery(self, test: SignificanceTest, sigma: float, power: float, guess: Floats) -> Floats:
        """By scenario, the signal that reaches the power, which is taken to rise with the signal."""
        from scipy.optimize.elementwise import find_root
        from scipy.special import ndtri

        every = np.arange(len(self.scenarios))
        failed = np.zeros(len(every), dtype=bool)

        def surplus(signals: Floats, numbers: Indices) -> Floats:
            """In normal quantiles, in which the power is nearly straight."""
            powers = self._power(test, sigma, signals, numbers)
            failed[numbers] |= np.isnan(powers)
            return np.asarray(ndtri(np.clip(powers, _LEFT_OUT, 1 - _LEFT_OUT)) - ndtri(power))

        parameter = self.problem.parameters[self.signal]
        most = parameter.high if isinstance(parameter, Number) else np.inf
        step = np.where(np.isfinite(guess) & (guess > self.null), 2 * (guess - self.null), 1.0)
        low, high = np.full(len(every), self.null), np.minimum(self.null + step, most)
        short = every
        while len(short := short[(surplus(high[short], short) < 0) & (high[short] < most)]):
            low[short], high[short] = high[short], np.minimum(2 * high[short] - self.null, most)
        root = find_root(surplus, (low, high), args=(every,), tolerances=_TOLERANCES)  # type: ignore[call-overload]
        # Without a root, the power is reached with no signal at all, or by none.
        return np.select([failed, root.success, root.f_bracket[0] > 0], [np.nan, root.x, self.null], np.inf)

    def _power(self, test: SignificanceTest, sigma: float, signals: Floats, numbers: Indices) -> Floats:
        def discovered(found: Intervals) -> Floats:
            return np.where(found.lower >= sigma, 1.0, 0.0)

        own, powers = self.scenarios.take(numbers), np.zeros(len(numbers))
        own = replace(own, columns=own.columns | {self.signal: signals})
        for number, verdicts, chances, _ in self._weighted(own, test, test.query, discovered, _LEFT_OUT):
            powers[number] += (verdicts * chances).sum()
        return powers

    def _weighted(
        self,
        scenarios: Scenarios,
        method: IntervalMethod,
        query: Query,
        figure: Callable[[Intervals], Floats],
        left_out: float = 0,
    ) -> Iterator[tuple[int, Floats, Floats, bool]]:
        """A scenario's number, the figure and chance of its outcomes, and whether those are all of them."""
        if not len(scenarios):
            return
        self.problem.check(scenarios.columns)
        if (outcomes := outcomes_within(self.problem, scenarios, deviations=7).max()) > MAX_TABLE_ROWS:
            raise ValueError(
                f"This sensitivity needs sums over about {outcomes:.2g} outcomes; the limit is "
                f"{MAX_TABLE_ROWS:,}. Take smaller counts, or treat the best measured one as known."
            )
        blocks = exact_blocks(self.problem, scenarios, left_out=left_out)
        self._refuse_slow(blocks, method, query)
        for block in track(blocks, "outcomes"):
            table = block()
            ends = evaluate_outcomes(method, table.data, query)
            figures = self._unless_failed(figure(ends), method, table.data, ends)
            for numbers, bounds, rows, chances in table.weights():
                for number, start, stop in zip(numbers, bounds[:-1], bounds[1:], strict=True):
                    yield number, figures[rows[start:stop]], chances[start:stop], table.whole

    def _refuse_slow(self, blocks: list[Callable[[], Table]], method: IntervalMethod, query: Query) -> None:
        """Once for each method and each test, from the first, the middle and the last block."""
        is_test = isinstance(method, SignificanceTest)
        if (method.label, is_test) in self._timed:
            return
        self._timed.add((method.label, is_test))
        repeats = len(blocks) * (_SUMS_FOR_DISCOVERY if is_test else 1)
        each = [
            _predicted_seconds(method, blocks[place]().data, query, MAX_SENSITIVITY_SECONDS / repeats)
            for place in {0, len(blocks) // 2, len(blocks) - 1}
        ]
        if (seconds := repeats * np.mean(each)) > MAX_SENSITIVITY_SECONDS:
            raise ValueError(
                f"This sensitivity would take {method.label} about {seconds / 60:,.0f} minutes; the limit is "
                f"{MAX_SENSITIVITY_SECONDS / 60:g}. Name a faster method with --method, such as one by the "
                "likelihood ratio, or take fewer scenarios or smaller counts."
            )

    def _unless_failed(self, figures: Floats, method: IntervalMethod, data: Data, ends: Intervals) -> Floats:
        if ends.errors:
            self.failures.setdefault(method.label, failure_text(method, data, ends))
            figures[list(ends.errors)] = np.nan
        return figures


def _predicted_seconds(method: IntervalMethod, data: Data, query: Query, allowed: float) -> float:
    """For all of `data`, from samples that grow until one shows it within `allowed`, or can be trusted."""

    def seconds(run: int) -> float:
        starts = np.linspace(0, len(data) - run, _RUNS).astype(int)
        sample = data[np.add.outer(starts, np.arange(run)).ravel()]
        start = time.process_time()
        evaluate_outcomes(method, sample, query)
        return time.process_time() - start

    run, predicted = 4, 0.0
    if len(data) > _RUNS * run:
        seconds(1)  # compiles, and fills caches
        overhead = seconds(1)
        while _RUNS * run < len(data):
            taken = seconds(run)
            if (predicted := taken * len(data) / (_RUNS * run)) <= allowed:
                break
            if taken > max(_SAMPLE_SECONDS, 3 * overhead):
                break
            run *= 4
    return predicted


def _bands_and_mean(limits: Floats, chances: Floats) -> Floats:
    if np.isnan(limits).any():
        return np.full(len(BANDS) + 1, np.nan)
    bands = np.quantile(limits, _CHANCES, weights=chances, method="inverted_cdf")
    possible = chances > 0  # an infinite limit that cannot occur adds nothing
    return np.append(bands, (limits[possible] * chances[possible]).sum())
