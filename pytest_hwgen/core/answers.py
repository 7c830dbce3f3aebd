"""What a model is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pytest_hwgen.core.tasks import Task


@dataclass(frozen=True)
class Prompt:
    text: str
    """The user's message to a chat model."""
    prefix: str
    """The same for a base model to continue: comments, any given code, and the module header."""


@dataclass(frozen=True)
class Question:
    """One problem under one task, as `Model.answer` receives it."""

    task_id: str
    task: Task
    prompt: Prompt
    designs: Mapping[str, str] = field(default_factory=dict)
    """The problem's own designs by name, for `reference` and `demo`. No real model sees them."""
    reference: str = "baseline"
    """The name of the design that is this task's own reference."""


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
