"""Pickles a problem's Python by value, since another process can't import it by name."""

import functools
import io
import struct
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

import cloudpickle

from pytest_hwgen.problem.imports import PrivateImports, users_own


def dumps(value: object, imports: PrivateImports, defined_in: Iterable[str]) -> bytes:
    """Functions and classes from `imports` and from the named modules go with their code."""
    with imports.active():
        names = {*imports.modules, *(n for n in defined_in if users_own(sys.modules.get(n)))}
        added = names & sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
        for name in added:
            cloudpickle.register_pickle_by_value(sys.modules[name])
        try:
            _Pickler(data := io.BytesIO(), names).dump(value)
        finally:
            for name in added:
                cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return data.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Adds what golden models often hold and cloudpickle can't send by value."""

    def __init__(self, file: io.BytesIO, by_value: set[str]) -> None:
        super().__init__(file)
        self._by_value = by_value

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, struct.Struct):
            return struct.Struct, (value.format,)
        if isinstance(value, ModuleType) and value.__name__ in self._by_value:
            # As state, so that modules may import each other.
            state = {name: item for name, item in vars(value).items() if not name.startswith("__")}
            return ModuleType, (value.__name__,), state
        if isinstance(value, functools._lru_cache_wrapper):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
