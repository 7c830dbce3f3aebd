"""Fetches a run's answers in the background, while earlier ones are being judged."""

import contextlib
import sys
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Model
from pytest_hwgen.models.recorded import Recorded
from pytest_hwgen.models.redaction import excerpt
from pytest_hwgen.store.answers import AnswerLog

GRACE_S = 5.0
"""How long open requests are given after Ctrl-C."""
FAILURES_TO_STOP = 12
_FAILURES_TO_TRY_OTHERS = 3

_Key = tuple[str, Task]


@dataclass
class _Samples:
    question: Question
    samples: int
    arrived: dict[int, Answer]
    unsent: deque[int]
    future: Future[list[Answer]] = field(default_factory=Future)

    @property
    def answered(self) -> bool:
        return any(answer.delivery is not Delivery.FAILED for answer in self.arrived.values())

    def resolve(self) -> None:
        self.future.set_result([self.arrived[index] for index in range(self.samples)])


class Sampler:
    """One for a whole run, so that `concurrency` holds whatever the number of workers."""

    def __init__(self, model: Model, log: AnswerLog, concurrency: int) -> None:
        self._model = model
        self._log = log
        self._concurrency = concurrency
        self._lock = threading.Condition()
        self._items: dict[_Key, _Samples] = {}
        self._unresolved: dict[_Key, _Samples] = {}
        # Items with samples yet to be sent. Those that a judge is waiting for go first.
        self._awaited: OrderedDict[_Key, _Samples] = OrderedDict()
        self._queued: OrderedDict[_Key, _Samples] = OrderedDict()
        self._threads = 0
        self._failures: list[str] = []
        """The problem of each request that has failed since the last one that worked."""
        self._closed = False
        self._stopped_by: HwgenError | None = None

    def missing(self, wanted: Sequence[tuple[Question, int]]) -> int:
        """The number of requests that `start` would make, retries aside."""
        return sum(len(self._plan(question, samples).unsent) for question, samples in wanted)

    def start(self, wanted: Sequence[tuple[Question, int]]) -> None:
        """Begin to fetch that many samples for each question, apart from those that are stored."""
        with self._lock:
            for question, samples in wanted:
                key = (question.task_id, question.task)
                if key in self._items:
                    continue
                item = self._items[key] = self._plan(question, samples)
                item.future.set_running_or_notify_cancel()  # so no one waiter can cancel it
                if not item.unsent:
                    item.resolve()
                elif self._stopped_by:
                    item.future.set_exception(self._stopped_by)
                else:
                    self._queued[key] = self._unresolved[key] = item
            unsent = sum(len(item.unsent) for item in self._unresolved.values())
            for _ in range(min(unsent, self._concurrency - self._threads)):
                self._threads += 1
                # Python waits for an executor's threads at exit, and Ctrl-C must not wait.
                threading.Thread(target=self._fetch, name="hwgen-sampler", daemon=True).start()

    def answers(self, task_id: str, task: Task) -> Future[list[Answer]]:
        """All of an item's samples by index. It goes ahead of every item that nobody awaits."""
        key = (task_id, task)
        with self._lock:
            if key in self._queued:
                self._awaited[key] = self._queued.pop(key)
            return self._items[key].future

    def close(self, *, wait: bool = False) -> None:
        """Send no more requests, wait for the open ones, and close the model and the log.

        With `wait`, or after a fault such as an empty quota, it waits until they end. Otherwise
        the user is stopping the run, and it waits for `GRACE_S`. Ctrl-C ends either wait.
        """
        if self._closed:
            return
        self._closed = True
        limit_s = None if wait or self._stopped_by else GRACE_S
        stopped = HarnessError("The run was stopped before all of the answers had arrived.")
        self._stop(stopped)
        with contextlib.suppress(KeyboardInterrupt), self._lock:
            if not self._lock.wait_for(lambda: not self._threads, 0.2):
                print("\nhwgen is waiting for open requests. Ctrl-C drops them.", file=sys.stderr)
                self._lock.wait_for(lambda: not self._threads, limit_s)
        self._stop(stopped, *self._items)
        self._log.close()
        self._model.close()

    def _plan(self, question: Question, samples: int) -> _Samples:
        stored = [self._log.get(question.task_id, question.task, i) for i in range(samples)]
        arrived = {index: answer for index, answer in enumerate(stored) if answer is not None}
        unsent = deque(index for index in range(samples) if index not in arrived)
        return _Samples(question, samples, arrived, unsent)

    def _next(self) -> tuple[_Samples, int] | None:
        with self._lock:
            queue = self._awaited or self._queued
            if not queue:
                self._threads -= 1
                self._lock.notify_all()
                return None
            key = next(iter(queue))
            if len(self._failures) >= _FAILURES_TO_TRY_OTHERS:
                # Other problems show whether the model is broken, or fails only on these prompts.
                key = min((*self._awaited, *self._queued), key=lambda k: self._failures.count(k[0]))
                queue = self._awaited if key in self._awaited else self._queued
            item = queue[key]
            index = item.unsent.popleft()
            if not item.unsent:
                del queue[key]
            return item, index

    def _fetch(self) -> None:
        while request := self._next():
            item, index = request
            key = (item.question.task_id, item.question.task)
            try:
                answer = self._model.answer(item.question, index)
                self._log.append(*key, index, answer)
            except HwgenError as error:
                self._stop(error, key)
                continue
            except BaseException as error:  # or else a judge would wait for ever
                cause = excerpt(f"{type(error).__name__}: {error}")
                self._stop(HarnessError(f"Asking for {key[0]}[{key[1]}] failed: {cause}"), key)
                continue
            with self._lock:
                item.arrived[index] = answer
                broken = self._count_failures(item, answer)
                whole = len(item.arrived) == item.samples and key in self._unresolved
                if whole:
                    del self._unresolved[key]
            if whole:  # outside the lock, since the future's callbacks may call us
                item.resolve()
            if broken:
                self._stop(
                    InputError(
                        f"{FAILURES_TO_STOP} requests in a row failed "
                        f"({answer.message.rstrip('.')}). "
                        "Fix that, and run the same command to go on."
                    )
                )

    def _count_failures(self, item: _Samples, answer: Answer) -> bool:
        """Note how a request ended. Returns whether the model seems to fail for every prompt."""
        if answer.delivery is not Delivery.FAILED:
            self._failures.clear()
        # A recorded failure is data. And a resumed run may have only filtered samples left.
        elif not (item.answered or isinstance(self._model, Recorded)):
            self._failures.append(item.question.task_id)
        return len(self._failures) >= FAILURES_TO_STOP and (
            len(set(self._failures)) > 1 or not any(i.answered for i in self._items.values())
        )

    def _stop(self, error: HwgenError, *failed: _Key) -> None:
        """Send no more requests. An item whose missing samples are all in flight may yet finish."""
        with self._lock:
            self._stopped_by = self._stopped_by or error
            keys = {*failed, *self._awaited, *self._queued} & self._unresolved.keys()
            abandoned = [self._unresolved.pop(key) for key in keys]
            self._awaited.clear()
            self._queued.clear()
        for item in abandoned:
            item.future.set_exception(self._stopped_by)
