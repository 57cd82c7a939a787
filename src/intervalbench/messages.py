"""Wording that every refusal shares."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

_BLANK_LINE = r"\n\s*\n"


def unknown(kind: str, value: object, valid: Iterable[str]) -> ValueError:
    """The error for a name that is not one of `valid`, with the nearest spelling."""
    names = list(valid)
    nearest = get_close_matches(str(value).lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return ValueError(f"Unknown {kind}: {value!r}.{hint} Valid: {', '.join(names) or 'none'}.")


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def describe(values: Mapping[str, object], form: str | None = None) -> str:
    """`q=2, b=3`. Numbers keep every digit unless a `form` is given."""
    texts = {
        name: (format(value, form) if form else number_text(value)) if isinstance(value, float) else value
        for name, value in values.items()
    }
    return ", ".join(f"{name}={text}" for name, text in texts.items())


def error_text(error: BaseException) -> str:
    """The first paragraph only: some libraries append a whole backtrace."""
    return f"{type(error).__name__}: {' '.join(re.split(_BLANK_LINE, str(error).strip())[0].split())}"


def encodable(text: str) -> str:
    """With any lone surrogate spelt out, such as a file's name may hold: UTF-8 has no place for it."""
    return text.encode(errors="backslashreplace").decode()
