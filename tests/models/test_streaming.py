import os
import socket

import psutil
import pytest
from loopback import (
    Reply,
    delta,
    error,
    events,
    in_turn,
)

from pytest_hwgen.models import connection

CODE = "module inv(input a, output y); assign y = ~a; endmodule"


def test_a_stream_keeps_its_text_reasoning_and_usage_however_it_is_split(connect, question):
    stream = events(
        ": PROCESSING",
        {"choices": [], "prompt_filter_results": []},
        delta(role="assistant", content=None, reasoning_content="Let me "),
        delta(reasoning_content="think\u2028µ"),
        "event: message",
        delta(content=CODE[:9]),
        delta("stop", content=CODE[9:]),
        delta(content="") | {"usage": {"prompt_tokens": 3, "completion_tokens": 40}},
    )
    body = b"".join(stream.body()).replace(b"\n", b"\r\n")
    bytewise = Reply(lambda: (bytes([byte]) for byte in body))
    answer = connect(in_turn(bytewise)).answer(question, 0)
    assert (answer.completion, answer.reasoning) == (CODE, "Let me think\u2028µ")
    assert (answer.prompt_tokens, answer.completion_tokens) == (3, 40)


def test_a_finished_answer_is_kept_if_the_connection_drops_before_the_usage(connect, question):
    reply = events(delta("stop", content=CODE), done=False, cut_short=True)
    answer = connect(in_turn(reply)).answer(question, 0)
    assert (answer.completion, answer.completion_tokens) == (CODE, None)


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Your organization must be verified to stream this model.", param="stream"),
        error(403, "Streaming is not allowed for this key."),
        error(500, "This backend does not support streaming."),
        error(501, "Not implemented."),
        Reply({"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs"}]}, 422),
        error(400, "Bad request."),
    ],
)
def test_a_server_that_refuses_to_stream_is_asked_once(server, connect, question, refusal):
    model = connect(lambda request: refusal if request.body.get("stream") else CODE)
    answers = [model.answer(question, index) for index in range(2)]
    assert {(a.completion, a.completion_tokens, a.refused) for a in answers} == {(CODE, 7, ())}
    assert len(server.requests) == 3


def test_a_stream_that_never_ends_is_given_up(server, connect, question, monkeypatch):
    def chunks():
        while not server.closing.wait(0.005):
            yield b": PROCESSING\n\n"

    monkeypatch.setattr(connection, "LONGEST_REPLY_S", 0.05)
    assert "had not ended" in connect(in_turn(Reply(chunks))).answer(question, 0).message
    assert len(server.requests) == 1


@pytest.mark.parametrize("through_a_proxy", [False, True])
def test_a_silent_request_is_kept_alive(server, connect, question, monkeypatch, through_a_proxy):
    seen = []

    def respond(request):
        for opened in psutil.Process().net_connections():
            if opened.raddr and f":{opened.raddr.port}/" in server.url:
                with socket.socket(fileno=os.dup(opened.fd)) as ours:
                    seen.append(ours.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
                    seen.append(ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))
        return CODE

    if through_a_proxy:  # the server is its own proxy, and so is sent the whole address
        monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.delenv("NO_PROXY", raising=False)
    connect(respond).answer(question, 0)
    assert seen == [1, 30]
    assert server.requests[0].path.startswith("http://") == through_a_proxy
