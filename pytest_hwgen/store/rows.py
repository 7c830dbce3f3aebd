"""Records as JSON.

The standard library writes and parses it, since a reply can hold a lone surrogate, which only an
escape can carry. Escaping all but ASCII also keeps U+2028 from ending a line for other readers.
"""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.store.records import Sample

T = TypeVar("T")

_SAMPLE_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Sample)}


def sample_row(sample: Sample) -> dict[str, Any]:
    """A row of samples.jsonl, without the optional keys that hold their default."""
    row = {
        key: msgspec.to_builtins(value) if isinstance(value, Enum) else value
        for key, default in _SAMPLE_DEFAULTS.items()
        if (value := getattr(sample, key)) != default or key in ("message", "passed_bench", "turns")
    }
    if sample.earlier:
        row["earlier"] = list(map(sample_row, sample.earlier))
    return row


def encode_lines(rows: Iterable[object]) -> Iterator[bytes]:
    return (json.dumps(row, allow_nan=False).encode() + b"\n" for row in rows)


def encode_document(document: object) -> bytes:
    return json.dumps(document, allow_nan=False, indent=1).encode() + b"\n"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into a one-line error."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} can't be written: {error.strerror}. Fix that, and run the same command again."
        ) from error


def read_lines(path: Path, kind: type[T], *, salvage: bool = False) -> Iterator[T]:
    """The rows of a JSON Lines file. With `salvage`, those that can still be read."""
    fix = "Repeat the run's pytest command to rebuild it from the stored answers."
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        yield decode(line, kind, f"{path} line {number}", fix)
                except InputError:
                    if not salvage:
                        raise
    except OSError as error:
        if not salvage:
            raise InputError(f"{path}: {error.strerror}. Copy the run's whole folder.") from error


def decode(data: bytes, kind: type[T], place: str, fix: str = "Restore it from a copy.") -> T:
    try:
        return msgspec.convert(json.loads(data, parse_constant=_refuse), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{place} is damaged ({error}). {fix}") from error


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a finite number")
