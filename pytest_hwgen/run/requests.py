"""Decides when each item's answers are asked for."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future

from pytest_hwgen import judge
from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.problem.base import BaseProblem
from pytest_hwgen.run.sampler import Sampler


class Requests:
    """Holds back a problem's requests until it is known not to be broken, as they cost money."""

    def __init__(self, sampler: Sampler, wanted: Sequence[tuple[Question, int]]) -> None:
        self.sampler = sampler
        self._wanted = {(asked.task_id, asked.task): (asked, count) for asked, count in wanted}
        self._closed = False

    def start(self, unchecked: Mapping[str, BaseProblem]) -> None:
        """Ask for every item now. An `unchecked` problem is first checked for being broken."""
        self.sampler.start([w for (name, _), w in self._wanted.items() if name not in unchecked])
        if unchecked:
            threading.Thread(target=self._check_then_ask, args=[unchecked], daemon=True).start()

    def conversations(self, task_id: str, task: Task) -> Future[list[list[Turn]]]:
        """The caller has found the problem not to be broken, perhaps before our own check."""
        self.sampler.start([self._wanted[task_id, task]])
        return self.sampler.conversations(task_id, task)

    def close(self, *, wait: bool = False) -> None:
        self._closed = True
        self.sampler.close(wait=wait)

    def _check_then_ask(self, unchecked: Mapping[str, BaseProblem]) -> None:
        for (name, _), wanted in self._wanted.items():
            if self._closed:
                return
            try:
                if name in unchecked and not judge.broken(unchecked[name]):
                    self.sampler.start([wanted])
            except (HwgenError, OSError):
                continue  # the item's judge meets the same fault, and reports it
