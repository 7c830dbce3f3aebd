"""Named implementations: our own, and those that other packages add by entry points."""

from collections.abc import Mapping
from functools import cached_property
from importlib import metadata
from typing import Generic, TypeVar, cast

from pytest_hwgen.core.errors import InputError

T = TypeVar("T")


class Registry(Generic[T]):
    """`own` maps a name to `module:attribute`. Nothing is imported until it is loaded."""

    def __init__(self, group: str, own: Mapping[str, str]) -> None:
        self._group = group
        self._own = {name: metadata.EntryPoint(name, at, group) for name, at in own.items()}

    @property
    def names(self) -> list[str]:
        return list(self._own | self._added)

    def load(self, name: str) -> T:
        if name in self._own:
            return cast(T, self._own[name].load())
        try:
            return cast(T, self._added[name].load())
        except Exception as error:
            raise InputError(
                f"{self.provider(name)} adds {name}, but loading it raised {error!r}. "
                "Fix that package, or install it again."
            ) from error

    def provider(self, name: str) -> str:
        """The package and version that added a name, or nothing for one of our own."""
        package = None if name in self._own else self._added[name].dist
        return f"{package.name} {package.version}" if package else ""

    @cached_property
    def _added(self) -> dict[str, metadata.EntryPoint]:
        found = metadata.entry_points(group=self._group)
        return {entry.name: entry for entry in found if entry.name not in self._own}
