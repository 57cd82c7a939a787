"""Plugins that bend the contract get the right answer or a clear error."""

import numpy as np
import pytest

import intervalbench as ib


def method_of(rule):
    class Bent(ib.IntervalMethod):
        name = "bent"

        def interval(self, data, query):
            return rule(data)

    return Bent()


def test_a_method_that_reads_only_its_first_row_is_given_one_at_a_time():
    first_only = method_of(lambda data: ib.Intervals(0, data.y[0]))
    lower, upper = ib.interval(first_only, y=[0, 5, 60], w=2, m=1)
    assert (lower.tolist(), upper.tolist()) == ([0, 0, 0], [0, 5, 60])


def test_one_message_fails_one_row():
    def solve(y):
        return ib.Intervals(np.nan, np.nan, errors="no convergence") if y == 0 else (0, y)

    rowwise = method_of(lambda data: ib.Intervals.from_rows(lambda row: solve(data.y[row]), len(data)))
    with pytest.warns(RuntimeWarning, match="1 of 3"):
        assert ib.interval(rowwise, y=[0, 5, 60], w=2, m=1).errors == {0: "no convergence"}


def test_one_diagnostic_serves_every_row():
    telling = method_of(lambda data: ib.Intervals(0, data.y, diagnostics={"steps": 5}))
    assert ib.compare(telling, replicates=50).diagnostics["max"].tolist() == [5]


def test_ends_of_two_shapes_are_not_broadcast():
    result = ib.compare(method_of(lambda data: ib.Intervals(0 * data.y, data.y[:, None])), replicates=50)
    assert "different shapes" in result.failures.error[0]


@pytest.mark.parametrize("engine", [ib.compare, ib.worst_case])
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda data: (0, data.y), "must return Intervals"),
        (lambda data: ib.Intervals(0, data.y[1:]), "ends of shape"),
        (lambda data: ib.Intervals(0, data.y[:, None]), "ends of shape"),
        (lambda data: ib.Intervals(0, data.y, errors={10**6: "late"}), "error for row 1000000"),
    ],
)
def test_a_broken_contract_stops_the_run(engine, rule, message):
    with pytest.raises(ValueError, match=message):
        engine(method_of(rule))
