import json
from dataclasses import replace

import pytest

from pytest_hwgen import models
from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.models.base import Sampling
from pytest_hwgen.store.answers import AnswerLog

ROWS = [
    {"task_id": "inv", "completion": "first µ\u2028\x85", "score": float("nan")},
    {"task_id": "7420", "completion": "other", "task": "rewrite"},
    {"task_id": "inv", "completion": "second", "status": "error", "index": 0},
]
CLEAN = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def load(path, text=None):
    if text is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return models.load(f"file:{path}", Sampling())


def folder_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return load(root)


def texts(model, question, task_id):
    asked = replace(question, task_id=task_id)
    return [model.answer(asked, i).completion for i in range(model.counts[task_id, asked.task])]


def test_repeated_ids_are_samples_in_order(tmp_path, question):
    model = load(tmp_path / "a.jsonl", CLEAN)
    assert model.counts == {("inv", Task.GENERATE): 2, ("7420", Task.REWRITE): 1}
    assert texts(model, question, "inv") == ["first µ\u2028\x85", "second"]
    assert model.where("7420") == f"{tmp_path / 'a.jsonl'} line 2"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n \t\n"),
        CLEAN.rstrip("\n"),
        "\ufeff" + CLEAN.replace("\n", "\n\ufeff"),
        CLEAN.replace('"7420"', "7420"),
        CLEAN.replace('"inv",', '"inv", "task": null,'),
    ],
    ids=["bom", "crlf", "blank lines", "no last newline", "joined", "numeric id", "null task"],
)
def test_a_file_as_people_save_it_is_the_same_model(tmp_path, text):
    clean, saved = load(tmp_path / "a.jsonl", CLEAN), load(tmp_path / "mes réponses/b.jsonl", text)
    assert (saved.identity, saved.counts) == (clean.identity, clean.counts)


def test_another_answer_makes_another_model(tmp_path):
    path = tmp_path / "a.jsonl"
    assert load(path, CLEAN).identity != load(path, CLEAN.replace("second", "2nd")).identity


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"task_id": "a"}', 'no "completion" key. Each line needs "task_id" and "completion".'),
        ('{"completion": ""}', 'no "task_id" key.'),
        ('{"task_id": "a", "completion": "mod', "not JSON (Unterminated string starting)."),
        ("{'task_id': 'a'}", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[", "not JSON (the file is laid out as one document;"),
        ('[{"task_id": "a", "completion": ""}]', "not a JSON object."),
        ('{"task_id": "a", "completion": null}', '"completion" is null.'),
        ('{"task_id": "a", "completion": ["x"]}', '"completion" is ["x"].'),
        ('{"task_id": null, "completion": ""}', '"task_id" is null.'),
        ('{"task_id": "a", "completion": "", "task": "gen"}', '"task" is "gen". Use one of gen'),
        ('{"task_id": "a", "completion": "", "delivery": 1}', '"delivery" is 1. Use one of whole'),
    ],
    ids=range(12),
)
def test_a_bad_line_is_named(tmp_path, line, message):
    with pytest.raises(InputError) as raised:
        load(tmp_path / "a.jsonl", f"{CLEAN}\n{line}\n")
    assert str(raised.value).startswith(f"{tmp_path / 'a.jsonl'} line 5: {message}")


def test_nothing_to_score_is_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no answers"):
        load(tmp_path / "a.jsonl", "\n")
    with pytest.raises(InputError, match=r"holds no samples.*name the file itself"):
        load(tmp_path)


def test_a_runs_own_log_keeps_its_order_and_its_failures(tmp_path, question):
    answers = [
        Answer("ok"),
        Answer("", Delivery.FAILED, "HTTP 500"),
        Answer("mo", Delivery.TRUNCATED),
    ]
    log = AnswerLog(tmp_path)
    for index in (2, 0, 1):
        log.append("inv", Task.GENERATE, index, answers[index])
    model = load(tmp_path / "answers.jsonl")
    assert [model.answer(question, index) for index in range(3)] == answers


def test_the_last_turn_in_a_runs_own_log_is_the_answer(tmp_path, question):
    log = AnswerLog(tmp_path)
    for index, turn in [(1, 1), (0, 1), (1, 2)]:
        log.append("inv", Task.GENERATE, index, Turn(f"{index}.{turn}", turn=turn, cost=0.25))
    model = load(tmp_path / "answers.jsonl")
    assert model.counts == {("inv", Task.GENERATE): 2}
    assert [model.answer(question, i) for i in (0, 1)] == [
        Answer("0.1", cost=0.25),
        Answer("1.2", cost=0.5),
    ]


def test_joined_logs_of_several_turns_keep_every_conversation(tmp_path, question):
    for run, turns in {"a": 2, "b": 3}.items():
        log = AnswerLog(tmp_path / run)
        (tmp_path / run).mkdir()
        for turn in range(1, turns + 1):
            log.append("inv", Task.GENERATE, 0, Turn(f"{run}.{turn}", turn=turn, cost=0.25))
    joined = "".join((tmp_path / run / "answers.jsonl").read_text() for run in "ab")
    model = load(tmp_path / "all.jsonl", joined + '{"task_id": "inv", "completion": "x"}\n' * 2)
    assert texts(model, question, "inv") == ["a.2", "b.3", "x", "x"]
    assert [model.answer(question, i).cost for i in (0, 1)] == [0.5, 0.75]


def test_an_unknown_id_is_named_with_its_line_and_never_guessed(tmp_path):
    model = load(tmp_path / "a.jsonl", CLEAN + '{"task_id": "calender", "completion": ""}')
    with pytest.raises(InputError, match=r'line 4: .* "calender"\. Did you mean "calendar"\?'):
        model.align(["inv", "7420", "calendar"])


def test_a_verilogeval_build_folder_is_read(tmp_path, question):
    samples = [f"P1_inv/P1_inv_sample{number}.sv" for number in ("01", "11", "100")]
    others = ["P1_inv/P1_inv_sample01-sv-generate.log", "P1_inv/._P1_inv_sample01.sv", "tb.sv"]
    model = folder_of(tmp_path, *samples, *others)
    assert list(model.counts) == [("P1_inv", Task.GENERATE)]
    assert texts(model, question, "P1_inv") == samples


def test_an_rtllm_folder_is_read_and_its_spellings_are_matched(tmp_path, question):
    calendars = ["t1/calender.v", "t2/calendar.v", "t10/calender.v"]
    model = folder_of(tmp_path, *calendars, "t1/ram.v", "t1/notes.txt")
    model.align(["calendar", "RAM", "ROM"])
    assert model.counts == {("calendar", Task.GENERATE): 3, ("RAM", Task.GENERATE): 1}
    assert texts(model, question, "calendar") == calendars
    assert model.renamed == {"calender": "calendar", "ram": "RAM"}


@pytest.mark.parametrize(
    "names",
    [
        ["adder_64bit.v"],
        ["syn_fifo.v"],
        ["RAM.v"],
        ["calender.v", "calendar.v"],
        ["calender.v", "Calendar.v"],
    ],
)
def test_a_file_that_may_be_another_design_is_not_matched(tmp_path, names):
    model = folder_of(tmp_path, *names)
    with pytest.raises(InputError, match=f"{names[0]}: the suite has no problem"):
        model.align(["adder_16bit", "adder_32bit", "asyn_fifo", "ROM", "calendar"])
