import json
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_hwgen.core.answers import Answer, Delivery
from pytest_hwgen.core.conversation import Turn
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.store.answers import AnswerLog

FULL = Turn("µ\r\n\u2028", Delivery.TRUNCATED, "", "Hmm", {"seed": 3}, 11, 7, ("top_k",))


def rows(folder):
    return [json.loads(line) for line in (folder / "answers.jsonl").read_bytes().splitlines()]


def test_an_answer_is_on_disk_as_soon_as_it_is_appended(tmp_path):
    AnswerLog(tmp_path).append("inv", Task.REWRITE, 2, FULL)
    assert rows(tmp_path) == [
        {
            "task_id": "inv",
            "task": "rewrite",
            "index": 2,
            "completion": "µ\r\n\u2028",
            "delivery": "truncated",
            "message": "",
            "reasoning": "Hmm",
            "sent": {"seed": 3},
            "prompt_tokens": 11,
            "completion_tokens": 7,
            "refused": ["top_k"],
        }
    ]
    assert AnswerLog(tmp_path).get("inv", Task.REWRITE, 2) == [FULL]


def test_a_kill_at_any_byte_loses_only_the_row_being_written(tmp_path):
    log = AnswerLog(tmp_path)
    for index in range(2):
        log.append("inv", Task.GENERATE, index, FULL)
    path = tmp_path / "answers.jsonl"
    whole = path.read_bytes()
    for size in range(len(whole) // 2, len(whole)):
        path.write_bytes(whole[:size])
        AnswerLog(tmp_path).append("inv", Task.GENERATE, 2, FULL)
        survivors = [0, 1, 2] if size == len(whole) - 1 else [0, 2]
        assert [row["index"] for row in rows(tmp_path)] == survivors


def test_a_failed_request_gives_way_to_its_next_attempt(tmp_path):
    AnswerLog(tmp_path).append("inv", Task.GENERATE, 0, Answer("", Delivery.FAILED, "HTTP 500"))
    log = AnswerLog(tmp_path)
    assert log.get("inv", Task.GENERATE, 0) == []
    assert [row["message"] for row in rows(tmp_path)] == ["HTTP 500"]
    log.append("inv", Task.GENERATE, 0, Answer("fine"))
    assert [row["completion"] for row in rows(tmp_path)] == ["fine"]


def test_a_deleted_turn_takes_the_later_ones_with_it(tmp_path):
    log = AnswerLog(tmp_path)
    for turn in (1, 3):
        log.append("inv", Task.GENERATE, 0, Turn(f"old {turn}", turn=turn))
    log = AnswerLog(tmp_path)
    log.append("inv", Task.GENERATE, 0, Turn("new 2", turn=2))
    for reader in (log, AnswerLog(tmp_path)):
        assert [t.completion for t in reader.get("inv", Task.GENERATE, 0)] == ["old 1", "new 2"]


def test_damage_in_the_middle_is_named_and_nothing_is_thrown_away(tmp_path):
    AnswerLog(tmp_path).append("inv", Task.GENERATE, 0, FULL)
    path = tmp_path / "answers.jsonl"
    damaged = path.read_bytes() + b"<<<<<<<\n" + path.read_bytes()
    path.write_bytes(damaged)
    with pytest.raises(InputError, match=r"answers\.jsonl line 2 is damaged.*Delete that line"):
        AnswerLog(tmp_path)
    assert path.read_bytes() == damaged


@pytest.mark.parametrize("ending", [b"\r\n\r\n", b"\r"])
def test_a_log_that_an_editor_saved_is_still_read(tmp_path, ending):
    AnswerLog(tmp_path).append("inv", Task.GENERATE, 0, FULL)
    path = tmp_path / "answers.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", ending) * 2)
    assert AnswerLog(tmp_path).get("inv", Task.GENERATE, 0) == [FULL]


def test_a_log_that_was_saved_as_one_array_is_not_taken_for_a_cut_off_row(tmp_path):
    AnswerLog(tmp_path).append("inv", Task.GENERATE, 0, FULL)
    (tmp_path / "answers.jsonl").write_text(json.dumps(rows(tmp_path)))
    with pytest.raises(InputError, match="line 1 is damaged"):
        AnswerLog(tmp_path)


def test_rows_from_many_threads_stay_whole(tmp_path):
    log = AnswerLog(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: log.append("a", Task.GENERATE, i, Answer("x" * 20_000)), range(80)))
    assert sorted(row["index"] for row in rows(tmp_path)) == list(range(80))


def test_a_log_that_cannot_be_written_stops_the_run(tmp_path):
    log = AnswerLog(tmp_path)
    (tmp_path / "answers.jsonl").mkdir()
    with pytest.raises(InputError, match=r"answers\.jsonl can't be written"):
        log.append("inv", Task.GENERATE, 0, FULL)


def test_an_answer_that_did_not_fit_is_stored_once_there_is_room(tmp_path):
    log = AnswerLog(tmp_path)
    log.append("inv", Task.GENERATE, 0, FULL)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, limits[1]))
    try:
        with pytest.raises(InputError, match="can't be written: File too large"):
            log.append("inv", Task.GENERATE, 1, FULL)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [row["index"] for row in rows(tmp_path)] == [0]
    log.close()
    assert [row["index"] for row in rows(tmp_path)] == [0, 1]
