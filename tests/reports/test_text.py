"""The terminal's table, Markdown, CSV, and `hwgen report`, which prints them."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_runs import areas, result, run_of, saved, seeded_run, shard_of, snapshot
from markdown_it import MarkdownIt

from pytest_hwgen import reports
from pytest_hwgen.cli import main
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.reports import View, build, markdown, spreadsheet, terminal
from pytest_hwgen.reports.blocks import Note, Table, TableCell, one_line

SMALL = run_of(result("a", [{"area": 110}, "m"], Task.OPTIMIZE_AREA, references=areas(120, 100)))
HOSTILE = "=cmd|' /c calc'!A0 </script><img src=x> \x1b[2J\x9b\x07\r[red]x[/red] \u202e\ud800"


def test_the_default_table_fits_80_columns_in_one_piece():
    text = terminal.render(build(seeded_run(4, 10), View()), 80, colour=False)
    assert max(map(len, text.splitlines())) <= 80
    assert len(re.findall(r"^untouched baseline +3( +0\.\d{3} \S+){3}$", text, re.MULTILINE)) == 3
    assert "\x1b" not in text


def test_a_narrow_terminal_loses_no_figure():
    report = build(seeded_run(4, 5), View((1, 2, 3, 4, 5)))
    wide, narrow = (terminal.render(report, width, colour=False) for width in (200, 50))
    figures = re.compile(r"\d\.\d{3} \d\.\d\d.\d\.\d\d")
    assert sorted(figures.findall(narrow)) == sorted(figures.findall(wide)) != []
    assert max(len(line) for line in narrow.splitlines() if figures.search(line)) <= 50


def test_the_terminal_says_what_failed_and_what_is_missing():
    run = run_of(result("a", "PmmcE"), result("b", "", broken="Its reference fails."))
    text = terminal.render(build(run, View((1, 9))), 200, colour=False)
    assert "Incomplete: 1 of 2 items" in text
    assert "Correct: 1 of 4 samples. Failed: 2 mismatch, 1 compile_error." in text
    assert "b: Its reference fails." in text
    assert "No pass@9: k is 9" in text


def test_every_report_says_that_demo_is_no_language_model(tmp_path):
    run = run_of(result("a", "P"), model="demo")
    report = build(run, View())
    reports.write(tmp_path, run, report)
    texts = [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()]
    assert len(texts) == 4
    assert all("no language model" in t for t in [*texts, terminal.render(report, 80, False)])


def test_a_shard_says_that_it_is_one():
    assert "shard 1 of 2" in terminal.render(build(shard_of(SMALL, 1, 2), View()), 80, False)


@pytest.mark.parametrize("colour", [False, True])
def test_names_and_messages_cannot_command_the_terminal(colour):
    run = run_of(result(HOSTILE[:-1], "P", error=HOSTILE), model=HOSTILE, suite=HOSTILE)
    text = terminal.render(build(run, View()), 500, colour)
    assert (r"\x1b[2J\x9b\x07\r[red]x[/red] \u202e\ud800") in text
    assert re.sub("\x1b\\[[0-9;]*m|\n", "", text).isprintable()


@given(
    st.lists(
        st.sampled_from([*"\\`*_[]()<>|&~#!-+=:. \n1a", "<b>", "&lt;", "http://a.b", "www.a.b"])
    )
    .map("".join)
    .filter(str.strip)
)
def test_markdown_shows_any_text_as_it_is(text):
    blocks = [Note(text, [text]), Table("t", ["h", "i"], [[TableCell(text), TableCell("end")]])]
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(markdown.show("x", blocks))
    )
    page = ElementTree.fromstring(f"<div>{html}</div>")
    shown = [page.find(path) for path in ("p", "ul/li", ".//td")]
    assert [(node.text, len(node)) for node in shown] == [(one_line(text), 0)] * 3


@pytest.mark.parametrize("name", [HOSTILE, "+1", "-1", "@SUM(A1)", "\t=1", "\n =1"])
def test_no_csv_cell_is_a_formula(name):
    text = spreadsheet.render(build(run_of(result("a", "P"), model=name, suite=name), View()))
    row = next(csv.DictReader(io.StringIO(text)))
    assert row["model"] == row["suite"] == f"'{one_line(name)}"


def test_report_rebuilds_with_another_k_and_threshold_and_remembers_them(tmp_path, capsys):
    folder = str(saved(SMALL, tmp_path))
    assert main(["report", folder, "--k", "2", "--threshold", "baseline", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == json.loads((tmp_path / "report.json").read_text())
    assert printed["scores"]["optimize-area"]["eff@2"]["value"] == 0.5
    assert main(["report", folder, "--format", "csv"]) == 0
    rows = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert [(row["score"], row["value"][:5]) for row in rows][:7] == [
        ("pass@2", "1.0"),
        ("eff@2", "0.5"),
        ("gain@2", "0.083"),
        ("bench-pass@2", "1.0"),
        ("baseline eff", "0.0"),
        ("reference gain", "0.166"),
        ("fluency", ""),
    ]


def test_a_k_that_no_problem_reaches_leaves_the_reports_as_they_were(tmp_path, capsys):
    main(["report", str(saved(run_of(result("a", "Pm")), tmp_path))])
    before = snapshot(tmp_path)
    assert main(["report", str(tmp_path), "--k", "20"]) == 2
    assert "only for k up to 2" in capsys.readouterr().err
    assert snapshot(tmp_path) == before


def test_report_can_leave_the_run_alone(tmp_path, capsys):
    run = saved(SMALL, tmp_path / "run")
    before = snapshot(run)
    assert main(["report", str(run), "--out", str(tmp_path / "new"), "--format", "markdown"]) == 0
    assert capsys.readouterr().out == (tmp_path / "new/report.md").read_text(encoding="utf-8")
    assert snapshot(run) == before


def test_report_exits_1_on_a_missed_floor_or_an_incomplete_run(tmp_path):
    folder = str(saved(SMALL, tmp_path / "whole"))
    floors = [["--fail-under", f"optimize-area.eff@1={least}"] for least in (0.45, 0.46)]
    assert [main(["report", folder, *floor]) for floor in floors] == [0, 1]
    assert main(["report", str(saved(run_of(result("a", "PE")), tmp_path / "cut"))]) == 1


@pytest.mark.parametrize("command", ["report run", "compare run run", "merge run --out new"])
def test_a_newer_format_is_refused_and_left_untouched(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    plan = saved(SMALL, tmp_path / "run") / "run.json"
    plan.write_text(json.dumps(json.loads(plan.read_text()) | {"format": 2}))
    before = snapshot(tmp_path)
    assert main(command.split()) == 2
    assert capsys.readouterr().err == (
        "hwgen: run is in the newer format 2, and this pytest-hwgen reads up to format 1. "
        "Upgrade pytest-hwgen.\n"
    )
    assert snapshot(tmp_path) == before
