import pytest
from imported_suites import counter, creativeval, rtllm, verilogeval

from pytest_hwgen import judge, suites
from pytest_hwgen.core.design import Design
from pytest_hwgen.core.errors import InputError
from pytest_hwgen.core.tasks import Task
from pytest_hwgen.core.verdict import Status
from pytest_hwgen.system import process
from pytest_hwgen.verilog import check_reply

WITH_INSIDE = "reset inside {1}"  # which no Icarus compiles


def verdict(problem, reply, task=None):
    checked = check_reply(reply, problem.interface(task or problem.tasks[0]))
    return judge.verdicts(problem, [checked])[0] if isinstance(checked, Design) else checked


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("suite", [verilogeval, rtllm, creativeval])
def test_references_pass_and_the_checkout_is_left_alone(suite, tmp_path):
    spec = suite(tmp_path / "my süite")
    before = snapshot(tmp_path)
    for problem in suites.load(spec):
        assert problem.fault() == ""
        for task in problem.tasks:
            assert verdict(problem, problem.designs["baseline"], task).passed
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("suite", [verilogeval, rtllm, creativeval])
def test_collection_runs_no_tool(suite, tmp_path, monkeypatch):
    monkeypatch.delattr(process, "call")
    monkeypatch.delattr(process, "run")
    problem = suites.load(suite(tmp_path))[0]
    assert problem.version
    assert "module " in problem.prompt(problem.tasks[0]).prefix


@pytest.mark.parametrize("suite", [verilogeval, rtllm, creativeval])
def test_a_checkout_with_windows_line_ends_is_the_same_suite(suite, tmp_path):
    versions = [problem.version for problem in suites.load(suite(tmp_path))]
    spec = suite(tmp_path)
    for path, data in snapshot(tmp_path).items():
        path.write_bytes(data.replace(b"\n", b"\r\n"))
    assert [problem.version for problem in suites.load(spec)] == versions


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("verilog-eval:.", "There is no suite"),
        ("rtllm", "names no folder"),
        ("rtllm:{}/absent", "names no folder"),
        ("verilogeval:{}", "dataset_spec-to-rtl"),
        ("creativeval:{}", "holds no creativeval problems"),
    ],
)
def test_a_wrong_suite_is_refused_in_one_line(spec, words, tmp_path):
    with pytest.raises(InputError, match=words) as raised:
        suites.load(spec.format(tmp_path))
    assert "\n" not in str(raised.value)


def test_two_checkouts_in_one_folder_are_refused(tmp_path):
    rtllm(tmp_path / "old")
    rtllm(tmp_path / "new")
    with pytest.raises(InputError, match="2 problems named count"):
        suites.load(f"rtllm:{tmp_path}")


def test_a_base_model_gets_comments_and_the_header(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path))
    assert problem.prompt(Task.GENERATE).prefix == (
        "// Count up.\n// Reset to zero.\n\n"
        "module TopModule(input clk, input reset, output reg [3:0] q);\n"
    )


def test_a_mismatch_gives_the_time_and_the_values(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path, cycles=10))
    wrong = verdict(problem, counter("TopModule", step=2))
    assert (wrong.status, wrong.checks_passed) == (Status.MISMATCH, 0.2)
    assert wrong.message == (
        "8 of 10 samples differ. The first is at time 25. "
        "Inputs: clk=1 reset=0. Expected: q=0x1. Got: q=0x2."
    )


def test_a_long_testbench_stops_once_the_answer_is_plainly_wrong(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path, cycles=5000))
    wrong = verdict(problem, counter("TopModule", step="1'bx"))
    assert wrong.message.startswith("500 of the first 502 samples differ.")


def test_a_testbench_that_ends_early_is_no_pass(tmp_path):
    stimulus = "#1 if (q_dut === 9) #6 $finish; else #11 reset <= 0;"
    [problem] = suites.load(verilogeval(tmp_path, stimulus=stimulus))
    early = counter("TopModule").replace("  always", "initial q = 9; always")
    assert verdict(problem, early).message == "The testbench ended after 1 samples, not 20."


def test_an_answer_may_use_the_testbench_s_module_names(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path))
    wrapper = "module TopModule(input clk, input reset, output [3:0] q); {} u(.*); endmodule"
    assert verdict(problem, counter("tb") + wrapper.format("tb")).passed
    assert not verdict(problem, counter("RefModule", 2) + wrapper.format("RefModule")).passed
    assert verdict(problem, wrapper.format("RefModule")).status is Status.COMPILE_ERROR


def test_an_output_may_have_several_tri_state_drivers(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path))
    answer = """module TopModule(input clk, input reset, output [3:0] q); reg [3:0] n;
        always @(posedge clk) n <= reset ? 0 : n + 1;
        assign q = n[0] ? n : 'z; assign q = n[0] ? 'z : n; endmodule"""
    assert verdict(problem, answer).passed


@pytest.mark.slow
def test_what_icarus_cannot_compile_is_judged_by_its_netlist(tmp_path):
    reference = counter("RefModule").replace("<= reset", f"<= {WITH_INSIDE}")
    [problem] = suites.load(verilogeval(tmp_path, reference))
    assert problem.fault() == ""
    judged = verdict(problem, problem.designs["baseline"])
    assert (judged.status, judged.via_netlist) == (Status.PASS, True)
    assert verdict(problem, counter("TopModule", step=2)).status is Status.MISMATCH


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: verilogeval(path, stimulus="reset = 1'bx;"), "all zeros passes"),
        (lambda path: verilogeval(path, counter("RefModule").replace("q", "out")), "not a port"),
        (lambda path: verilogeval(path, counter("RefModule").replace("reg ", "")), "line 2"),
        (lambda path: rtllm(path, check="q != expected[0]"), "all X passes"),
        (lambda path: rtllm(path, check="q !== 6"), "The testbench says: Error: got 5"),
    ],
)
def test_a_broken_problem_says_why(make, words, tmp_path):
    assert words in suites.load(make(tmp_path))[0].fault()


def test_a_constant_is_no_fault_where_there_is_no_input(tmp_path):
    spec = verilogeval(tmp_path, "module RefModule(output [3:0] q); assign q = 0; endmodule")
    testbench = tmp_path / "Prob001_count_test.sv"
    testbench.write_text(testbench.read_text().replace("(.clk, .reset, ", "("))
    assert suites.load(spec)[0].fault() == ""


def test_waves_hold_the_design_s_signals(tmp_path):
    [problem] = suites.load(verilogeval(tmp_path))
    design = check_reply(counter("TopModule"), problem.interface(Task.GENERATE))
    problem.simulate([design], waves=tmp_path / "out.vcd")
    assert "$scope module top_module1" in (tmp_path / "out.vcd").read_text()


def test_an_rtllm_answer_needs_only_what_the_description_says(tmp_path):
    """Its name is the description's, which gives no port order, width or parameter default."""
    [problem] = suites.load(rtllm(tmp_path))
    answer = """module counter #(parameter WIDTH = 8)(output reg [WIDTH-1:0] q, input reset, clk);
        always @(posedge clk) q <= reset ? 0 : q + 1; endmodule"""
    assert problem.id == "count"
    assert verdict(problem, answer).passed
    assert verdict(problem, answer.replace("WIDTH-1", "5")).passed


def test_printing_the_success_line_is_no_pass(tmp_path):
    [problem] = suites.load(rtllm(tmp_path))
    boast = 'initial $display("=== Your Design Passed ==="); endmodule'
    judged = verdict(problem, counter("counter", step=2).replace("endmodule", boast))
    assert (judged.status, judged.message) == (Status.MISMATCH, "The testbench says: Error: got 10")


def test_a_testbench_that_waits_for_ever_is_stopped_in_simulated_time(tmp_path):
    [problem] = suites.load(rtllm(tmp_path, wait="wait (q === 5)"))
    judged = verdict(problem, counter("counter", step=2))
    assert judged.status is Status.TIMEOUT
    assert "simulated time" in judged.message


def test_creativeval_has_three_tasks(tmp_path):
    add, composed = suites.load(creativeval(tmp_path))
    assert (add.tasks, composed.tasks) == ((Task.GENERATE, Task.REWRITE), (Task.ELABORATE,))
    assert verdict(add, "sum = b + a; end endmodule").passed
    assert verdict(add, "always @* sum = b + a; endmodule", Task.REWRITE).passed
    assert not verdict(add, "wire w; true_module t(a, b, w); endmodule", Task.REWRITE).passed
    wrong = verdict(add, "sum = a; end endmodule")
    assert wrong.message == "2 of 3 checks fail. Mismatch at index 0: Generated = [1]"
