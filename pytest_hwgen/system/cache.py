"""Results that depend on their inputs alone, kept on disk and shared by workers and runs."""

import contextlib
import errno
import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import platformdirs
from filelock import FileLock

from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system.files import write_atomically

T = TypeVar("T")

PINNED_TOOLS = ("cocotb", "pyosys", "pyslang")


def folder() -> Path:
    """Where the cache is. Raises `InputError` for a user who has no home folder."""
    if chosen := os.environ.get("HWGEN_CACHE"):
        return Path(chosen).absolute()
    with contextlib.suppress(KeyError, RuntimeError):
        # Without a home folder, platformdirs raises or leaves `~` in the path, by version.
        if (default := platformdirs.user_cache_path("pytest-hwgen")).is_absolute():
            return default
    raise InputError(
        "There is no home folder for the cache. Set HWGEN_CACHE to a folder that you can write to."
    )


class Cache(Generic[T]):
    """Values of one type. A key holds whatever can change the value, apart from our own code.

    `code` names the sub-packages that compute the values. A change to one of them, to
    the front end or to a pinned tool invalidates every stored value.
    """

    def __init__(self, name: str, kind: type[T] | Any, code: tuple[str, ...]) -> None:
        self._name = name
        self._code = code
        self._kind = kind

    def path(self, key: object) -> Path:
        name = digest(_code_version(self._code), key)
        return folder().joinpath(self._name, name[:2], name)

    def get(self, key: object) -> T | None:
        try:
            value: T = msgspec.json.decode(self.path(key).read_bytes(), type=self._kind)
        except (OSError, msgspec.DecodeError):
            return None
        return value

    def put(self, key: object, value: T) -> T:
        with _writing():
            write_atomically(self.path(key), msgspec.json.encode(value))
        return value

    def fetch(self, key: object, compute: Callable[[], T]) -> T:
        value = self.get(key)
        return self.put(key, compute()) if value is None else value

    @contextlib.contextmanager
    def lock(self, key: object) -> Iterator[None]:
        """For work that is too costly to let two workers do it at once."""
        with contextlib.ExitStack() as held:
            with _writing():
                held.enter_context(FileLock(self.path(key).with_suffix(".lock")))
            yield


@contextlib.contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The cache {folder()} can't be written: {error.strerror}. "
            + (
                "Raise `ulimit -f`."
                if error.errno == errno.EFBIG
                else "Set HWGEN_CACHE to a folder that you can write to, with free space."
            )
        ) from error


@functools.cache
def _code_version(code: tuple[str, ...]) -> str:
    content = hashlib.sha256()
    for name in ("core", "system", "verilog", *code):
        for path in sorted((Path(__file__).parents[1] / name).rglob("*.py")):
            content.update(path.read_bytes())
    return digest(content.hexdigest(), [metadata.version(name) for name in PINNED_TOOLS])
