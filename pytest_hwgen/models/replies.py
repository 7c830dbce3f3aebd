"""Reads a reply with status 200, whether it is one JSON document or a stream of events."""

import codecs
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.models import responses_api
from pytest_hwgen.models.base import END_OF_MODULE, as_mapping, encodable, through_end_of_module
from pytest_hwgen.models.failures import Cause, RequestFailed, error_message, failure
from pytest_hwgen.models.usage import read_usage

REQUEST_ID_PREFIX = "hwgen-"

# Finish reasons, in lower case. Gemini sends "content_filter: RECITATION", or its own names.
_FILTERED = re.compile(r"content_filter|recitation|safety|blocklist|prohibited_content|spii")
_ABORTED = re.compile(r"(?:\w+_)?error|abort(?:ed)?|cancell?ed|insufficient_system_resource")
_CUT_OFF = re.compile(r"(?:model_)?length|max_tokens|model_context_window_exceeded|repetition")
_REPEATS = 20
_VERSION = ("model", "provider", "system_fingerprint")
_STATUSES = {"rate_limit_exceeded": 429, "invalid_prompt": 400, "context_length_exceeded": 400}


@dataclass
class ServerReply:
    """The fields of a reply, summed over its events. A JSON document is a single event."""

    id: str = ""
    pieces: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    finish: str = ""
    usage: dict[str, Any] = field(default_factory=dict)
    version: dict[str, str] = field(default_factory=dict)
    ended: bool = False
    """The whole document arrived, or the stream's last event."""

    def add(self, event: dict[str, Any]) -> None:
        event = responses_api.as_chat(event)
        choices = event.get("choices")
        choice = as_mapping(choices[0] if isinstance(choices, list) and choices else None)
        message = as_mapping(choice.get("delta") or choice.get("message"))
        texts = {
            "content": message.get("content", choice.get("text")),
            "reasoning": message.get("reasoning_content") or message.get("reasoning"),
            "refusal": message.get("refusal"),
        }
        for name, value in texts.items():
            if (text := _text(value)) is not None:
                self.pieces[name].append(text)
        self.id = self.id or str(event.get("id") or "")
        self.usage = as_mapping(event.get("usage")) or self.usage
        self.version |= {name: str(event[name]) for name in _VERSION if event.get(name)}
        # OpenRouter can report a provider's filter as an ordinary stop.
        native = str(choice.get("native_finish_reason")).lower()
        finish = native if _FILTERED.match(native) else choice.get("finish_reason")
        self.finish = str(finish or self.finish).lower()
        # A gateway sends its status before it has heard from the model, and any error in the body.
        if error := event.get("error") or choice.get("error"):
            code = str(as_mapping(error).get("code"))
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else _STATUSES.get(code, 502)
            failed = failure(status, json.dumps({"error": error}))
            if failed.cause is not Cause.OUTPUT_LIMIT:
                raise failed
            self.finish = "length"

    def text(self, name: str) -> str:
        return encodable("".join(self.pieces[name]))


def read_reply(chunks: Iterable[bytes]) -> ServerReply:
    """Raises `RequestFailed` if the body reports an error, or is not JSON."""
    reply, lines = ServerReply(), _lines(chunks)
    first = next((line for line in lines if line.strip()), b"").removeprefix(codecs.BOM_UTF8)
    body = itertools.chain([first], lines)
    # Some servers ignore `stream`, and some give a stream the wrong content type.
    if not re.match(rb"(?:data|event|id|retry)?:", first):
        reply.add(_event(b"\n".join(body), Cause.NOT_JSON))
        reply.ended = True
        return reply
    try:
        for line in body:
            name, _, data = line.partition(b":")
            if data.strip() == b"[DONE]":
                reply.ended = True
                break
            if name == b"data" and data.strip():
                reply.add(_event(data, Cause.TRANSIENT))
            elif name == b"error":  # llama.cpp
                reply.add({"error": _event(data, Cause.TRANSIENT)})
            elif line.startswith(b"{"):  # an error that is not wrapped as an event
                reply.add(_event(line, Cause.TRANSIENT))
    except RequestFailed:
        # After the finish reason only the token counts are missing, which is not worth a retry.
        if reply.finish != "stop" and not _CUT_OFF.fullmatch(reply.finish):
            raise
    return reply


def read_answer(reply: ServerReply, *, base_model: bool) -> Answer:
    """The answer in a reply. Raises `RequestFailed` if it holds none."""
    finish = reply.finish
    if _FILTERED.match(finish):
        raise RequestFailed(Cause.FILTERED, f"a content filter withheld the answer ({finish})")
    if _ABORTED.fullmatch(finish):
        raise RequestFailed(Cause.TRANSIENT, f"the server gave up on the answer ({finish})")
    content, reasoning = reply.text("content") or reply.text("refusal"), reply.text("reasoning")
    usage = read_usage(reply.usage)
    tokens = usage["completion_tokens"]
    truncated = bool(_CUT_OFF.fullmatch(finish))
    if not finish:
        # When Ollama cuts off a model that repeats itself, it gives no reason and counts no tokens.
        uncounted = bool(content.strip()) and tokens == 0 and END_OF_MODULE not in content
        truncated = _ends_in_repeats(content or reasoning) or (reply.ended and uncounted)
        if not (truncated or reply.ended):
            raise RequestFailed(Cause.TRANSIENT, "the reply broke off")
    model_stopped = finish and (reasoning or reply.pieces["content"])
    if not (content.strip() or truncated or model_stopped):
        # Nothing shows that the model chose to say nothing, so this can't be held against it.
        raise RequestFailed(Cause.TRANSIENT, "the reply has no content")
    if base_model:
        if END_OF_MODULE in content:
            content, truncated = through_end_of_module(content), False
        # Most servers leave the stop word out, and don't say whether it was why they stopped.
        elif content.strip() and not truncated:
            content += END_OF_MODULE
    return Answer(
        content,
        Delivery.TRUNCATED if truncated else Delivery.WHOLE,
        reasoning=reasoning,
        served_by=" ".join(reply.version[name] for name in _VERSION if name in reply.version),
        **usage,
    )


def _ends_in_repeats(text: str) -> bool:
    tail = re.sub(r"\s", " ", text[-100 * _REPEATS :])
    return bool(tail) and any(tail.endswith(tail[-size:] * _REPEATS) for size in range(1, 100))


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        *lines, rest = (rest + chunk).split(b"\n")
        yield from lines
    yield rest


def _event(data: bytes, otherwise: Cause) -> dict[str, Any]:
    text = data.decode(errors="replace")
    try:
        return as_mapping(json.loads(text))
    except ValueError:
        raise RequestFailed(otherwise, f"not JSON: {error_message(text)}") from None


def _text(content: object) -> str | None:
    if isinstance(content, list):
        parts = [part for part in map(as_mapping, content) if part.get("type") == "text"]
        return "".join(_text(part.get("text")) or "" for part in parts)
    return content if isinstance(content, str) else None
