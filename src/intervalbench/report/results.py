"""What a report is made from: tables that need neither the methods nor the problem."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..engine.comparison import Comparison, below_level
from ..engine.plan import Plan
from .extracts import bounds_of, middle_scenario, sample_of

TABLES = ("summary", "standard_errors", "differences", "failures", "diagnostics", "sample", "bounds")


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """A finished study. Its tables are those of `compare`, and `manifest` says what was run."""

    manifest: dict[str, Any]
    table: Callable[[str], pd.DataFrame]  # each of TABLES
    replay: Callable[[], Comparison]  # for what needs single intervals

    @classmethod
    def of(cls, result: "Comparison | Results", manifest: dict[str, Any] | None = None) -> "Results":
        if isinstance(result, Results):
            return result
        if not isinstance(result, Comparison):
            raise ValueError(f"Give the result of compare, run or load, not a {type(result).__name__}.")

        @cache
        def table(name: str) -> pd.DataFrame:
            if name == "sample":
                return sample_of(result, middle_scenario(result.plan.scenarios))
            return bounds_of(result) if name == "bounds" else getattr(result, name)

        return cls(manifest or describe_plan(result.plan), table, lambda: result)

    @property
    def study(self) -> dict[str, Any]:
        """The keys of the study file, with defaults filled in."""
        return dict(self.manifest["study"])

    @property
    def replicates(self) -> int | None:
        return self.study.get("replicates")

    @property
    def summary(self) -> pd.DataFrame:
        return self.table("summary")

    @property
    def standard_errors(self) -> pd.DataFrame:
        return self.table("standard_errors")

    @property
    def differences(self) -> pd.DataFrame:
        return self.table("differences")

    @property
    def failures(self) -> pd.DataFrame:
        return self.table("failures")

    @property
    def diagnostics(self) -> pd.DataFrame:
        return self.table("diagnostics")

    @cached_property
    def below_level(self) -> "pd.Series[bool]":
        return below_level(self.summary, self.replicates)

    @property
    def draws(self) -> pd.DataFrame:
        """The stored intervals beside their data, which are drawn again: so this needs the problem."""
        return self.replay().draws

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        from .page import notebook_html

        return notebook_html(self)


def describe_plan(
    plan: Plan,
    title: str = "Comparison of interval methods",
    plugins: Iterable[Path] = (),
    typed: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """A plan as plain values. A grid that was `typed` as text stays so."""
    scenarios: dict[str, Any] = {}
    for name in plan.scenarios.shown:
        text = (typed or {}).get(name)
        values = pd.unique(np.asarray(plan.scenarios.columns[name])).tolist()
        scenarios[name] = text if isinstance(text, str) else values if len(values) > 1 else values[0]
    study = {
        "title": title,
        "problem": plan.problem.name,
        "methods": [method.label for method in plan.methods],
        "plugins": [file.as_posix() for file in plugins],
        "levels": list(dict.fromkeys(float(query.level) for query in plan.queries)),
        "targets": list(dict.fromkeys(query.target for query in plan.queries)),
        "side": plan.queries[0].side,
        **({"replicates": plan.replicates} if plan.replicates else {"exact": True}),
        "seed": plan.seed,
        "scenarios": scenarios,
    }
    meanings = {name: plan.problem.parameters[name].meaning for name in scenarios}
    randomized = [method.label for method in plan.methods if method.randomized]
    return {"study": study, "meanings": meanings, "randomized": randomized}
