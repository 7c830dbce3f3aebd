"""The seam between the harness and whatever writes the answers."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from pytest_hwgen.core.answers import Answer, Question

END_OF_MODULE = "endmodule"
"""Where a base model is stopped. Left alone, it goes on to invent another problem."""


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
