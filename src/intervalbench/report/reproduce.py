"""The study file that gives a result again."""

import json
from typing import Any

from ..engine.results import Results


def study_file(results: Results) -> str:
    """What only Python can give is written so that it is refused, and not taken for another of its name."""
    study, from_python = results.study, results.manifest["from_python"]

    def marked(name: str) -> str:
        return f"<{name}, from Python>" if name in from_python else name

    scenarios = study.pop("scenarios")
    study |= {"problem": marked(study["problem"]), "methods": list(map(marked, study["methods"]))}
    tables = {"scenarios": scenarios} | ({"box": study.pop("box")} if "box" in study else {})
    if results.manifest.get("names"):
        shown = (json.dumps(name, ensure_ascii=False) for name in results.names.values())
        tables["methods"] = dict(zip(shown, study.pop("methods"), strict=True))
    advice = (
        "# Put what came from Python in a plugin file, under a name of its own, and give that name here.\n"
    )
    sections = "".join(f"\n[{name}]\n{_lines(keys)}" for name, keys in tables.items())
    return f"{advice if from_python else ''}{_lines(study)}{sections}"


def _lines(keys: dict[str, Any]) -> str:
    """These JSON values are TOML too."""
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items() if value != []
    )
