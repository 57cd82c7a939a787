import pandas as pd
import pytest

import intervalbench as ib
from command_line import run
from count_problems import Given, OneChance, TwoRates, clopper_pearson, wilson
from intervalbench import Range
from intervalbench.engine.plan import make_plan
from intervalbench.proof.tables import survey_calibrations, survey_worst_cases
from intervalbench.report import terminal
from toy_methods import Dipped, Fragile


def text(methods, measure="coverage", problem="onoff", level=0.95, side="two-sided", **box):
    plan = make_plan(methods, problem=problem, level=level, side=side, exact=True)
    return " ".join(terminal.worst_cases(survey_worst_cases(plan, box, measure)).split())


def exact(name, share=1.0):
    kind = type("Exact", (Given,), {"label": name})
    return kind(lambda data, query: clopper_pearson(data.x, data.n, share * query.tail))


@pytest.mark.parametrize(
    ("command", "table", "options"),
    [
        ("worst-case", ib.worst_case_table, {}),
        ("worst-case", ib.worst_case_table, {"measure": "miss_low"}),
        ("calibrate", ib.calibration_table, {}),
    ],
)
def test_python_gives_the_commands_rows(command, table, options):
    words = [f"--{name}={value}" for name, value in options.items()]
    printed = run(
        command, "--method=im", "--method=wald", "--q=0:2", "--b=1", "--m=1,3", "--format=csv", *words
    )
    rows = table(["im", "wald"], q=Range(0, 2), b=1, m=[1, 3], **options)
    assert len(rows) == 4
    pd.testing.assert_frame_equal(rows, printed.frame, check_dtype=False)


def test_failures_and_remarks_come_with_the_table():
    assert "no background" in ib.worst_case_table([Fragile()]).attrs["failures"][0]
    assert "No nominal level" in ib.calibration_table(["wald"], q=Range(0, 1), b=0).attrs["remarks"][0]


def test_it_ends_with_the_shortest_method_that_is_proved():
    assert text(["im-conservative", "wald", "mover"]).endswith(
        "Use mover: of the methods proved on this box, it is the shortest."
    )
    assert text(["im", "wald"]).endswith("`calibrate` finds the nominal level each needs.")


def test_each_contest_has_its_own_advice():
    shown = text(["mover"], m=[0.8, 30])
    assert "At m=0.8: Use mover" in shown
    assert "At m=30: No method here is proved" in shown


def test_lower_limits_are_ranked_the_highest_first():
    methods = [exact("timid", 0.5), exact("bold"), exact("rash", 2)]
    shown = text(methods, problem=OneChance(), side="lower")
    assert shown.index("bold") < shown.index("timid") < shown.index("rash")
    assert "only touches its level" in shown
    assert shown.endswith("Use bold: of the methods proved on this box, it has the highest mean limit.")
    survey = survey_calibrations(make_plan(methods, problem=OneChance(), side="lower"), {})
    assert survey.frame.nominal_level.tolist() == [0.9, 0.95, 0.975]
    assert (survey.frame.length_bound > survey.frame.mean_length).all()
    assert "the highest first" in terminal.calibrations(survey)


def test_a_shortfall_never_prints_as_the_level():
    method = exact("nearly", 1 + 4e-8)
    assert "nearly 0.949999998 *" in text([method], problem=OneChance(), side="upper")
    assert "nearly 0.025000001 *" in text([method], "miss_low", problem=OneChance())


def test_a_dip_that_no_point_shows_is_neither_proved_nor_called_a_shortfall():
    shown = text([Dipped(width=4.5e-16)], level=0.93, b=3)
    assert "? Not proved" in shown
    assert "*" not in shown


def test_rounding_at_the_edge_is_reported():
    method = Given(lambda data, query: (wilson(data.x, data.n, query.z)[0] + 7e-18, 1))
    assert "comes from rounding alone" in text([method], problem=OneChance())


def test_an_infinite_mean_is_not_called_the_shortest():
    method = Given(lambda data, query: (0 * data.x1, float("inf")))
    assert "its mean length is infinite" in text([method], problem=TwoRates(), ratio=Range(0, 1))


def test_both_tables_print_at_six_sigma():
    assert "exact 0.9999999990000 0.99999999899" in text(
        [exact("exact")], "coverage", OneChance(), 1 - 1e-9, "upper"
    )
    plan = make_plan([exact("exact")], problem=OneChance(), level=1 - 1e-9, side="upper")
    assert "0.999999999 " in terminal.calibrations(survey_calibrations(plan, {}))
