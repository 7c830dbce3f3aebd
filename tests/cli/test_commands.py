import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from made_up_runs import result, run_of, saved
from small_problems import ADDER, edit, write_adder

from pytest_hwgen.cli import main

HWGEN = Path(sys.executable).with_name("hwgen")


def as_json(capsys, *words):
    status = main([*map(str, words), "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.mark.slow
def test_grade_prints_rows_that_are_valid_recorded_answers(tmp_path, capsys):
    folder = write_adder(tmp_path / "my adder")
    right, wrong = tmp_path / "right.sv", tmp_path / "wrong.md"
    right.write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + ADDER.encode().replace(b"\n", b"\r\n"))
    wrong.write_text(f"Sure:\n```verilog\n{edit(ADDER, 'a + b', 'a - b')}```")
    status, rows = as_json(capsys, "grade", folder, right, wrong)
    assert status == 0
    assert [(row["task_id"], row["task"], row["index"], row["status"]) for row in rows] == [
        ("adder", "generate", 0, "pass"),
        ("adder", "generate", 1, "mismatch"),
    ]
    assert rows[1]["completion"] == wrong.read_text()


def test_a_missing_file_is_one_line_and_status_2(capsys):
    assert main(["grade", "divider", "no-such.sv"]) == 2
    assert (
        capsys.readouterr().err == "hwgen: no-such.sv: No such file or directory. Check the path.\n"
    )


@pytest.mark.slow
def test_doctor_tries_every_tool(capsys):
    status, findings = as_json(capsys, "doctor")
    assert (status, [finding for finding in findings if not finding["ok"]]) == (0, [])


@pytest.mark.parametrize(
    ("name", "cause"),
    [("My-Thing", "can't name a module"), ("wire", "keyword"), ("divider", "built-in")],
)
def test_new_refuses_a_name_that_would_not_work(tmp_path, capsys, name, cause):
    assert main(["new", str(tmp_path / name)]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / name).exists()


def test_new_never_overwrites(tmp_path):
    folder = write_adder(tmp_path / "adder")
    assert main(["new", str(folder)]) == 2
    assert (folder / "baseline.sv").read_text() == ADDER


def test_a_file_in_utf_16_is_refused_and_not_judged(tmp_path, capsys):
    (tmp_path / "answer.sv").write_text(ADDER, encoding="utf-16")
    assert main(["grade", str(write_adder(tmp_path / "adder")), str(tmp_path / "answer.sv")]) == 2
    assert "answer.sv is UTF-16 text. Save it as UTF-8." in capsys.readouterr().err


@pytest.mark.slow
def test_check_takes_a_folder_of_problems(tmp_path, capsys):
    write_adder(tmp_path / "mine/easy/adder")
    main(["new", str(tmp_path / "mine/distance")])
    capsys.readouterr()
    status, certificates = as_json(capsys, "check", tmp_path / "mine", "--mutants", 0)
    assert (status, [certificate["id"] for certificate in certificates]) == (
        0,
        ["distance", "adder"],
    )


@pytest.mark.slow
def test_replay_asks_for_the_folder_of_a_problem_that_is_not_built_in(tmp_path, capsys):
    run = saved(run_of(result("adder", [{"completion": ADDER}])), tmp_path / "run")
    command = ["replay", str(run), "adder", "generate", "0"]
    assert main(command) == 2
    assert "Add --problem=" in capsys.readouterr().err
    assert main([*command, f"--problem={write_adder(tmp_path / 'adder')}"]) == 0
    assert "Now: pass" in capsys.readouterr().out


@pytest.mark.slow
def test_the_cache_is_measured_and_emptied_of_its_own_files_alone(tmp_path, monkeypatch, capsys):
    folder, cache = write_adder(tmp_path / "adder"), tmp_path / "cache"
    monkeypatch.setenv("HWGEN_CACHE", str(cache))
    assert as_json(capsys, "cache") == (0, {"folder": str(cache), "files": 0, "bytes": 0})
    as_json(capsys, "grade", folder, folder / "baseline.sv")
    files = [path for path in cache.rglob("*") if path.is_file()]
    _, found = as_json(capsys, "cache")
    assert found["files"] == len(files) > 0
    assert found["bytes"] > 0
    notes = files[0].with_name("notes.txt")
    notes.write_text("precious")
    assert as_json(capsys, "cache", "--clear")[1]["files"] == 0
    assert [path for path in cache.rglob("*") if path.is_file()] == [notes]


@pytest.mark.slow
def test_verbose_shows_the_log(tmp_path):
    folder = write_adder(tmp_path / "adder")

    def log(*words):
        environment = os.environ | {"HWGEN_CACHE": str(tmp_path / words[0] / words[1])}
        command = [
            HWGEN,
            *words,
            folder,
            folder / "baseline.sv",
            "--no-efficiency",
            "--depth=bench",
        ]
        return subprocess.run(command, env=environment, capture_output=True, check=True).stderr

    assert b"CPU-seconds" in log("-v", "grade")
    assert b"CPU-seconds" in log("grade", "-v")
    assert log("grade", "--json") == b""


def test_without_a_command_the_commands_are_listed(capsys):
    with pytest.raises(SystemExit):
        main([])
    assert "certify that problems pass" in capsys.readouterr().out


@pytest.mark.slow
def test_a_locale_without_an_en_dash_still_gets_the_scores(tmp_path):
    command = [HWGEN, "report", saved(run_of(result("a", "Pm")), tmp_path)]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "latin-1"})
    assert b"0.500" in printed


def test_a_reader_that_stops_early_gets_no_traceback():
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([HWGEN, "cache"], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")
