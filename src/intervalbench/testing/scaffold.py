"""A new method's first two files."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template
from textwrap import dedent, indent

from ..count_problem import CountProblem
from ..messages import number_text
from ..registry.lookup import get_problem, methods_for, problems


def write_scaffold(name: str, folder: Path, problem: str) -> list[Path]:
    """Write the method and its tests, or nothing at all."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise ValueError(f"A name is letters and digits, joined by - or _, such as my-method; not {name!r}.")
    parts = _parts_for(problem)
    module = name.replace("-", "_").lower()
    paths = {"method": folder / f"{module}.py", "test": folder / f"test_{module}.py"}
    for path in paths.values():
        if path.exists() or path.is_symlink():
            raise ValueError(f"{path} exists, and is left as it is. Choose another name.")
    if name in methods_for(problem):
        raise ValueError(f"There is a method named {name!r} already. Choose another name.")
    if keyword.iskeyword(module) or find_spec(module):
        raise ValueError(f"Python already has a meaning for {module!r}. Choose another name.")
    kind = "".join(word[0].upper() + word[1:] for word in re.split("[-_]", name))
    kind += "Method" * (keyword.iskeyword(kind) or kind in ("Intervals", "IntervalMethod", "Range"))
    for role, path in paths.items():
        template = Template((files(__package__) / "templates" / f"{role}.txt").read_text(encoding="utf-8"))
        with path.open("x", encoding="utf-8") as file:
            file.write(template.substitute(parts, name=name, module=module, kind=kind))
    return list(paths.values())


def _parts_for(name: str) -> dict[str, str]:
    problem = get_problem(name)
    if not (problem.starter and isinstance(problem, CountProblem)):
        able = ", ".join(other.name for other in problems().values() if other.starter)
        raise ValueError(f"There is no first method to write for {name}. Start from that of another: {able}.")
    ranges = [
        f"{parameter}=Range({number_text(span.low)}, {number_text(span.high)})"
        for parameter, span in problem.default_box.items()
    ]
    known = [f"{parameter}={problem.parameters[parameter].default!r}" for parameter in problem.known]
    return {
        "problem": problem.name,
        "target": problem.targets[0],
        "columns": ", ".join(problem.observed),
        "body": indent(dedent(problem.starter).strip(), " " * 8),
        "box": ", ".join(ranges + known),
    }
