"""The text form of a method or an option, such as `bayes(b_prior=gamma(2, 0.5))`. Never evaluated."""

import re
from typing import Any, NamedTuple

from ..limits import MAX_SPEC_LENGTH
from ..options import CONSTANTS, NAME

_CALL = re.compile(rf"({NAME})\s*(?:\((.*)\))?", re.DOTALL)
_KEYWORD = re.compile(r"(\w+)\s*=(.*)", re.DOTALL)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_NUMBER = re.compile(r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf)", re.IGNORECASE)
_MAX_DEPTH = 20


class Spec(NamedTuple):
    name: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


def parse_spec(text: str) -> Spec:
    """Split `name(1, key=value)`. Values become numbers, booleans, tuples or text; a nested call stays text.

    Parameters
    ----------
    text : str
        It is parsed, never evaluated.

    Returns
    -------
    Spec
        A named tuple of `name`, `arguments` and `options`.

    Examples
    --------
    >>> parse_spec("bayes(kind=central, b_prior=gamma(2, 0.5))").options
    {'kind': 'central', 'b_prior': 'gamma(2, 0.5)'}
    """
    if len(text) > MAX_SPEC_LENGTH:
        raise ValueError(f"A method's text is limited to {MAX_SPEC_LENGTH:,} characters; pass an instance.")
    call = _CALL.fullmatch(text.strip())
    if not call:
        raise _unreadable(text)
    arguments, options = [], {}
    for part in _split(call[2] or "", text):
        if keyword := _KEYWORD.fullmatch(part):
            if keyword[1] in options:
                raise ValueError(f"The option {keyword[1]!r} is given twice in {text!r}.")
            options[keyword[1]] = _value(keyword[2].strip(), text)
        elif options:
            raise _unreadable(text)
        else:
            arguments.append(_value(part, text))
    return Spec(call[1], tuple(arguments), options)


def _split(inside: str, text: str) -> list[str]:
    """Cut at the commas that no bracket or quote encloses."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer(rf"{_QUOTED}|[][(),]", inside):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if not 0 <= depth <= _MAX_DEPTH:
            raise _unreadable(text)
        if mark[0] == "," and depth == 0:
            parts.append(inside[start : mark.start()].strip())
            start = mark.end()
    if depth:
        raise _unreadable(text)
    last = inside[start:].strip()
    return [*parts, last] if last else parts


def _value(part: str, text: str) -> Any:
    if _NUMBER.fullmatch(part):
        return int(part) if part.lstrip("+-").isdecimal() and len(part) < 20 else float(part)
    if re.fullmatch(_QUOTED, part):
        return part[1:-1]
    if part[:1] + part[-1:] in ("[]", "()"):
        return tuple(_value(item, text) for item in _split(part[1:-1], text))
    if _CALL.fullmatch(part):
        return CONSTANTS.get(part.lower(), part)
    raise _unreadable(text)


def _unreadable(text: str) -> ValueError:
    return ValueError(
        f"Cannot read {text!r}. Write a name, or a name with options, such as 'bayes(kind=central)'."
    )
