"""What a model is asked, and what it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pytest_hwgen.core.tasks import Task


@dataclass(frozen=True)
class Prompt:
    text: str
    """The user's message to a chat model."""
    prefix: str
    """The text for a base model to continue: comments, any given code, and the module header."""
    system: str = ""
    """A system message that comes with the problem's suite."""


@dataclass(frozen=True)
class Question:
    """One problem under one task, as `Model.answer` receives it."""

    task_id: str
    task: Task
    prompt: Prompt
    """All that the model is to read as one text, with any system message and earlier turns."""
    designs: Mapping[str, str] = field(default_factory=dict)
    """The problem's own designs by name, for `reference` and `demo`. No real model sees them."""
    reference: str = "baseline"
    """The name of the design that is this task's own reference."""
    chat: tuple[tuple[str, str], ...] = ()
    """Each message's role and content, if there is more than the prompt."""

    @property
    def messages(self) -> list[dict[str, str]]:
        """The same as `prompt.text` for a chat model: a `role` and `content` for each message."""
        chat = self.chat or [("user", self.prompt.text)]
        return [{"role": role, "content": content} for role, content in chat]

    @property
    def turn(self) -> int:
        """The number of the reply that is asked for, from 1."""
        return 1 + sum(role == "assistant" for role, _ in self.chat)


class Delivery(StrEnum):
    """How a request ended. Only a whole reply is simulated."""

    WHOLE = "whole"
    TRUNCATED = "truncated"  # cut off by a limit on its length, which counts against the model
    FAILED = "failed"  # the request failed, which is no fault of the model


@dataclass(frozen=True)
class Answer:
    """One reply of a model.

    Example:
        Answer("module inv(input a, output y); assign y = ~a; endmodule")
        Answer("", Delivery.FAILED, "The server timed out.")
    """

    completion: str
    """The reply's whole text, with any prose and code fences."""
    delivery: Delivery = Delivery.WHOLE
    message: str = ""
    """Why the request failed."""
    reasoning: str = ""
    """Text that the server kept apart from the reply. It is stored, and never judged."""
    sent: Mapping[str, Any] = field(default_factory=dict)
    """The settings that were really sent, without the prompt."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    refused: tuple[str, ...] = ()
    """The sampling settings that the server would not take, and so chose for itself."""
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None
    """The prompt tokens that the server read from its cache."""
    cost: float | None = None
    """In the server's own currency."""
    served_by: str = ""
    """The model's name and version, as the server gave them."""
    output: str = ""
    """What an agent printed."""


USAGE = ("prompt_tokens", "completion_tokens", "reasoning_tokens", "cached_tokens", "cost")


def total_usage(replies: Iterable[object]) -> dict[str, Any]:
    """The sum of each field in `USAGE` that any of these answers or samples has."""
    totals: dict[str, Any] = {}
    for reply in replies:
        for name in USAGE:
            if (amount := getattr(reply, name)) is not None:
                totals[name] = totals.get(name, 0) + amount
    return totals
