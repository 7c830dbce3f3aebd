"""The HTML reports, in a real browser."""

import shlex
import shutil
from dataclasses import replace

import pytest
from made_up_runs import CAUGHT, areas, result, run_of, seeded_run, with_earlier

from pytest_hwgen import reports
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

    def open_page(html):
        file.write_text(html, encoding="utf-8")
        tab.goto(file.as_uri())
        tab.evaluate("drawn")
        return tab

    yield open_page
    context.close()
    assert (requests, complaints) == ([file.as_uri()], [])


def of_run(run):
    return "".join(page.of_run(run, reports.build(run, View((1, 2)))))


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


def test_a_comparison(visit):
    runs = {
        name: run_of(*(result(f"p{number}", row) for number in range(8)))
        for name, row in [("old", "Pm"), (HOSTILE, "mm")]
    }
    tab = visit(page.of_comparison(compare(runs, View((1,)))))
    assert tab.locator(".note.bad").inner_text().startswith(f"{HOSTILE} is worse")
    assert traces(tab, ".forest")[None]["x"] == [-0.5]
    assert tab.get_by_text("Lost: 8 items").is_visible()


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
