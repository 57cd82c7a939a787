"""The study file."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..engine.compare import TITLE
from ..engine.plan import Plan, make_plan, make_queries
from ..engine.scenarios import Scenarios, make_scenarios
from ..limits import MAX_FILE_BYTES
from ..messages import unknown
from ..registry.discovery import Source
from ..registry.lookup import get_problem
from .box import check_box, scenarios_over, whole_box


def _as_list(value: Any) -> Any:
    if value is None or isinstance(value, dict):
        return value
    return list(value) if isinstance(value, list | tuple | np.ndarray) else [value]


_Listed = BeforeValidator(_as_list)


class Study(BaseModel):
    """Only the kinds of values are checked here. The plan checks the values."""

    model_config = ConfigDict(extra="forbid", strict=True)

    title: str = TITLE
    problem: Any = "onoff"
    methods: Annotated[list[Any] | dict[Any, Any] | None, _Listed] = None
    plugins: Annotated[list[Annotated[Path, Field(strict=False)]], _Listed] = []
    levels: Annotated[list[float], _Listed] = [0.95]
    targets: Annotated[list[str] | None, _Listed] = None
    side: str = "two-sided"
    replicates: int | float | None = None
    exact: bool = False
    seed: int = 0
    scenarios: dict[str, Any] = {}
    box: dict[str, Any] | None = None

    def plan(self, plugins: Iterable[Source] = ()) -> Plan:
        """The plan, or its complaint under the key that caused it. A box is filled in."""
        with _under("problem"):
            problem = get_problem(self.problem)
        asked = {}
        for key in ("side", "levels", "targets", "seed"):  # the first to be refused is at fault
            asked[key] = getattr(self, key)
            with _under(key):
                make_queries(problem, **asked)
        with _under("methods"):
            plan = make_plan(
                self.methods,
                problem=problem,
                level=self.levels,
                target=self.targets,
                side=self.side,
                exact=self.exact,
                seed=self.seed,
                plugins=plugins,
            )
        with _under("scenarios"):
            scenarios = (
                make_scenarios(problem, self.scenarios) if self.scenarios or self.box is None else Scenarios()
            )
        if self.box is not None:
            with _under("box"):
                self.box = whole_box(problem, self.box, self.scenarios)
                check_box(plan, self.box)
                scenarios = scenarios or scenarios_over(plan, self.box)
        with _under("replicates"):
            return plan.over(scenarios, self.replicates, self.exact)


@contextmanager
def _under(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def read_study(study: str | Path | Mapping[str, Any]) -> tuple[Study, Path]:
    """The study, and the folder that its plugins' paths start from."""
    if isinstance(study, Mapping):
        return _validated(study), Path.cwd()
    file = Path(study)
    if not file.is_file():
        raise ValueError(f"There is no study file {file}.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{file} is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
    try:
        keys = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file} is not a TOML file: {error}") from None
    return _validated(keys), file.resolve().parent


def _validated(keys: Mapping[str, Any]) -> Study:
    for key in keys:
        if key not in Study.model_fields:
            raise unknown("key of a study", key, Study.model_fields)
    try:
        return Study.model_validate(dict(keys))
    except ValidationError as error:
        first = error.errors()[0]
        wanted = first["msg"].replace("Input should be a valid", "Give a valid")
        raise ValueError(f"{first['loc'][0]}: {wanted}, not {first['input']!r}.") from None
