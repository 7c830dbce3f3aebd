import json

import pytest
from loopback import (
    Loopback,
    bad_key,
    chat,
    error,
    in_turn,
)

from pytest_hwgen.core.errors import InputError
from pytest_hwgen.models.address import Address

KEY = "opensesame-opensesame"


def test_a_key_that_the_server_echoes_is_masked(server, connect, question, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    model = connect(in_turn(error(400, f"Too long: {KEY}"), chat(f"// {KEY}", reasoning=KEY)))
    assert model.answer(question, 0).message == "The request failed: HTTP 400: Too long: ***"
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


@pytest.mark.parametrize(
    "form",
    [
        "{host}?code={word}",
        "{host}?a=1&{word}",
        "{word}:pw@{host}",
        "{word}@{host}",
        "me:{word}@{host}",
    ],
)
def test_any_query_or_user_is_hidden_and_tells_runs_apart(server, connect, question, form):
    host = server.url.removeprefix("http://")
    urls = ["http://" + form.format(host=host, word=word) for word in ("zebra1", "zebra2")]
    first = connect(lambda request: error(404, f"No {request.path} for zebra1"), url=urls[0])
    assert first.identity != connect(url=urls[1]).identity
    with pytest.raises(InputError) as raised:
        first.answer(question, 0)
    assert "zebra" not in f"{raised.value} {first.identity}"


@pytest.mark.parametrize(
    "url", ["127.0.0.1/v1?code=zebra", "http://me:ze/bra@127.0.0.1", "http://me:1/zebra@127.0.0.1"]
)
def test_a_malformed_address_is_not_repeated(url):
    with pytest.raises(InputError, match="not a web address") as raised:
        Address(url)
    assert "bra" not in str(raised.value)


def test_a_plain_address_has_the_identity_that_stored_runs_have(server, connect):
    settings = {"temperature": 0.3, "top_p": 0.95, "top_k": None, "max_tokens": None, "seed": 0}
    stored = {"kind": "openai", "name": "m", "base_url": server.url, "base_model": False}
    assert connect().identity == stored | settings


@pytest.mark.parametrize("key", ["sk-proj-made-up", "sk-svcacct-x", "sk-admin-x", "sk-aT3BlbkFJb"])
def test_openais_key_goes_only_to_a_server_that_it_is_paired_with(
    server, connect, question, monkeypatch, key
):
    def received(paired_with):
        monkeypatch.setenv("OPENAI_BASE_URL", paired_with)
        assert connect().answer(question, 0).completion == "fine"
        return server.requests[-1].authorization

    monkeypatch.setenv("OPENAI_API_KEY", key)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "sk-admin-made-up")
    assert received("") == "Bearer none"
    with Loopback(bad_key) as other:
        assert received(other.url) == "Bearer none"
    assert received(server.url + "/") == f"Bearer {key}"


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        (None, True),
        ("https://eu.api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.invalid/v1", False),
        ("https://api.openai.com@127.0.0.1/v1", False),
    ],
)
def test_only_openais_own_hosts_need_no_pairing(monkeypatch, url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-proj-made-up")
    assert bool(Address(url).key) == sent  # an Address only parses, and opens no connection


@pytest.mark.parametrize("key", ["sk-or-v1-made-up", "sk-ant-api03-x", "sk-1234", "token-abc123"])
def test_a_servers_own_key_is_sent(server, connect, question, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    connect().answer(question, 0)
    assert server.requests[0].authorization == f"Bearer {key}"


def test_a_server_that_wanted_the_withheld_key_says_how_to_pair_them(
    connect, question, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-proj-made-up")
    with pytest.raises(InputError, match=r"was not sent.*set OPENAI_BASE_URL"):
        connect(bad_key).answer(question, 0)
