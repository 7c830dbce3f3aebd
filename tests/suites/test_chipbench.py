import json

import pytest
from imported_suites import counter, verilogeval, write

from pytest_hwgen import grade, load
from pytest_hwgen.cli import main
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task

NAME = "Prob001_count"
ADDER = "module plus(input [3:0] a, output [3:0] y); assign y = a + {step}; endmodule\n"
USES_ADDER = """module {name}(input clk, input reset, output reg [{top}:0] q);
  wire [3:0] n; plus u(q, n); always @(posedge clk) q <= reset ? 0 : n;
endmodule
"""
SCRIPT = """raise SystemExit("This script must not be run.")
prompts = {}
prompts['code-complete-iccad2023'] = {'system_msg': "Finish it.", 'prompt_prefix': "// Rising.\\n"}
prompts["spec-to-rtl"] = {"system_msg": "Design it.", "prompt_prefix": ""}
width = len(prompts)
prompt_no_explain_suffix = "\\nCode alone.\\n"
"""


def one_set(folder, prompt="Count up.", reference=None, edit=lambda text: text):
    verilogeval(folder, reference)
    testbench = edit((folder / f"{NAME}_test.sv").read_text())
    write(folder, {f"{NAME}_prompt.txt": prompt, f"{NAME}_test.sv": testbench})
    return f"chipbench:{folder}"


def statuses(spec, *replies):
    return [result.status for result in grade(NAME, replies, suite=spec, depth="bench")]


@pytest.mark.slow
def test_macros_and_modules_come_from_the_testbench_and_the_prompt(tmp_path):
    spec = one_set(
        tmp_path,
        f"Count up, with:\n```\n`define STEP 1 // each cycle\n{ADDER.format(step='`STEP')}```",
        USES_ADDER.format(name="RefModule", top="`TOP"),
        lambda text: f"`define BITS 4\n`define TOP (`BITS-1) // the last\n{text}",
    )
    answer = USES_ADDER.format(name="TopModule", top=3)
    assert statuses(
        spec,
        load(spec)[NAME].designs["baseline"],
        answer,
        counter("TopModule", "`STEP"),
        answer + ADDER.format(step=2),  # which must not reach the reference
    ) == ["pass", "pass", "pass", "mismatch"]


@pytest.mark.slow
@pytest.mark.parametrize(("step", "broken"), [(2, False), ("3 - 2", True)])
def test_a_debugging_problem_whose_faulty_design_passes_is_broken(step, broken, tmp_path):
    spec = one_set(tmp_path, f"Fix this:\n```\n{counter('TopModule', step)}```\n$var wire 1")
    assert ("faulty design" in load(spec)[NAME].fault()) == broken


@pytest.mark.slow
def test_a_testbench_that_would_fail_every_design_is_mended(tmp_path):
    floating = """module {}(input clk, input reset, output [3:0] q);
      reg [3:0] n; always @(posedge clk) n <= reset ? 0 : n + {}; assign q = n == 3 ? 'z : n;
    endmodule"""
    spec = one_set(
        tmp_path,
        reference=floating.format("RefModule", 1),
        edit=lambda text: text.replace('final $display("Mismatches:', 'final $display("Wrong:'),
    )
    replies = floating.format("TopModule", 1), counter("TopModule"), floating.format("TopModule", 5)
    assert statuses(spec, *replies) == ["pass", "pass", "mismatch"]


def test_sets_that_repeat_a_name_get_distinct_ids(tmp_path):
    alone = one_set(tmp_path / "dataset_debug_zero_shot_timing")
    one_set(tmp_path / "dataset_debug_one_shot_state_machine")
    assert list(load(alone)) == [NAME]
    assert {name: p.topics for name, p in load(f"chipbench:{tmp_path}").items()} == {
        f"one_shot_state_machine-{NAME}": ("one_shot", "state_machine"),
        f"zero_shot_timing-{NAME}": ("zero_shot", "timing"),
    }


def test_prompts_are_those_of_the_checkouts_script(tmp_path):
    write(tmp_path, {"scripts/sv-generate": SCRIPT})
    for spec in (verilogeval(tmp_path / "spec"), one_set(tmp_path / "Gen/set", "Count up.")):
        prompt = load(spec)[NAME].prompt(Task.GENERATE)
        assert prompt.system == "Design it."
        assert prompt.text.startswith("\nQuestion:\nCount up.\n")
        assert prompt.text.endswith(".\n\nCode alone.\n\nAnswer:\n")

    spec = verilogeval(tmp_path / "completion")
    header = "module TopModule (\n  input clk\n);"
    write(tmp_path / "completion", {f"{NAME}_prompt.txt": f"Count.\n\n{header}\n"})
    prompt = load(spec)[NAME].prompt(Task.GENERATE)
    assert (prompt.system, prompt.text) == ("Finish it.", f"// Rising.\n// Count.\n// \n\n{header}")
    assert prompt.prefix == f"{prompt.text}\n"


@pytest.mark.parametrize(("suite", "place"), [(verilogeval, "spec"), (one_set, "Gen/set")])
def test_a_missing_script_is_named_in_a_warning(suite, place, tmp_path, caplog):
    spec = suite(tmp_path / place)
    assert load(spec)[NAME].prompt(Task.GENERATE).text.startswith("Count up.")
    [warning] = caplog.messages
    assert f"{tmp_path / 'scripts/sv-generate'} is missing" in warning

    write(tmp_path, {"scripts/sv-generate": SCRIPT})
    load(spec)
    assert caplog.messages == [warning]


@pytest.mark.slow
@pytest.mark.usefixtures("few_plugins")
def test_a_run_without_the_script_says_so_once(pytester):
    spec = verilogeval(pytester.path / "spec")
    run = pytester.runpytest_subprocess(f"--hwgen-suite={spec}", "--hwgen-model=reference", "--co")
    assert run.ret == pytest.ExitCode.OK
    assert sum("sv-generate is missing" in line for line in run.outlines + run.errlines) == 1


@pytest.mark.parametrize("script", ["def (", "prompts = {}", SCRIPT.replace("system_msg", "s")])
def test_a_script_without_the_prompts_is_named(script, tmp_path):
    write(tmp_path, {"scripts/sv-generate": script})
    with pytest.raises(InputError, match="sv-generate"):
        load(verilogeval(tmp_path / "spec"))


@pytest.mark.slow
def test_exported_prompts_keep_the_system_message(tmp_path, capsys):
    write(tmp_path, {"scripts/sv-generate": SCRIPT})
    for form in ("text", "chat"):
        main(["export", "--suite", verilogeval(tmp_path / "spec"), "--format", form])
    text, chat = map(json.loads, capsys.readouterr().out.splitlines())
    assert chat["prompt"] == [
        {"role": "system", "content": text["system"]},
        {"role": "user", "content": text["prompt"]},
    ]
