"""Hands the replies that need feedback to whichever judge is free.

A judge that waits for its own item's conversations to end serves every other item meanwhile, so
that the model never waits for one item's turn to come.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from pytest_hwgen.core.answers import Answer
from pytest_hwgen.core.conversation import Feedback, Turn
from pytest_hwgen.core.errors import HwgenError
from pytest_hwgen.core.tasks import Task

_Key = tuple[str, Task]
_Asked = tuple[tuple[Answer, str], Future[Feedback]]


@dataclass(frozen=True)
class Review:
    """Replies to one item, each with the text of the reply before it."""

    task_id: str
    task: Task
    replies: list[tuple[Answer, str]]


class Reviews:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[_Key, list[_Asked]] = {}
        self._taken: dict[str, tuple[_Key, list[_Asked]]] = {}
        self._idle: dict[str, tuple[_Key, Future[Any], Future[Review | None]]] = {}
        self._agents_wait = False
        self._stopped_by: HwgenError | None = None

    def ask(self, key: _Key, turns: Sequence[Turn]) -> Future[Feedback]:
        """The feedback on the last of these turns."""
        future: Future[Feedback] = Future()
        last, before = turns[-1], turns[-2].completion if len(turns) > 1 else ""
        with self._lock:
            if self._stopped_by:
                future.set_exception(self._stopped_by)
                return future
            self._agents_wait |= last.tried
            reply = (Answer(last.completion, last.delivery), before)
            self._waiting.setdefault(key, []).append((reply, future))
        self._hand_out()
        return future

    def next(
        self, judge: str, key: _Key, ended: Future[Any], feedback: Sequence[Feedback] | None
    ) -> Future[Review | None]:
        """Takes the feedback on the judge's last review, and gives its next, until `ended`."""
        if feedback is not None:
            with self._lock:
                _, asked = self._taken.pop(judge, (key, []))
            for (_, future), told in zip(asked, feedback, strict=False):
                future.set_result(told)
        self.release(judge)
        review: Future[Review | None] = Future()
        with self._lock:
            self._idle[judge] = (key, ended, review)
        ended.add_done_callback(lambda _: self._hand_out())
        self._hand_out()
        return review

    def release(self, judge: str) -> None:
        """The judge has died or was interrupted, so another takes over what it had."""
        with self._lock:
            self._idle.pop(judge, None)
            if judge in self._taken:
                key, asked = self._taken.pop(judge)
                self._waiting.setdefault(key, []).extend(asked)
        self._hand_out()

    def close(self, error: HwgenError) -> None:
        with self._lock:
            self._stopped_by = error
            batches = [*self._waiting.values(), *(asked for _, asked in self._taken.values())]
            self._waiting, self._taken = {}, {}
        for asked in batches:
            for _, future in asked:
                future.set_exception(error)

    def _hand_out(self) -> None:
        given: list[tuple[Future[Review | None], Review | None]] = []
        with self._lock:
            for judge, (own, ended, future) in list(self._idle.items()):
                # Ended items go first, or a slow judge would finish none until the last. But an
                # agent is a running program, whose tools time out.
                if ended.done() and not (self._agents_wait and self._waiting):
                    given.append((future, None))
                elif self._waiting:
                    key = own if own in self._waiting else next(iter(self._waiting))
                    _, asked = self._taken[judge] = key, self._waiting.pop(key)
                    given.append((future, Review(*key, [reply for reply, _ in asked])))
                else:
                    continue
                del self._idle[judge]
        for future, review in given:  # outside the lock, since their callbacks may call us
            future.set_result(review)
