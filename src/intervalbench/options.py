"""A method's dataclass fields are its options: checked against their annotations, and shown in its label."""

import dataclasses
import re
from functools import cache
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin, get_type_hints

from .messages import number_text

NAME = r"[^\W\d][\w.-]*"  # of a method, or a word that needs no quotes
CONSTANTS = {"true": True, "false": False, "none": None}


def option_fields(method: object) -> list[dataclasses.Field[Any]]:
    if not dataclasses.is_dataclass(method):
        return []
    return [field for field in dataclasses.fields(method) if field.init]


def default_of(field: dataclasses.Field[Any]) -> Any:
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()


@cache
def option_types(kind: type) -> dict[str, Any]:
    try:
        return get_type_hints(kind)
    except NameError:  # an annotation that exists only for type checkers
        return {}


def is_number(value: Any) -> bool:
    """Neither NaN nor a boolean is one."""
    return isinstance(value, Real) and not isinstance(value, bool) and value == value


def checked(owner: str, name: str, annotation: Any, value: Any) -> Any:
    """The value as its annotated type. Types other than these four are the method's to check."""
    number = is_number(value)
    if annotation is float:
        if number:
            return float(value)
        valid = "a number"
    elif annotation is int:
        if number and float(value).is_integer():
            return int(value)
        valid = "a whole number"
    elif annotation is bool or get_origin(annotation) is Literal:
        choices = get_args(annotation) or (True, False)
        if value in choices:
            return choices[choices.index(value)]
        valid = " or ".join(map(str, choices))
    else:
        return value
    raise ValueError(f"The option {name} of {owner} must be {valid}, not {value!r}.")


def label_of(name: str, method: object) -> str:
    """The name, then required options by position, then those that differ from their defaults."""
    parts = []
    for field in option_fields(method):
        text, default = value_text(getattr(method, field.name)), default_of(field)
        if default is dataclasses.MISSING and not field.kw_only:
            parts.append(text)
        elif text != value_text(default):
            parts.append(f"{field.name}={text}")
    return f"{name}({', '.join(parts)})" if parts else name


def value_text(value: object) -> str:
    """An option's value as `parse_spec` reads it. A function counts by its name, another object by `str`."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool | Integral):
        return str(value)
    if isinstance(value, Real):
        return number_text(float(value))
    if isinstance(value, str):
        bare = re.fullmatch(rf"{NAME}(\(.*\))?", value) and value.lower() not in (*CONSTANTS, "inf")
        return value if bare else repr(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if hasattr(value, "func"):  # functools.partial, whose repr holds an address
        return value_text(value.func)
    return getattr(value, "__name__", None) or str(value)
