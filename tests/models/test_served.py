import json

import pytest
from loopback import (
    PASSING_FAULTS,
    Reply,
    chat,
    completion,
    delta,
    error,
    events,
    from_provider,
    in_turn,
    only_new_settings,
)

from pytest_hwgen.core.answers import Delivery
from pytest_hwgen.core.errors import InputError

CODE = "module inv(input a, output y); assign y = ~a; endmodule"
REPEATS = CODE + " wait," * 31
OUTPUT_LIMIT = "Could not finish the message because max_tokens or model output limit was reached."
OLLAMA_LIMIT = "prediction aborted, token repeat limit reached"


def test_each_sample_is_one_request_with_its_own_seed(server, connect, question):
    model = connect(lambda request: CODE, top_k=10, max_tokens=99)
    assert server.requests == []
    answers = [model.answer(question, index) for index in (0, 1, 0)]
    first, second, again = server.requests
    assert first.path == "/v1/chat/completions"
    sent = {"model": "m", "temperature": 0.3, "top_p": 0.95, "top_k": 10, "max_tokens": 99}
    assert answers[0].sent == sent | {"seed": first.seed}
    messages = [{"role": "user", "content": "Write an inverter."}]
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    assert first.body == answers[0].sent | streaming | {"messages": messages}
    assert again.seed == first.seed != second.seed
    assert (answers[0].completion, answers[0].delivery) == (CODE, Delivery.WHOLE)
    assert (answers[0].prompt_tokens, answers[0].completion_tokens) == (11, 7)


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize("fault", PASSING_FAULTS)
def test_a_passing_fault_is_retried_with_the_same_request(
    server, connect, question, fault, streams
):
    server.streams = streams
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
        (error(400, OUTPUT_LIMIT), "", Delivery.TRUNCATED, ""),
        (from_provider(400, OUTPUT_LIMIT), "", Delivery.TRUNCATED, ""),
        (chat("module inv(", "MAX_TOKENS"), "module inv(", Delivery.TRUNCATED, ""),
        # Ollama cuts a model that repeats itself. Newer versions report that as an error.
        (chat(REPEATS, None, usage=(0, 0)), REPEATS, Delivery.TRUNCATED, ""),
        (chat("module inv(", None, usage=(0, 0)), "module inv(", Delivery.TRUNCATED, ""),
        (chat("", None, reasoning=REPEATS), "", Delivery.TRUNCATED, REPEATS),
        (events(delta(content=REPEATS), done=False), REPEATS, Delivery.TRUNCATED, ""),
        (error(500, OLLAMA_LIMIT), "", Delivery.TRUNCATED, ""),
        (events(delta(content="00"), {"error": OLLAMA_LIMIT}), "00", Delivery.TRUNCATED, ""),
        (chat(CODE, None, usage=(0, 0)), CODE, Delivery.WHOLE, ""),
        (chat(REPEATS), REPEATS, Delivery.WHOLE, ""),
    ],
)
@pytest.mark.parametrize("streams", [True, False])
def test_an_odd_reply_is_read_as_it_is_meant(
    server, connect, question, reply, text, delivery, reasoning, streams
):
    server.streams = streams
    answer = connect(in_turn(reply), max_tokens=99).answer(question, 0)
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
        ("temperature", from_provider(400, "Unsupported parameter: 'temperature'")),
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
    model = connect(in_turn(complaint, complaint, complaint, CODE))
    assert model.answer(question, 0).delivery is Delivery.FAILED
    assert "seed" in model.answer(question, 1).sent


def test_a_value_out_of_range_is_not_replaced_by_the_servers_default(connect, question):
    model = connect(in_turn(error(400, "'temperature': decimal above maximum")), temperature=3)
    with pytest.raises(InputError, match=r"does not take this temperature.*--hwgen-temperature"):
        model.answer(question, 0)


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
