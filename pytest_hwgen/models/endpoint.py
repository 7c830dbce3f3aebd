"""Retries the requests to one server, and decides when a failure stops the whole run."""

import itertools
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from pytest_hwgen.core.errors import HarnessError, HwgenError, InputError
from pytest_hwgen.models.address import Address
from pytest_hwgen.models.failures import Cause, RequestFailed
from pytest_hwgen.models.redaction import excerpt
from pytest_hwgen.models.replies import ServerReply

if TYPE_CHECKING:
    from pytest_hwgen.models.connection import ServerConnection

T = TypeVar("T")

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 15.0
LONGEST_THROTTLE_S = 600.0
RETRY_FOR_S = {
    Cause.RATE_LIMIT: 120.0,  # twice the usual window
    Cause.TRANSIENT: 60.0,
    Cause.UNREACHABLE: 60.0,
    Cause.NOT_JSON: 15.0,
}
"""A request that timed out may still be running, and be paid for, so it is not sent again."""

_GO_ON = "and run the same command to go on."
NOT_CHAT = ("can't chat with this model", "For a base model, add --hwgen-base-model.")
_FATAL = {
    Cause.KEY: ("refused the key", "Set OPENAI_API_KEY to a key for this server and model."),
    Cause.QUOTA: ("says that the quota is used up", f"Add credit or raise the limit, {_GO_ON}"),
    Cause.NOT_FOUND: (
        "does not have this model",
        "Check the model's name, and --hwgen-base-url, which usually ends in /v1.",
    ),
    Cause.NOT_CHAT: NOT_CHAT,
}
_FATAL_IF_NOTHING_WORKS = {
    Cause.UNREACHABLE: ("can't be reached", f"Start it or correct --hwgen-base-url, {_GO_ON}"),
    Cause.NOT_JSON: (
        "does not answer as an OpenAI-compatible API",
        "Check the server, and --hwgen-base-url, which usually ends in /v1.",
    ),
    Cause.RATE_LIMIT: ("keeps refusing requests", f"Wait or lower --hwgen-concurrency, {_GO_ON}"),
}
_KEY_WITHHELD = (
    "wants a key",
    "OPENAI_API_KEY holds a key of OpenAI's, which was not sent. Set it to this server's key, "
    "or set OPENAI_BASE_URL to this address to send it.",
)


class Endpoint:
    def __init__(self, address: Address, secrets: Sequence[str]) -> None:
        self._address = address
        self._secrets = secrets
        self._lock = threading.Lock()
        self._connection: ServerConnection | None = None
        self._stopped = threading.Event()
        self._stopped_by: HwgenError = HarnessError("The run was stopped.")
        self._reached = False
        self._last_success = -float("inf")
        self._failing = False
        """A request used up its retries, and none has worked since it began."""

    def post(
        self,
        path: str,
        body: Mapping[str, Any],
        read: Callable[[ServerReply], T],
        *,
        guessed_path: bool = False,
    ) -> T:
        """Raises `RequestFailed` for this request alone, or `InputError` for every request."""
        connection, began = self._connected(), time.monotonic()
        for attempt in itertools.count(1):
            if self._stopped.is_set():
                break
            try:
                result = read(connection.post(path, body))
            except RequestFailed as failed:
                self._reached |= failed.cause is not Cause.UNREACHABLE
                if guessed_path and failed.cause is Cause.NOT_FOUND:
                    raise
                if not self._worth_retrying(failed, attempt, began):
                    self._give_up(failed, others_worked=self._last_success > began)
                self._stopped.wait(max(_pause_s(attempt), failed.retry_after_s or 0))
            else:
                self._reached, self._failing, self._last_success = True, False, time.monotonic()
                return result
        raise self._stopped_by

    def stop(self, failed: RequestFailed, what: str, fix: str) -> NoReturn:
        """End the run. Open requests go on, but none is sent again."""
        label, detail = self._address.label, excerpt(failed.detail, self._secrets)
        self._stopped_by = InputError(f"The server at {label} {what} ({detail}). {fix}")
        self._stopped.set()
        raise self._stopped_by from None

    def close(self) -> None:
        self._stopped.set()
        if self._connection is not None:
            self._connection.close()

    def _connected(self) -> "ServerConnection":
        with self._lock:
            if self._connection is None:
                from pytest_hwgen.models.connection import ServerConnection

                self._connection = ServerConnection(self._address)
            return self._connection

    def _worth_retrying(self, failed: RequestFailed, attempt: int, began: float) -> bool:
        cause, now = failed.cause, time.monotonic()
        if cause not in RETRY_FOR_S or (cause is Cause.TRANSIENT and self._failing):
            return False
        if (failed.retry_after_s or 0) > LONGEST_THROTTLE_S:
            return False
        if attempt == 1:  # however long it took to fail
            return True
        if cause is Cause.RATE_LIMIT and now - began < LONGEST_THROTTLE_S:
            began = max(began, self._last_success)  # while others get through, its turn will come
        return self._reached and now - began < RETRY_FOR_S[cause]

    def _give_up(self, failed: RequestFailed, *, others_worked: bool) -> NoReturn:
        cause = failed.cause
        # One prompt can bring on a server error every time, so that doesn't stop the run.
        self._failing |= cause is Cause.TRANSIENT and not others_worked
        fatal = _FATAL if others_worked else _FATAL | _FATAL_IF_NOTHING_WORKS
        if cause in fatal:
            withheld = cause is Cause.KEY and self._address.key_withheld
            self.stop(failed, *(_KEY_WITHHELD if withheld else fatal[cause]))
        raise failed


def _pause_s(attempt: int) -> float:
    # The jitter keeps requests that failed together from coming back together.
    doubled = FIRST_PAUSE_S * 2.0 ** min(attempt - 1, 20)
    return min(doubled, LONGEST_PAUSE_S) * random.uniform(0.75, 1.25)
