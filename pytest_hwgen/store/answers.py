"""answers.jsonl: every answer as it came, so that none is lost or paid for twice."""

import codecs
import contextlib
import os
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.store import rows
from pytest_hwgen.system.files import write_atomically

FILE = "answers.jsonl"

_Key = tuple[str, Task, int]
_OPTIONAL = (
    "reasoning_tokens",
    "cached_tokens",
    "cost",
    "served_by",
    "output",
    "turn",
    "told",
    "tried",
)
_DEFAULTS = {name: getattr(Turn, name) for name in _OPTIONAL}


class _SampleId(msgspec.Struct):
    task_id: str
    task: Task
    index: int


class _Refusals(msgspec.Struct):
    refused: tuple[str, ...] = ()


def refused_settings(folder: Path) -> dict[str, int]:
    """For each setting that the server would not take, the number of answers made without it."""
    stored = rows.read_lines(folder / FILE, _Refusals, salvage=True)
    return dict(sorted(Counter(name for row in stored for name in row.refused).items()))


class AnswerLog:
    """Safe to use from several threads. The caller holds the folder's lock.

    Only the rows' places are kept in memory, since a run's reasoning can take gigabytes.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self._lock = threading.Lock()
        self._closed = False
        self._unwritten: list[tuple[_Key, Answer, bytes]] = []
        """Rows that did not fit on the disk. Each later write tries them again."""
        try:
            self._read()
        except OSError as error:
            raise InputError(f"{self._path} can't be read: {error.strerror}. Fix that.") from error

    def get(self, task_id: str, task: Task, index: int) -> list[Turn]:
        """A sample's stored replies, in order. A failed request has none, so it is asked again."""
        with self._lock:
            if not (places := self._places.get((task_id, task, index))):
                return []
            with self._path.open("rb") as file:
                lines = [
                    os.pread(file.fileno(), size, at) for _, (at, size) in sorted(places.items())
                ]
        return [msgspec.json.decode(line, type=Turn) for line in lines]

    def count(self, task_id: str, task: Task, index: int) -> int:
        """How many replies `get` would give."""
        return len(self._places.get((task_id, task, index), ()))

    def append(self, task_id: str, task: Task, index: int, reply: Answer) -> None:
        fields = {k: v for k, v in vars(reply).items() if k not in _DEFAULTS or v != _DEFAULTS[k]}
        row = {"task_id": task_id, "task": task, "index": index, **fields, "sent": dict(reply.sent)}
        line = msgspec.json.encode(row) + b"\n"
        with self._lock:
            if self._closed:
                raise HarnessError(f"{self._path} is closed.")
            self._unwritten.append(((task_id, task, index), reply, line))
            with rows.writing(self._path):
                self._flush()

    def whole_rows(self) -> Iterator[bytes]:
        """The file's lines without failed requests or a cut-off row."""
        kept = (line for at, line in self._lines() if at not in self._obsolete)
        return (line.rstrip(b"\r\n") + b"\n" for line in kept)

    def close(self) -> None:
        """Nothing is written after this, so the folder's lock can be given up."""
        with self._lock, contextlib.suppress(OSError):  # `append` has reported it
            if not self._closed:
                self._closed = True
                self._flush()

    def _flush(self) -> None:
        while self._unwritten:
            if self._obsolete or self._ends_mid_line:
                write_atomically(self._path, self.whole_rows())
                self._read()
            key, reply, line = self._unwritten[0]
            size = self._path.stat().st_size if self._path.exists() else 0
            try:
                with self._path.open("ab") as file:
                    file.write(line)
            except OSError:
                with contextlib.suppress(OSError):  # or the next row would join the partial one
                    os.truncate(self._path, size)
                raise
            if reply.delivery is not Delivery.FAILED:
                self._places[key].setdefault(getattr(reply, "turn", 1), (size, len(line)))
            del self._unwritten[0]

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line with its offset."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            at = file.seek(len(codecs.BOM_UTF8) * (file.read(3) == codecs.BOM_UTF8))
            for line in (line for chunk in file for line in chunk.splitlines(keepends=True)):
                yield at, line
                at += len(line)

    def _read(self) -> None:
        self._places: defaultdict[_Key, dict[int, tuple[int, int]]] = defaultdict(dict)
        """The offset and size of each turn's row."""
        self._obsolete: set[int] = set()
        """Offsets of failed requests and of a cut-off row. The next write removes them."""
        self._ends_mid_line = False
        for number, (at, line) in enumerate(self._lines(), start=1):
            self._ends_mid_line = not line.endswith((b"\r", b"\n"))
            if not line.strip():
                continue
            try:
                key = msgspec.json.decode(line, type=_SampleId)
                reply = msgspec.json.decode(line, type=Turn)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                # A kill can cut off the last row, but can't give it a wrong value.
                if not self._ends_mid_line or isinstance(error, msgspec.ValidationError):
                    raise InputError(
                        f"{self._path} line {number} is damaged ({error}). "
                        "Delete that line, and its sample will be asked for again."
                    ) from None
                self._obsolete.add(at)
                continue
            if reply.delivery is Delivery.FAILED:
                self._obsolete.add(at)
            else:
                places = self._places[key.task_id, key.task, key.index]
                places.setdefault(reply.turn, (at, len(line)))
        for places in self._places.values():
            # Once a row is deleted, the later turns reply to something that will be asked anew.
            for position, turn in enumerate(sorted(places), start=1):
                if turn != position:
                    self._obsolete.add(places.pop(turn)[0])
