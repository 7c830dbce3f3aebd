"""A reply's text, from the forms in which trainers hold it."""

from collections.abc import Mapping, Sequence
from typing import Any

from pytest_hwgen.core.errors import InputError

Reply = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""Text, a chat message, or a conversation, of which the assistant's last message counts."""

_TEXT = ("text", "output_text")  # other parts, such as reasoning, are no answer


def text_of(reply: Reply) -> str:
    if isinstance(reply, str):
        return reply
    messages = reply if isinstance(reply, Sequence) else [reply]
    own = [m for m in messages if isinstance(m, Mapping) and m.get("role") == "assistant"]
    match (own[-1].get("content") or "") if own else None:
        case str(text):
            return text
        case [*parts] if all(isinstance(part, Mapping) for part in parts):
            return "".join(str(part.get("text")) for part in parts if part.get("type") in _TEXT)
    raise InputError(
        f"{reply!r:.60} is no reply. Give its text, a chat message whose role is assistant, or a "
        "list of messages that has one."
    )
