"""An OpenAI-compatible server on loopback, which fails in the ways that real ones do."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Request:
    path: str
    body: dict
    authorization: str
    id: str = field(compare=False)

    @property
    def prompt(self):
        return self.body["prompt"] if "prompt" in self.body else self.said("user")[0]

    def said(self, role):
        messages = self.body.get("messages") or self.body["input"]
        return [message["content"] for message in messages if message["role"] == role]

    @property
    def seed(self):
        return self.body.get("seed")


@dataclass(frozen=True)
class Reply:
    body: Any
    """Text, JSON data, or a function that gives the chunks of a stream."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_short: bool = False
    """Hang up halfway through the body."""


def events(*items, done=True, **options):
    """A stream of server-sent events. A string is sent as it is."""
    lines = [
        i if isinstance(i, str) else f"data: {json.dumps(i, ensure_ascii=False)}" for i in items
    ]
    lines += ["data: [DONE]"] * done
    chunks = [f"{line}\n\n".encode(errors="backslashreplace") for line in lines]
    return Reply(lambda: chunks, **options)


def delta(finish_reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def _as_stream(reply, request):
    """What a server that streams would send in place of a whole reply."""
    if not (isinstance(reply.body, dict) and reply.body.get("choices")):
        return reply
    (choice,) = reply.body["choices"]
    fields = {"text": choice["text"]} if "text" in choice else choice["message"] or {}
    pieces = [
        {name: piece}
        for name, value in fields.items()
        for piece in ((value[:5], value[5:]) if isinstance(value, str) else [value])
    ]
    items = [{"choices": [piece]} if "text" in choice else delta(**piece) for piece in pieces]
    if reply.cut_short:
        return events(*items, done=False, cut_short=True)
    items.append(
        {"id": reply.body.get("id"), "choices": [choice | {"message": None, "text": None}]}
    )
    if request.body.get("stream_options", {}).get("include_usage"):
        items.append({"choices": [], "usage": reply.body.get("usage")})
    return events(*items)


def chat(content, finish_reason="stop", *, usage=(11, 7), **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    tokens = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Reply({"object": "chat.completion", "choices": [choice], "usage": tokens})


def completion(text, finish_reason="stop"):
    return Reply({"choices": [{"text": text, "finish_reason": finish_reason}]})


def error(status, message, *, retry_after=None, **fields):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply({"error": {"message": message, **fields}}, status, headers)


def from_provider(status, message):
    """An error as OpenRouter passes it on."""
    raw = json.dumps({"error": {"message": message}})
    return error(status, "Provider returned error", code=status, metadata={"raw": raw})


HTML_PAGE = Reply("<html><head><title>Sign in</title></head></html>")
NO_QUOTA = error(429, "You exceeded your current quota.", type="insufficient_quota")

PASSING_FAULTS = {
    "server error": error(500, "The engine crashed."),
    "gateway page": Reply("<html><title>502 Bad Gateway</title></html>", 502),
    "rate limit": error(429, "Rate limit reached.", retry_after=0),
    "html with status 200": HTML_PAGE,
    "empty body": Reply(""),
    "null body": Reply(None),
    "null choices": Reply({"choices": None, "usage": None}),
    "no choices": Reply({"choices": []}),
    "null message": Reply({"choices": [{"message": None, "finish_reason": "stop"}]}),
    "null content": chat(None),
    "empty without a finish reason": chat("", None, usage=(11, 0)),
    "throttle with status 402": error(402, "Insufficient credits in flight.", retry_after=0),
    "error cut short": Reply({"error": "The engine crashed."}, 500, cut_short=True),
    "stream that ends early": events(delta(content="module half"), done=False),
    "error in a stream": events(delta(content="module"), {"error": {"message": "Gone."}}),
    "error with status 200": Reply({"error": {"message": "Provider failed.", "code": 502}}),
    "aborted": chat("module half", "abort"),
    "dropped connection": Reply(chat("module m; endmodule").body, cut_short=True),
}
"""Each may be gone by the next attempt."""


def in_turn(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining)


def bad_key(request):
    return error(401, f"Incorrect API key provided: {request.authorization.split()[-1]}.")


def only_new_settings(request):
    """The complaint of a hosted reasoning model, or nothing if it takes the request."""
    if "top_k" in request.body:
        return error(400, "Unrecognized request argument supplied: top_k")
    if "max_tokens" in request.body:
        advice = "Use 'max_completion_tokens' instead."
        return error(400, f"Unsupported parameter: 'max_tokens'. {advice}", param="max_tokens")
    for name in ("temperature", "top_p"):
        if name in request.body:
            return error(400, f"Unsupported value: '{name}' is not supported.", param=name)
    return None


class Loopback:
    """`respond` turns a `Request` into a `Reply`, or into the text of a chat reply."""

    def __init__(self, respond, *, delay_s=0.0):
        self.respond = respond
        self.delay_s = delay_s
        self.streams = True
        """Whether it honours `stream`, or ignores it."""
        self.requests = []
        self.most_at_once = 0
        self.closing = threading.Event()
        """For a `respond` that should hang until the test is over."""
        self._at_once = 0
        self._changed = threading.Condition()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.loopback = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def wait_for(self, requests, timeout_s=120):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.requests) >= requests, timeout_s)
        assert arrived, f"only {len(self.requests)} of {requests} requests came"

    def _serve(self, request):
        with self._changed:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            self._changed.notify_all()
        try:
            self.closing.wait(self.delay_s)
            reply = self.respond(request)
        finally:
            with self._changed:
                self._at_once -= 1
        reply = chat(reply) if isinstance(reply, str) else reply
        return _as_stream(reply, request) if self.streams and request.body.get("stream") else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length or self.server.loopback.closing.is_set():
            raise ConnectionError
        headers = (self.headers.get(name, "") for name in ("Authorization", "X-Request-Id"))
        request = Request(self.path, json.loads(body), *headers)
        reply = self.server.loopback._serve(request)
        if callable(reply.body):
            self._stream(reply)
            return
        is_text = isinstance(reply.body, str)
        content = (reply.body if is_text else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(content)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if reply.cut_short else content)
        self.close_connection |= reply.cut_short

    def _stream(self, reply):
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in reply.body():
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        if reply.cut_short:
            raise ConnectionError
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
