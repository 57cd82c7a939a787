from dataclasses import dataclass

import numpy as np
import pytest

import intervalbench as ib
from intervalbench.report import terminal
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
    assert table["verdict"].tolist() == ["no shortfall found", "falls short"]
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


@pytest.mark.slow
def test_an_uneven_grid_gets_no_bound_and_one_shortest_method():
    values = [0, 0.01, 0.1, 1, 10]
    result = ib.compare(["optimal", "neyman", "mover"], q=values, b=values, exact=True)
    assert "bounds" not in report_tables(result)
    (axes,) = ib.plot_tradeoff(result).axes
    drawn = {text.get_text(): text.xy[1] for text in axes.texts if text.get_text() != "below the level"}
    table = ib.overview(result)
    assert drawn == dict(zip(table.method, table.mean_length, strict=True))
    assert f"{min(drawn, key=drawn.get)} is shortest" in ib.findings(result)


def test_infinite_lengths_are_shown_and_medians_are_ranked():
    result = ib.compare(["wald", "profile"], problem="onoff-calibrated", k=2, level=0.8, exact=True)
    wald, table = result.summary.iloc[0], ib.overview(result)
    assert wald.infinite > 0.1
    assert "inf" not in (answer := ib.findings(result)).replace("infinite", "")
    assert "median length of" in answer
    assert f"wald gave an infinite length for {100 * wald.infinite:.3g}% of the data" in answer
    assert table[table.holds_level].median_length.is_monotonic_increasing
    (axes,) = ib.plot_length_distribution(result, method="wald").axes
    assert axes.lines[-1].get_xdata()[0] == pytest.approx(wald.median_length, rel=0.01)
    assert "% infinite" in axes.texts[0].get_text()
    assert "Medians are shown" in ib.plot_length(result).caption
    assert ib.plot_tradeoff(result).axes[0].get_ylabel() == "median length"


def test_a_shortfall_never_prints_as_the_level():
    result = ib.compare("wald", b=310, exact=True)
    assert 0.94995 < result.summary.coverage.item() < 0.95
    for text in (ib.format_table(ib.overview(result)), ib.findings(result), terminal.comparison(result)):
        assert "0.9500" not in text
        assert "0.9499" in text


@pytest.mark.parametrize(
    ("upper", "said"),
    [(10.001, "of 10.000; b has 10.001."), (10 + 1e-9, "of 10.00, but b cannot be told from it.")],
)
def test_lengths_that_differ_never_print_alike(upper, said):
    methods = [
        ib.from_function(lambda y, w, m, level: (0, 10), "a"),
        ib.from_function(lambda y, w, m, level: (0, upper), "b"),
    ]
    assert said in ib.findings(ib.compare(methods, exact=True))
