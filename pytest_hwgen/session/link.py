"""What passes between the processes that judge and the one that samples and stores.

Only the controller holds the model, its key and the run's folder. So workers need no shared disk,
and the number of requests in flight does not depend on how many workers there are.
"""

import contextlib
import itertools
import json
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar

import msgspec

from pytest_hwgen.core.answers import Question
from pytest_hwgen.core.conversation import Feedback, Turn
from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.run.evaluation import Evaluation
from pytest_hwgen.run.reviews import Review
from pytest_hwgen.store.records import Item

T = TypeVar("T")

Counts = Mapping[str, Mapping[Task, int]]

REPORT_KEY = "hwgen_outcome"
"""The attribute of a test report that carries an encoded `ItemOutcome`."""


@dataclass(frozen=True)
class Collection:
    items: tuple[Item, ...] = ()
    """The items of the whole run, before sharding."""
    questions: tuple[Question, ...] = ()
    """This shard's questions, in the order in which they run."""
    tools: Mapping[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    """The files and folders of the problems, which an agent must not see."""
    suite_problems: int = 0
    refusal: str = ""
    """Why the run can't start."""


@dataclass(frozen=True)
class ItemOutcome:
    """An item's result, on its way to the controller."""

    task_id: str
    task: Task
    evaluation: Evaluation
    broken: str = ""
    error: str = ""


class Link(Protocol):
    def counts(self, known_ids: list[str]) -> "Future[Counts | None]":
        """How many samples each item has, where recorded answers decide that."""

    def collected(self, collection: Collection) -> "Future[None]": ...

    def review(
        self, worker: str, task_id: str, task: Task, feedback: list[Feedback] | None
    ) -> "Future[Review | None]":
        """Replies to any item that need feedback, or None once this item's conversations end.

        `feedback` is on the replies that the last call gave.
        """

    def conversations(self, task_id: str, task: Task) -> "Future[list[list[Turn]]]": ...


def encode(value: object) -> str:
    """One ASCII string, since xdist's channel carries neither enums nor lone surrogates."""
    return json.dumps(msgspec.to_builtins(value))


def decode(text: str, kind: type[T] | Any) -> T:
    value: T = msgspec.convert(json.loads(text), kind)
    return value


def settled(compute: Callable[[], T]) -> "Future[T]":
    """A finished future that holds the function's result or error."""
    future: Future[T] = Future()
    try:
        future.set_result(compute())
    except HwgenError as error:
        future.set_exception(error)
    return future


_ARGUMENTS = {
    "counts": tuple[list[str]],
    "collected": tuple[Collection],
    "review": tuple[str, str, Task, list[Feedback] | None],
    "conversations": tuple[str, Task],
}


class RemoteLink:
    """A worker's end of an execnet channel."""

    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._numbers = itertools.count()

    def counts(self, known_ids: list[str]) -> "Future[Counts | None]":
        return settled(lambda: self._call(Counts | None, "counts", known_ids))

    def collected(self, collection: Collection) -> "Future[None]":
        return settled(lambda: self._call(None, "collected", collection))

    def review(
        self, worker: str, task_id: str, task: Task, feedback: list[Feedback] | None
    ) -> "Future[Review | None]":
        return settled(lambda: self._call(Review | None, "review", worker, task_id, task, feedback))

    def conversations(self, task_id: str, task: Task) -> "Future[list[list[Turn]]]":
        return settled(lambda: self._call(list[list[Turn]], "conversations", task_id, task))

    def _call(self, kind: Any, method: str, *arguments: object) -> Any:
        number = next(self._numbers)
        self._channel.send((number, method, encode(arguments)))
        # A call that was interrupted, as by pytest-timeout, still gets its reply, at any time.
        replied_to = None
        while replied_to != number:
            replied_to, status, text = self._channel.receive()
        if status == "done":
            return decode(text, kind)
        raise (InputError if status == "refused" else HarnessError)(decode(text, str))


def serve(channel: Any, link: Link) -> None:
    """Answer a worker's calls. They arrive on execnet's receiving thread, which must not block."""

    def reply(number: int, future: "Future[Any]") -> None:
        try:
            message = ("done", encode(future.result()))
        except Exception as error:
            message = ("refused" if isinstance(error, InputError) else "failed", encode(str(error)))
        with contextlib.suppress(OSError):  # the worker has died, which xdist reports
            channel.send((number, *message))

    def receive(call: tuple[int, str, str]) -> None:
        number, method, arguments = call
        future = getattr(link, method)(*decode(arguments, _ARGUMENTS[method]))
        future.add_done_callback(partial(reply, number))

    channel.setcallback(receive)
