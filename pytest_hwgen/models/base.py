"""The seam between the harness and whatever writes the answers."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from pytest_hwgen.tasks import Task

END_OF_MODULE = "endmodule"
"""Where a base model is stopped. Left alone, it goes on to invent another problem."""


@dataclass(frozen=True)
class Prompt:
    text: str
    """The user's message to a chat model."""
    prefix: str
    """The same for a base model to continue: comments, any given code, and the module header."""


@dataclass(frozen=True)
class Question:
    """One problem under one task."""

    task_id: str
    task: Task
    prompt: Prompt
    designs: Mapping[str, str] = field(default_factory=dict)
    """The problem's own designs by name, for `reference` and `demo`. No real model sees them."""
    reference: str = "baseline"
    """The name of the design that is this task's own reference."""


class Delivery(StrEnum):
    WHOLE = "whole"
    TRUNCATED = "truncated"  # cut off by the token limit
    FAILED = "failed"  # the request failed, which is no fault of the model


@dataclass(frozen=True)
class Answer:
    completion: str
    """As it came."""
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


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.3
    top_p: float = 0.95
    top_k: int | None = None
    max_tokens: int | None = None
    seed: int = 0

    def seed_for(self, question: Question, index: int) -> int:
        """One sample's seed. It fits any server's integer, and is never 0, which some ignore."""
        name = f"{self.seed}/{question.task_id}/{question.task}/{index}"
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) % (2**31 - 1) + 1


class Model(Protocol):
    @property
    def identity(self) -> Mapping[str, Any]:
        """Whatever besides the prompt decides the answers, as plain data without secrets."""

    def answer(self, question: Question, index: int) -> Answer:
        """Sample number `index`. Called from several threads.

        A request that fails gives `Delivery.FAILED`. A fault that would fail every request, such as
        a bad key, raises `InputError`, which stops the run.
        """

    def close(self) -> None:
        """Abandon any request in flight, and end any process that was started."""


def through_end_of_module(text: str) -> str:
    """A base model's text, without whatever follows its module."""
    body, end, _ = text.partition(END_OF_MODULE)
    return body + end


def encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no UTF-8 file can hold."""
    return text.encode(errors="replace").decode()


def as_count(value: object) -> int | None:
    """A count from a server or a file, if it is one."""
    return value if type(value) is int and 0 <= value < 2**32 else None
