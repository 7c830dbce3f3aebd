"""The turns of a conversation, and the feedback between them."""

from dataclasses import dataclass
from enum import StrEnum

from pytest_hwgen.core.answers import Answer


class FeedbackLevel(StrEnum):
    COMPILE = "compile"
    TEST = "test"


@dataclass(frozen=True)
class Turn(Answer):
    """A reply in its conversation: a row of answers.jsonl."""

    turn: int = 1
    told: str = ""
    """The feedback on the reply before this one."""
    tried: bool = False
    """An agent gave this design to `hwgen try`, and then went on."""


@dataclass(frozen=True)
class Feedback:
    text: str
    passed: bool = False
    finished: bool = False
    """There is nothing more to ask the model for."""
    error: bool = False
    """The reply could not be judged. `text` says why, and is not for the model."""
