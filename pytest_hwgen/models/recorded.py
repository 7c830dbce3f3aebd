"""`file:PATH`: answers that were recorded earlier, as JSON Lines or as a folder of samples."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from pytest_hwgen.cache import digest
from pytest_hwgen.errors import InputError
from pytest_hwgen.files import read_text
from pytest_hwgen.models.base import Answer, Delivery, Question, as_count, encodable
from pytest_hwgen.tasks import Task

_Choice = TypeVar("_Choice", bound=StrEnum)

_NEEDS = 'Each line needs "task_id" and "completion".'
_NUMBERED_SAMPLE = re.compile(r"(.+)_sample\d+")


@dataclass(frozen=True)
class _Row:
    task_id: str
    task: Task
    answer: Answer
    where: str
    index: int | None = None
    """Only in a file of our own, whose rows may be in the order in which they arrived."""


class Recorded:
    def __init__(self, path: Path) -> None:
        self._is_folder = path.is_dir()
        self._rows = list(_read_folder(path) if self._is_folder else _read_lines(path))
        if not self._rows:
            raise InputError(
                f"{path} holds no samples. Expected NAME/NAME_sample01.sv, t1/NAME.v or NAME.v; "
                "for JSON Lines, name the file itself."
                if self._is_folder
                else f"{path} holds no answers. {_NEEDS}"
            )
        self.renamed: dict[str, str] = {}
        """The file names that `align` took for other ids."""
        self._group()

    @property
    def identity(self) -> Mapping[str, Any]:
        content = [
            (key, [digest(answer.completion, answer.delivery) for answer in answers])
            for key, answers in sorted(self._answers.items())
        ]
        return {"kind": "file", "content": digest(content)}

    def where(self, task_id: str) -> str:
        """The file, and the line, of the first answer to a problem."""
        return self._first[task_id]

    def align(self, known_ids: Iterable[str]) -> None:
        """Hold the recorded ids against those of the whole suite."""
        known = set(known_ids)
        folders: defaultdict[str, set[Path]] = defaultdict(set)
        for row in self._rows if self._is_folder else ():
            folders[row.task_id].add(Path(row.where).parent)
        for name in self._first:
            if name in known:
                continue
            matches = _spelt_like(name, known) if self._is_folder else []
            # Two files side by side are two designs, and not two spellings of one.
            if len(matches) != 1 or folders[name] & folders[matches[0]]:
                close = matches or difflib.get_close_matches(name, sorted(known), n=1)
                hint = f"Did you mean {json.dumps(close[0])}? " if close else ""
                raise InputError(
                    f"{self.where(name)}: the suite has no problem {_shown(name)}. "
                    f"{hint}Check the id and --hwgen-suite."
                )
            self.renamed[name] = matches[0]
            folders[matches[0]] |= folders[name]
        if self.renamed:
            self._group()

    def answer(self, question: Question, index: int) -> Answer:
        return self._answers[question.task_id, question.task][index]

    def close(self) -> None:
        pass

    def _group(self) -> None:
        self._first: dict[str, str] = {}
        items: defaultdict[tuple[str, Task], list[_Row]] = defaultdict(list)
        for row in self._rows:
            task_id = self.renamed.get(row.task_id, row.task_id)
            self._first.setdefault(task_id, row.where)
            items[task_id, row.task].append(row)
        for rows in items.values():
            if len({row.index for row in rows} - {None}) == len(rows):
                rows.sort(key=lambda row: row.index or 0)
        self._answers = {key: [row.answer for row in rows] for key, rows in items.items()}
        self.counts: Mapping[tuple[str, Task], int] = {
            key: len(rows) for key, rows in items.items()
        }


def _spelt_like(name: str, known: Collection[str]) -> list[str]:
    """Ids that differ in case and punctuation or else, in a long name, by one vowel.

    No looser: `adder_16bit` and `adder_64bit`, or `syn_fifo` and `asyn_fifo`, are other designs.
    """

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    def one_vowel_apart(first: str, second: str) -> bool:
        if len(first) != len(second) or len(first) < 6:
            return False
        differences = [{a, b} for a, b in zip(first, second, strict=True) if a != b]
        return len(differences) == 1 and differences[0] <= set("aeiou")

    same = [other for other in known if plain(other) == plain(name)]
    return sorted(same or (other for other in known if one_vowel_apart(plain(other), plain(name))))


def _read_folder(folder: Path) -> Iterator[_Row]:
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
        yield _Row(ids[path], Task.GENERATE, Answer(read_text(path, errors="replace")), str(path))


def _natural_order(path: Path) -> list[str | int]:
    """t2 comes before t10."""
    parts = re.split(r"(\d+)", str(path))
    return [int(part) if position % 2 else part for position, part in enumerate(parts)]


def _read_lines(path: Path) -> Iterator[_Row]:
    # Not splitlines(): JSON strings may hold U+2028 and other characters at which that splits.
    for number, found in enumerate(re.finditer(r"(?m)^.*", read_text(path)), start=1):
        # Files that were joined end to end have a byte-order mark at each seam.
        if line := found[0].lstrip("\ufeff").strip():
            yield _read_row(line, f"{path} line {number}")


def _read_row(line: str, where: str) -> _Row:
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
    for key in ("task_id", "completion"):
        if key not in row:
            raise InputError(f'{where}: no "{key}" key. {_NEEDS}')
    task_id, completion = row["task_id"], row["completion"]
    if type(task_id) not in (str, int):  # an id such as 7420 may have been saved as a number
        raise InputError(f'{where}: "task_id" is {_shown(task_id)}. It must be a problem\'s id.')
    delivery = _choice(row, "delivery", Delivery.WHOLE, where)
    if delivery is Delivery.FAILED:
        reason = row.get("message") or "The request for this recorded answer failed."
        answer = Answer("", delivery, encodable(str(reason)))
    elif isinstance(completion, str):
        answer = Answer(
            encodable(completion),
            delivery,
            prompt_tokens=as_count(row.get("prompt_tokens")),
            completion_tokens=as_count(row.get("completion_tokens")),
        )
    else:
        raise InputError(
            f'{where}: "completion" is {_shown(completion)}. It must be one answer as a string; '
            'for a request that failed, add "delivery": "failed".'
        )
    task = _choice(row, "task", Task.GENERATE, where)
    index = as_count(row.get("index")) if "delivery" in row else None
    return _Row(encodable(str(task_id).strip()), task, answer, where, index)


def _choice(row: Mapping[str, Any], key: str, default: _Choice, where: str) -> _Choice:
    value = row.get(key)
    if value in (None, ""):
        return default
    try:
        return type(default)(str(value).strip().lower())
    except ValueError:
        choices = ", ".join(type(default))
        raise InputError(f'{where}: "{key}" is {_shown(value)}. Use one of {choices}.') from None


def _shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 80 else f"{text[:80]}..."
