"""Classifies the errors of OpenAI-compatible servers, whose status codes alone are misleading."""

import json
import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto


class Cause(Enum):
    KEY = auto()
    QUOTA = auto()
    NOT_FOUND = auto()
    NOT_CHAT = auto()
    OTHER_API = auto()  # the model is served, but not by this API
    REJECTED = auto()  # this request will never be accepted as it is
    FILTERED = auto()
    OUTPUT_LIMIT = auto()  # the model ran and was cut off, so its answer is truncated
    RATE_LIMIT = auto()
    TRANSIENT = auto()  # the same request may work next time
    NOT_JSON = auto()
    UNREACHABLE = auto()
    TIMEOUT = auto()


@dataclass
class RequestFailed(Exception):
    cause: Cause
    detail: str
    """In the server's own words, which may echo the key."""
    retry_after_s: float | None = None


_OUTPUT_LIMIT = r"model output limit was reached|max_tokens_exceeded|token repeat limit reached"
_NO_QUOTA = (
    r"insufficient[_ ](?:quota|credits?|balance|funds)|credit balance|out of credits"
    r"|billing_(?:hard_limit|not_active)|budget has been exceeded|key limit exceeded"
    r"|reached your .{0,40}usage limit"
)
_FILTERED = r"flagged|moderation|content[_ ](?:filter|policy)"
_UNSUPPORTED = r"(?:(?:not|n't) (?:\w+ )?(?:support|implement|allow)|unsupported|disabled)"
_NO_STREAMING = (
    rf"\bstream.{{0,40}}{_UNSUPPORTED}|{_UNSUPPORTED}.{{0,40}}\bstream|verified to stream"
)
_BAD_KEY = r"(?:invalid|incorrect|valid)[_ ]api[_ ]key|api key not valid"
_NOT_CHAT = r"chat[_ ]template"
_OTHER_API = r"not a chat model|v1/responses|responses api|chatCompletion operation does not work"
_TOO_LONG = (
    r"context[_ ](?:length|window|size)|maximum (?:model|prompt) length|model's context"
    r"|(?:prompt|input) is too long|input token count"
)
_NO_MODEL = (
    r"model_not_found|(?:invalid|unknown|not a valid) model|is pinned to"
    r"|model\b.{0,120}(?:not found|not exist)"
)
# Other fields may echo the request, and so name every setting.
_MESSAGE_FIELDS = ("error", "detail", "message", "msg", "loc", "param", "code")


def failure(status: int, body: str, retry_after: str | None = None) -> RequestFailed:
    """What an error status, its body and its Retry-After header mean for the run."""
    message, wait_s = error_message(body), _seconds(retry_after or "")

    def says(pattern: str) -> bool:
        return bool(re.search(pattern, message, re.IGNORECASE))

    if says(_OUTPUT_LIMIT):
        cause = Cause.OUTPUT_LIMIT
    elif status in (402, 503, 529) and wait_s is not None:
        cause = Cause.RATE_LIMIT
    elif status == 402 or says(_NO_QUOTA):
        cause = Cause.QUOTA
    elif status == 429:
        cause = Cause.RATE_LIMIT
    elif status < 500 and says(_FILTERED):
        cause = Cause.FILTERED
    elif status in (400, 404) and says(_OTHER_API):
        cause = Cause.OTHER_API
    elif status == 501 or says(_NO_STREAMING):
        cause = Cause.REJECTED
    elif status in (401, 403, 407) or says(_BAD_KEY):
        cause = Cause.KEY
    elif says(_NOT_CHAT):
        cause = Cause.NOT_CHAT
    elif status in (504, 524):  # a gateway gave up waiting, but the model may still be running
        cause = Cause.TIMEOUT
    elif status in (408, 409) or status >= 500:
        cause = Cause.TRANSIENT
    elif status in (404, 405) or says(_NO_MODEL):
        cause = Cause.NOT_FOUND
    else:
        cause = Cause.REJECTED
    return RequestFailed(cause, f"HTTP {status}: {message}", wait_s)


def exceeds_context(message: str) -> bool:
    """Whether a failed request's message says that the prompt is too long for the model."""
    return bool(re.search(_TOO_LONG, message, re.IGNORECASE))


def error_message(body: str) -> str:
    """The message in a JSON error, the title of an HTML page, or else the text itself."""
    try:
        return _message(json.loads(body))
    except ValueError:
        title = re.search(r"<title>([^<]*)", body[:10_000], re.IGNORECASE)
        return title[1] if title else body[:10_000] or "no message"


def _message(error: object) -> str:
    if isinstance(error, list):
        return " ".join(map(_message, error))
    if not isinstance(error, dict):
        return str(error)
    parts = [error.get(field) for field in _MESSAGE_FIELDS]
    if error.get("type") == "insufficient_quota" and error["type"] not in parts:
        parts.append(error["type"])
    # OpenRouter says only "Provider returned error", and puts the provider's own error here.
    if isinstance(metadata := error.get("metadata"), dict):
        raw = metadata.get("raw")
        parts += [error_message(raw) if isinstance(raw, str) else raw, metadata.get("error_type")]
    return _message([p for p in parts if not isinstance(p, int | None)]) or json.dumps(error)


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after.strip()):
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return max(mktime_tz(date) - time.time(), 0) if date and date[0] <= 9999 else None
