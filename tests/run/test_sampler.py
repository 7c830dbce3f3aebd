import threading
from contextlib import closing
from dataclasses import replace

import pytest
from loopback import NO_QUOTA, Loopback, bad_key, error

from pytest_hwgen import models
from pytest_hwgen.core.answers import Delivery, Prompt, Question
from pytest_hwgen.core.conversation import Feedback
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Sampling
from pytest_hwgen.run import sampler as sampler_module
from pytest_hwgen.run.dialogue import Dialogue
from pytest_hwgen.run.sampler import Sampler
from pytest_hwgen.store.answers import AnswerLog, refused_settings

WAIT_S = 120


def wanted(names, samples):
    return [(Question(name, Task.GENERATE, Prompt(name, name)), samples) for name in names]


def answers(sampler, name):
    return [turns[-1] for turns in sampler.conversations(name, Task.GENERATE).result(WAIT_S)]


def completions(sampler, name):
    return [answer.completion for answer in answers(sampler, name)]


def echo(request):
    return f"{request.prompt} {request.seed}"


@pytest.fixture
def server():
    with Loopback(echo) as server:
        yield server


@pytest.fixture
def sample(server, tmp_path):
    opened = []

    def sample(items, concurrency=1, turns=1):
        model = models.load("openai:m", Sampling(), base_url=server.url)
        opened.append(Sampler(model, AnswerLog(tmp_path), concurrency, Dialogue(turns)))
        opened[-1].start(items)
        return opened[-1]

    yield sample
    for sampler in opened:
        sampler.close()


def test_the_server_sees_as_many_requests_at_once_as_asked_and_no_more(server, sample):
    together = threading.Barrier(6)
    server.respond = lambda request: (together.wait(WAIT_S), echo(request))[1]
    items = wanted("abcdef", 4)
    sampler = sample(items, concurrency=6)
    for question, _ in items:
        assert completions(sampler, question.task_id) == [
            f"{question.task_id} {Sampling().seed_for(question, index)}" for index in range(4)
        ]
    assert (server.most_at_once, len(server.requests)) == (6, 24)


def test_awaited_items_go_first_in_the_order_that_they_were_asked_for(server, sample):
    go = threading.Event()
    server.respond = lambda request: (go.wait(WAIT_S), "")[1]
    sampler = sample(wanted("abcd", 2))
    server.wait_for(1)
    sampler.conversations("d", Task.GENERATE)
    sampler.conversations("c", Task.GENERATE)
    go.set()
    server.wait_for(8)
    assert "".join(request.prompt for request in server.requests) == "addccabb"


def test_only_failed_and_new_samples_are_asked_for_again(server, sample):
    items = wanted("a", 3)
    unlucky = Sampling().seed_for(items[0][0], 1)
    server.respond = lambda request: error(400, "No.") if request.seed == unlucky else "first"
    first = sample(items)
    deliveries = [answer.delivery for answer in answers(first, "a")]
    assert deliveries == [Delivery.WHOLE, Delivery.FAILED, Delivery.WHOLE]
    first.close()

    server.respond = lambda request: "second"
    second = sample(wanted("a", 4))
    assert completions(second, "a") == ["first", "second", "first", "second"]
    assert len(server.requests) == 5


def test_a_bad_key_ends_all_requests_and_spares_finished_items(server, sample):
    server.respond = lambda request: "fine" if request.prompt == "a" else bad_key(request)
    sampler = sample(wanted("abcd", 5))
    server.wait_for(6)
    for name in "bcd":
        with pytest.raises(InputError, match="refused the key"):
            completions(sampler, name)
    sampler.start(wanted("e", 1))
    with pytest.raises(InputError, match="refused the key"):
        completions(sampler, "e")
    assert completions(sampler, "a") == ["fine"] * 5
    assert len(server.requests) == 6


def test_a_fatal_fault_lets_open_requests_finish(server, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(sampler_module, "GRACE_S", 0)
    go = threading.Event()

    def respond(request):
        server.wait_for(3)
        return NO_QUOTA if request.prompt == "b" else (go.wait(WAIT_S), "paid for")[1]

    server.respond = respond
    sampler = sample(wanted("ab", 1) + wanted("c", 5), concurrency=3)
    for name in "bc":
        with pytest.raises(InputError, match="quota"):
            completions(sampler, name)
    threading.Timer(0.3, go.set).start()
    sampler.close()
    assert completions(sampler, "a") == ["paid for"]
    assert AnswerLog(tmp_path).get("c", Task.GENERATE, 0)[0].completion == "paid for"
    assert len(server.requests) == 3


def test_closing_stores_the_answers_that_are_about_to_arrive(server, sample, tmp_path):
    server.delay_s = 0.1
    sampler = sample(wanted("a", 500), concurrency=3)
    server.wait_for(3)
    sampler.close()
    assert len((tmp_path / "answers.jsonl").read_text().splitlines()) == len(server.requests) < 500


@pytest.mark.parametrize("names", ["a", "abcdefgh"])
def test_a_command_that_always_fails_stops_the_run_early(tmp_path, names):
    model = models.load(f"cmd:echo >> {tmp_path}/calls; false | cat", Sampling())
    with closing(Sampler(model, AnswerLog(tmp_path), 1)) as sampler:
        sampler.start(wanted(names, 100))
        with pytest.raises(InputError, match=r"12 requests in a row failed.*status 1"):
            completions(sampler, "a")
    assert (tmp_path / "calls").read_text() == "\n" * 12


@pytest.mark.slow
def test_problems_that_always_fail_do_not_stop_the_others(server, sample):
    server.respond = lambda request: error(400, "Too long.") if request.prompt in "ab" else "fine"
    sampler = sample(wanted("ab", 13) + wanted("cd", 10))
    assert [completions(sampler, name) for name in "abcd"] == [[""] * 13] * 2 + [["fine"] * 10] * 2


def test_recorded_failures_never_stop_a_run(tmp_path):
    row = '{"task_id": "a", "completion": null, "delivery": "failed"}\n'
    (tmp_path / "rows").write_text(row * 20)
    sampler = Sampler(models.load(f"file:{tmp_path}/rows", Sampling()), AnswerLog(tmp_path), 1)
    sampler.start(wanted("a", 20))
    assert completions(sampler, "a") == [""] * 20


def test_closing_does_not_wait_long_for_a_request_that_hangs(server, sample, tmp_path, monkeypatch):
    monkeypatch.setattr(sampler_module, "GRACE_S", 0)
    server.delay_s = 3600
    sampler = sample(wanted("ab", 5), concurrency=3)
    server.wait_for(3)
    sampler.close()
    with pytest.raises(HarnessError, match="stopped"):
        completions(sampler, "a")
    assert len(server.requests) == 3
    assert list(tmp_path.iterdir()) == []


def test_a_bug_in_a_source_reaches_whoever_waits(tmp_path):
    sampler = Sampler(models.load("reference", Sampling()), AnswerLog(tmp_path), 2)
    sampler.start(wanted("a", 2))
    with pytest.raises(HarnessError, match=r"a\[generate\] failed: KeyError: 'baseline'"):
        completions(sampler, "a")


def test_refused_settings_are_stored(server, sample, tmp_path):
    server.respond = lambda request: error(400, "No seed.") if request.seed else "fine"
    completions(sample(wanted("a", 1)), "a")
    assert refused_settings(tmp_path) == {"seed": 1}


def next_review(sampler, judge, name, feedback=None):
    ended = sampler.conversations(name, Task.GENERATE)
    return sampler.reviews.next(judge, (name, Task.GENERATE), ended, feedback).result(WAIT_S)


def judge_until_ended(sampler, name, told):
    feedback = None
    while review := next_review(sampler, "judge", name, feedback):
        feedback = [told] * len(review.replies)
    return sampler.conversations(name, Task.GENERATE).result(0)


def test_a_judge_that_waits_for_one_item_gives_feedback_on_the_others(server, sample):
    def respond(request):
        if request.prompt == "a":
            server.wait_for(1 + 3)  # all of b's turns
        return "text"

    server.respond = respond
    sampler = sample(wanted("ab", 1), concurrency=2, turns=3)
    assert [len(turns) for turns in judge_until_ended(sampler, "a", Feedback("No."))] == [3]
    assert len({request.seed for request in server.requests}) == 6


def test_what_a_dead_judge_had_taken_goes_to_another(sample):
    sampler = sample(wanted("a", 1), turns=2)
    taken = next_review(sampler, "dying", "a")
    sampler.reviews.release("dying")
    assert next_review(sampler, "judge", "a") == taken


def test_a_reply_that_cannot_be_judged_gets_no_feedback_and_is_kept(server, sample):
    first = sample(wanted("a", 1), turns=2)
    [turns] = judge_until_ended(first, "a", Feedback("Yosys died.", error=True))
    assert (turns[-1].delivery, turns[-1].message) == (Delivery.FAILED, "Yosys died.")
    first.close()
    [turns] = judge_until_ended(sample(wanted("a", 1), turns=2), "a", Feedback("No."))
    assert [len(request.said("user")) for request in server.requests] == [1, 2]
    assert turns[1].told.startswith("No.")


def test_a_conversation_that_outgrows_the_context_ends_with_its_last_reply(server, sample):
    too_long = error(400, "This model's maximum context length is 4096 tokens.")
    server.respond = lambda request: too_long if request.said("assistant") else "first"
    [[turn]] = judge_until_ended(sample(wanted("a", 1), turns=3), "a", Feedback("No."))
    assert (turn.completion, turn.delivery) == ("first", Delivery.WHOLE)
    assert "context" in turn.message


def test_a_seed_depends_on_the_run_seed_the_item_and_the_index_alone(question):
    seed = Sampling().seed_for(question, 0)
    # printf 0/inv/generate/0 | sha256sum
    assert seed == 0xFDD132887EF7FCBF % (2**31 - 1) + 1
    assert Sampling(temperature=1).seed_for(replace(question, prompt=Prompt("", "")), 0) == seed
    assert seed not in (
        Sampling(seed=1).seed_for(question, 0),
        Sampling().seed_for(question, 1),
        Sampling().seed_for(replace(question, task_id="buf"), 0),
        Sampling().seed_for(replace(question, task=Task.REWRITE), 0),
    )
