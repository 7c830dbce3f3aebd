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

_DEFAULT_MB = 2000
_BLOCK = 4096
_ENTRIES = f"*/??/{'[0-9a-f]' * 32}*"  # $HWGEN_CACHE may name a folder that holds other things too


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


def limit_bytes() -> int:
    text = os.environ.get("HWGEN_CACHE_MB", "").strip() or str(_DEFAULT_MB)
    if not (text.isdecimal() and int(text)):
        raise InputError(f"HWGEN_CACHE_MB is {text!r}. Give a whole number of megabytes, from 1.")
    return int(text) * 10**6


def entries() -> list[tuple[float, int, Path]]:
    """Each file's time of last use, the space that it takes, and its path."""
    found = []
    for path in folder().glob(_ENTRIES):
        with contextlib.suppress(FileNotFoundError):  # another process has just dropped it
            status = path.stat()
            found.append((status.st_mtime, _space(status.st_size), path))
    return found


def shrink(room: float) -> None:
    """Drop the entries that have gone longest unused, until the rest fit in so many bytes."""
    for _, size, path in sorted(entries(), reverse=True):
        if (room := room - size) < 0:
            path.unlink(missing_ok=True)


def _space(size: int) -> int:
    return _BLOCK * max(1, -(-size // _BLOCK))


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
        path = self.path(key)
        try:
            value: T = msgspec.json.decode(path.read_bytes(), type=self._kind)
        except (OSError, msgspec.DecodeError):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return value

    def put(self, key: object, value: T) -> T:
        path, data, limit = self.path(key), msgspec.json.encode(value), limit_bytes()
        with _writing():
            write_atomically(path, data)
            # Processes share no counter, so the entry's hash draws lots: on average the size is
            # checked whenever 2% of the limit has been written.
            if int(path.name, 16) % limit < 50 * _space(len(data)):
                shrink(0.8 * limit)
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
