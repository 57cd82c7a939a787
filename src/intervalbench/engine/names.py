"""Display names, such as "Proposed", and finding a method of a result from any text that names it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from ..method import IntervalMethod
from ..options import option_fields, value_text
from ..registry.lookup import get_method
from ..registry.specs import parse_spec

DISPLAY_NAME = "display_name"
_BESIDE = {"method": DISPLAY_NAME, "versus": "versus_name"}


def display_names(methods: object, labels: list[str]) -> dict[str, str]:
    """By label, from the keys of a mapping. A method that stands under its own text has none."""
    if not isinstance(methods, Mapping):
        return {}
    names: dict[str, str] = {}
    for (name, method), label in zip(methods.items(), labels, strict=True):
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"The display name of {label} must be some text, not {name!r}.")
        if name in (method, label):
            continue
        if name in labels:
            raise ValueError(f"{label} cannot be shown as {name!r}, which is another of these methods.")
        if names.setdefault(label, name) != name:
            raise ValueError(f"{names[label]!r} and {name!r} are the same method, {label}. Leave one out.")
    return names


def with_names(table: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    """If any method has a display name, a column of them is put after `method`."""
    for column, beside in _BESIDE.items():
        if names and column in table:
            shown = table[column].replace(dict(names)).astype("str")
            table.insert(list(table).index(column) + 1, beside, shown)
    return table


def names_in(table: pd.DataFrame) -> "pd.Series[str]":
    """What to call each row's method. Columns before `method` are a user's own."""
    return table[DISPLAY_NAME if DISPLAY_NAME in list(table)[list(table).index("method") :] else "method"]


def shown_by_name(table: pd.DataFrame) -> pd.DataFrame:
    """For reading: each column of display names takes the place of the labels before it."""
    for column, beside in _BESIDE.items():
        if column in table and beside in list(table)[list(table).index(column) :]:
            table = table.assign(**{column: table[beside]}).drop(columns=beside)
    return table


def note_by_name(note: str, names: Mapping[str, str]) -> str:
    """A table's note calls a method what its row does. Only where a note names one: a label may be a word."""
    if not names:
        return note
    labels = "|".join(map(re.escape, names))
    return re.sub(
        rf"(^|\. | for | gives | coverage of )({labels})(?=[ :,.])",
        lambda found: found[1] + names[found[2]],
        note,
    )


def option_texts(method: IntervalMethod) -> dict[str, str]:
    """Every option, defaults too, so that a result can be asked about a method that is not installed."""
    return {field.name: value_text(getattr(method, field.name)) for field in option_fields(method)}


def label_named(method: Any, manifest: Mapping[str, Any]) -> str:
    """The label in a result of a method that is given by display name, by any text of it, or itself."""
    labels, names = manifest["study"]["methods"], manifest.get("names", {})
    for label in labels:
        if isinstance(method, str) and method in (label, names.get(label)):
            return str(label)
    with suppress(ValueError):
        if (label := get_method(method, manifest["study"]["problem"]).label) in labels:
            return label
    for label, options in manifest.get("options", {}).items():
        with suppress(ValueError):  # one of the two texts cannot be read
            if isinstance(method, str) and _spells(method, label, options):
                return str(label)
    # No nearest spelling is offered: `padded(pad=2)` is another method than `padded(pad=1)`.
    held = ", ".join(f"{names[label]} ({label})" if label in names else label for label in labels)
    raise ValueError(f"These results do not hold the method {str(method)!r}. They hold: {held}.")


def _spells(text: str, label: str, options: Mapping[str, str]) -> bool:
    """Whether `text` gives every option that the label gives, and no option another value."""

    def given(spelling: str) -> tuple[str, dict[str, str]]:
        name, arguments, keywords = parse_spec(spelling)
        values = dict(zip([*options, "one too many"], arguments, strict=False)) | keywords
        return name, {option: value_text(value) for option, value in values.items()}

    (name, typed), (own_name, labelled) = given(text), given(label)
    return name == own_name and labelled.keys() <= typed.keys() and typed.items() <= options.items()
