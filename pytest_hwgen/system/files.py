"""Reads and writes files."""

import os
from collections.abc import Iterable
from pathlib import Path

from pytest_hwgen.core.errors import InputError


def read_text(path: Path, *, errors: str = "strict") -> str:
    """UTF-8 text, without a byte-order mark and with plain line ends.

    Verilog is read with `errors="replace"`: an 8-bit encoding can only show in its comments.
    """
    try:
        text = path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if text.startswith("\ufffd\ufffd") and "\0" in text:  # as Windows PowerShell's `>` writes
        raise InputError(f"{path} is UTF-16 text. Save it as UTF-8.")
    return text


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """A reader sees the old file or the new one, even if the writer is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.urandom(8).hex()}")
    try:
        with partial.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
