"""Holds a run's conversations in the background, while earlier ones are being judged."""

import contextlib
import sys
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

from pytest_hwgen.core.answers import Answer, Delivery, Question
from pytest_hwgen.core.conversation import Feedback, Turn
from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.agent import Agent
from pytest_hwgen.models.base import Model
from pytest_hwgen.models.failures import exceeds_context
from pytest_hwgen.models.recorded import Recorded
from pytest_hwgen.models.redaction import excerpt
from pytest_hwgen.run.dialogue import Dialogue
from pytest_hwgen.run.reviews import Reviews
from pytest_hwgen.store.answers import AnswerLog

GRACE_S = 5.0
"""How long open requests are given after Ctrl-C."""
FAILURES_TO_STOP = 12
_FAILURES_TO_TRY_OTHERS = 3
_OUTPUT_CHARACTERS = 4000
_CONTEXT_FULL = "The conversation outgrew the model's context, so it ended early."
_ONE_TURN = Dialogue()

_Key = tuple[str, Task]


@dataclass
class _Samples:
    question: Question
    conversations: list[list[Turn]]
    unfinished: int
    unsent: deque[tuple[int, str]] = field(default_factory=deque)
    """Each sample that needs a reply, with the feedback on its last one."""
    awaited: bool = False
    future: Future[list[list[Turn]]] = field(default_factory=Future)

    @property
    def key(self) -> _Key:
        return self.question.task_id, self.question.task

    @property
    def answered(self) -> bool:
        return any(t and t[0].delivery is not Delivery.FAILED for t in self.conversations)


class Sampler:
    """One for a whole run, so that `concurrency` holds whatever the number of workers."""

    def __init__(
        self, model: Model, log: AnswerLog, concurrency: int, dialogue: Dialogue = _ONE_TURN
    ) -> None:
        self._model = model
        self._log = log
        self._concurrency = concurrency
        self._dialogue = dialogue
        self.reviews = Reviews()
        self._lock = threading.Condition()
        self._items: dict[_Key, _Samples] = {}
        # Items with samples yet to be sent. Those that a judge is waiting for go first.
        self._awaited: OrderedDict[_Key, _Samples] = OrderedDict()
        self._queued: OrderedDict[_Key, _Samples] = OrderedDict()
        self._threads = 0
        self._failures: list[str] = []
        """The problem of each request that has failed since the last one that worked."""
        self._any_answered = False
        self._closed = False
        self._stopped_by: HwgenError | None = None

    def start(self, wanted: Sequence[tuple[Question, int]]) -> None:
        """Begin that many conversations for each question, or go on with those that are stored."""
        with self._lock:
            for question, samples in wanted:
                key = (question.task_id, question.task)
                if key in self._items:
                    continue
                stored = [list(map(_slim, self._log.get(*key, i))) for i in range(samples)]
                item = self._items[key] = _Samples(question, stored, samples)
                self._any_answered |= item.answered
                item.future.set_running_or_notify_cancel()  # so no one waiter can cancel it
                for index in range(samples):
                    self._advance(item, index)

    def conversations(self, task_id: str, task: Task) -> Future[list[list[Turn]]]:
        """All of an item's samples by index. It goes ahead of every item that nobody awaits."""
        key = (task_id, task)
        with self._lock:
            self._items[key].awaited = True
            if key in self._queued:
                self._awaited[key] = self._queued.pop(key)
            return self._items[key].future

    def forget(self, task_id: str, task: Task) -> None:
        """Free a judged item's replies, if `start` can read them all from the log again."""
        with self._lock:
            item = self._items.get((task_id, task))
            if item and not item.unfinished and not any(t[-1].message for t in item.conversations):
                del self._items[task_id, task]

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
        self.reviews.close(stopped)
        with contextlib.suppress(KeyboardInterrupt), self._lock:
            if not self._lock.wait_for(lambda: not self._threads, 0.2):
                print("\nhwgen is waiting for open requests. Ctrl-C drops them.", file=sys.stderr)
                self._lock.wait_for(lambda: not self._threads, limit_s)
        self._stop(stopped, *self._items)
        self._log.close()
        self._model.close()

    def _advance(self, item: _Samples, index: int) -> None:
        """Take a conversation's next step: its first request, feedback on a reply, or its end."""
        turns = item.conversations[index]
        most = 1 if isinstance(self._model, Agent) else self._dialogue.turns
        if not turns:
            self._send(item, index, "")
        elif turns[-1].tried or (len(turns) < most and turns[-1].delivery is not Delivery.FAILED):
            feedback = self.reviews.ask(item.key, turns)
            feedback.add_done_callback(partial(self._follow_up, item, index))
        else:
            self._finish(item)

    def _follow_up(self, item: _Samples, index: int, reviewed: Future[Feedback]) -> None:
        if reviewed.exception():
            return  # the run is closing
        turns, feedback = item.conversations[index], reviewed.result()
        with self._lock:
            if feedback.error:
                turns.append(Turn("", Delivery.FAILED, feedback.text))
                self._finish(item)
            elif turns[-1].tried:  # its agent was stopped, and starts again from there
                self._send(item, index, feedback.text)
            elif feedback.finished:
                self._finish(item)
            else:
                self._send(item, index, self._dialogue.follow_up(feedback, len(turns)))

    def _finish(self, item: _Samples) -> None:
        item.unfinished -= 1
        if not item.unfinished and not item.future.done():
            item.future.set_result(item.conversations)

    def _send(self, item: _Samples, index: int, told: str) -> None:
        if self._stopped_by:
            self._stop(self._stopped_by, item.key)
            return
        item.unsent.append((index, told))
        if item.awaited:
            self._awaited[item.key] = item
        else:
            self._queued[item.key] = item
            self._queued.move_to_end(item.key, last=not told)  # open conversations go first
        if self._threads < self._concurrency:
            self._threads += 1
            # Python waits for an executor's threads at exit, and Ctrl-C must not wait.
            threading.Thread(target=self._fetch, name="hwgen-sampler", daemon=True).start()

    def _next(self) -> tuple[_Samples, int, str] | None:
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
            index, told = item.unsent.popleft()
            if not item.unsent:
                del queue[key]
            return item, index, told

    def _fetch(self) -> None:
        while request := self._next():
            item = request[0]
            try:
                self._ask(*request)
            except HwgenError as error:
                self._stop(error, item.key)
            except BaseException as error:  # or else a judge would wait for ever
                cause = excerpt(f"{type(error).__name__}: {error}")
                message = "Asking for {}[{}] failed: {}".format(*item.key, cause)
                self._stop(HarnessError(message), item.key)

    def _ask(self, item: _Samples, index: int, told: str) -> None:
        turns = item.conversations[index]
        question = self._dialogue.question(item.question, turns, told)

        def store(answer: Answer, tried: bool = False) -> None:
            turn = Turn(**vars(answer), turn=len(turns) + 1, told=told, tried=tried)
            self._log.append(*item.key, index, turn)
            turns.append(_slim(turn))

        def try_design(design: str) -> Feedback:
            nonlocal told
            store(Answer(design), tried=True)
            feedback = self.reviews.ask(item.key, turns).result()
            told = feedback.text
            return feedback

        if isinstance(self._model, Agent):
            tries = self._dialogue.turns - 1 - len(turns)
            answer = self._model.work(question, index, tries, try_design)
        else:
            answer = self._model.answer(question, index)
            if turns and answer.delivery is Delivery.FAILED and exceeds_context(answer.message):
                with self._lock:
                    turns[-1] = replace(turns[-1], message=_CONTEXT_FULL)
                    self._finish(item)
                return
        store(answer)
        with self._lock:
            broken = self._count_failures(item, answer)
            self._advance(item, index)
        if broken:
            self._stop(
                InputError(
                    f"{FAILURES_TO_STOP} requests in a row failed ({answer.message.rstrip('.')}). "
                    "Fix that, and run the same command to go on."
                )
            )

    def _count_failures(self, item: _Samples, answer: Answer) -> bool:
        """Note how a request ended. Returns whether the model seems to fail for every prompt."""
        if answer.delivery is not Delivery.FAILED:
            self._failures.clear()
            self._any_answered = True
        # A recorded failure is data. And a resumed run may have only filtered samples left.
        elif not (item.answered or isinstance(self._model, Recorded)):
            self._failures.append(item.question.task_id)
        return len(self._failures) >= FAILURES_TO_STOP and (
            len(set(self._failures)) > 1 or not self._any_answered
        )

    def _stop(self, error: HwgenError, *failed: _Key) -> None:
        """Send no more requests. An item whose missing samples are all in flight may yet finish."""
        with self._lock:
            self._stopped_by = self._stopped_by or error
            keys = {*failed, *self._awaited, *self._queued} & self._items.keys()
            self._awaited.clear()
            self._queued.clear()
            for future in [self._items[key].future for key in keys]:
                if not future.done():
                    future.set_exception(self._stopped_by)


def _slim(turn: Turn) -> Turn:
    """Without what only the log needs, which can be far longer than the reply."""
    return replace(turn, reasoning="", sent={}, output=turn.output[-_OUTPUT_CHARACTERS:])
