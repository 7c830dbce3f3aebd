"""answers.jsonl: every answer as it came, so that none is lost or paid for twice."""

import codecs
import contextlib
import os
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.store import rows
from pytest_hwgen.system.files import write_atomically

FILE = "answers.jsonl"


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
    """Safe to use from several threads. The caller holds the folder's lock."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self._lock = threading.Lock()
        self._answers: dict[tuple[str, Task, int], Answer] = {}
        self._closed = False
        self._obsolete: set[int] = set()
        """Line numbers of failed requests and of a cut-off row. The next write removes them."""
        self._ends_mid_line = False
        self._unwritten: list[bytes] = []
        """Rows that did not fit on the disk. Each later write tries them again."""
        try:
            self._read()
        except OSError as error:
            raise InputError(f"{self._path} can't be read: {error.strerror}. Fix that.") from error

    def get(self, task_id: str, task: Task, index: int) -> Answer | None:
        """The stored answer. A failed request has none, so it is asked again."""
        return self._answers.get((task_id, task, index))

    def append(self, task_id: str, task: Task, index: int, answer: Answer) -> None:
        row = {"task_id": task_id, "task": task, "index": index, **vars(answer)}
        line = msgspec.json.encode(row | {"sent": dict(answer.sent)}) + b"\n"
        with self._lock:
            if self._closed:
                raise HarnessError(f"{self._path} is closed.")
            self._unwritten.append(line)
            with rows.writing(self._path):
                self._flush()
            if answer.delivery is not Delivery.FAILED:
                self._answers.setdefault((task_id, task, index), answer)

    def whole_rows(self) -> bytes:
        """The file's content without failed requests or a cut-off row."""
        kept = (line for n, line in self._lines() if n not in self._obsolete)
        return b"".join(line.rstrip(b"\r\n") + b"\n" for line in kept)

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
                self._obsolete, self._ends_mid_line = set(), False
            size = self._path.stat().st_size if self._path.exists() else 0
            try:
                with self._path.open("ab") as file:
                    file.write(self._unwritten[0])
            except OSError:
                with contextlib.suppress(OSError):  # or the next row would join the partial one
                    os.truncate(self._path, size)
                raise
            del self._unwritten[0]

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        content = self._path.read_bytes() if self._path.exists() else b""
        return enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True), start=1)

    def _read(self) -> None:
        for number, line in self._lines():
            self._ends_mid_line = not line.endswith((b"\r", b"\n"))
            if not line.strip():
                continue
            try:
                key = msgspec.json.decode(line, type=_SampleId)
                answer = msgspec.json.decode(line, type=Answer)
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                # A kill can cut off the last row, but can't give it a wrong value.
                if not self._ends_mid_line or isinstance(error, msgspec.ValidationError):
                    raise InputError(
                        f"{self._path} line {number} is damaged ({error}). "
                        "Delete that line, and its sample will be asked for again."
                    ) from None
                self._obsolete.add(number)
                continue
            if answer.delivery is Delivery.FAILED:
                self._obsolete.add(number)
            else:
                self._answers.setdefault((key.task_id, key.task, key.index), answer)
