from dataclasses import dataclass

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.report.extracts import report_tables


@dataclass(frozen=True)
class Coin(ib.IntervalMethod):
    """Covers with a known probability, whatever the truth."""

    name = "coin"
    randomized = True
    chance: float = 0.95
    size: float = 100.0

    def interval(self, data, query):
        hit = query.rng(0).random(len(data)) < self.chance
        return ib.Intervals(np.where(hit, 0, -2 * self.size), np.where(hit, self.size, -self.size))


def test_the_answer_names_the_valid_the_shortest_and_where_the_rest_fail():
    result = ib.compare(["wald", "im-conservative", "mover"], q=[0.5, 2, 8], b=[0.1, 10], exact=True)
    wald = result.summary.query("method == 'wald'")
    answer = ib.findings(result)
    assert answer.startswith("mover and im-conservative hold their 95% level for q in all 6 scenarios.")
    assert "mover is shortest" in answer
    assert f"wald falls short in {(wald.coverage < 0.95).sum()} of 6 scenarios" in answer
    assert f"covers {wald.coverage.min():.4f}, at q=0.5, b=0.1" in answer
    table = ib.overview(result)
    assert table["method"].tolist() == ["mover", "im-conservative", "wald"]
    assert table["mean_length"].idxmin() == 2  # and yet it has not won


def test_false_alarms_do_not_condemn_and_a_small_general_shortfall_does():
    result = ib.compare([Coin(), Coin(0.943, size=50)], q=np.arange(400) / 10, replicates=1000)
    table = ib.overview(result).set_index("method")
    assert table.loc["coin", "share_below"] > 0
    assert table["holds_level"].tolist() == [True, False]
    assert "no more than chance" in ib.findings(result)


def test_one_bad_scenario_among_many_condemns():
    result = ib.compare(Coin(size=39.85), q=np.arange(400) / 10, replicates=100)
    assert ib.findings(result).startswith("No method holds")
    assert "at q=39.9" in ib.findings(result)


def test_a_tie_is_called_a_tie():
    assert "cannot be told from it" in ib.findings(ib.compare([Coin(1), Coin(0.9999)], replicates=50))


def test_a_method_that_always_fails_never_holds():
    never = ib.from_function(lambda *_: (np.nan, np.nan), "never")
    answer = ib.findings(ib.compare(never, replicates=1))
    assert answer.startswith("No method holds")
    assert "no interval for 100%" in answer


@pytest.mark.slow
def test_distance_from_the_bound_compares_integrals():
    result = ib.compare(["mover", "wald"], q="0:4:0.5", b="0:4:0.5", exact=True)
    table = report_tables(result)["bounds"].set_index("method")
    box = {"q": ib.Range(0, 4), "b": ib.Range(0, 4), "m": 0.8}
    integral = ib.worst_case("mover", **box).mean_length
    assert table.loc["mover", "box_length"] == pytest.approx(integral, rel=2e-4)
    assert ib.overview(result).loc[0, "mean_length"] != pytest.approx(integral, rel=2e-3)
    assert table.loc["mover", "over_bound"] == pytest.approx(integral / ib.length_bound(**box) - 1, abs=1e-3)
