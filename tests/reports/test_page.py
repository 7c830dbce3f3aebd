"""The HTML reports, in a real browser."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from imported_suites import counter, verilogeval
from made_up_runs import CAUGHT, areas, result, run_of, saved, seeded_run, with_earlier
from small_problems import ADDER, edit, write_adder

from pytest_hwgen import load, reports
from pytest_hwgen.cli import main
from pytest_hwgen.core.measurement import Measurement
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Evidence, Status
from pytest_hwgen.reports import View, page
from pytest_hwgen.reports.comparison import compare

pytestmark = pytest.mark.slow

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)><a href='x'>&amp; {{7*7}} \"%{x}"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    with api.sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. By the test's end it must have asked for nothing and complained of nothing."""
    context = browser.new_context(offline=True)
    context.set_default_timeout(120_000)
    tab, file = context.new_page(), tmp_path / "a run" / "report.html"
    file.parent.mkdir()
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    tab.on("pageerror", complaints.append)

    def open_page(html, fragment=""):
        file.write_text(html, encoding="utf-8")
        tab.goto(file.as_uri() + fragment)
        tab.evaluate("drawn")
        return tab

    yield open_page
    context.close()
    assert (set(requests), complaints) == ({file.as_uri()}, [])


def of_run(run):
    return "".join(page.of_run(run, reports.build(run, View((1, 2))), True))


def open_problem(tab, link):
    link.click()
    tab.locator("dialog[open]").wait_for()
    tab.evaluate("drawn")


def traces(tab, selector):
    return {
        trace.get("name"): trace for trace in tab.locator(selector).evaluate("plot => plot.data")
    }


def test_a_full_run_has_every_chart_and_opens_to_its_answers(visit, tmp_path):
    samples = [
        {"area": 150, "delay": 1.0, "completion": "module small;"},
        {
            "status": Status.MISMATCH,
            "message": "cycle 7: q is 3, not 4",
            "completion": "module bad;",
        },
    ]
    references = {name: replace(design, delay=2) for name, design in areas(120, 100).items()}
    others = [r for r in seeded_run(4, 2).results if r.item.task is not Task.DESIGN_AREA]
    mine = result("divider", samples, Task.DESIGN_AREA, prompt="Divide.", references=references)
    tab = visit(of_run(run_of(mine, *others)))

    assert tab.locator(".js-plotly-plot").count() == 9
    assert tab.get_by_text("untouched baseline").count() == 4
    assert traces(tab, "#pass-curves")["design-area"]["y"] == [0.5, 1]
    assert traces(tab, "#eff-curves")["design-area"]["y"] == [0.25, 0.5]
    assert traces(tab, "#gain-curves")["design-area"]["y"] == [0, 0]
    assert traces(tab, "#eff-radar")["design"]["r"][0] == 0.25

    assert tab.locator("#heat tbody tr").count() == 5
    tab.locator("#search").fill("DIVID")
    tab.locator("#measure").select_option("eff")
    assert tab.locator("#heat td a").all_inner_texts() == ["0.25"]

    open_problem(tab, tab.locator("#heat td a"))
    plotted = traces(tab, "dialog .js-plotly-plot")
    assert {name: trace["x"] for name, trace in plotted.items()} == {
        "area design": [100],
        "baseline design": [120],
        "correct samples": [150],
    }
    assert tab.locator("dialog pre").all_text_contents() == [
        "Divide.",
        "module small;",
        "module bad;",
    ]
    assert tab.get_by_text("cycle 7: q is 3, not 4").is_visible()
    replay = ["hwgen", "replay", str(tmp_path / "a run"), "divider", "design-area", "1"]
    assert shlex.split(tab.locator("dialog code").text_content()) == replay

    tab.keyboard.press("Escape")
    tab.locator("dialog").wait_for(state="hidden")
    open_problem(tab, tab.locator("#heat td a"))


def test_an_answer_shows_what_its_verdict_rests_on(visit):
    searched = {"passed_bench": True, "evidence": Evidence.SEARCHED, "cycles_checked": 1_200_000}
    tab = visit(of_run(run_of(result("a", [searched, {"search_note": "No netlist."}, CAUGHT]))))
    assert traces(tab, "#bench-pass-curves")["generate"]["y"] == [1, 1, 1]
    open_problem(tab, tab.locator("#heat td a"))
    assert tab.locator(".sample small").all_inner_texts() == [
        "searched · 1,200,000 cycles checked",
        "bench only",
        "caught only by the search",
    ]
    assert tab.get_by_text("No netlist.").is_visible()


def test_answers_and_names_stay_text(visit):
    sample = {"status": Status.MISMATCH, "completion": HOSTILE + "\x1b\ud800", "message": HOSTILE}
    run = run_of(
        result(HOSTILE, [sample], prompt=HOSTILE, difficulty=HOSTILE, topics=(HOSTILE,)),
        result("cut", "E", error=HOSTILE),
        model=HOSTILE,
        suite=HOSTILE,
        settings={HOSTILE: HOSTILE},
    )
    tab = visit(of_run(run))
    assert tab.locator("h1").text_content() == HOSTILE
    assert tab.locator("#by-topic .ytick").text_content() == HOSTILE
    open_problem(tab, tab.locator("#heat tbody th a", has_text="script"))
    assert tab.locator("dialog pre").all_text_contents() == [HOSTILE, HOSTILE + r"\x1b\ud800"]
    assert shlex.split(tab.locator("dialog code").text_content())[3] == HOSTILE
    assert tab.locator("img, a[href=x], svg a").count() == 0


def test_a_run_that_judged_nothing_draws_no_zeros(visit):
    tab = visit(of_run(replace(seeded_run(4, 2), results=())))
    assert tab.locator(".js-plotly-plot").count() == 0
    assert tab.get_by_text("Incomplete: 25 of 25 items").is_visible()
    open_problem(tab, tab.locator("#heat td a").first)
    assert tab.locator("dialog .note").inner_text() == "The run stopped before judging it."


def test_a_comparison_opens_to_both_runs_answers(visit):
    wrong = {"status": Status.MISMATCH, "completion": HOSTILE}
    runs = {
        name: run_of(*(result(f"{HOSTILE}{number}", rows) for number in range(8)))
        for name, rows in [("old", [wrong, {"completion": "right"}]), (HOSTILE, [wrong, wrong])]
    }
    tab = visit(page.of_comparison(compare(runs, View((1,))), runs))
    assert tab.locator(".note.bad").inner_text().startswith(f"{HOSTILE} is worse")
    assert traces(tab, ".forest")[None]["x"] == [-0.5]
    assert tab.get_by_text("Lost: 8 items").is_visible()
    open_problem(tab, tab.locator("li a").first)
    new, old = tab.locator(".side").all()
    assert old.locator("h3").text_content() == "old: 1 of 2 correct"
    shown = [side.locator(".sample[open] pre") for side in (new, old)]
    assert [pre.text_content() for pre in shown] == [HOSTILE, "right"]
    assert new.bounding_box()["y"] == old.bounding_box()["y"]


def test_a_conversation_is_shown_turn_by_turn(visit):
    last = {"area": 100, "completion": "third", "copied": "area", "output": HOSTILE}
    earlier = [
        {"status": Status.COMPILE_ERROR, "completion": "first", "feedback": HOSTILE},
        {"area": 150, "completion": "second", "feedback": "It passes."},
    ]
    item = result("a", [last], Task.OPTIMIZE_AREA, references=areas(200, 100))
    run = run_of(with_earlier(item, [earlier]), settings={"turns": 3, "feedback": "test"})
    tab = visit(of_run(run))
    assert traces(tab, "#turn-curves")["optimize-area.eff@1"]["y"] == [0, 0.5, 0]
    open_problem(tab, tab.locator("#heat td a"))
    turns = tab.locator(".turn")
    assert turns.locator(".badge").all_text_contents() == [
        "compile_error",
        "pass",
        "pass",
        "copied",
    ]
    assert tab.locator(".sample pre").all_text_contents() == [
        *("first", f"Feedback\n{HOSTILE}", "second", "Feedback\nIt passes.", "third", HOSTILE)
    ]


def test_an_answer_is_set_beside_the_references_with_every_source(visit):
    references = {"baseline": Measurement(200, 2, 30), "area": Measurement(100, 3, 20, interval=4)}
    samples = [
        {"area": 150, "delay": 1, "power": 40},
        {"area": 50, "delay": 11, "power": 9, "clock": 10},
        {"status": Status.COMPILE_ERROR, "completion": "a\nb\nc", "message": "line 2: no b"},
    ]
    designs = {"baseline": "plain", "area": f"small\n{HOSTILE}"}
    item = result("a", samples, Task.DESIGN_AREA, references=references, designs=designs)
    tab = visit(of_run(run_of(item)), "#problem=a")
    rows = [row.locator("td").all_text_contents() for row in tab.locator("#designs tr").all()[1:]]
    assert rows == [
        ["baseline", "200", "2", "2", "30", "0.000", "0.000"],
        ["area reference", "100", "3", "12", "20", "1.000", "0.500"],
        ["#0", "150", "1", "1", "40", "0.500", "0.250"],
        ["#1misses the clock", "50", "11", "11", "9", "0.000", "0.000"],
    ]
    assert tab.locator("#designs .good").all_text_contents() == ["100", "20", "1", "1"]
    tab.get_by_role("button", name="area reference").click()
    assert tab.locator(".design .numbered span").nth(1).text_content() == HOSTILE
    tab.locator(".sample summary").last.click()
    assert tab.locator("mark").text_content() == "b\n"


def test_filters_and_the_open_answer_are_in_the_url(visit):
    tab = visit(of_run(seeded_run(4, 2)))
    tab.locator("#search").fill("problem_1")
    tab.locator("#measure").select_option("eff")
    tab.locator("header nav a").last.click()
    cells = tab.locator("#heat td a").all_text_contents()
    open_problem(tab, tab.locator("#heat td a").first)
    tab.locator(".sample summary").last.click()
    tab.wait_for_url("**open=1*")
    tab.reload()
    assert tab.locator(".sample[open] b").text_content() == "#1"
    tab.get_by_role("button", name="Close").click()
    tab.wait_for_url(lambda url: "problem=" not in url)
    tab.locator("#search").fill("problem_2")
    tab.go_back()
    tab.go_back()
    tab.locator("dialog").wait_for(state="hidden")
    assert tab.locator("#search").input_value() == "problem_1"
    assert (len(cells), tab.locator("#heat td a").all_text_contents()) == (6, cells)


def test_on_a_dark_phone_all_fits_and_close_stays_in_view(visit):
    tab = visit(of_run(seeded_run(4, 20)))
    tab.set_viewport_size({"width": 375, "height": 667})
    tab.evaluate("window.light = true")
    tab.emulate_media(color_scheme="dark")
    tab.wait_for_function("() => !window.light && document.readyState === 'complete'")
    overflowing = """[...document.querySelectorAll("html, #heat, .scroll, .content")]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent)"""
    open_problem(tab, tab.locator("#heat td a").nth(1))
    tab.locator(".sample summary").last.click()
    assert tab.evaluate(overflowing) == []
    assert 0 <= tab.get_by_role("button", name="Close").bounding_box()["y"] < 60
    assert tab.evaluate("getComputedStyle(dialog).backgroundColor") == "rgb(26, 33, 43)"


@pytest.mark.parametrize("kind", ["builtin", "own", "imported"])
def test_the_replay_command_runs_as_shown(pytester, few_plugins, browser, kind):
    if kind == "builtin":
        problem = load()["trailing_zeros"]
        name, options = problem.id, []
        wrong = f"{problem.interface(problem.task()).header} endmodule"
    elif kind == "own":
        name, wrong, options = "adder", edit(ADDER, "a + b", "a - b"), ["mine"]
        write_adder(pytester.path / "mine" / "adder")
    else:
        name, wrong = "Prob001_count", counter("TopModule", 2)
        options = ["--hwgen-suite=verilogeval:my set"]
        verilogeval(pytester.path / "my set")
    pytester.makefile(".jsonl", answers=json.dumps({"task_id": name, "completion": wrong}))
    options += ["--hwgen-model=file:answers.jsonl", "--hwgen-scores=pass", "--hwgen-out=it's run"]
    assert pytester.runpytest_subprocess(*options).ret == 0

    with browser.new_page() as tab:
        tab.goto((pytester.path / "it's run/report.html").as_uri() + f"#problem={name}")
        command = tab.locator("dialog code").text_content()
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = subprocess.check_output(command, shell=True, cwd="/", env=environment, text=True)
    assert "Now: mismatch" in printed


def test_a_page_outside_the_run_marks_the_folder_as_a_blank(visit, tmp_path):
    run = saved(run_of(result("a", "m")), tmp_path / "run")
    main(["report", str(run), f"--out={tmp_path / 'site'}"])
    tab = visit((tmp_path / "site/report.html").read_text(), "#problem=a")
    assert tab.locator("dialog code").text_content() == "hwgen replay RUN a generate 0"
    assert tab.locator("dialog code var").text_content() == "RUN"
