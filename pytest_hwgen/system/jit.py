"""Compiles inner loops to machine code. Importing this imports numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Not for use in `process.call`, whose children can't keep the code."""
    try:
        return cast(F, numba.njit(function, cache=True, nogil=True))
    except RuntimeError:  # no folder to keep the code in, as under `docker --user`
        return cast(F, numba.njit(function, nogil=True))
