"""`--NAME VALUES` for `--set NAME=VALUES`, so that every problem has options of its own."""

from difflib import get_close_matches
from typing import Any

from typer.core import TyperCommand

_MISSPELT = 0.75  # a name so like an option's is reported as that option, misspelt


class WithShorthand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {
            name: not getattr(option, "is_flag", False)
            for option in self.get_params(ctx)
            for name in option.opts
            if name.startswith("--")
        }
        return super().parse_args(ctx, _spelt_out(args, takes_value) if "--set" in takes_value else args)


def _spelt_out(words: list[str], takes_value: dict[str, bool]) -> list[str]:
    """What is neither an option nor a shorthand is left for the parser to refuse."""
    options = [option.removeprefix("--") for option in takes_value]
    left, spelt, names = list(words), [], []
    while left and left[0] != "--":
        word = left.pop(0)
        option, equals, value = word.partition("=")
        name = option.removeprefix("--").replace("-", "_")
        unknown = option.startswith("--") and not get_close_matches(name, options, cutoff=_MISSPELT)
        if option in takes_value:
            spelt += [word, left.pop(0)] if takes_value[option] and not equals and left else [word]
        elif unknown and (equals or (left and not left[0].startswith("--"))):
            spelt += ["--set", f"{name}={value if equals else left.pop(0)}"]
            names.append(name)
        else:
            spelt.append(word)
    if names and not any(word.partition("=")[0] == "--problem" for word in words):
        _require_problem(names)
    return spelt + left


def _require_problem(names: list[str]) -> None:
    """Without --problem, names that only other problems have are a sign that it was forgotten."""
    from ..method import Query
    from ..registry.lookup import problems

    asked = set(names)
    owners = [
        one.name for one in problems().values() if asked <= {*one.parameters} or asked <= {*one.observed}
    ]
    if owners and Query.problem not in owners:
        options = " and ".join(f"--{name}" for name in names)
        raise ValueError(f"For {options}, add --problem {' or '.join(sorted(owners))}.")
