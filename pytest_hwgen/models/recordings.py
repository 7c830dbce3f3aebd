"""Reads recorded answers from JSON Lines, or from a folder of samples."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import as_count, encodable
from pytest_hwgen.models.usage import read_usage
from pytest_hwgen.system.files import read_text

_Choice = TypeVar("_Choice", bound=StrEnum)

_NEEDS = 'Each line needs "task_id" and "completion".'
_NUMBERED_SAMPLE = re.compile(r"(.+)_sample\d+")


@dataclass(frozen=True)
class Row:
    task_id: str
    task: Task
    answer: Answer
    where: str
    index: int | None = None
    """Only in a file of our own, whose rows may be in the order in which they arrived."""
    turn: int = 1


def read(path: Path) -> list[Row]:
    rows = list(_read_folder(path) if path.is_dir() else _read_lines(path))
    if not rows:
        raise InputError(
            f"{path} holds no samples. Expected NAME/NAME_sample01.sv, t1/NAME.v or NAME.v; "
            "for JSON Lines, name the file itself."
            if path.is_dir()
            else f"{path} holds no answers. {_NEEDS}"
        )
    return rows


def _read_folder(folder: Path) -> Iterator[Row]:
    files = [
        path
        for path in (*folder.glob("*"), *folder.glob("*/*"))
        if path.suffix.lower() in (".v", ".sv")
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    # VerilogEval's build folder holds other Verilog beside its numbered samples.
    numbered = {
        path: match[1] for path in files if (match := _NUMBERED_SAMPLE.fullmatch(path.stem))
    }
    ids = numbered or {path: path.stem for path in files}
    for path in sorted(ids, key=_natural_order):
        yield Row(ids[path], Task.GENERATE, Answer(read_text(path, errors="replace")), str(path))


def _natural_order(path: Path) -> list[str | int]:
    """t2 comes before t10."""
    parts = re.split(r"(\d+)", str(path))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def _read_lines(path: Path) -> Iterator[Row]:
    # Not splitlines(): JSON strings may hold U+2028 and other characters at which that splits.
    for number, found in enumerate(re.finditer(r"(?m)^.*", read_text(path)), start=1):
        # Files that were joined end to end have a byte-order mark at each seam.
        if line := found[0].lstrip("\ufeff").strip():
            yield _read_row(line, f"{path} line {number}")


def _read_row(line: str, where: str) -> Row:
    try:
        row = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "too large").removesuffix(" at")
        if line in ("[", "{"):
            cause = "the file is laid out as one document; `jq -c '.[]'` converts a list"
        raise InputError(
            f"{where}: not JSON ({cause}). Put one whole JSON object on each line."
        ) from None
    if not isinstance(row, dict):
        raise InputError(f"{where}: not a JSON object. Put one whole JSON object on each line.")
    if "id" in row:  # as in CVDP's own files of answers
        row.setdefault("task_id", row["id"])
    for key in ("task_id", "completion"):
        if key not in row:
            raise InputError(f'{where}: no "{key}" key. {_NEEDS}')
    task_id, completion = row["task_id"], row["completion"]
    if type(task_id) not in (str, int):  # an id such as 7420 may have been saved as a number
        raise InputError(f'{where}: "task_id" is {shown(task_id)}. It must be a problem\'s id.')
    delivery = _choice(row, "delivery", Delivery.WHOLE, where)
    if delivery is Delivery.FAILED:
        reason = row.get("message") or "The request for this recorded answer failed."
        answer = Answer("", delivery, encodable(str(reason)))
    elif isinstance(completion, str):
        answer = Answer(encodable(completion), delivery, **read_usage(row))
    else:
        raise InputError(
            f'{where}: "completion" is {shown(completion)}. It must be one answer as a string; '
            'for a request that failed, add "delivery": "failed".'
        )
    task = _choice(row, "task", Task.GENERATE, where)
    index = as_count(row.get("index")) if "delivery" in row else None
    return Row(
        encodable(str(task_id).strip()), task, answer, where, index, as_count(row.get("turn")) or 1
    )


def _choice(row: Mapping[str, Any], key: str, default: _Choice, where: str) -> _Choice:
    value = row.get(key)
    if value in (None, ""):
        return default
    try:
        return type(default)(str(value).strip().lower())
    except ValueError:
        choices = ", ".join(type(default))
        raise InputError(f'{where}: "{key}" is {shown(value)}. Use one of {choices}.') from None


def shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:80]}..."
