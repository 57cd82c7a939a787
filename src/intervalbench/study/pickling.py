"""Pickles methods and problems, even those that a notebook defines: to send them, and to tell them apart."""

import dataclasses
import sys
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle
import numba

from ..messages import error_text


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if value is dataclasses.MISSING:  # a copy would give every option a default
            return getattr, (dataclasses, "MISSING")
        if callable(value) and not isinstance(value, type):
            # Left alone, a cached function would go by its name only, and a kernel with its compiled callees.
            if hasattr(value, "cache_parameters") and not _has_a_home(value):
                return _cached, (value.__wrapped__, value.cache_parameters())
            if hasattr(value, "py_func"):
                return (
                    value.__name__
                    if _has_a_home(value)
                    else (_compiled, (value.py_func, value.targetoptions))
                )
        recipe = super().reducer_override(value)
        if isinstance(value, type) and recipe is not NotImplemented and len(recipe) > 2:
            # With its tracking number, loading a class here would write over the notebook's own.
            make, (*arguments, _, extra), *rest = recipe
            return make, (*arguments, None, extra), *rest
        return recipe


def _has_a_home(function: Any) -> bool:
    module = sys.modules.get(function.__module__) if function.__module__ != "__main__" else None
    return getattr(module, function.__name__, None) is function


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)


def _compiled(function: Any, options: dict[str, Any]) -> Any:
    return numba.jit(**options)(function)


def pickled(objects: object) -> bytes:
    stream = BytesIO()
    try:
        _Pickler(stream).dump(objects)
    except Exception as error:
        raise ValueError(f"A study's methods and problem must be picklable. {error_text(error)}") from None
    return stream.getvalue()


def renamed(module: str, tops: Mapping[str, str]) -> str:
    """With the first part of its name replaced, if that is among `tops`."""
    top, dot, rest = module.partition(".")
    return tops.get(top, top) + dot + rest


class Outline(_Pickler):
    """A pickle that is the same in every process, and cannot be loaded: its `text`, and its `words`."""

    def __init__(self, thing: object, tops: Mapping[str, str]) -> None:
        stream = BytesIO()
        super().__init__(stream)
        self.words: set[str] = set()
        self.has_code = False
        self._tops = tops
        self.dump(thing)
        self.text = stream.getvalue()

    def persistent_id(self, value: Any) -> Any:
        if type(value) is str:
            self.words.add(value)
            return renamed(value, self._tops).encode(errors="surrogatepass")
        if type(value) in (set, frozenset):  # whose order differs between processes
            return sorted(value, key=repr)
        if isinstance(value, CodeType):  # without its place in a file or a notebook
            self.has_code = True
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        return None
