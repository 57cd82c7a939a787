"""Small problems of counts, with the shapes of law and truth that a proof must serve."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from intervalbench import Binomial, CountProblem, IntervalMethod, Intervals, Number, Poisson, Range

COUNT = Number("a count", None, 0, whole=True)
TRIALS = Number("the trials", 10, 1, 1e9, whole=True)
CHANCE = Number("a chance", 0.5, 0, 1)
RATE = Number("a rate", 1, 0)


class OneChance(CountProblem):
    name = "one-chance"
    parameters: ClassVar = {"p": CHANCE, "n": TRIALS}
    observed: ClassVar = {"x": COUNT, "n": TRIALS}
    targets = ("p", "odds", "rest")
    default_box: ClassVar = {"p": Range(0, 1)}

    def laws(self, scenario):
        return {"x": Binomial(scenario["n"], scenario["p"])}

    def truth(self, scenario):
        p = scenario["p"]
        with np.errstate(all="ignore"):
            return {"p": p, "odds": np.divide(p, 1 - p), "rest": 1 - p}


class TwoChances(CountProblem):
    name = "two-chances"
    parameters: ClassVar = {"p1": CHANCE, "p2": CHANCE, "n1": TRIALS, "n2": TRIALS}
    observed: ClassVar = {"x1": COUNT, "x2": COUNT, "n1": TRIALS, "n2": TRIALS}
    targets = ("difference", "ratio")
    default_box: ClassVar = {"p1": Range(0, 1), "p2": Range(0, 1)}

    def laws(self, scenario):
        return {f"x{group}": Binomial(scenario[f"n{group}"], scenario[f"p{group}"]) for group in "12"}

    def truth(self, scenario):
        p1, p2 = scenario["p1"], scenario["p2"]
        with np.errstate(all="ignore"):
            return {"difference": p1 - p2, "ratio": np.divide(p1, p2)}


class TwoRates(CountProblem):
    name = "two-rates"
    parameters: ClassVar = {"ratio": RATE, "rate": RATE}
    observed: ClassVar = {"x1": COUNT, "x2": COUNT}
    targets = ("ratio",)

    def laws(self, scenario):
        return {"x1": Poisson(scenario["ratio"] * scenario["rate"]), "x2": Poisson(scenario["rate"])}

    def truth(self, scenario):
        return {"ratio": scenario["ratio"]}


class Efficiency(CountProblem):
    """Three parameters, a product of two, and both laws."""

    name = "efficiency"
    parameters: ClassVar = {"q": RATE, "b": RATE, "e": CHANCE}
    observed: ClassVar = {"y": COUNT, "w": COUNT, "z": COUNT}
    targets = ("q", "e", "total")

    def laws(self, scenario):
        q, b, e = (scenario[name] for name in "qbe")
        return {"y": Poisson(e * q + b), "w": Poisson(b / 2), "z": Binomial(6, e)}

    def truth(self, scenario):
        return {"q": scenario["q"], "e": scenario["e"], "total": scenario["q"] + 2 * scenario["b"]}


@dataclass(frozen=True)
class Given(IntervalMethod):
    """Whatever `ends(data, query)` returns, for any problem."""

    name = "given"
    ends: Any

    def check_supports(self, query):
        pass

    def interval(self, data, query):
        ends = self.ends(data, query)
        return ends if isinstance(ends, Intervals) else Intervals(*ends)


def wilson(x, n, z):
    centre, half = x + z**2 / 2, z * np.sqrt(x * (n - x) / n + z**2 / 4)
    return np.where(x == 0, 0, (centre - half) / (n + z**2)), np.where(
        x == n, 1, (centre + half) / (n + z**2)
    )


def newcombe(data, query):
    (p1, low1, high1), (p2, low2, high2) = (
        (x / n, *wilson(x, n, query.z)) for x, n in ((data.x1, data.n1), (data.x2, data.n2))
    )
    return p1 - p2 - np.hypot(p1 - low1, high2 - p2), p1 - p2 + np.hypot(high1 - p1, p2 - low2)


def clopper_pearson(x, n, tail):
    from scipy.special import betaincinv

    lower, upper = betaincinv(x, n - x + 1, tail), 1 - betaincinv(n - x, x + 1, tail)
    return np.where(x == 0, 0, lower), np.where(x == n, 1, upper)
