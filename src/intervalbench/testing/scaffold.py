"""A new method's first two files."""

import keyword
import re
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from ..registry.lookup import methods_for


def write_scaffold(name: str, folder: Path) -> list[Path]:
    """Write the method and its tests, or nothing at all."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise ValueError(f"A name is letters and digits, joined by - or _, such as my-method; not {name!r}.")
    module = name.replace("-", "_").lower()
    paths = {"method": folder / f"{module}.py", "test": folder / f"test_{module}.py"}
    for path in paths.values():
        if path.exists() or path.is_symlink():
            raise ValueError(f"{path} exists, and is left as it is. Choose another name.")
    if name in methods_for("onoff"):
        raise ValueError(f"There is a method named {name!r} already. Choose another name.")
    if keyword.iskeyword(module) or find_spec(module):
        raise ValueError(f"Python already has a meaning for {module!r}. Choose another name.")
    kind = "".join(word[0].upper() + word[1:] for word in re.split("[-_]", name))
    kind += "Method" * (keyword.iskeyword(kind) or kind in ("Intervals", "IntervalMethod", "Range"))
    for role, path in paths.items():
        template = Template((files(__package__) / "templates" / f"{role}.txt").read_text(encoding="utf-8"))
        with path.open("x", encoding="utf-8") as file:
            file.write(template.substitute(name=name, module=module, kind=kind))
    return list(paths.values())
