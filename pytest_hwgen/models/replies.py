"""Reads what an OpenAI-compatible server sends back, which is seldom quite what the API says."""

import json
import re
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.models.base import END_OF_MODULE, as_count, encodable, through_end_of_module


class Trouble(Enum):
    KEY = auto()
    QUOTA = auto()
    NOT_FOUND = auto()
    NOT_CHAT = auto()
    REJECTED = auto()  # this request will never be taken as it is
    RATE_LIMIT = auto()
    PASSING = auto()  # the same request may work next time
    NOT_JSON = auto()
    UNREACHABLE = auto()
    TIMEOUT = auto()


@dataclass
class RequestFailed(Exception):
    trouble: Trouble
    detail: str
    """In the server's own words, which may echo the key."""
    retry_after_s: float | None = None


_NO_QUOTA = re.compile(
    r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|out of credits"
    r"|billing_(?:hard_limit|not_active)|budget has been exceeded",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"(?:invalid|incorrect|valid)[_ ]api[_ ]key|api key not valid", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|not a valid) model|is pinned to"
    r"|model\b.{0,120}(?:not found|not exist)",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"flagged|moderation|content[_ ](?:filter|policy)", re.IGNORECASE)
_NOT_CHAT = re.compile(r"chat[_ ]template|not a chat model", re.IGNORECASE)


def failure(status: int, body: str, retry_after: str | None = None) -> RequestFailed:
    """What an error status and its body mean for the run."""
    complaint = _complaint(body)
    if status == 402 or _NO_QUOTA.search(complaint):
        trouble = Trouble.QUOTA
    elif status == 429:
        trouble = Trouble.RATE_LIMIT
    elif status < 500 and _FILTERED.search(complaint):
        trouble = Trouble.REJECTED
    elif status in (401, 403, 407) or _BAD_KEY.search(complaint):
        trouble = Trouble.KEY
    elif _NOT_CHAT.search(complaint):
        trouble = Trouble.NOT_CHAT
    elif status in (408, 409) or status >= 500:
        trouble = Trouble.PASSING
    elif status in (404, 405) or _NO_MODEL.search(complaint):
        trouble = Trouble.NOT_FOUND
    else:
        trouble = Trouble.REJECTED
    wait = re.fullmatch(r"\d+(?:\.\d+)?", (retry_after or "").strip())
    return RequestFailed(trouble, f"HTTP {status}: {complaint}", float(wait[0]) if wait else None)


def read_answer(body: bytes, *, base_model: bool) -> Answer:
    """The answer in a reply with status 200. Raises `RequestFailed` if it holds none."""
    text = body.decode("utf-8-sig", "replace")
    try:
        reply = _mapping(json.loads(text))
    except ValueError:
        raise RequestFailed(Trouble.NOT_JSON, f"not JSON: {_complaint(text)}") from None
    choices = reply.get("choices")
    choice = _mapping(choices[0] if isinstance(choices, list) and choices else None)
    # A gateway sends its status before it has heard from the model, and any error in the body.
    if error := reply.get("error") or choice.get("error"):
        code = str(_mapping(error).get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
        raise failure(status, json.dumps({"error": error}))
    if not choice:
        raise RequestFailed(Trouble.PASSING, "the reply has no choices")

    finish = choice.get("finish_reason")
    if finish == "content_filter":
        raise RequestFailed(Trouble.REJECTED, "the server's content filter withheld the answer")
    if finish in ("error", "abort", "insufficient_system_resource"):
        raise RequestFailed(Trouble.PASSING, f"the server gave up on the answer ({finish})")
    truncated = finish in ("length", "max_tokens", "model_length")

    message = _mapping(choice.get("message"))
    content = _text(choice.get("text") if base_model else message.get("content"))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or ""
    if content is None:
        content = _text(message.get("refusal"))
    if content is None and not (truncated or reasoning):
        # Nothing shows that the model ran, so this can't be held against it.
        raise RequestFailed(Trouble.PASSING, "the reply has no content")
    content = content or ""
    if base_model:
        if END_OF_MODULE in content:
            content, truncated = through_end_of_module(content), False
        # Most servers leave the stop word out, and don't say whether it was why they stopped.
        elif content.strip() and not truncated:
            content += END_OF_MODULE

    usage = _mapping(reply.get("usage"))
    return Answer(
        content,
        Delivery.TRUNCATED if truncated else Delivery.WHOLE,
        reasoning=reasoning,
        prompt_tokens=as_count(usage.get("prompt_tokens")),
        completion_tokens=as_count(usage.get("completion_tokens")),
    )


def _complaint(body: str) -> str:
    try:
        return _words(json.loads(body))
    except ValueError:
        title = re.search(r"<title>([^<]*)", body[:10_000], re.IGNORECASE)
        return title[1] if title else body[:10_000] or "no message"


def _words(error: object) -> str:
    """The telling parts of an error. Others may echo the request, and so name every setting."""
    if isinstance(error, list):
        return " ".join(_words(part) for part in error)
    if isinstance(error, dict):
        keys = ("error", "detail", "message", "msg", "loc", "param", "code")
        parts = [error[key] for key in keys if not isinstance(error.get(key), int | None)]
        if error.get("type") == "insufficient_quota" and error["type"] not in parts:
            parts.append(error["type"])
        return " ".join(_words(part) for part in parts) or json.dumps(error)
    return str(error)


def _text(content: object) -> str | None:
    if isinstance(content, list):
        parts = [part for part in map(_mapping, content) if part.get("type") == "text"]
        return "".join(_text(part.get("text")) or "" for part in parts)
    return encodable(content) if isinstance(content, str) else None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
