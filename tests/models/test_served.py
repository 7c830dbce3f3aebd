import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from loopback import (
    HTML_PAGE,
    NO_QUOTA,
    PASSING_FAULTS,
    Loopback,
    Reply,
    bad_key,
    chat,
    completion,
    error,
    only_new_settings,
)

from pytest_hwgen import models
from pytest_hwgen.core.answers import Delivery
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models import endpoint
from pytest_hwgen.models.base import Sampling

CODE = "module inv(input a, output y); assign y = ~a; endmodule"
KEY = "opensesame-opensesame"


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_S", 0.0001)


@pytest.fixture
def server():
    with Loopback(lambda request: CODE) as server:
        yield server


@pytest.fixture
def connect(server):
    opened = []

    def connect(respond=None, *, url=None, base_model=False, **settings):
        server.respond = respond or server.respond
        sampling = Sampling(**settings)
        opened.append(
            models.load("openai:m", sampling, base_url=url or server.url, base_model=base_model)
        )
        return opened[-1]

    yield connect
    for model in opened:
        model.close()


def in_turn(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining)


def test_each_sample_is_one_request_with_its_own_seed(server, connect, question):
    model = connect(top_k=10, max_tokens=99)
    assert server.requests == []
    answers = [model.answer(question, index) for index in (0, 1, 0)]
    first, second, again = server.requests
    assert first.path == "/v1/chat/completions"
    sent = {"model": "m", "temperature": 0.3, "top_p": 0.95, "top_k": 10, "max_tokens": 99}
    assert answers[0].sent == sent | {"seed": first.seed}
    messages = [{"role": "user", "content": "Write an inverter."}]
    assert first.body == answers[0].sent | {"messages": messages}
    assert again.seed == first.seed != second.seed
    assert (answers[0].completion, answers[0].delivery) == (CODE, Delivery.WHOLE)
    assert (answers[0].prompt_tokens, answers[0].completion_tokens) == (11, 7)


@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_retried_with_the_same_request(server, connect, question, fault):
    answer = connect(in_turn(PASSING_FAULTS[fault], CODE)).answer(question, 0)
    assert (answer.completion, answer.delivery) == (CODE, Delivery.WHOLE)
    first, second = server.requests
    assert first == second


@pytest.mark.parametrize(
    ("reply", "text", "delivery", "reasoning"),
    [
        (chat(CODE, usage=None), CODE, Delivery.WHOLE, ""),
        (chat(CODE, None, usage=(None, "7")), CODE, Delivery.WHOLE, ""),
        (chat('"id": "hwgen-1"'), '"id": "hwgen-1"', Delivery.WHOLE, ""),
        (chat(""), "", Delivery.WHOLE, ""),
        (chat("module inv(", "length"), "module inv(", Delivery.TRUNCATED, ""),
        (chat(None, "length"), "", Delivery.TRUNCATED, ""),
        (chat(None, "length", reasoning_content="Hmm"), "", Delivery.TRUNCATED, "Hmm"),
        (chat(None, reasoning="Hmm"), "", Delivery.WHOLE, "Hmm"),
        (chat(CODE, reasoning_content="module draft;"), CODE, Delivery.WHOLE, "module draft;"),
        (chat(None, refusal="I won't."), "I won't.", Delivery.WHOLE, ""),
        (chat([{"type": "thinking"}, {"type": "text", "text": CODE}]), CODE, Delivery.WHOLE, ""),
        (chat("half an emoji \ud83d"), "half an emoji ?", Delivery.WHOLE, ""),
    ],
)
def test_an_odd_reply_is_read_as_it_is_meant(
    server, connect, question, reply, text, delivery, reasoning
):
    answer = connect(in_turn(reply)).answer(question, 0)
    assert (answer.completion, answer.delivery, answer.reasoning) == (text, delivery, reasoning)
    assert len(server.requests) == 1


def test_rejected_settings_are_dropped_once_and_recorded(server, connect, question):
    model = connect(lambda request: only_new_settings(request) or CODE, top_k=10, max_tokens=99)
    answer = model.answer(question, 0)
    assert answer.sent == {"model": "m", "max_completion_tokens": 99, "seed": answer.sent["seed"]}
    assert answer.refused == ("temperature", "top_k", "top_p")
    server.requests.clear()
    assert model.answer(question, 1).refused == answer.refused
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("top_k", Reply({"detail": "Unexpected fields in the request: {'top_k'}"}, 422)),
        ("top_p", error(400, "`temperature` and `top_p` cannot both be specified.")),
        ("seed", Reply([{"error": {"code": 400, "message": 'Unknown name "seed"'}}], 400)),
        (
            "seed",
            Reply(
                {"detail": [{"loc": ["body", "seed"], "msg": "Extra", "input": {"top_k": 10}}]}, 422
            ),
        ),
    ],
)
def test_only_the_setting_at_fault_is_dropped(connect, question, name, complaint):
    model = connect(lambda request: complaint if name in request.body else CODE, top_k=10)
    assert model.answer(question, 0).refused == (name,)


@pytest.mark.parametrize("top_k", [None, 10])
def test_transformers_serve_is_told_to_sample(server, connect, question, top_k):
    def respond(request):
        if "top_k" in request.body:
            return Reply({"detail": "Unexpected fields in the request: {'top_k'}"}, 422)
        return Reply(
            chat(request.body.get("generation_config", "greedy")).body | {"id": request.id}
        )

    model = connect(respond, top_k=top_k)
    answer = model.answer(question, 0)
    assert json.loads(answer.completion) == {"do_sample": True, "top_k": top_k or 0}
    assert (answer.sent["generation_config"], answer.refused) == (answer.completion, ())
    server.requests.clear()
    assert model.answer(question, 1).completion == answer.completion
    assert len(server.requests) == 1


def test_a_complaint_that_only_mentions_a_setting_changes_no_later_request(connect, question):
    complaint = error(400, "Bad prompt near 'the seed of the LFSR'.")
    model = connect(in_turn(complaint, complaint, CODE))
    assert model.answer(question, 0).delivery is Delivery.FAILED
    assert "seed" in model.answer(question, 1).sent


def test_a_value_out_of_range_is_not_replaced_by_the_servers_default(connect, question):
    model = connect(in_turn(error(400, "'temperature': decimal above maximum")), temperature=3)
    with pytest.raises(InputError, match=r"does not take this temperature.*--hwgen-temperature"):
        model.answer(question, 0)


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "'max_tokens' or 'max_completion_tokens' is too large: 99."),
        error(400, "This model's maximum context length is 64 tokens."),
        error(403, "Your input was flagged by moderation."),
        chat("module", "content_filter"),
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
    ("reply", "attempts", "words"),
    [
        (HTML_PAGE, 6, r"not answer as an OpenAI-compatible API \(not JSON: Sign in\)"),
        (PASSING_FAULTS["rate limit"], 9, "keeps refusing requests.*--hwgen-concurrency"),
    ],
)
def test_a_fault_that_lasts_stops_the_run(server, connect, question, reply, attempts, words):
    with pytest.raises(InputError, match=words):
        connect(lambda request: reply).answer(question, 0)
    assert len(server.requests) == attempts


def test_a_failing_server_costs_only_one_sample_its_retries(server, connect, question):
    model = connect(lambda request: error(503, "Down."))
    answers = [model.answer(question, index) for index in range(10)]
    assert {(a.delivery, a.message) for a in answers} == {
        (Delivery.FAILED, "The request failed: HTTP 503: Down.")
    }
    assert len(server.requests) == 6 + 9
    server.respond = in_turn(CODE, error(503, "Down."), CODE)
    assert [model.answer(question, index).completion for index in range(2)] == [CODE, CODE]


def test_a_server_that_has_gone_stops_the_run(connect, question):
    with Loopback(lambda request: CODE) as gone:
        model = connect(url=gone.url)
        assert model.answer(question, 0).completion == CODE
    with pytest.raises(InputError, match=f"{gone.url} can't be reached.*same command"):
        model.answer(question, 1)


def test_a_server_that_hangs_stops_the_run(server, connect, question, monkeypatch):
    monkeypatch.setattr(endpoint, "TIMEOUT_S", 0.05)
    server.delay_s = 600
    model = connect()
    for index in range(2):
        assert model.answer(question, index).message == "The request failed: no reply in 0.05 s"
    with pytest.raises(InputError, match="has stopped answering"):
        model.answer(question, 2)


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


@pytest.mark.parametrize(
    ("reply", "text", "delivery"),
    [
        (completion(" assign y = ~a;\n"), " assign y = ~a;\nendmodule", Delivery.WHOLE),
        (completion(" x;\nendmodule"), " x;\nendmodule", Delivery.WHOLE),
        (completion(" x;\nendmodule\nmodule next(", "length"), " x;\nendmodule", Delivery.WHOLE),
        (completion(""), "", Delivery.WHOLE),
        (completion(" assign y =", "length"), " assign y =", Delivery.TRUNCATED),
    ],
)
def test_a_base_model_continues_the_header_to_endmodule(
    server, connect, question, reply, text, delivery
):
    answer = connect(in_turn(reply), base_model=True).answer(question, 0)
    assert (answer.completion, answer.delivery) == (text, delivery)
    (request,) = server.requests
    assert (request.path, request.prompt) == ("/v1/completions", question.prompt.prefix)
    assert (request.body["stop"], request.body["max_tokens"]) == (["endmodule"], 2048)


def test_a_key_that_the_server_echoes_is_masked(server, connect, question, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    model = connect(in_turn(error(400, f"Bad {KEY}"), chat(f"// {KEY}", reasoning=KEY)))
    assert model.answer(question, 0).message == "The request failed: HTTP 400: Bad ***"
    answer = model.answer(question, 1)
    assert (answer.completion, answer.reasoning) == ("// ***", "***")
    server.respond = bad_key
    with pytest.raises(InputError, match=r"provided: \*\*\*\."):
        model.answer(question, 2)
    assert server.requests[0].authorization == f"Bearer {KEY}"


def test_a_key_in_the_address_is_sent_and_never_shown(server, connect, question):
    url = server.url.replace("//", "//me:letmein@") + f"?api-key={KEY}"
    model = connect(
        lambda request: error(404, f"No {request.path} {request.authorization}"), url=url
    )
    with pytest.raises(InputError) as raised:
        model.answer(question, 0)
    assert server.requests[0].path == f"/v1/chat/completions?api-key={KEY}"
    assert server.requests[0].authorization == "Basic bWU6bGV0bWVpbg=="
    shown = f"{raised.value} {json.dumps(model.identity)}"
    assert not [secret for secret in (KEY, "letmein", "bWU6bGV0") if secret in shown]
    assert model.identity["base_url"] == server.url


@pytest.mark.parametrize("ending", ["/", "/chat/completions", " "])
def test_an_address_is_taken_as_people_paste_it(server, connect, question, ending):
    model = connect(url=server.url + ending)
    model.answer(question, 0)
    assert server.requests[0].path == "/v1/chat/completions"
    assert model.identity == connect().identity
