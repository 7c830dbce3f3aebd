from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from loopback import (
    HTML_PAGE,
    NO_QUOTA,
    PASSING_FAULTS,
    Loopback,
    Reply,
    chat,
    error,
    from_provider,
    in_turn,
)

from pytest_hwgen import models
from pytest_hwgen.core.answers import Delivery
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models import connection, endpoint
from pytest_hwgen.models.base import Sampling

CODE = "module inv(input a, output y); assign y = ~a; endmodule"


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "'max_tokens' or 'max_completion_tokens' is too large: 99."),
        error(400, "This model's maximum context length is 64 tokens."),
        error(403, "Your input was flagged by moderation."),
        chat("module", "content_filter"),
        chat("module", "content_filter: RECITATION"),
        chat(None, "content_filter: RECITATION"),
        chat("", "SAFETY"),
        Reply(
            {
                "choices": [
                    {
                        "message": {"content": "module"},
                        "finish_reason": "stop",
                        "native_finish_reason": "RECITATION",
                    }
                ]
            }
        ),
        from_provider(403, "Flagged by moderation."),
        error(504, "Gateway Timeout"),
        Reply("<title>A timeout occurred</title>", 524),
        Reply({"error": {"message": "Deadline exceeded", "code": 504}}),
    ],
)
def test_a_fault_of_one_prompt_fails_that_sample_without_a_retry(server, connect, question, reply):
    model = connect(in_turn(reply, CODE), max_tokens=99)
    failed, next_one = model.answer(question, 0), model.answer(question, 1)
    assert (failed.delivery, failed.completion) == (Delivery.FAILED, "")
    assert (next_one.completion, next_one.sent["max_tokens"]) == (CODE, 99)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(401, "No."), "refused the key.*OPENAI_API_KEY"),
        (error(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        (NO_QUOTA, "quota is used up"),
        (error(400, "You have reached your specified API usage limits."), "quota is used up"),
        (error(400, "You have reached your specified workspace API usage limits."), "quota is"),
        (from_provider(400, "Your credit balance is too low."), "used up.*balance is too low"),
        (error(429, "Later.", retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), "keeps refusing"),
        (error(402, "Pay."), "quota is used up"),
        (Reply({"error": {"message": "Insufficient credits", "code": 402}}), "quota is used up"),
        (error(404, "The model `m` does not exist."), "does not have this model"),
        (error(400, "m is not a valid model ID"), "does not have this model"),
        (error(400, "You must provide a chat template."), "--hwgen-base-model"),
        (error(429, "Daily limit.", retry_after=40000), "keeps refusing requests"),
    ],
)
def test_a_fault_of_every_request_stops_the_run_at_once(server, connect, question, reply, words):
    model = connect(lambda request: reply)
    for index in range(3):
        with pytest.raises(InputError, match=words) as raised:
            model.answer(question, index)
    assert len(server.requests) == 1
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (HTML_PAGE, r"not answer as an OpenAI-compatible API \(not JSON: Sign in\)"),
        (PASSING_FAULTS["rate limit"], "keeps refusing requests.*--hwgen-concurrency"),
    ],
)
def test_a_fault_that_lasts_stops_the_run(server, connect, question, reply, words):
    with pytest.raises(InputError, match=words):
        connect(lambda request: reply).answer(question, 0)
    assert len(server.requests) > 1


class Clock:
    """Stands in for the time module and the stop event, so that a pause takes no real time."""

    def __init__(self):
        self.now = 0.0

    def monotonic(self):
        return self.now

    def wait(self, seconds):
        self.now += seconds


@pytest.fixture
def on_a_clock(server, monkeypatch):
    clock = Clock()
    model = models.load("openai:m", Sampling(), base_url=server.url)
    monkeypatch.setattr(endpoint, "time", clock)
    monkeypatch.setattr(model._endpoint._stopped, "wait", clock.wait)
    yield model, clock
    model.close()


@pytest.mark.parametrize(
    ("status", "retry_after"), [(429, 0), (429, 1), (402, 1), (503, 50), (429, 300)]
)
def test_a_throttle_is_waited_out_whatever_its_retry_after(
    server, on_a_clock, question, status, retry_after
):
    model, clock = on_a_clock
    times = []

    def respond(request):
        times.append(clock.now)
        return CODE if clock.now > 100 else error(status, "Wait.", retry_after=retry_after)

    server.respond = respond
    assert model.answer(question, 0).completion == CODE
    assert min(later - earlier for earlier, later in pairwise(times)) >= retry_after - 1e-9
    assert len(times) < 20


def test_a_throttled_request_waits_longer_while_others_get_through(server, on_a_clock, question):
    model, clock = on_a_clock
    unlucky = Sampling().seed_for(question, 0)

    def respond(request):
        if request.seed != unlucky or clock.now > 400:
            return CODE
        model.answer(question, 1)
        return error(429, "Wait.", retry_after=60)

    server.respond = respond
    assert model.answer(question, 0).completion == CODE


def test_a_slow_request_that_fails_is_sent_only_twice(server, on_a_clock, question):
    model, clock = on_a_clock
    server.respond = lambda request: clock.wait(300) or error(502, "Gone.")
    assert model.answer(question, 0).delivery is Delivery.FAILED
    assert len(server.requests) == 2


def test_a_failing_server_costs_only_one_sample_its_retries(server, on_a_clock, question):
    model, clock = on_a_clock
    server.respond = lambda request: error(503, "Down.")
    answers = [model.answer(question, index) for index in range(10)]
    assert {(a.delivery, a.message) for a in answers} == {
        (Delivery.FAILED, "The request failed: HTTP 503: Down.")
    }
    assert 60 <= clock.now < 80
    server.respond = in_turn(CODE, error(503, "Down."), CODE)
    assert [model.answer(question, index).completion for index in range(2)] == [CODE, CODE]


def test_a_server_that_has_gone_stops_the_run(connect, question):
    with Loopback(lambda request: CODE) as gone:
        model = connect(url=gone.url)
        assert model.answer(question, 0).completion == CODE
    with pytest.raises(InputError, match=f"{gone.url} can't be reached.*same command"):
        model.answer(question, 1)


def test_a_request_that_hangs_is_not_sent_again(server, connect, question, monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_S", 0.05)
    server.delay_s = 600
    assert connect().answer(question, 0).message == "The request failed: no reply in 0.05 s"
    server.wait_for(1)
    assert len(server.requests) == 1


def test_a_fatal_fault_ends_the_retries_of_other_requests(server, connect, question):
    model = connect(in_turn(error(429, "Slow down.", retry_after=100), NO_QUOTA))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(model.answer, question, 0)
        server.wait_for(1)
        with pytest.raises(InputError):
            model.answer(question, 1)
        with pytest.raises(InputError, match="quota"):
            waiting.result(timeout=60)
    assert len(server.requests) == 2
