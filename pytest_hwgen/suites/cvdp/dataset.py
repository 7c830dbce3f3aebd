"""Reads CVDP's JSON Lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import msgspec

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.system.files import read_text

_FIX = "Give cvdp:FILE, where FILE is CVDP's *_nonagentic_code_generation_no_commercial.jsonl."
_LONGEST_PATH = 200


@dataclass(frozen=True)
class Request:
    prompt: str
    context: Mapping[str, str] = field(default_factory=dict)
    """The files that the model is shown."""


@dataclass(frozen=True)
class Solution:
    context: Mapping[str, str]
    """The files that the model is to write. The public data leaves them empty."""


@dataclass(frozen=True)
class Harness:
    files: Mapping[str, str]


@dataclass(frozen=True)
class Row:
    id: str
    categories: tuple[str, ...]
    input: Request
    output: Solution
    harness: Harness


def read(path: Path) -> list[Row]:
    if path.is_dir() or not path.exists():
        raise InputError(f"The suite 'cvdp:{path}' names no file. {_FIX}")
    # Files that were joined end to end have a byte-order mark at each seam.
    lines = (line.lstrip("\ufeff").strip() for line in read_text(path).split("\n"))
    rows = [_row(line, f"{path} line {n}") for n, line in enumerate(lines, start=1) if line]
    if not rows:
        raise InputError(f"{path} holds no problems. {_FIX}")
    return rows


def _row(line: str, where: str) -> Row:
    try:
        row = msgspec.convert(_without_nulls(msgspec.json.decode(line)), Row)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(
            f"{where} is no non-agentic code-generation problem ({error}). {_FIX}"
        ) from None
    if not (row.output.context and row.harness.files):
        raise InputError(f"{where}: {row.id} has no file to write, or no harness. {_FIX}")
    if not re.fullmatch(r"\w[\w.+-]*", row.id):
        raise InputError(f"{where}: the id {row.id!r:.80} needs to be one word. Rename it.")
    for name in (*row.input.context, *row.output.context, *row.harness.files):
        path = PurePosixPath(name)
        outside = path.is_absolute() or ".." in path.parts or not path.parts
        if outside or len(name) > _LONGEST_PATH or not name.isprintable():
            raise InputError(
                f"{where}: {name!r:.80} is no path inside the problem's folder. Correct it."
            )
    return row


def _without_nulls(value: object) -> object:
    """A copy saved by Hugging Face's `datasets` gives each row the files of all others, as null."""
    if not isinstance(value, dict):
        return value
    return {key: _without_nulls(item) for key, item in value.items() if item is not None}
