"""One OpenAI-compatible server: its address, its key, and how long to keep trying it."""

import base64
import os
import random
import threading
import uuid
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.models.redaction import excerpt, keys_in, redact
from pytest_hwgen.models.replies import RequestFailed, Trouble, failure

if TYPE_CHECKING:
    import openai

T = TypeVar("T")

REQUEST_ID_PREFIX = "hwgen-"
TIMEOUT_S = 1800.0
FIRST_PAUSE_S = 0.5
_LONGEST_PAUSE_S = 30.0
_LONGEST_RETRY_AFTER_S = 120.0
_TIMEOUTS_IN_A_ROW = 3
# A rate limit is waited out for over a minute, the usual window. A request that timed out may
# still be running, and be paid for, so it is not sent again.
_ATTEMPTS = {Trouble.PASSING: 6, Trouble.NOT_JSON: 6, Trouble.UNREACHABLE: 6, Trouble.RATE_LIMIT: 9}

_OPENAI_URL = "https://api.openai.com/v1"
_GO_ON = "and run the same command to go on."
_FATAL = {
    Trouble.KEY: ("refused the key", "Set OPENAI_API_KEY to a key for this server and model."),
    Trouble.QUOTA: ("says that the quota is used up", f"Add credit, {_GO_ON}"),
    Trouble.NOT_FOUND: (
        "does not have this model",
        "Check the model's name, and --hwgen-base-url, which usually ends in /v1.",
    ),
    Trouble.NOT_CHAT: ("can't chat with this model", "For a base model, add --hwgen-base-model."),
}
_FATAL_IF_LASTING = {
    Trouble.UNREACHABLE: ("can't be reached", f"Start it or correct --hwgen-base-url, {_GO_ON}"),
    Trouble.NOT_JSON: (
        "does not answer as an OpenAI-compatible API",
        "Check the server, and --hwgen-base-url, which usually ends in /v1.",
    ),
    Trouble.RATE_LIMIT: ("keeps refusing requests", f"Wait or lower --hwgen-concurrency, {_GO_ON}"),
    Trouble.TIMEOUT: ("has stopped answering", f"Restart it, {_GO_ON}"),
}


class Endpoint:
    def __init__(self, base_url: str | None) -> None:
        url = (base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL).strip()
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            shown = excerpt(url.rpartition("@")[2])
            raise InputError(
                f"The base URL {shown!r} is not a web address. "
                "Write it as in --hwgen-base-url=http://localhost:8000/v1."
            )
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not self._key and parts.hostname == urlsplit(_OPENAI_URL).hostname:
            raise InputError(
                "OPENAI_API_KEY is not set. Set it, or name another server with --hwgen-base-url."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has. Set it again.")
        path = parts.path.rstrip("/").removesuffix("/completions").removesuffix("/chat")
        self._url = parts._replace(path=path, query="", fragment="").geturl()
        self._query = dict(parse_qsl(parts.query))
        self.keys = [self._key, *keys_in(url)]
        if parts.password:
            login = unquote(f"{parts.username}:{parts.password}")
            self.keys += [unquote(parts.password), base64.b64encode(login.encode()).decode()]
        self.label = redact(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}")

        self._lock = threading.Lock()
        self._client: openai.OpenAI | None = None
        self._stopped = threading.Event()
        self._stopped_by: HwgenError = HarnessError("The run was stopped.")
        self._reached = False
        self._successes = 0
        self._timeouts = 0
        self._failing = False
        """A request used up its attempts, and none has worked since it began."""

    def post(self, path: str, body: Mapping[str, Any], read: Callable[[bytes], T]) -> T:
        """Raises `RequestFailed` for this request alone, or `InputError` for every request."""
        successes_before = self._successes
        attempt = 0
        while not self._stopped.is_set():
            attempt += 1
            try:
                result = read(self._send(path, body))
            except RequestFailed as failed:
                too_long = (failed.retry_after_s or 0) > _LONGEST_RETRY_AFTER_S
                if too_long or attempt >= self._attempts(failed.trouble):
                    self._give_up(failed, alone=self._successes > successes_before)
                self._stopped.wait(_pause_s(attempt, failed.retry_after_s))
            else:
                with self._lock:
                    self._successes += 1
                    self._timeouts, self._failing = 0, False
                return result
        raise self._stopped_by

    def stop(self, what: str, failed: RequestFailed, fix: str) -> NoReturn:
        """End the run. Requests that are waiting for another attempt are not sent again."""
        detail = excerpt(failed.detail, self.keys)
        self._stopped_by = InputError(f"The server at {self.label} {what} ({detail}). {fix}")
        self._stopped.set()
        raise self._stopped_by from None

    def close(self) -> None:
        self._stopped.set()
        if self._client is not None:
            self._client.close()

    def _attempts(self, trouble: Trouble) -> int:
        if trouble is Trouble.UNREACHABLE and not self._reached:
            return 2
        if trouble is Trouble.PASSING and self._failing:
            return 1
        return _ATTEMPTS.get(trouble, 1)

    def _give_up(self, failed: RequestFailed, *, alone: bool) -> NoReturn:
        """`alone` means that other requests worked while this one did not."""
        trouble = failed.trouble
        with self._lock:
            self._timeouts += trouble is Trouble.TIMEOUT
            # One prompt can bring on a server error every time, so that never ends the run.
            self._failing |= trouble is Trouble.PASSING and not alone
            lasting = (
                self._timeouts >= _TIMEOUTS_IN_A_ROW if trouble is Trouble.TIMEOUT else not alone
            )
        if trouble in _FATAL or (lasting and trouble in _FATAL_IF_LASTING):
            what, fix = (_FATAL | _FATAL_IF_LASTING)[trouble]
            self.stop(what, failed, fix)
        raise failed

    def _send(self, path: str, body: Mapping[str, Any]) -> bytes:
        import openai

        with self._lock:
            if self._client is None:
                self._client = openai.OpenAI(
                    api_key=self._key or "none",
                    base_url=self._url,
                    default_query=self._query,
                    timeout=openai.Timeout(TIMEOUT_S, connect=15),
                    max_retries=0,  # its own would also retry an empty quota, and can't be stopped
                )
        headers = {"X-Request-Id": f"{REQUEST_ID_PREFIX}{uuid.uuid4()}"}
        try:
            content = self._client.post(
                path, body=body, cast_to=bytes, options={"headers": headers}
            )
        except openai.APIStatusError as error:
            self._reached = True
            reply = error.response
            raise failure(reply.status_code, reply.text, reply.headers.get("retry-after")) from None
        except openai.APIConnectionError as error:
            # By name, since the HTTP library under the client differs between its versions.
            kind = type(error.__cause__).__name__
            if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
                raise RequestFailed(Trouble.UNREACHABLE, str(error.__cause__)) from None
            self._reached = True
            if isinstance(error, openai.APITimeoutError):
                raise RequestFailed(Trouble.TIMEOUT, f"no reply in {TIMEOUT_S:g} s") from None
            raise RequestFailed(Trouble.PASSING, f"{kind}: {error.__cause__}") from None
        self._reached = True
        return content


def _pause_s(attempt: int, retry_after_s: float | None) -> float:
    if retry_after_s is not None:
        return retry_after_s
    # The jitter keeps requests that failed together from coming back together.
    return min(FIRST_PAUSE_S * 2.0 ** (attempt - 1), _LONGEST_PAUSE_S) * random.uniform(0.75, 1.25)
