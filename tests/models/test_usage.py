"""Reasoning effort and extra fields, the usage that a reply reports, and the Responses API."""

import json
from dataclasses import replace

import pytest
from loopback import Reply, chat, error, events, in_turn, only_new_settings

from pytest_hwgen.core.answers import USAGE, Delivery
from pytest_hwgen.core.errors import InputError

ONLY_RESPONSES = "This model is only supported in v1/responses and not in v1/chat/completions."
NOT_CHAT = "This is not a chat model and thus not supported in the v1/chat/completions endpoint."
RESPONSE = {
    "object": "response",
    "model": "m-2026",
    "status": "completed",
    "error": None,
    "output": [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hmm."}]},
        {"type": "message", "phase": "commentary", "content": [{"text": "A draft."}]},
        {"type": "message", "content": [{"type": "output_text", "text": "module inv;"}]},
    ],
    "usage": {
        "input_tokens": 30,
        "input_tokens_details": {"cached_tokens": 20},
        "output_tokens": 9,
        "output_tokens_details": {"reasoning_tokens": 5},
    },
}


def streamed(**changes):
    response = RESPONSE | changes
    return events(
        "event: response.created",
        {"type": "response.created", "response": RESPONSE | {"status": "in_progress"}},
        {"type": "response.output_text.delta", "delta": "module"},
        {"type": f"response.{response['status']}", "response": response},
        done=False,
    )


def used(answer):
    return [getattr(answer, name) for name in USAGE]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"prompt_tokens_details": None}, [None, None, None]),
        ({"prompt_tokens_details": {"cached_tokens": 0}, "cost": 0}, [None, 0, 0]),
        ({"completion_tokens_details": {"reasoning_tokens": 5}, "cost": 0.25}, [5, None, 0.25]),
        (
            {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 2}},
            [None, None, 2.25],
        ),
        ({"cost": "free", "completion_tokens_details": {"reasoning_tokens": -1}}, [None] * 3),
    ],
)
def test_usage_is_kept_as_the_server_gave_it(connect, question, more, expected):
    usage = {"prompt_tokens": 30, "completion_tokens": 9, **more}
    reply = Reply(chat("fine").body | {"usage": usage})
    assert used(connect(lambda request: reply).answer(question, 0)) == [30, 9, *expected]


def test_the_version_may_come_in_any_event(connect, question):
    last = chat("fine").body | {"model": "m-2026", "system_fingerprint": None}
    reply = events({"model": "", "system_fingerprint": "fp_1"}, last)
    assert connect(lambda request: reply).answer(question, 0).served_by == "m-2026 fp_1"


def test_effort_and_extra_fields_are_sent_and_identify_the_run(server, connect, question):
    extra = {"min_p": 0.1, "headers": {"x-api-key": "zebra-zebra"}}
    model = connect(reasoning_effort="high", extra_body=extra)
    answer = model.answer(question, 0)
    assert server.requests[0].body.items() >= (extra | {"reasoning_effort": "high"}).items()
    assert (model.identity["reasoning_effort"], answer.sent["min_p"]) == ("high", 0.1)
    assert "zebra" not in json.dumps([model.identity, vars(answer)])
    other_key = extra | {"headers": {"x-api-key": "horse-horse"}}
    assert connect(reasoning_effort="high", extra_body=other_key).identity != model.identity


@pytest.mark.parametrize(
    ("complaint", "option"),
    [
        ("Unrecognized request argument supplied: reasoning_effort", "reasoning-effort"),
        ("Unsupported parameter: 'reasoning.effort'", "reasoning-effort"),
        ("Unrecognized request argument supplied: stop", "extra-body"),
    ],
)
def test_they_are_never_dropped(server, connect, question, complaint, option):
    model = connect(
        lambda request: only_new_settings(request) or error(400, complaint),
        reasoning_effort="high",
        extra_body={"stop": ["END"]},
    )
    with pytest.raises(InputError, match=f"Change --hwgen-{option}"):
        model.answer(question, 0)
    assert all({"stop", "reasoning_effort"} <= request.body.keys() for request in server.requests)


@pytest.mark.parametrize("refusal", [ONLY_RESPONSES, NOT_CHAT])
def test_a_model_of_the_responses_api_is_asked_there(server, connect, question, refusal):
    asked = replace(question, chat=(("system", "Be brief."), ("user", "Invert.")))
    model = connect(
        lambda request: streamed() if request.path == "/v1/responses" else error(404, refusal),
        reasoning_effort="low",
        extra_body={"reasoning": {"summary": "auto"}},
        max_tokens=99,
    )
    for index in range(2):
        answer = model.answer(asked, index)
    assert (answer.completion, answer.reasoning) == ("module inv;", "Hmm.\n\nA draft.")
    assert (used(answer), answer.served_by) == ([30, 9, 5, 20, None], "m-2026")
    assert (answer.refused, len(server.requests)) == (("seed",), 3)
    assert server.requests[-1].body == {
        "model": "m",
        "input": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Invert."},
        ],
        "temperature": 0.3,
        "top_p": 0.95,
        "max_output_tokens": 99,
        "reasoning": {"summary": "auto", "effort": "low"},
        "store": False,
        "stream": True,
    }


def test_a_base_model_that_neither_api_serves_gets_the_advice(connect, question):
    model = connect(in_turn(error(404, NOT_CHAT), error(400, "The model m does not exist.")))
    with pytest.raises(InputError, match=r"not a chat model.*--hwgen-base-model"):
        model.answer(question, 0)


def incomplete(reason):
    return streamed(status="incomplete", incomplete_details={"reason": reason})


@pytest.mark.parametrize(
    ("reply", "delivery", "requests"),
    [
        (Reply(RESPONSE), Delivery.WHOLE, 1),
        (incomplete("max_output_tokens"), Delivery.TRUNCATED, 1),
        (incomplete("content_filter"), Delivery.FAILED, 1),
        (streamed(status="failed", error={"code": "server_error"}), Delivery.WHOLE, 2),
        (events({"type": "error", "code": "rate_limit_exceeded"}, done=False), Delivery.WHOLE, 2),
        (events({"type": "response.output_text.delta", "delta": "m"}, done=False), "whole", 2),
    ],
)
def test_how_a_response_ends(server, connect, question, reply, delivery, requests):
    model = connect(in_turn(reply, streamed()), url=f"{server.url}/responses")
    assert model.answer(question, 0).delivery == delivery
    assert [request.path for request in server.requests] == ["/v1/responses"] * requests
