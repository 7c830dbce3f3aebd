import json
import shutil
import socket
import subprocess
import sys

import pytest
from cvdp_problems import ADDER, COMPOSE, ENV, RUNNER, TEST, row, suite

from pytest_hwgen import grade, load
from pytest_hwgen.cli import main
from pytest_hwgen.core.errors import HarnessError, InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.suites.cvdp import compose
from pytest_hwgen.system import process

NAME = "cvdp_adder_0001"
WRAPPER = """module adder #(parameter N = 4) (input clk, input [N-1:0] a, b, output [N-1:0] y);
  core #(N) u(clk, a, b, y);
endmodule
"""
CORE = ADDER.replace("adder", "core")
TWO_FILES = ENV.replace("adder.sv", "adder.sv /code/rtl/core.sv")
WITH_MACRO = RUNNER.replace("always=True", "defines={'FAST': 1}")
WITH_LINT = f"{COMPOSE}  lint:\n    env_file: src/.env\n    command: pytest /src/lint.py\n"
LINT = """import subprocess
def test_lint():
    command = "verilator --lint-only -Wall /src/lint.vlt $VERILOG_SOURCES > lint.log 2>&1"
    assert subprocess.run(command, shell=True).returncode == 0, "Lint failed."
"""
PIP = "import os\ndef test_lint():\n    os.system('pip --version')\n"


@pytest.fixture
def problem(tmp_path):
    return lambda **changes: load(suite(tmp_path, row(**changes)))[NAME]


def statuses(problem, *replies):
    return [result.status for result in grade(problem, replies)]


def with_body(statement):
    return ADDER.replace("endmodule", f"{statement}\nendmodule")


@pytest.mark.slow
def test_an_answer_must_pass_at_every_parameter_that_the_harness_sets(problem):
    right, narrow, portless, fixed = grade(
        problem(widths=(4, 8)),
        [
            f"Here it is:\n```verilog\n{ADDER}```",
            ADDER.replace("a + b", "4'(a + b)"),
            ADDER.replace(" y", " z"),
            ADDER.replace("parameter", "localparam"),
        ],
    )
    assert (right.status, right.reward) == ("pass", 1)
    assert (narrow.status, narrow.checks_passed) == ("mismatch", 0.5)
    assert narrow.message.startswith("with N=8: adds at ")
    assert (portless.status, fixed.status) == ("wrong_interface", "wrong_interface")
    assert "`y`" in portless.message


@pytest.mark.slow
def test_an_answer_cannot_end_the_test_or_write_its_results(problem):
    wrong = ADDER.replace("a + b", "a ^ b")
    own_tests = {"code": [{"rtl/adder.sv": wrong}, {"src/test_adder.py": "import cocotb"}]}
    assert statuses(
        problem(),
        with_body("initial $finish;"),
        with_body('integer f; initial f = $fopen("results.xml", "w");'),
        f"`ifdef __ICARUS__\n{with_body('initial $finish;')}`else\n{wrong}`endif",
        json.dumps(own_tests),
    ) == ["forbidden", "forbidden", "mismatch", "mismatch"]


@pytest.mark.slow
def test_an_answer_of_several_files_may_be_code_blocks_or_json(problem):
    two = problem(env=TWO_FILES, wanted={"rtl/adder.sv": "", "rtl/core.sv": ""})
    assert "rtl/adder.sv, rtl/core.sv" in two.prompt(Task.GENERATE).text
    document = json.dumps({"code": [{"rtl/adder.sv": WRAPPER}, {"rtl/core.sv": CORE}]})
    assert statuses(
        two,
        f"rtl/adder.sv\n```\n{WRAPPER}```\nrtl/core.sv\n```\n{CORE}```",
        f"```json\n{document}\n```",
        WRAPPER,
    ) == ["pass", "pass", "compile_error"]


@pytest.mark.slow
def test_a_file_that_is_only_shown_is_compiled_and_cannot_be_replaced(problem):
    inner = problem(env=TWO_FILES, shown={"rtl/adder.sv": WRAPPER}, wanted={"rtl/core.sv": ""})
    assert WRAPPER in inner.prompt(Task.GENERATE).text
    wrong = CORE.replace("a + b", "a")
    assert statuses(inner, CORE, ADDER + wrong, "Sorry.") == ["pass", "mismatch", "no_code"]


@pytest.mark.slow
def test_code_that_icarus_refuses_runs_as_its_netlist(problem):
    [result] = grade(problem(), [ADDER.replace("a + b", "a inside {0} ? b : a + b")])
    assert (result.status, result.via_netlist) == ("pass", True)


@pytest.mark.slow
def test_an_answer_may_use_the_runners_macros_and_the_logarithm_of_a_real(problem):
    answer = with_body("logic [$clog2(0.5 * 64):`FAST] count;")
    assert statuses(problem(runner=WITH_MACRO), answer) == ["pass"]


@pytest.mark.slow
def test_a_harness_for_an_older_cocotb_and_a_finer_timescale_runs(problem):
    old = TEST.replace("10, unit=", "5, units=").replace(
        "    size =",
        """    from cocotb.result import TestFailure
    for signal in dut:
        if signal._type == "GPI_NET":
            signal.value = 0
    await FallingEdge(dut.clk)
    await cocotb.triggers.ReadOnly()
    await cocotb.triggers.ReadOnly()
    assert dut.a.value.integer == dut.clk.value.integer == 0
    size =""",
    )
    runner = RUNNER.replace("cocotb_tools.runner", "cocotb.runner")
    assert statuses(problem(test=old, runner=runner), ADDER) == ["pass"]


@pytest.mark.slow
def test_a_test_runs_though_a_later_one_has_its_name(problem):
    twice = f"{TEST}\n@cocotb.test\n@cocotb.parametrize(n=[1])\nasync def other(dut, n): pass\n"
    twice += "@cocotb.test()\nasync def adds(dut): pass\n"
    assert statuses(problem(test=twice), ADDER, ADDER.replace("+", "-")) == ["pass", "mismatch"]


@pytest.mark.slow
def test_stimulus_follows_our_seed_and_never_the_clock(problem):
    def failure(clock, seed):
        test = TEST.replace("    size =", f"    random.seed({clock})\n    size =")
        return grade(problem(test=test), [ADDER.replace("a + b", "a")], seed=seed)[0].message

    clock = "__import__('time').time()"
    assert failure(clock, 0) == failure("", 0) != failure(clock, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"test": TEST.replace("assert dut.y", "_ = dut.y")}, "an empty design passes"),
        ({"test": TEST.replace("assert dut.y.value ==", "int(dut.y.value),")}, "an empty design"),
        ({"test": f"import no_such_package\n{TEST}"}, "No module named 'no_such_package'"),
        ({"test": TEST.replace("start_soon", "no_such")}, "'cocotb' has no attribute"),
        ({"runner": f"import no_such_package\n{RUNNER}"}, "No module named 'no_such_package'"),
        ({"runner": ""}, "runs no test"),
        ({"env": ENV.replace("icarus", "xcelium")}, "needs the simulator xcelium"),
        ({"env": TWO_FILES}, "lacks the file /code/rtl/core.sv"),
        ({"compose": COMPOSE.replace("OSS_SIM", "VERIF_EDA")}, "commercial"),
        ({"compose": COMPOSE.replace("pytest", "make")}, "other than pytest"),
        ({"compose": "services: ["}, "can't be read"),
        ({"compose": WITH_LINT, "lint": PIP}, "runs pip"),
        ({"compose": WITH_LINT, "lint": PIP.replace("pip", "verilator; pip")}, "runs sh"),
        ({"wanted": {"rtl/adder.sv": ADDER.replace("+", "-")}}, "its solution fails"),
        (
            {"env": TWO_FILES, "shown": {"rtl/core.sv": "module c; wire w = $random; endmodule"}},
            "$random",
        ),
        ({"shown": {"rtl/adder.sv": with_body('initial $readmemh("f", y);')}}, "asks to change"),
        (
            {
                "shown": {"rtl/adder.sv": with_body("`ifdef FAST\n`endif")},
                "runner": WITH_MACRO,
                "compose": WITH_LINT,
                "lint": "def test_style(): pass",
            },
            "by the macro FAST",
        ),
    ],
)
def test_a_harness_that_cannot_judge_is_broken(changes, words, problem):
    broken = problem(**changes)
    assert words in broken.fault()
    with pytest.raises(HarnessError, match="is broken"):
        grade(broken, [ADDER])


@pytest.mark.slow
def test_a_fault_of_the_harness_late_in_a_test_is_not_charged(problem):
    assert statuses(problem(test=f"{TEST}    import no_such_package\n"), ADDER) == ["error"]


@pytest.mark.slow
def test_a_harness_cannot_use_the_network_or_a_program_even_without_a_sandbox():
    with socket.create_server(("127.0.0.1", 0)) as server:
        for attempt in (
            f"socket.create_connection({server.getsockname()})",
            "subprocess.run(['true'])",
            "os.system('true')",
        ):
            code = "from pytest_hwgen.system.process import offline; offline.confine()"
            code += f"; import os, socket, subprocess; {attempt}"
            ended = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
            assert b"PermissionError: it may not" in ended.stderr


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("verilator"), reason="needs Verilator")
def test_a_lint_runs_on_the_checked_design(problem):
    unused = with_body("/* verilator lint_off UNUSEDSIGNAL */ wire spare = a[0];")
    waived = WRAPPER + CORE.replace("a + b", "32'(a + b)")
    waiver = '`verilator_config\nlint_off -rule WIDTHTRUNC -file "*/code/rtl/adder.sv"\n'
    clean, warned = grade(problem(compose=WITH_LINT, lint=LINT, waiver=waiver), [waived, unused])
    assert (clean.status, warned.status) == ("pass", "mismatch")
    assert "UNUSEDSIGNAL" in warned.message


@pytest.mark.slow
def test_a_test_that_gives_up_is_no_pass(problem):
    reads = "def test_style():\n    return 'always_ff' in open('/code/rtl/adder.sv').read()\n"
    replies = ADDER, ADDER.replace("always_ff", "always")
    assert statuses(problem(compose=WITH_LINT, lint=reads), *replies) == ["pass", "mismatch"]


@pytest.mark.slow
def test_hwgen_grade_takes_a_problem_of_the_file(tmp_path, capsys):
    (tmp_path / "adder.sv").write_text(ADDER)
    assert main(["grade", "--suite", suite(tmp_path, row()), NAME, str(tmp_path / "adder.sv")]) == 0
    assert "pass" in capsys.readouterr().out


def test_an_installation_before_pytest_is_skipped():
    command = 'sh -c "pip install aes && pytest -s /src/test_runner.py"'
    files = compose.mounted(
        {"docker-compose.yml": f"services: {{a: {{command: '{command}'}}}}"}, {}
    )
    assert compose.services(files)[0].arguments == ("-s", "./src/test_runner.py")


def test_a_file_as_windows_or_datasets_saves_it_is_the_same_suite_and_needs_no_tool(
    tmp_path, monkeypatch
):
    monkeypatch.delattr(process, "call")
    spec = suite(tmp_path, row())
    clean = load(spec)[NAME]
    path = tmp_path / "cvdp.jsonl"
    suite(tmp_path, row(shown={"rtl/other.sv": None}))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert load(spec)[NAME].version == clean.version
    assert (clean.category, clean.difficulty) == ("cid003", "easy")
    assert clean.prompt(Task.GENERATE).prefix == "// Add a and b.\n\nmodule adder\n"


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([], "holds no problems"),
        ([row(), row()], "2 problems named"),
        ([row(), {"id": "agentic", "prompt": "Fix it.", "patch": {}}], "line 2 is no non-agentic"),
        ([row() | {"harness": {"files": {}}}], "no harness"),
        ([row() | {"id": "../x"}], "one word"),
        ([row(wanted={"../../x.sv": ""})], "no path inside"),
        ([row(shown={"/x.sv": ""})], "no path inside"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(rows, words, tmp_path):
    with pytest.raises(InputError, match=words) as raised:
        load(suite(tmp_path, *rows))
    assert "\n" not in str(raised.value)
