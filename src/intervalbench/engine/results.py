"""What `compare`, `run` and `load` return."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

import intervalbench

from ..laws import ROUNDING
from .brackets import brackets_of
from .measures import binomial_bounds
from .names import DISPLAY_NAME, label_named
from .sample import sample_of
from .scales import LENGTH_SCALE
from .singles import draws_of, outcomes_of
from .tables import SUMMARY, WALKED, tabulate
from .views import Views

HOLDS, FALLS_SHORT, NO_SHORTFALL = "holds", "falls short", "no shortfall found"
SIGNIFICANCE = 0.01  # one-sided, for what is said of a coverage that was only simulated


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """The tables of a comparison or a study. `compare`, `run` and `load` make one.

    Parameters
    ----------
    manifest : dict
        What was run.
    tables : dict of DataFrame
        Those made so far, by name. `table` makes the others when they are first asked for.
    replay : callable
        Gives the single intervals again, beside their data.

    Examples
    --------
    >>> import intervalbench as ib
    >>> results = ib.compare(["im", "wald"], q=2, b=3, m=0.8)
    >>> results.key_columns
    ['method', 'q', 'b', 'm', 'target', 'side', 'level']
    >>> results.verdicts.verdict.tolist()
    ['holds', 'falls short']
    """

    manifest: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    replay: Callable[[], Views]

    @property
    def study(self) -> dict[str, Any]:
        """The keys of the study file, with defaults filled in."""
        return dict(self.manifest["study"])

    @property
    def replicates(self) -> int | None:
        """None for exact sums."""
        return self.study.get("replicates")

    @property
    def names(self) -> dict[str, str]:
        """What tables and figures call each method, by its label: its display name, or else the label."""
        return {label: self.manifest.get("names", {}).get(label, label) for label in self.study["methods"]}

    def label_of(self, method: object) -> str:
        """The label of one of these methods: from its display name, any text that names it, or itself."""
        return label_named(method, self.manifest)

    @property
    def length_scales(self) -> dict[str, str]:
        """By target, the name of the scale on which its lengths are measured, if that is not its own."""
        return dict(self.manifest.get("length_scales", {}))

    @property
    def key_columns(self) -> list[str]:
        """The columns of `summary` that say what a row is about."""
        return [name for name in self.summary.columns if name not in (*SUMMARY, DISPLAY_NAME, LENGTH_SCALE)]

    @property
    def parameters(self) -> list[str]:
        """The key columns that give the scenario."""
        return list(self.study["scenarios"])

    @property
    def coordinates(self) -> list[str]:
        """The key columns that give a place along a target, such as the `x` of a prediction."""
        others = ("method", "target", "side", "level", *self.parameters)
        return [name for name in self.key_columns if name not in others]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each scenario, target, level and method."""
        return self.tables["summary"]

    @property
    def standard_errors(self) -> pd.DataFrame:
        """The Monte Carlo standard error of every figure in `summary`, row for row."""
        return self.tables["standard_errors"]

    @property
    def differences(self) -> pd.DataFrame:
        """`method` less `versus`, on the same draws. Lengths are over the replicates that neither failed."""
        return self.table("differences")

    @property
    def failures(self) -> pd.DataFrame:
        """For each row of `summary` with a failure: the first failing `input`, and its `error`."""
        return self.table("failures")

    @property
    def diagnostics(self) -> pd.DataFrame:
        """The `mean`, `min` and `max` of each named figure that a method reports beside its intervals."""
        return self.table("diagnostics")

    @property
    def worst_cases(self) -> pd.DataFrame:
        """For a study with a box: its proved table, as `worst_case_table` gives it."""
        if "worst_cases" not in self.tables:
            raise ValueError("These results have no proofs. Give the study a [box], or use worst_case_table.")
        return self.tables["worst_cases"]

    @cached_property
    def draws(self) -> pd.DataFrame:
        """A row for each replicate and method. The data are drawn again, so this needs the problem."""
        return draws_of(self.replay())

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row for each scenario, outcome and method, with its `probability` or its share of the draws."""
        return outcomes_of(self.replay())

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """For each row of `summary`: its `verdict`, and that its coverage is `at_least` and `at_most`.

        Where `exact` is false, nothing but a simulation is known, and each bound has 99% confidence.
        """
        coverage, level = self.summary["coverage"].to_numpy(), self.summary["level"].to_numpy() - ROUNDING
        low, high = self.table("brackets").to_numpy().T.copy() if self.replicates else (coverage, coverage)
        exact = (low >= level) | (high < level)
        if self.replicates and not exact.all():
            low[~exact], high[~exact] = binomial_bounds(coverage[~exact], self.replicates, SIGNIFICANCE)
        verdict = np.select([high < level, exact], [FALLS_SHORT, HOLDS], NO_SHORTFALL)
        keys = self.summary.drop(columns=list(SUMMARY), errors="ignore")
        return keys.assign(verdict=verdict, exact=exact, at_least=low, at_most=high)

    @property
    def judged(self) -> pd.DataFrame:
        """`summary`, beside its `verdicts`."""
        return self.summary.join(self.verdicts.loc[:, "verdict":])

    @property
    def below_level(self) -> "pd.Series[bool]":
        """For each row of `summary`, whether its verdict is that it falls short."""
        return (self.verdicts["verdict"] == FALLS_SHORT).rename(None)

    def table(self, name: str) -> pd.DataFrame:
        """One of the tables that a study stores, by its name."""
        if name not in self.tables:
            views = self.replay()
            if name in WALKED:
                self.tables.update(tabulate(views, [name]))
            elif name == "sample":
                self.tables[name] = sample_of(views, views.plan.scenarios.middle)
            elif name == "brackets":
                self.tables[name] = brackets_of(views, len(self.summary))
        return self.tables[name]

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        # Through the public names, as a user's own cell would.
        findings = escape(intervalbench.findings(self)).replace("\n\n", "</p><p>")
        table = self.summary.to_html(max_rows=60, index=False)
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{findings}</p>{table}</div>'
