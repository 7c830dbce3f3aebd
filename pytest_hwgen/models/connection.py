"""Sends one HTTP request through the OpenAI client. Importing this module takes a second."""

import socket
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any

import openai

from pytest_hwgen.models.address import Address
from pytest_hwgen.models.failures import Cause, RequestFailed, failure
from pytest_hwgen.models.replies import REQUEST_ID_PREFIX, ServerReply, read_reply

SILENCE_S = 1800.0
LONGEST_REPLY_S = 7200.0
"""Ends a stream that never falls silent, such as one of keep-alive comments alone."""

# A NAT forgets a connection after a few silent minutes, and a model may think for longer.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 30, "TCP_KEEPCNT": 6}


class ServerConnection:
    def __init__(self, address: Address) -> None:
        self._client = openai.OpenAI(
            api_key=address.key or "none",
            base_url=address.url,
            default_query=address.query,
            timeout=openai.Timeout(SILENCE_S, connect=15),
            max_retries=0,  # its own would also retry an empty quota, and can't be stopped
            http_client=openai.DefaultHttpxClient(event_hooks={"request": [_keep_alive]}),
        )

    def post(self, path: str, body: Mapping[str, Any]) -> ServerReply:
        """Raises `RequestFailed`."""
        try:
            stream = self._client.post(
                path,
                body=body,
                cast_to=object,
                options={"headers": {"X-Request-Id": f"{REQUEST_ID_PREFIX}{uuid.uuid4()}"}},
                stream=True,
                stream_cls=openai.Stream[object],
            )
        except openai.APIStatusError as error:
            reply = error.response
            raise failure(reply.status_code, reply.text, reply.headers.get("retry-after")) from None
        except openai.APIConnectionError as error:
            raise _network_failure(error.__cause__) from None
        except Exception as error:  # the connection dropped while an error's body was being read
            if not type(error).__module__.startswith("httpx"):
                raise
            raise _network_failure(error) from None
        with closing(stream):
            return read_reply(_in_time(stream.response.iter_bytes()))

    def close(self) -> None:
        self._client.close()


def _in_time(chunks: Iterator[bytes]) -> Iterator[bytes]:
    deadline = time.monotonic() + LONGEST_REPLY_S
    try:
        for chunk in chunks:
            yield chunk
            if time.monotonic() > deadline:
                break
        else:
            return
    except Exception as error:
        raise _network_failure(error) from None
    raise RequestFailed(Cause.TIMEOUT, f"the reply had not ended after {LONGEST_REPLY_S:g} s")


def _network_failure(error: BaseException | None) -> RequestFailed:
    # By name, since the HTTP library under the client differs between its versions.
    kind = type(error).__name__
    if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
        return RequestFailed(Cause.UNREACHABLE, str(error))
    if kind.endswith("Timeout"):
        return RequestFailed(Cause.TIMEOUT, f"no reply in {SILENCE_S:g} s")
    return RequestFailed(Cause.TRANSIENT, f"{kind}: {error}")


def _keep_alive(request: Any) -> None:
    """Sets each new socket's options. A custom transport would ignore HTTPS_PROXY."""

    def trace(event: str, info: Mapping[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            opened = info["return_value"].get_extra_info("socket")
            opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name, value in _KEEP_ALIVE.items():
                if hasattr(socket, name):  # Linux and macOS name the idle time differently
                    opened.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    request.extensions["trace"] = trace
