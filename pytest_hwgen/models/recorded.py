"""`file:PATH`: answers that were recorded earlier, as JSON Lines or as a folder of samples."""

import difflib
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_hwgen.core.answers import Answer, Question, total_usage
from pytest_hwgen.core.digest import digest
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Model, ModelOptions
from pytest_hwgen.models.recordings import Row, read, shown


def load(path: str, options: ModelOptions) -> "Recorded":
    return Recorded(Path(path).expanduser())


class Recorded(Model):
    def __init__(self, path: Path) -> None:
        self._is_folder = path.is_dir()
        self._rows = read(path)
        self.renamed: dict[str, str] = {}
        """Each misspelt file name, and the id that `align` matched it to."""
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
        """Match the recorded ids to the suite's. Raises `InputError` for one that it lacks."""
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
                    f"{self.where(name)}: the suite has no problem {shown(name)}. "
                    f"{hint}Check the id and --hwgen-suite."
                )
            self.renamed[name] = matches[0]
            folders[matches[0]] |= folders[name]
        if self.renamed:
            self._group()

    def answer(self, question: Question, index: int) -> Answer:
        return self._answers[question.task_id, question.task][index]

    def _group(self) -> None:
        self._first: dict[str, str] = {}
        items: defaultdict[tuple[str, Task], list[Row]] = defaultdict(list)
        for row in self._rows:
            task_id = self.renamed.get(row.task_id, row.task_id)
            self._first.setdefault(task_id, row.where)
            items[task_id, row.task].append(row)
        for rows in items.values():
            if any(row.turn > 1 and row.index is not None for row in rows):
                rows[:] = _last_turns(rows)
            if len({row.index for row in rows} - {None}) == len(rows):
                rows.sort(key=lambda row: row.index or 0)
        self._answers = {key: [row.answer for row in rows] for key, rows in items.items()}
        self.counts: Mapping[tuple[str, Task], int] = {
            key: len(rows) for key, rows in items.items()
        }


def _last_turns(rows: Iterable[Row]) -> Iterator[Row]:
    """In a run's own answers.jsonl, the last reply of each conversation is its answer."""
    conversations: list[dict[int, Row]] = []
    latest: dict[int | None, dict[int, Row]] = {}
    for row in rows:
        # A turn comes again under one index where the files of several runs were joined.
        if row.index is None or row.index not in latest or row.turn in latest[row.index]:
            latest[row.index] = {}
            conversations.append(latest[row.index])
        latest[row.index][row.turn] = row
    for turns in conversations:
        last, usage = turns[max(turns)], total_usage(turns[n].answer for n in sorted(turns))
        yield replace(last, answer=replace(last.answer, **usage))


def _spelt_like(name: str, known: Collection[str]) -> list[str]:
    """Ids that differ in case and punctuation or else, in a long name, by one vowel.

    A looser match would be wrong: `syn_fifo` and `asyn_fifo` are different designs.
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
