"""The manual's examples are run."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from pytest_hwgen.cli import main
from pytest_hwgen.session import options

ROOT = Path(__file__).parents[1]
HWGEN = Path(sys.executable).with_name("hwgen")


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_works_as_written(pytester):
    new, check, score = map(shlex.split, "".join(blocks("problems.md", "console")).splitlines())
    folder = pytester.path / new[-1]
    # Not in this process: pytester forgets what a test imports, and slang can't be imported twice.
    assert pytester.run(HWGEN, *new[1:]).ret == 0
    assert [(folder / "test_distance.py").read_text()] == blocks("problems.md", "python")[:1]
    (folder / "area.sv").write_text(*blocks("problems.md", "systemverilog"))
    assert pytester.run(HWGEN, *check[1:]).ret == 0
    result = pytester.runpytest_subprocess(*score[1:])
    result.assert_outcomes(passed=8)
    result.stdout.fnmatch_lines(["*eff@1*", "design-area*"])


@pytest.mark.slow
def test_the_first_run_works_as_written(pytester):
    for program, *words in map(shlex.split, "".join(blocks("tutorial.md", "console")).splitlines()):
        result = pytester.run(HWGEN.with_name(program), *words)
        assert result.ret == 0, words
    result.stdout.fnmatch_lines(["reference against demo", "optimize-area.eff@1 *"])


@pytest.mark.slow
def test_the_clocked_example_is_certified(tmp_path):
    (tmp_path / "test_counter.py").write_text(blocks("problems.md", "python")[1])
    (tmp_path / "baseline.sv").write_text("""\
module counter (input logic clk, rst, up, output logic [3:0] count);
  always_ff @(posedge clk) count <= rst ? 4'd0 : count + 4'(up);
endmodule
""")
    assert main(["check", str(tmp_path), "--mutants=4"]) == 0


@pytest.mark.slow
def test_the_python_examples_run(pytester):
    loop, in_memory, fixture = blocks("python.md", "python")
    printed = pytester.runpython(pytester.makepyfile(loop=loop)).outlines
    assert [line.split()[:2] for line in printed] == [
        ["0.0", "no_code"],
        ["0.02", "wrong_interface"],
    ]
    assert pytester.runpython(pytester.makepyfile(memory=in_memory)).outlines == ["pass"]
    pytester.runpytest_subprocess(pytester.makepyfile(test_it=fixture)).assert_outcomes(passed=1)


@pytest.mark.slow
def test_the_search_example_runs(pytester):
    example = pytester.makepyfile(example=blocks("search.md", "python")[0])
    assert pytester.runpython(example).ret == 0


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    names = [*options.VALUES, *options.LISTS, *options.FLAGS]
    assert [name for name in names if f"`--hwgen-{name}" not in manual] == []


def test_every_link_leads_to_a_file():
    broken = [
        f"{page.name}: {target}"
        for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert broken == []
