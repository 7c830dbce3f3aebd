"""Finds and reads the files of a cell library, plain or gzipped."""

import fnmatch
import gzip
import io
import zlib
from collections.abc import Iterable
from pathlib import Path

from pytest_hwgen.core.errors import InputError

MAX_MEGABYTES = 512
"""The size of all the files together, unzipped."""

_SUFFIXES = (".lib", ".lib.gz")
_GZIP = b"\x1f\x8b"


class LibertyError(InputError):
    """What is wrong with a file's text. The caller adds the file's name."""


def read_files(paths: Iterable[Path]) -> dict[Path, str]:
    """The text of each file, and of each Liberty file in a folder or matched by a `*`."""
    texts, room = {}, MAX_MEGABYTES * 1_000_000
    try:
        for path in dict.fromkeys(file for given in paths for file in _files(given)):
            data = _read(path, room)
            room -= len(data)
            texts[path] = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "replace").read()
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Check the path.") from error
    return texts


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        folder, pattern = path, "*"
    elif "*" in path.name and not path.exists():
        folder, pattern = path.parent, path.name
    else:
        return [path]
    names = fnmatch.filter((file.name for file in folder.iterdir()), pattern)
    if found := sorted(n for n in names if n.lower().endswith(_SUFFIXES) and n[0] != "."):
        return [folder / name for name in found]
    raise InputError(f"{path} has no .lib or .lib.gz file. Check the path.")


def _read(path: Path, room: int) -> bytes:
    too_large = InputError(
        f"{path} takes the library past the limit of {MAX_MEGABYTES} MB, unzipped. "
        "Give the files of one corner only, and NLDM files rather than CCS ones."
    )
    if path.stat().st_size > room:
        raise too_large
    with path.open("rb") as file:
        try:
            zipped = file.peek(2).startswith(_GZIP)
            data = (gzip.GzipFile(fileobj=file) if zipped else file).read(room + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged gzip file. Get it again.") from error
    if len(data) > room:
        raise too_large
    if b"\0" in data[:4096]:
        raise InputError(
            f"{path} is not a Liberty file in UTF-8, plain or gzipped. "
            "Unpack an archive first, and give the .lib in place of a compiled .db."
        )
    return data
