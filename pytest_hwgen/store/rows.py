"""Records as JSON.

The standard library writes and parses it, since a reply can hold a lone surrogate, which only an
escape can carry. Escaping all but ASCII also keeps U+2028 from ending a line for other readers.
"""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.store.records import Sample

T = TypeVar("T")

_SAMPLE_DEFAULTS = {field.name: field.default for field in dataclasses.fields(Sample)}


def sample_row(sample: Sample) -> dict[str, Any]:
    """A row of samples.jsonl, without the keys that have nothing to say."""
    return {
        key: value
        for key, value in msgspec.to_builtins(sample).items()
        if key == "message" or value != _SAMPLE_DEFAULTS[key]
    }


def encode_lines(rows: Iterable[object]) -> bytes:
    return b"".join(json.dumps(row, allow_nan=False).encode() + b"\n" for row in rows)


def encode_document(document: object) -> bytes:
    return json.dumps(document, allow_nan=False, indent=1).encode() + b"\n"


def read_lines(path: Path, kind: type[T]) -> Iterator[T]:
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield decode(line, kind, f"{path} line {number}")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Copy the run's whole folder.") from error


def decode(data: bytes, kind: type[T], place: str) -> T:
    try:
        return msgspec.convert(json.loads(data, parse_constant=_refuse), kind)
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{place} is damaged ({error}). Restore it from a copy.") from error


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is no figure")
