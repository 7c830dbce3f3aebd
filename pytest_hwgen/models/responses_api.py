"""Translates between OpenAI's Responses API and the form of Chat Completions."""

from collections.abc import Mapping
from typing import Any

from pytest_hwgen.models.base import as_mapping

PATH = "/responses"
LACKS = frozenset({"seed", "top_k"})
"""The sampling settings that this API does not have."""

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def settings(chat: Mapping[str, Any]) -> dict[str, Any]:
    """A chat request's settings, under this API's names."""
    sent = {"store": False, **chat}  # or the server would keep every prompt and answer
    if "max_tokens" in sent:
        sent["max_output_tokens"] = sent.pop("max_tokens")
    if "reasoning_effort" in sent:
        effort = sent.pop("reasoning_effort")
        sent["reasoning"] = as_mapping(sent.get("reasoning")) | {"effort": effort}
    return sent


def as_chat(event: dict[str, Any]) -> dict[str, Any]:
    """A whole response, or a stream's last event, as a chat reply. Any other stays as it is."""
    if event.get("type") == "error" and "error" not in event:
        return {"error": event}
    response = as_mapping(event.get("response")) if event.get("type") in _LAST_EVENTS else event
    if response.get("object") != "response":
        return event
    content: list[str] = []
    reasoning: list[str] = []
    for item in _mappings(response.get("output")):
        parts = _mappings(item.get("content")) or _mappings(item.get("summary"))
        text = "".join(str(part.get("text") or part.get("refusal") or "") for part in parts)
        is_answer = item.get("type") == "message" and item.get("phase") != "commentary"
        (content if is_answer else reasoning).append(text)
    finish = "stop" if response.get("status") in ("completed", None) else "error"
    if response.get("status") == "incomplete":
        reason = as_mapping(response.get("incomplete_details")).get("reason")
        finish = reason if reason == "content_filter" else "length"
    message = {
        "content": "\n\n".join(content) if content else None,
        "reasoning": "\n\n".join(filter(None, reasoning)),
    }
    return response | {"choices": [{"message": message, "finish_reason": finish}]}


def _mappings(value: object) -> list[dict[str, Any]]:
    return list(map(as_mapping, value)) if isinstance(value, list) else []
