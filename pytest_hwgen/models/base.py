"""The interface that every model source implements, and the settings that it is given."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from pytest_hwgen.core.answers import Answer, Question
from pytest_hwgen.models.redaction import redact_fields

END_OF_MODULE = "endmodule"
"""Where a base model is stopped. Left alone, it goes on to invent another problem."""


@dataclass(frozen=True)
class Sampling:
    """The sampling settings of a run. `None` leaves a setting to the model or its server."""

    temperature: float = 0.3
    top_p: float = 0.95
    top_k: int | None = None
    max_tokens: int | None = None
    seed: int = 0
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] | None = None
    """More fields for each request, from --hwgen-extra-body."""

    @property
    def identity(self) -> dict[str, Any]:
        """The settings as they may be stored and shown."""
        settings = asdict(self)
        for name in ("reasoning_effort", "extra_body"):
            if not settings[name]:
                del settings[name]
        return redact_fields(settings)

    def seed_for(self, question: Question, index: int) -> int:
        """The seed of one reply, which depends only on the run's seed, the question and the index.

        Args:
            question: The problem, the task and the turn.
            index: The sample's number, from 0.

        Returns:
            A number from 1 to 2**31 - 1. Any server's integer holds it, and some servers ignore 0.
        """
        name = f"{self.seed}/{question.task_id}/{question.task}/{index}"
        name += f"/{question.turn}" * (question.turn > 1)
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) % (2**31 - 1) + 1


@dataclass(frozen=True)
class ModelOptions:
    """The options of a run that every model source is given."""

    sampling: Sampling = Sampling()
    base_url: str | None = None
    """The value of --hwgen-base-url. It may come from an ini file, so no source refuses it."""
    base_model: bool = False
    """Whether to continue `Prompt.prefix`, rather than reply to `Prompt.text`."""


class Model(Protocol):
    """What a model source returns. A subclass needs to define only `answer`.

    A source is a class or function in the entry-point group `pytest_hwgen.models`. For
    `--hwgen-model=NAME:ARGUMENT` it is called with the argument and the `ModelOptions`.

    Example:
        class Constant(Model):
            def __init__(self, argument: str, options: ModelOptions) -> None:
                self._text = argument

            def answer(self, question: Question, index: int) -> Answer:
                return Answer(self._text)
    """

    @property
    def identity(self) -> Mapping[str, Any]:
        """Whatever besides the prompt decides the answers, as JSON data without secrets.

        It is stored in run.json. Stored answers are reused only while it stays the same.
        """
        return {}

    def answer(self, question: Question, index: int) -> Answer:
        """Get one reply. Several threads call this at once.

        Args:
            question: The problem, the task and the conversation so far.
            index: The sample's number, from 0.

        Returns:
            The reply, or an answer with `Delivery.FAILED` if this one request failed.

        Raises:
            InputError: For a fault that would fail every request, such as a bad key. It stops
                the run.
        """

    def close(self) -> None:
        """Abandon any request in flight, and end any process that was started."""
        return


Source = Callable[[str, ModelOptions], Model]
"""Takes the text after the colon of `NAME:ARGUMENT`, which may be empty."""


def through_end_of_module(text: str) -> str:
    """A base model's text, without whatever follows its module."""
    body, end, _ = text.partition(END_OF_MODULE)
    return body + end


def encodable(text: str) -> str:
    """Replace unpaired surrogates, which JSON allows but no UTF-8 file can hold."""
    return text.encode(errors="replace").decode()


def as_count(value: object) -> int | None:
    """A token count or index from a server or a file, or None if it is not a valid one."""
    return value if type(value) is int and 0 <= value < 2**32 else None


def as_mapping(value: object) -> dict[str, Any]:
    """A JSON object from a server or a file, or an empty one if it is anything else."""
    return value if isinstance(value, dict) else {}
