"""numba decorators with the settings that every kernel shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Division by zero gives inf or NaN, as in NumPy."""
    return cast(Function, numba.njit(function, cache=True, error_model="numpy", nogil=True))


def vectorized(function: Function) -> Function:
    """A kernel whose sums may be regrouped, so that they use the processor's vector instructions."""
    return cast(Function, numba.njit(function, cache=True, error_model="numpy", fastmath={"reassoc"}))


def inlined(function: Function) -> Function:
    """Paste into the calling kernel. Only so can a function take a kernel as an argument and stay cached."""
    return cast(Function, numba.njit(function, inline="always", error_model="numpy"))
